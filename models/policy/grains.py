"""Finds, by trying it, how finely a user's model or card sees each modifiable feature."""

import numpy as np

from models.errors import InputError
from models.frames import Matrix, Row
from models.grain import Grain
from models.policy.scorer import UserScorer

TRIAL_ROWS = 300
MOST_STOPS = 200
NUDGE = 1e-7
"""Of the least distance between two values. A smooth score barely notices it."""

NOTICEABLE = 1e-6


def find_grain(scorer: UserScorer, training: Matrix, number: int, feature: Row) -> Grain:
    if feature["levels"]:
        return Grain(stops=[float(level) for level in range(len(feature["levels"]))])
    rows = training[~np.isnan(training[:, number])]
    values = np.unique(rows[:, number])
    inner = rows[(rows[:, number] > values[0]) & (rows[:, number] < values[-1])]
    tried = (inner if len(inner) else rows)[:TRIAL_ROWS]
    if 1 < len(values) <= MOST_STOPS and _knows_only(scorer, tried, number, values):
        return Grain(stops=values.tolist())
    lower = rows[rows[:, number] < values[-1]][:TRIAL_ROWS]
    is_whole = bool((values == values.round()).all())
    return Grain(is_stepped=is_whole and bool(len(lower)) and not _sees_fractions(scorer, lower, number))


def _knows_only(scorer: UserScorer, rows: Matrix, number: int, values: Matrix) -> bool:
    """Say whether a nudge either way makes the same jump, as it does when an encoder loses the value."""
    nudge = NUDGE * np.diff(values).min()
    try:
        below, own, above = (_shifted(scorer, rows, number, by) for by in (-nudge, 0, nudge))
    except InputError:
        return True
    return bool(((np.abs(above - own) > NOTICEABLE) & (np.abs(above - below) < NOTICEABLE / 10)).any())


def _sees_fractions(scorer: UserScorer, rows: Matrix, number: int) -> bool:
    """Say whether the score runs through a step, rather than jumps somewhere within it."""
    try:
        first, second, third = (_shifted(scorer, rows, number, by) for by in (0.21, 0.29, 0.37))
    except InputError:
        return False
    return bool(((first != second) & (second != third)).mean() > 0.5)


def _shifted(scorer: UserScorer, rows: Matrix, number: int, by: float) -> Matrix:
    moved = rows.copy()
    moved[:, number] += by
    return scorer(moved)
