"""A setting: who is scored, on what, and where the data is."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from models.study.section import Section, Text

GROUP = "group"
"""The name under which group membership is an input of the policies."""


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool | int | float) else value


Cell = Annotated[Text, BeforeValidator(_as_text)]
"""A value as a data file holds it. The study may write it as a number, a boolean or text."""

Cells = Annotated[list[Cell], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class Input(Section):
    """A column that the policies see."""

    column: Text | None = None
    description: str = ""
    scale: str = ""
    levels: list[Cell] | None = Field(default=None, min_length=2)
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min should be below max")
        if self.levels and len({level.casefold() for level in self.levels}) < len(self.levels):
            raise ValueError("levels should differ from each other")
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

    conversion: float = Field(default=1.0, gt=0)
    causal: bool = False
    direction: Literal["any", "up", "down"] = "any"


class Label(Section):
    column: Text
    favourable: Cells = []
    unfavourable: Cells = []
    above: float | None = None
    flag_above: float | None = None
    """If the column holds only 0 and 1, it is the answer to "above this?" already."""

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        if bool(self.favourable) == (self.above is not None):
            raise ValueError("give either `favourable` or `above`")
        if set(self.favourable) & set(self.unfavourable):
            raise ValueError("a value cannot be both favourable and unfavourable")
        return self


class Group(Section):
    column: Text
    above: float | None = None
    names: dict[str, Text] = {}
    reference: Cell | None = None

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        if self.above is None and self.reference is None:
            raise ValueError("give `above` for a number, or `reference` for named groups")
        if self.above is not None and self.names:
            raise ValueError("give either `above` or `names`")
        if self.declared and self.reference not in (None, *self.declared):
            raise ValueError(f"reference should be one of {self.declared}")
        return self

    @property
    def declared(self) -> list[str]:
        """The groups that the study itself names. With `above`, the lower one comes first."""
        if self.above is None:
            return sorted(set(self.names.values()))
        return [f"up_to_{self.above:.15g}", f"over_{self.above:.15g}"]


class Keep(Section):
    """A filter on rows. An `optional` one is skipped for a file that lacks its column."""

    above: float
    optional: bool = False


class Substitute(Section):
    """Another column that says the same, with its values translated."""

    column: Text
    values: dict[str, Cell] = {}


class Download(Section):
    url: Text
    member: Text | None = None
    sha256: Text | None = None


class Setting(Section):
    goal: Text
    label: Label
    group: Group
    features: dict[Text, Feature] = Field(min_length=1)
    fixed: dict[Text, Fixed] = {}
    id: Text | None = None
    units: Literal["standard", "raw"] = "standard"
    balanced: bool = False
    capped: bool = False
    data: Text | None = None
    downloads: list[Download] = []
    keep: dict[Text, Keep] = {}
    substitutes: dict[Text, Substitute] = {}
    max_dropped_share: float = Field(default=0.25, ge=0, le=1)
    allow_remote: bool = False

    @field_validator("fixed", mode="before")
    @classmethod
    def _allow_a_list(cls, fixed: Any) -> Any:
        return fixed_as_table(fixed)

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        if both := sorted(self.features.keys() & self.fixed.keys()):
            raise ValueError(f"{both[0]!r} is both a feature and a fixed input")
        if GROUP in self.inputs:
            raise ValueError(f"the name {GROUP!r} is taken. Use another, with column = {GROUP!r}")
        if len({name.casefold() for name in self.features}) < len(self.features):
            raise ValueError("the names of features should differ by more than letter case")
        if self.group.column.casefold() in {self.column_of(name).casefold() for name in self.features}:
            raise ValueError(f"the group never changes, so {self.group.column!r} cannot be a feature")
        seen = {column.casefold() for column in (self.group.column, *map(self.column_of, self.inputs))}
        for role, column in (("label", self.label.column), ("id", self.id)):
            if column and column.casefold() in seen:
                raise ValueError(f"the {role} column {column!r} cannot also be an input or the group")
        return self

    @property
    def inputs(self) -> dict[str, Input]:
        """Features and fixed inputs, ordered by name."""
        inputs: dict[str, Input] = {**self.features, **self.fixed}
        return dict(sorted(inputs.items()))

    def column_of(self, name: str) -> str:
        return self.inputs[name].column or name

    @property
    def required_columns(self) -> list[str]:
        filters = [column for column, rule in self.keep.items() if not rule.optional]
        ids = [self.id] if self.id else []
        inputs = map(self.column_of, self.inputs)
        return sorted({*inputs, self.label.column, self.group.column, *filters, *ids})


def fixed_as_table(fixed: Any) -> Any:
    """`fixed = ["a"]` is short for `fixed = { a = {} }`."""
    if isinstance(fixed, list) and all(isinstance(name, str) for name in fixed):
        return {name: {} for name in fixed}
    return fixed
