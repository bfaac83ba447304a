"""A policy is a scorer with a threshold, and rules. Nothing else turns a score into a decision."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from models.frames import Mask, Rows, Vector
from models.people.columns import Columns
from models.people.formulas import BoundFormula
from models.policy.scorer import Scorer

TIE = 1e-12
"""A score this near to the threshold is on it. Whole points often are, but for rounding."""

SLIGHT = 1e-6
"""Of two applications that fail a rule, the higher score stands higher, but by too little to pay for."""


def none_of(fails: Mapping[str, Mask], people: int) -> Mask:
    """Say who fails none of the rules."""
    return np.asarray(~np.any([np.zeros(people, dtype=bool), *fails.values()], axis=0))


@dataclass(frozen=True)
class Decision:
    scores: Vector
    is_accepted: Mask
    fails: Mapping[str, Mask]
    """By rule."""

    def take(self, rows: Rows) -> Self:
        return type(self)(
            self.scores[rows], self.is_accepted[rows], {k: it[rows] for k, it in self.fails.items()}
        )

    @property
    def meets_rules(self) -> Mask:
        return none_of(self.fails, len(self.scores))

    @property
    def standings(self) -> Vector:
        """The scores in the order of acceptance: whoever fails a rule stands under every threshold."""
        if not self.fails:
            return self.scores
        return np.where(self.meets_rules, self.scores, (self.scores - 2) * SLIGHT)


@dataclass(frozen=True)
class Policy:
    scorer: Scorer
    threshold: float
    held: Mapping[str, float] = field(default_factory=dict)
    """The inputs that it ignores, each with the value that it takes everyone to have."""

    rules: Mapping[str, BoundFormula] = field(default_factory=dict)
    """The conditions that an application must meet, whatever its score. They see what the score ignores."""

    @classmethod
    def of(cls, scorer: Scorer, threshold: float | None = None) -> Self:
        """Give a scorer the study's threshold. Only a fitted one does not have it among its keys."""
        return cls(scorer, scorer.keys.cut if scorer.keys else threshold or 0.5)

    def decide(self, application: Columns) -> Decision:
        scores, fails = self.scorer(self.seen(application)), self.fails(application)
        return Decision(scores, self.accepts(scores) & none_of(fails, len(scores)), fails)

    def fails(self, application: Columns) -> dict[str, Mask]:
        return {name: ~rule.holds(application) for name, rule in self.rules.items()}

    @property
    def ruled(self) -> set[str]:
        """The columns that its rules read."""
        return {it.name for rule in self.rules.values() for it in rule.reads}

    def accepts(self, scores: Vector) -> Mask:
        return scores >= self.threshold - TIE

    def seen(self, application: Columns) -> Columns:
        return application.replacing(self.held) if self.held else application

    @property
    def own_threshold(self) -> float:
        """The threshold in the scorer's own units."""
        return round(self.scorer.to_own(self.threshold), 12 if self.scorer.is_probability else 6)

    @property
    def accepts_if(self) -> str:
        """Who is accepted, in the scorer's own terms and with all the threshold's digits."""
        is_of_good = self.scorer.high_is_good
        name = "points" if self.scorer.is_in_points else "score" if is_of_good else "risk"
        name = "log-odds" if self.scorer.is_in_log_odds else name
        return (
            f"{name} {'≥' if is_of_good else '≤'} {np.format_float_positional(self.own_threshold, trim='-')}"
        )

    def between(self, rejected: float, accepted: float) -> Self:
        """Set a threshold that parts two scores: the present one, or else one with few digits."""
        rounded = roundings(self.scorer.to_own(accepted))
        choices = self.threshold, *self.scorer.restate(np.array(rounded)).tolist()
        return replace(
            self, threshold=next((it for it in choices if rejected < it - TIE <= accepted), accepted)
        )


def roundings(number: float, fewest_decimals: int = 0) -> list[float]:
    """Round a number down and up, to ever more decimals."""
    scales = [10.0**decimals for decimals in range(fewest_decimals, 13)]
    return [round(way(number * scale) / scale, 12) for scale in scales for way in (math.floor, math.ceil)]
