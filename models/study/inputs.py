"""The columns that policies see: modifiable features, and fixed inputs."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from models.study.section import FileValue, FileValues, Section, Text

BOOLEAN_LEVELS = ["no", "yes"]


class Input(Section):
    column: Text | None = None
    description: str = ""
    scale: str = ""
    levels: list[FileValue] | None = Field(default=None, min_length=2)
    boolean: bool = False
    min: float | None = None
    max: float | None = None
    missing: FileValues | None = None
    """This column's gap codes, in place of the setting's `format.missing`."""

    @model_validator(mode="before")
    @classmethod
    def _give_a_boolean_its_levels(cls, table: Any) -> Any:
        if not isinstance(table, dict) or table.get("boolean") is not True:
            return table
        if table.get("levels", BOOLEAN_LEVELS) != BOOLEAN_LEVELS:
            raise ValueError("give either `boolean` or `levels`")
        return table | {"levels": BOOLEAN_LEVELS}

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min should be below max")
        if self.levels and len({level.casefold() for level in self.levels}) < len(self.levels):
            raise ValueError("levels should differ from each other")
        if self.levels and (self.min, self.max) != (None, None):
            raise ValueError("the first and last levels are the bounds, so it takes no min or max")
        return self

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        return (0, len(self.levels) - 1) if self.levels else (self.min, self.max)


class Fixed(Input):
    """An input that effort cannot move."""

    categorical: bool | None = None

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.categorical and self.bounds != (None, None):
            raise ValueError("a categorical input has no order, so it takes no levels, min or max")
        return self


class Feature(Input):
    """An input that effort moves."""

    conversion: float | None = Field(default=None, gt=0)
    """If it is not given it is 1, or more where that would leave a single step out of reach."""

    causal: bool = False
    direction: Literal["any", "up", "down"] = "any"
    integer: bool = False
    categorical: bool = False
    switch_effort: float = Field(default=1.0, gt=0)
    to: FileValues = []
    """The only categories that can be switched to. By default any can."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.categorical and (self.bounds != (None, None) or self.integer or self.direction != "any"):
            raise ValueError("a categorical feature has no order, so it takes no levels, bounds or direction")
        if not self.categorical and (self.to or self.switch_effort != 1):
            raise ValueError("`to` and `switch_effort` are for a feature with categorical = true")
        return self


def fixed_as_table(fixed: Any) -> Any:
    """Expand `fixed = ["a"]` to `fixed = { a = {} }`."""
    if isinstance(fixed, list) and all(isinstance(name, str) for name in fixed):
        return {name: {} for name in fixed}
    return fixed
