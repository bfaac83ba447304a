"""Sets the threshold at which, after people respond, a policy accepts as many as today's does."""

from dataclasses import dataclass

import numpy as np

from models.frames import Matrix
from models.policy.policy import TIE


@dataclass(frozen=True)
class Volume:
    """Scores, each of which counts with its weight where it is accepted."""

    scores: Matrix
    weights: Matrix

    def at(self, thresholds: Matrix) -> Matrix:
        order = np.argsort(self.scores)
        from_each_up = np.append(self.weights[order][::-1].cumsum()[::-1], 0)
        return from_each_up[np.searchsorted(self.scores[order], thresholds - TIE)]


def scores_to_part(
    training: Volume, wanted: float, tie_break: Volume, also_wanted: float
) -> tuple[float, float]:
    """Find the highest score to reject and the lowest to accept, for the volume nearest to the one wanted.

    Thresholds between two training rows' scores are alike to them, so `tie_break` decides among those.
    """
    scores = np.unique(np.concatenate([training.scores, tie_break.scores]).clip(min=0))
    in_rows = np.abs(training.at(scores) - wanted) / training.weights.max()
    misses = np.abs(tie_break.at(scores) - also_wanted), in_rows.round(6)
    accepted = float(scores[np.lexsort(misses)[0]])
    return float(scores[scores < accepted - TIE].max(initial=0)), accepted
