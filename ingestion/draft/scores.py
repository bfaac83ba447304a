"""Finds what a policy's own scores show of a file: their direction, column, threshold and split."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from ingestion.draft.profiles import Profile
from models.frames import Vector
from models.policy.policy import roundings
from models.policy.policy_checks import auc_with_error

LEAST_CORRELATION = 0.9
MOST_SAMPLES = 5
CLEAR = 3
"""In standard errors."""

USUAL_ACCEPTANCE = 0.7


def find_score_column(scores: Vector, others: Sequence[Profile]) -> Profile | None:
    """Find the column that ranks people most nearly as the policy does, one way or the other."""

    def likeness(found: Profile) -> float:
        if found.numbers is None or len(found.values) <= 2:
            return 0
        both = np.array([scores, found.numbers])[:, np.isfinite(scores + found.numbers)]
        if both.shape[1] < 3 or not np.ptp(both, axis=1).all():
            return 0
        return float(abs(np.corrcoef(rankdata(both, axis=1))[0, 1]))

    best = max(others, key=likeness, default=None)
    return best if best and likeness(best) >= LEAST_CORRELATION else None


def find_threshold(scores: Vector, others: Sequence[Profile]) -> tuple[float, Profile | None]:
    """Find the threshold from a column of the policy's decisions. Without one, offer a usual threshold.

    A high score is good here.
    """
    for found in (it for it in others if len(it.values) == 2):
        sides = [
            scores[found.cells.eq(it).fill_null(False).to_numpy() & ~np.isnan(scores)] for it in found.values
        ]
        if all(map(len, sides)):
            rejected, accepted = sorted(sides, key=np.min)
            if rejected.max() < accepted.min():
                return _shortest_between(rejected.max(), accepted.min()), found
    low, high = np.nanquantile(scores, 1 - USUAL_ACCEPTANCE + np.array([-0.05, 0.05]))
    return _shortest_between(low, high), None


def find_unseen(scores: Vector, labels: Vector, others: Sequence[Profile]) -> tuple[Profile, str] | None:
    """Find rows that score like the rest and are ranked clearly worse, as those that a model never saw."""
    is_known, found = np.isfinite(scores + labels), {}
    scores, is_favourable = scores[is_known], labels[is_known] == 1
    for column in (it for it in others if 1 < len(it.values) <= MOST_SAMPLES):
        for value in column.values:
            is_in = column.cells.eq(value).fill_null(False).to_numpy()[is_known]
            (own, error), (rest, other_error) = (
                auc_with_error(scores[it], is_favourable[it]) for it in (is_in, ~is_in)
            )
            if abs(auc_with_error(scores, is_in)[0] - 0.5) < 0.05:
                found[column, value] = (rest - own) / math.hypot(error, other_error)
    return max(found, key=lambda it: found[it]) if max(found.values(), default=0) > CLEAR else None


def _shortest_between(low: float, high: float) -> float:
    """Find the number with fewest digits that is above `low`, and not above `high`."""
    return next(
        (it for it in roundings(high, fewest_decimals=-2) if low < it <= high), round(float(high), 12)
    )
