"""Finds, by trying it, how finely a user's model or card sees each modifiable feature."""

import numpy as np

from models.errors import InputError
from models.frames import Matrix, Row
from models.people.columns import Columns
from models.people.grain import Grain
from models.policy.scorer import UserScorer

TRIAL_ROWS = 300
MOST_STOPS = 200
NUDGE = 1e-7
"""Of the least distance between two values. A smooth score barely notices it."""

NOTICEABLE = 1e-6


def find_grain(scorer: UserScorer, people: Columns, feature: Row) -> Grain:
    if feature["levels"]:
        return Grain(stops=[float(level) for level in range(len(feature["levels"]))])
    column = people[name := feature["feature"]]
    if not len(values := np.unique(column[~np.isnan(column)])):
        return Grain()
    lower = np.flatnonzero(column < values[-1])
    inner = lower[column[lower] > values[0]]
    tried = people.take((inner if len(inner) else np.flatnonzero(~np.isnan(column)))[:TRIAL_ROWS])
    if 1 < len(values) <= MOST_STOPS and _knows_only(scorer, tried, name, values):
        return Grain(stops=values.tolist())
    is_whole = bool((values == values.round()).all() and len(lower))
    return Grain(is_stepped=is_whole and not _sees_fractions(scorer, people.take(lower[:TRIAL_ROWS]), name))


def _knows_only(scorer: UserScorer, rows: Columns, name: str, values: Matrix) -> bool:
    """Say whether a nudge either way makes the same jump, as it does when an encoder loses the value."""
    nudge = NUDGE * np.diff(values).min()
    try:
        below, own, above = (_shifted(scorer, rows, name, by) for by in (-nudge, 0, nudge))
    except InputError:
        return True
    return bool(((np.abs(above - own) > NOTICEABLE) & (np.abs(above - below) < NOTICEABLE / 10)).any())


def _sees_fractions(scorer: UserScorer, rows: Columns, name: str) -> bool:
    """Say whether the score runs through a step, rather than jumps somewhere within it."""
    try:
        first, second, third = (_shifted(scorer, rows, name, by) for by in (0.21, 0.29, 0.37))
    except InputError:
        return False
    return bool(((first != second) & (second != third)).mean() > 0.5)


def _shifted(scorer: UserScorer, rows: Columns, name: str, by: float) -> Matrix:
    return scorer(rows.replacing({name: rows[name] + by}))
