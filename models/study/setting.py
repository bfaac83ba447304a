"""A setting: who is scored, on what, by which policy, and where the data is."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from models.errors import suggestion
from models.spelling import column_key
from models.study.impact import (
    BUILTIN_REMEDY,
    DECLINED_ODDS,
    USUAL_ADOPTION,
    Adoptions,
    Names,
    OtherGroup,
    RemediesOrNone,
    Verifications,
)
from models.study.input_tables import STATED, InputTables
from models.study.inputs import REPLACED_BY_REACH, Feature, Reach
from models.study.money import MoneyKeys
from models.study.period import PeriodKeys
from models.study.policy import PolicyKeys, Rules
from models.study.section import FileValue, FileValues, Section, Text, as_list
from models.study.source import Census, Download, Format, Keep, Substitute

GROUP = "group"
"""The name under which group membership is an input of the policies."""

LOADED_KEYS = {
    "like", "label", "group", "id", "weight", "person", "holdout", "other_groups", "data", "format",
    "downloads", "census", "keep", "substitutes", "gaps", "unlabelled", "max_dropped_share", "period",
}  # fmt: skip
LOADED_KEYS_OF_INPUTS = {
    "column",
    "levels",
    "min",
    "max",
    "missing",
    "integer",
    "categorical",
    "indicators",
    "formula",
}
"""Loading the data reads only these. The others are assumptions, and a change to one loads nothing again."""


class Label(Section):
    column: Text
    favourable: FileValues = []
    unfavourable: FileValues = []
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
    reference: FileValue | None = None
    in_model: bool = True
    in_prompt: bool = True
    audit_values: list[float] | None = Field(default=None, min_length=2, max_length=2)
    """With `above`: a value in the lower group and one in the upper, for an audit to show an advisor."""

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        if self.above is None and self.reference is None:
            raise ValueError("give `above` for a number, or `reference` for named groups")
        if self.above is not None and self.names:
            raise ValueError("give either `above` or `names`")
        if (shown := self.audit_values) and not (
            self.above is not None and shown[0] <= self.above < shown[1]
        ):
            raise ValueError("audit_values should be a value up to `above`, and then one over it")
        if self.declared and self.reference not in (None, *self.declared):
            raise ValueError(f"reference should be one of {self.declared}")
        return self

    @property
    def declared(self) -> list[str]:
        """The groups that the study itself names. With `above`, the lower one comes first."""
        if self.above is None:
            return sorted(set(self.names.values()))
        return [f"up_to_{self.above:.15g}", f"over_{self.above:.15g}"]


NO_GROUP = Group.model_construct(column="", reference="everyone", in_model=False, in_prompt=False)
"""A setting without a group has everyone in one, which has no column."""


class Holdout(Section):
    """The user's own split: the rows with this value are held out."""

    column: Text
    value: FileValues = Field(min_length=1)


