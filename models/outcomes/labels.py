"""Says what outcome to expect of each person, before and after a move."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Vector
from models.outcomes.declined import Declined
from models.people.columns import Columns
from models.people.people import People
from models.policy.network import log_odds, logistic
from models.policy.truth import Truth

NEAREST_TO_CERTAIN = 1e-6


@dataclass(frozen=True)
class Outcomes:
    """Starts from the real labels, and moves them as far as the truth `h` moves."""

    truth: Truth
    declined: Declined
    prior: float = 0.5
    """If the classes were weighted alike in training, the favourable share there, which `h` leaves out."""

    def labels(self, people: People) -> Vector:
        """Give each label as 0 or 1, or the chance of a 1 where there is none."""
        labels = people.records["is_favourable"].cast(pl.Float64).to_numpy().copy()
        if (is_unknown := np.isnan(labels)).any():
            labels[is_unknown] = _chance(self.declined.logit(people.take(is_unknown)))
        return labels

    def after(self, people: People, improved: Columns) -> Vector:
        """Give the expected labels of people who have become as `improved`."""
        labels, before = self.labels(people), self.truth.logit(people.columns)
        start = np.where(people.is_labelled, before + log_odds(np.array(self.prior)), log_odds(labels))
        return move_labels(labels, _chance(start), _chance(start + self.truth.logit(improved) - before))


def _chance(logits: Vector) -> Vector:
    return logistic(logits).clip(NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)


def move_labels(labels: Vector, before: Vector, after: Vector) -> Vector:
    """Move labels whose chance goes from `before` to `after`. Nobody who improves is the worse for it."""
    gained = labels + (1 - labels) * (after - before) / (1 - before)
    return np.where(after >= before, gained, labels * after / before)
