"""The columns that policies see: features, fixed and derived inputs, and misreports."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from models.study.formula import read_formula
from models.study.section import FileValue, FileValues, Section, Text

BOOLEAN_LEVELS = ["no", "yes"]
MOST_CATEGORIES = 200
REPLACED_BY_REACH = {"conversion": None, "direction": "any"}
"""The keys that a reach takes the place of, with their defaults."""


class Input(Section):
    column: Text | None = None
    description: str = ""
    title: Text | None = None
    """Its name in the report, where the description is too long for that. No advisor sees it."""

    scale: str = ""
    levels: list[FileValue] | None = Field(default=None, min_length=2)
    boolean: bool = False
    categorical: bool | None = None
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

    @property
    def indicator_columns(self) -> list[str]:
        return []


class Fixed(Input):
    """An input that effort cannot move."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.categorical and self.bounds != (None, None):
            raise ValueError("a categorical input has no order, so it takes no levels, min or max")
        return self


class Derived(Input):
    """An input that is a formula of other columns, and follows them."""

    formula: Text
    categorical: bool = False

    @model_validator(mode="before")
    @classmethod
    def _allow_the_formula_alone(cls, table: Any) -> Any:
        return {"formula": table} if isinstance(table, str) else table

    @model_validator(mode="after")
    def _check_formula(self) -> Self:
        if self.categorical or (self.levels and not self.boolean):
            raise ValueError("a formula gives a number, so it takes no `levels` or `categorical`")
        read_formula(self.formula)
        return self


def share_of(distance: str) -> float | None:
    """Read a distance that is written as a percentage."""
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*%\s*", distance)
    return float(found[1]) / 100 if found else None


def _check_distance(distance: float | str) -> float | str:
    if not isinstance(distance, str):
        if distance < 0:
            raise ValueError("should not be negative. `down` and `up` say which way it goes")
    elif share_of(distance) is None:
        if re.fullmatch(r"[-+\d\s.,%]+", distance):
            raise ValueError('should be a number without quotes, a share such as "30%", or a formula')
        read_formula(distance)
    return 0.0 if isinstance(distance, str) and share_of(distance) == 0 else distance


Distance = float | str


class Reach(Section):
    """How far a person can move a feature: in its own units, as a share of their value, or by a formula."""

    down: Annotated[Distance, AfterValidator(_check_distance)] = 0.0
    up: Annotated[Distance, AfterValidator(_check_distance)] = 0.0

    @model_validator(mode="after")
    def _check_ways(self) -> Self:
        if not (self.down or self.up):
            raise ValueError("give how far it can go `down`, `up` or both. If it cannot move, make it fixed")
        return self

    @property
    def formulas(self) -> dict[str, str]:
        return {way: it for way, it in self if isinstance(it, str) and share_of(it) is None}

    def __str__(self) -> str:
        return " or ".join(f"{way} {it if isinstance(it, str) else f'{it:.15g}'}" for way, it in self if it)


class Feature(Input):
    """An input that effort moves."""

    conversion: float | None = Field(default=None, gt=0)
    """If it is not given it is 1, or more where that would leave a single step out of reach."""

    reach: Reach | None = None
    causal: bool = False
    direction: Literal["any", "up", "down"] = "any"
    integer: bool | None = None
    categorical: bool = False
    indicators: dict[Text, str] = {}
    """Each category's column of 0 and 1. One category may have none."""

    switch_effort: float = Field(default=1.0, gt=0)
    to: FileValues = []
    """The only categories that can be switched to. By default any can."""

    @model_validator(mode="before")
    @classmethod
    def _take_indicators_for_a_category(cls, table: Any) -> Any:
        return {"categorical": True} | table if isinstance(table, dict) and table.get("indicators") else table

    @field_validator("indicators")
    @classmethod
    def _check_indicators(cls, indicators: dict[str, str]) -> dict[str, str]:
        if len(set(indicators.values())) < len(indicators) or set(indicators.values()) == {""}:
            raise ValueError('give each category its own column. One may have none, written ""')
        return indicators

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.categorical and (self.bounds != (None, None) or self.integer or self.direction != "any"):
            raise ValueError("a categorical feature has no order, so it takes no levels, bounds or direction")
        if not self.categorical and (self.to or self.switch_effort != 1 or self.indicators):
            raise ValueError("`to` and `switch_effort` are for a feature with categorical = true")
        if self.reach and any(getattr(self, key) != default for key, default in REPLACED_BY_REACH.items()):
            raise ValueError("`reach` takes the place of `conversion` and `direction`, so give it alone")
        if self.reach and self.categorical:
            raise ValueError("a category has no `reach`. List what it can become in `to`")
        if self.reach and self.levels and any(isinstance(it, str) and share_of(it) for _, it in self.reach):
            raise ValueError("reach: a level has no share. Give a number of levels")
        return self

    @property
    def indicator_columns(self) -> list[str]:
        return list(filter(None, self.indicators.values()))


class Misreport(Feature):
    """A lever that changes the application, and not the person."""

    caught: float = Field(default=0, ge=0, le=1)

    @model_validator(mode="after")
    def _check_cause(self) -> Self:
        if self.causal:
            raise ValueError("a misreport changes nothing real, so it is never causal")
        return self

    def of(self, column: Input) -> Self:
        """Take from its column the keys that it does not give itself."""
        shared = {*Input.model_fields, "indicators", "integer"}
        given = column.model_dump(include=shared, exclude_defaults=True)
        return self.model_validate(given | self.model_dump(exclude_defaults=True))


def fixed_as_table(fixed: Any) -> Any:
    """Expand `fixed = ["a"]` to `fixed = { a = {} }`."""
    if isinstance(fixed, list) and all(isinstance(name, str) for name in fixed):
        return {name: {} for name in fixed}
    return fixed
