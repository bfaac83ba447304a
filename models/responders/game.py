"""The game that agents play against a policy: what an effort does to their score."""

from dataclasses import dataclass

import numpy as np

from models.frames import Matrix
from models.moves import Moves
from models.policy.scorer import LinearScorer, Scorer


@dataclass(frozen=True)
class Game:
    """Values are as the scorer has `seen` them."""

    scorer: Scorer
    moves: Moves

    @property
    def is_linear(self) -> bool:
        return isinstance(self.scorer, LinearScorer)

    def score(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Score each agent after their effort."""
        return self.scorer(self.moves.apply(values, efforts))

    def slope(self, values: Matrix, nearness: float = 1) -> Matrix:
        """Find `w ⊙ g`: what a unit of effort on each feature gains each agent.

        For a linear scorer it is in logits, which point where the score's gradient does and cannot underflow.
        For any other it is measured over the scorer's step, divided by `nearness`.
        """
        if not isinstance(self.scorer, LinearScorer):
            return self._finite_slope(values, nearness)
        slope = self.scorer.coefficients(self.moves.modifiable) * self.moves.stride
        return np.tile(slope, (len(values), 1))

    def _finite_slope(self, values: Matrix, nearness: float) -> Matrix:
        """Take a central difference within the bounds, over a step that a tree's flat pieces do not hide."""
        moves, slopes = self.moves, []
        steps = moves.stride * self.scorer.step / nearness
        steps = np.where(moves.is_integer, np.maximum(steps.round(), 1), steps)
        for number, column in enumerate(moves.columns):
            below, above = values.copy(), values.copy()
            below[:, column] = np.maximum(values[:, column] - steps[number], moves.low[number])
            above[:, column] = np.minimum(values[:, column] + steps[number], moves.high[number])
            span = (above[:, column] - below[:, column]) / moves.stride[number]
            slopes.append((self.scorer(above) - self.scorer(below)) / span)
        return np.column_stack(slopes)