class Setting(InputTables):
    like: Text | None = None
    """The built-in setting that this one starts from. A built-in setting is like itself."""

    goal: Text
    label: Label
    group: Group = NO_GROUP
    id: Text | None = None
    weight: Text | None = None
    person: Text | None = None
    period: PeriodKeys | None = None
    holdout: Holdout | None = None
    agent_ids: Text | None = None
    allow_remote: bool = False

    policy: PolicyKeys | None = None
    rules: Rules = {}
    """The study gives them under `policy`. They are kept apart, since no fit depends on them."""

    threshold: float | None = Field(default=None, gt=0, lt=1)
    """That of a policy which Counterplay fits. The study gives it under `policy` too."""

    money: MoneyKeys | None = None
    units: Literal["standard", "raw"] = "standard"
    balanced: bool = False
    capped: bool = False
    agents_from: Literal["all", "rejected"] = "all"
    feasible: bool = True
    effort_limit: float = Field(default=1.0, gt=0)
    equivalence_margin: float = Field(default=0.1, gt=0)

    adoption: Adoptions = [0.1, USUAL_ADOPTION, 1.0]
    adopters: Literal["rejected", "all"] = "rejected"
    adoption_by_group: dict[Text, Annotated[float, Field(ge=0)]] = {}
    population: int | None = Field(default=None, ge=1)
    declined_odds: float = Field(default=DECLINED_ODDS, ge=1)
    other_groups: dict[Text, OtherGroup] = Field(default={}, max_length=3)
    remedies: RemediesOrNone = None
    verify: Verifications | None = None
    ignore: Names | None = None
    challengers: dict[Text, PolicyKeys] = {}

    data: Text | None = None
    format: Format = Format()
    downloads: list[Download] = []
    census: Census | None = None
    keep: dict[Text, Keep] = {}
    substitutes: dict[Text, Annotated[list[Substitute], BeforeValidator(as_list)]] = {}
    gaps: Literal["drop", "impute", "keep"] = "drop"
    unlabelled: Literal["drop", "keep"] = "keep"
    max_dropped_share: float = Field(default=0.25, ge=0, le=1)

    @model_validator(mode="before")
    @classmethod
    def _take_the_keys_of_any_policy(cls, table: Any) -> Any:
        if not isinstance(policy := table.get("policy") if isinstance(table, dict) else None, dict):
            return table
        keys = ("rules", "threshold") if policy.keys() <= {"rules", "threshold"} else ("rules",)
        if not (taken := {key: policy[key] for key in keys if policy.get(key) is not None}):
            return table
        return table | taken | {"policy": {key: it for key, it in policy.items() if key not in taken} or None}

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        if GROUP in self.columns:
            raise ValueError(f"the name {GROUP!r} is taken. Use another, with column = {GROUP!r}")
        if self.group_inputs & {*self.features, *self.misreports, *self.derived}:
            raise ValueError(f"the group never changes, so {self.group.column!r} cannot be a feature")
        if self.group_inputs and not self.group.in_model:
            raise ValueError(
                f"the group is to stay out of the model, but {self.group.column!r} is in `fixed`"
            )
        seen = {self.group.column, *map(self.column_of, self.columns)}
        for role, column in (("label", self.label.column), ("id", self.id)):
            if column and column.casefold() in map(str.casefold, seen):
                raise ValueError(f"the {role} column {column!r} cannot also be an input or the group")
        return self

    @model_validator(mode="after")
    def _check_policies(self) -> Self:
        if self.policy and self.threshold:
            raise ValueError("threshold: give it under `policy`")
        known = [*self.model_inputs, *([self.group.column] if self.group.in_model else [])]
        for place, policy in self.user_policies.items():
            if policy.coefficients and self.gaps == "keep":
                raise ValueError(
                    '`coefficients` give no points for a gap. Set gaps = "impute", or use `points`'
                )
            for key in ("coefficients", "coded", "types", "categories"):
                require_among(f"{place}.{key}", getattr(policy, key) or (), known, "an input")
            if policy.base_margin:
                require_among(f"{place}.base_margin", [policy.base_margin], known, "an input")
        return self

    @model_validator(mode="after")
    def _check_impact(self) -> Self:
        require_among("verify", self.verify or (), self.levers, "a lever")
        require_among("ignore", self.ignore or (), [*self.inputs, *self.levers], "an input")
        for name, keys in (self.verify or {}).items():
            if keys.cost and not self.money:
                raise ValueError(f"verify.{name}: a `cost` is taken from the profit, so it needs `money`")
        if GROUP in self.other_groups:
            raise ValueError(
                f"other_groups: the name {GROUP!r} is taken. Use another, with column = {GROUP!r}"
            )
        for name, challenger in self.challengers.items():
            if BUILTIN_REMEDY.match(name):
                raise ValueError(f"challengers: {name!r} is the name of a built-in remedy")
            if challenger.score_column:
                raise ValueError(f"challengers.{name}: only the setting's own policy takes a score_column")
        return self

    def formulas(self) -> Iterator[tuple[str, str]]:
        yield from super().formulas()
        rules = {"policy": self.rules} | {
            place: it.rules for place, it in self.user_policies.items() if it.rules
        }
        yield from ((f"{at}.rules.{name}", text) for at, own in rules.items() for name, text in own.items())
        yield from self._money_formulas.items()

    @property
    def _money_formulas(self) -> dict[str, str]:
        amounts = self.money.amounts if self.money else {}
        return {f"money.{key}": text for key, text in amounts.items() if isinstance(text, str)}

    @property
    def money_only(self) -> list[str]:
        """The columns that nothing but money reads. A gap in one drops no row, so money changes no rate."""
        others = self.model_copy(update={"money": None}).columns
        return [name for name in self.columns if name not in others]

    @property
    def as_loaded(self) -> list[Any]:
        """All that loading the data depends on. Of a policy, that is whether there is one, and its scores."""
        keys: dict[str, Any] = dict.fromkeys(LOADED_KEYS, True)
        keys |= {table: {"__all__": LOADED_KEYS_OF_INPUTS} for table in InputTables.model_fields}
        return [
            self.model_dump(include=keys),
            list(self.columns),
            bool(self.user_policies),
            self.takes_any_text,
            self.money and [self.money_only],
            self.policy and [self.policy.score_column],
        ]

    def varied(
        self, conversions: Mapping[str, float], reaches: Mapping[str, Reach], causal: Collection[str] | None
    ) -> Self:
        """Give the levers other assumptions. A reach takes the place of a conversion and a direction."""

        def lever(name: str, keys: Feature) -> Feature:
            changes: dict[str, Any] = {"conversion": conversions.get(name, keys.conversion)}
            if name in reaches:
                changes = {"reach": reaches[name], **REPLACED_BY_REACH}
            return keys.model_copy(update=changes | ({} if causal is None else {"causal": name in causal}))

        features = {name: lever(name, keys) for name, keys in self.features.items()}
        misreports = {name: lever(STATED + name, keys) for name, keys in self.misreports.items()}
        return self.model_copy(update={"features": features, "misreports": misreports})

    def as_monitored(self, outcomes: Sequence[str] = ()) -> Self:
        """Leave out what only the stress test reads. A label is then a gap, or one of the known `outcomes`.

        Else a period in which nobody has failed yet would have "pending" taken for the bad outcome.
        """
        label = self.label.model_copy(update={"unfavourable": self.label.unfavourable or [*outcomes]})
        policy = self.policy and self.policy.model_copy(update={"score_column": None})
        unread: dict[str, Any] = {"holdout": None, "money": None, "other_groups": {}, "challengers": {}}
        return self.model_copy(update=unread | {"label": label, "policy": policy, "unlabelled": "keep"})

    @property
    def user_policies(self) -> dict[str, PolicyKeys]:
        """The policy and the challengers that the user brings, by their place in the study."""
        challengers = {f"challengers.{name}": it for name, it in self.challengers.items()}
        return ({"policy": self.policy} if self.policy else {}) | challengers

    @property
    def takes_any_text(self) -> bool:
        """Whether a fixed input may have any number of texts, as a date has. No linear score could."""
        return bool(self.policy) and not any(it.coefficients for it in self.user_policies.values())

    @property
    def group_inputs(self) -> set[str]:
        """The inputs that are read from the group's own column, as an age may be."""
        group = column_key(self.group.column)
        return {name for name in self.inputs if column_key(self.column_of(name)) == group}

    @property
    def hidden_from_advisors(self) -> set[str]:
        return set() if self.group.in_prompt else {GROUP, *self.group_inputs}

    @property
    def has_group(self) -> bool:
        return bool(self.group.column)

    @property
    def required_columns(self) -> dict[str, str]:
        """Each column that a file must have, with its role and the key that names it."""
        roles = {column: "a filter, under `keep`" for column, rule in self.keep.items() if not rule.optional}
        roles |= self.file_needs()
        roles = {
            it.column or name: f"a group; other_groups.{name}.column renames it"
            for name, it in self.other_groups.items()
        } | roles
        others = {
            "the policy's own score; policy.score_column": self.policy and self.policy.score_column,
            "the split; holdout.column": self.holdout and self.holdout.column,
            "the date; period.column": self.period and self.period.column,
            "the id; `id`": self.id,
            "the weight; `weight`": self.weight,
            "the person; `person`": self.person,
            "the group; group.column": self.group.column,
            "the label; label.column": self.label.column,
        }
        roles |= {
            column: f"{role} renames it"
            for role, column in others.items()
            if isinstance(column, str) and column
        }
        return dict(sorted(roles.items()))

    @property
    def mirrors(self) -> list[tuple[Download, ...]]:
        """Ways to download the data, in the order to try them. Each is one file or several."""
        mirrors: list[tuple[Download, ...]] = [(download,) for download in self.downloads]
        return mirrors or ([self.census.downloads] if self.census else [])


def require_among(key: str, names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{key}: {name!r} is not {kind}. {suggestion(name, known)}")
