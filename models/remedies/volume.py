"""Sets the threshold at which, after people respond, a policy accepts as many as today's does."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.frames import Matrix
from models.policy.network import logistic
from models.policy.scorer import TIE

EVERY_SCORE = logistic(np.linspace(-20, 20, 401))


@dataclass(frozen=True)
class Volume:
    """Scores, each of which counts with its weight where it is accepted."""

    scores: Matrix
    weights: Matrix

    @classmethod
    def join(cls, parts: Sequence["Volume"]) -> "Volume":
        return cls(np.concatenate([it.scores for it in parts]), np.concatenate([it.weights for it in parts]))

    def at(self, thresholds: Matrix) -> Matrix:
        order = np.argsort(self.scores)
        from_each_up = np.append(self.weights[order][::-1].cumsum()[::-1], 0)
        return from_each_up[np.searchsorted(self.scores[order], thresholds - TIE)]


def nearest_threshold(training: Volume, wanted: float, tie_break: Volume, also_wanted: float) -> float:
    """Choose among the scores. Those between two training rows' are alike to them, so `tie_break` decides."""
    thresholds = np.unique(np.concatenate([training.scores, tie_break.scores]))
    misses = np.abs(tie_break.at(thresholds) - also_wanted), np.abs(training.at(thresholds) - wanted).round(6)
    return float(thresholds[np.lexsort(misses)[0]])


def searched_threshold(volume_at: Callable[[float], float], wanted: float, scores: Matrix) -> float:
    """Find it by bisection, for people whose moves depend on the threshold itself."""
    thresholds = np.unique(np.concatenate([scores, EVERY_SCORE[(scores.max() < EVERY_SCORE)]])).tolist()
    place = bisect_left(thresholds, -wanted, key=lambda threshold: -volume_at(threshold))
    return float(min(thresholds[max(place - 1, 0) : place + 1], key=lambda it: abs(volume_at(it) - wanted)))
