"""What a draft says, and its text."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from jinja2 import Environment, StrictUndefined

from ingestion.draft import links, roles
from ingestion.draft.levers import DraftLever, choose_levers
from ingestion.draft.links import Dummies, Formula
from ingestion.draft.profiles import MOST_GROUPS, Profile
from ingestion.readers.table import RawTable
from models.errors import InputError, listing
from models.frames import Vector
from models.spelling import plain
from models.study.setting import GROUP

TEMPLATE = Path(__file__).with_name("study.toml.jinja")
MANY_GAPS = 0.2
LOPSIDED = 0.3


@dataclass(frozen=True)
class Outline:
    name: str
    data: str
    table: RawTable
    profiles: Sequence[Profile]
    footer: list[int] | dict[str, list[int]]
    label: Profile
    group: Profile | None
    id: Profile | None
    weight: Profile | None
    person: Profile | None
    holdout: tuple[Profile, list[str]] | None
    unsure: frozenset[str]
    """The keys whose values are guesses. Goal, levers, weight and person always are."""

    inputs: Sequence[Profile] = ()
    derived: dict[str, Formula] = field(default_factory=dict)
    dummies: Sequence[Dummies] = ()
    levers: Sequence[DraftLever] = ()
    policy: dict[str, Any] = field(default_factory=dict)
    keeps_gaps: bool = False
    decisions: Profile | None = None
    accepted_share: float | None = None
    problem: str | None = None

    @property
    def favourable(self) -> str | None:
        return roles.guess_favourable(self.label) if len(self.label.values) <= MOST_GROUPS else None

    @property
    def labels(self) -> Vector:
        """For each row, 1 if it is favourable, 0 if not, and else NaN."""
        if self.favourable is None:
            assert self.label.numbers is not None
            return np.where(self.label.is_gap, np.nan, self.label.numbers > _median(self.label))
        is_favourable = self.label.cells.str.to_lowercase() == self.favourable.lower()
        return is_favourable.cast(float).to_numpy()

    @property
    def spare(self) -> list[Profile]:
        """The columns that have no part yet."""
        parts = [self.label, self.group, self.id, self.weight, self.person, self.holdout and self.holdout[0]]
        parts += self.inputs
        return [it for it in self.profiles if it not in parts and it.name != self.policy.get("score_column")]

    def taking(self, inputs: Sequence[Profile], made: dict[str, Formula] | None = None) -> Self:
        """Take just these inputs, with what they follow from, and choose the levers by the label.

        `made` are the inputs that the file lacks.
        """
        derived = links.find_ratios(inputs, replace(self, inputs=()).spare) | (made or {})
        parts = [part for it in derived.values() for part in it.parts if part is not self.group]
        inputs = [it for it in self.profiles if it in inputs or it in parts]
        dummies = links.find_dummies(inputs, self.table.header)
        return replace(self, inputs=inputs, derived=derived, dummies=dummies).with_levers(self.labels)

    def with_levers(self, merit: Vector, idle: Sequence[Profile] = ()) -> Self:
        """Choose the levers by what they add to `merit`. An `idle` input does nothing for the policy."""
        grouped = [list(it.columns.values()) for it in self.dummies]
        alone = [[it] for it in self.inputs if not any(it in columns for columns in grouped)]
        choices = [
            it
            for it in (*alone, *grouped)
            if it[0].kind in ("number", "boolean", "levels")
            and it[0].name not in self.derived
            and it[0] not in idle
        ]
        if not choices:
            raise InputError(
                f"{self.table.place}: a study needs a number that people can change, and there is none among "
                f"{listing(self.table.header)}."
            )
        return replace(self, levers=choose_levers(choices, merit))

    def text(self) -> str:
        environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
        environment.filters |= {"toml": _toml, "key": _key, "shown": _shown, "median": _median}
        moved = [it for lever in self.levers for it in lever.columns]
        gap_share = np.any([it.is_gap for it in self.inputs], axis=0).mean()
        counted = Counter(self.table.header)
        return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
            vars(self),
            favourable=self.favourable,
            has_named_groups=self.group and len(self.group.values) <= MOST_GROUPS,
            group_candidates=[
                it.name for it in roles.group_candidates(self.profiles) if it is not self.label
            ],
            features=dict(map(self._feature, self.levers)),
            fixed=[
                (_name(it), _keys(it), it)
                for it in self.inputs
                if it not in moved and it.name not in self.derived
            ],
            derived_keys={it.name: _keys(it) for it in self.inputs if it.name in self.derived},
            fixed_dummies=[
                (it.name, _indicators(it)) for it in self.dummies if not {*it.columns.values()} & {*moved}
            ],
            gaps="keep" if self.keeps_gaps else "impute" if gap_share > MANY_GAPS else "drop",
            is_lopsided=abs(np.nanmean(self.labels) - 0.5) > 0.5 - LOPSIDED,
            amount=next((it.name for it in self.profiles if it.words & roles.AMOUNT_WORDS), "amount"),
            left_out=self.spare,
            repeated=[
                it for it, count in counted.items() if count > 1 and it and it not in self.table.columns
            ],
        )

    def _feature(self, lever: DraftLever) -> tuple[str, tuple[dict[str, Any], str]]:
        """Give a lever's name, its keys, and what it holds."""
        first = lever.columns[0]
        if dummies := next((it for it in self.dummies if first in it.columns.values()), None):
            return dummies.name, (
                _indicators(dummies) | {"causal": False},
                "a category, as columns of 0 and 1",
            )
        keys = _keys(first) | ({"boolean": True} if first.kind == "boolean" else {})
        return _name(first), ({"reach": {lever.way: lever.distance}, "causal": False} | keys, _shown(first))


def _name(found: Profile) -> str:
    return f"{GROUP}_" if found.name == GROUP else found.name


def _keys(found: Profile) -> dict[str, Any]:
    """Give the keys that say how a column is read."""
    keys = {
        "column": found.name == GROUP and found.name,
        "categorical": found.kind in ("category", "other"),
        "levels": found.levels,
        "missing": found.gap_codes,
    }
    return {key: it for key, it in keys.items() if it}


def _indicators(dummies: Dummies) -> dict[str, Any]:
    return {"indicators": {level: it.name for level, it in dummies.columns.items()}}


def _toml(value: object) -> str:
    """Write a value all on one line. JSON's escapes are TOML's too."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_toml(it)}" for key, it in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _shown(found: Profile) -> str:
    if found.levels:
        summary = f"{len(found.levels)} levels"
    elif found.kind == "number" and len(values := np.unique(found.known)):
        is_few = len(values) <= 6
        summary = (
            ", ".join(f"{it:.10g}" for it in values) if is_few else f"{values[0]:,.10g} to {values[-1]:,.10g}"
        )
    else:
        summary = listing(found.values, limit=6) or "nothing"
    return summary + (f"; {found.gap_share:.1%} are gaps" if found.gap_share else "")


def _median(found: Profile) -> float:
    return plain(float(np.quantile(found.known, 0.5, method="lower")))
