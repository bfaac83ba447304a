"""Tells which numbers in a column look like codes for a gap, and not like amounts."""

import numpy as np

from models.frames import Vector

USUAL_HIGH_CODES = {99, 999, 9999, 99999, 999999, 9999999}


def likely_gap_codes(numbers: Vector) -> list[int]:
    """Find a few whole negatives apart from the rest, and a far 999."""
    values = np.unique(numbers)
    below, rest = values[values < 0], values[values >= 0]
    if len(rest) < 3:
        return []
    is_apart = len(below) <= 3 and (below % 1 == 0).all() and below.tolist() not in ([-2, -1], [-3, -2, -1])
    top = [rest[-1]] if rest[-1] in USUAL_HIGH_CODES and rest[-1] > 2 * rest[-2] else []
    return [int(code) for code in (*(below if is_apart else ()), *top)]
