"""A policy is a scorer with a threshold. Nothing else turns a score into a decision."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from models.frames import Mask, Vector
from models.people.columns import Columns
from models.policy.scorer import Scorer

TIE = 1e-12
"""A score this near to the threshold is on it. Whole points often are, but for rounding."""


@dataclass(frozen=True)
class Decision:
    scores: Vector
    is_accepted: Mask


@dataclass(frozen=True)
class Policy:
    scorer: Scorer
    threshold: float
    held: Mapping[str, float] = field(default_factory=dict)
    """The inputs that it ignores, each with the value that it takes everyone to have."""

    @classmethod
    def of(cls, scorer: Scorer) -> Self:
        """Give a scorer the study's threshold."""
        return cls(scorer, scorer.keys.cut if scorer.keys else 0.5)

    def decide(self, application: Columns) -> Decision:
        scores = self.scorer(self.seen(application))
        return Decision(scores, self.accepts(scores))

    def accepts(self, scores: Vector) -> Mask:
        return scores >= self.threshold - TIE

    def seen(self, application: Columns) -> Columns:
        return application.replacing(self.held) if self.held else application

    @property
    def own_threshold(self) -> float:
        """The threshold in the scorer's own units."""
        return round(self.scorer.to_own(self.threshold), 6 if self.scorer.is_in_points else 12)

    @property
    def accepts_if(self) -> str:
        """Who is accepted, in the scorer's own terms and with all the threshold's digits."""
        is_of_good = self.scorer.high_is_good
        name = "points" if self.scorer.is_in_points else "score" if is_of_good else "risk"
        return (
            f"{name} {'≥' if is_of_good else '≤'} {np.format_float_positional(self.own_threshold, trim='-')}"
        )

    def between(self, rejected: float, accepted: float) -> Self:
        """Set a threshold that parts two scores: the present one, or else one with few digits."""
        own = self.scorer.to_own(accepted)
        rounded = [
            way(own * 10**digits) / 10**digits for digits in range(13) for way in (math.floor, math.ceil)
        ]
        choices = self.threshold, *self.scorer.restate(np.array(rounded)).tolist()
        return replace(
            self, threshold=next((it for it in choices if rejected < it - TIE <= accepted), accepted)
        )
