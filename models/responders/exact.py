"""Best responses to a logistic policy, with no bounds in the way.

Only the length of an effort is open there: for any length, the best direction is the slope's.
"""

import math

import numpy as np

from models.frames import Matrix, normalise
from models.policy.network import logistic
from models.policy.scorer import LinearScorer
from models.responders.game import Game

LONGEST_USEFUL_EFFORT = math.sqrt(2)
"""It costs 1, which is all that can be gained."""

JUST_PAST = 1e-9
FLAT = 1e-50
"""With less slope than this, the effort needed would overflow."""

HALVINGS = 45


def best_efforts(game: Game, values: Matrix) -> Matrix:
    slopes, logits = game.slope(values), _logits(game, values)
    gains, lengths = np.linalg.norm(slopes, axis=1), np.zeros(len(values))
    for gain in np.unique(gains):  # they differ only where agents have gaps
        lengths[gains == gain] = best_lengths(logits[gains == gain], float(gain))
    return lengths[:, None] * normalise(slopes)


def least_efforts(game: Game, values: Matrix) -> Matrix:
    """Find the shortest effort that is accepted. It is NaN where none is."""
    slopes = game.slope(values)
    threshold = game.scorer.threshold
    shortfall = math.log(threshold / (1 - threshold)) + JUST_PAST - _logits(game, values)
    squared = (slopes**2).sum(axis=1, keepdims=True)
    per_logit = slopes / np.where(squared > FLAT**2, squared, np.nan)
    return np.where(game.scorer.accepts(game.scorer(values))[:, None], 0, shortfall[:, None] * per_logit)


def best_lengths(logits: Matrix, gain: float) -> Matrix:
    """Find the `t` that maximises `σ(logit + gain·t) − t²/2`.

    That is concave but for one stretch of logits, so it has at most two peaks: a small effort before
    the stretch, and a leap across it. Each is found by bisection, and the higher one wins.
    """
    start, end = np.zeros_like(logits), np.full_like(logits, LONGEST_USEFUL_EFFORT)
    if not (stretch := _convex_stretch(gain)):
        return _peak(logits, gain, start, end)
    enters, leaves = (np.clip((edge - logits) / gain, start, end) for edge in stretch)
    near, far = _peak(logits, gain, start, enters), _peak(logits, gain, leaves, end)
    utility = [logistic(logits + gain * length) - length**2 / 2 for length in (near, far)]
    return np.where(utility[1] > utility[0], far, near)


def _logits(game: Game, values: Matrix) -> Matrix:
    assert isinstance(game.scorer, LinearScorer)
    return game.scorer.logit(values)


def _convex_stretch(gain: float) -> list[float]:
    """Find the logits between which `gain²·σ''` is above 1. `σ''` is the cubic `p(1 − p)(1 − 2p)`."""
    if gain**2 <= 6 * math.sqrt(3):
        return []
    roots = np.sort(np.roots([2, -3, 1, -1 / gain**2]).real)[:2]
    return [math.log(p / (1 - p)) for p in np.clip(roots, 1e-300, 0.5)]


def _peak(logits: Matrix, gain: float, low: Matrix, high: Matrix) -> Matrix:
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        score = logistic(logits + gain * middle)
        is_rising = gain * score * (1 - score) > middle
        low, high = np.where(is_rising, middle, low), np.where(is_rising, high, middle)
    return low
