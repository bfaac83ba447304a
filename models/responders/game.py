"""The game that agents play against a policy: what an effort does to their score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from models.frames import Mask, Matrix, Places
from models.moves import Moves
from models.policy.network import log_odds
from models.policy.scorer import LinearScorer, Scorer
from models.population import Population

CELLS_AT_ONCE = 4_000_000
"""A model takes much the same time for few rows as for many, so features' slopes are measured together."""


@dataclass(frozen=True)
class Game:
    """Values are as the scorer has `seen` them."""

    scorer: Scorer
    moves: Moves
    uncounted: frozenset[str] = frozenset()
    """The features whose moves the policy does not count."""

    is_rough: bool = False
    """Whether a search may trade a little of its result for much of its time."""

    @property
    def is_counted(self) -> Mask:
        return np.array([name not in self.uncounted for name in self.moves.modifiable])

    @property
    def is_movable(self) -> Mask:
        """Which features a search moves. Switches of category are tried apart from it."""
        return self.is_counted & ~self.moves.is_category

    def allowed(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Cut a search's efforts at the bounds, beyond which a user's model may have no answer."""
        efforts = np.where(self.is_movable, efforts, 0)
        return (
            self.moves.project(values, efforts)
            if self.moves.is_feasible
            else self.moves.clip(values, efforts)
        )

    def without(self, features: Collection[str]) -> Self:
        return replace(self, uncounted=frozenset(features))

    def counted(self, efforts: Matrix) -> Matrix:
        return np.where(self.is_counted, efforts, 0) if self.uncounted else efforts

    def accepts(self, people: Population) -> Mask:
        """Decide on people who have not moved."""
        return self.scorer.accepts(self.scorer(self.scorer.seen(people)))

    @property
    def is_linear(self) -> bool:
        return isinstance(self.scorer, LinearScorer)

    def score(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Score each agent after their effort."""
        return self.scorer(self.moves.apply(values, self.counted(efforts)))

    def log_odds(self, values: Matrix) -> Matrix:
        return log_odds(self.scorer(values))

    def log_odds_with(self, values: Matrix, numbers: Places, points: Matrix) -> Matrix:
        """Score each row with the feature of that number at that point, unless it is a gap."""
        moved, cells = values.copy(), (np.arange(len(values)), np.take(self.moves.columns, numbers))
        moved[cells] = np.where(np.isnan(moved[cells]), np.nan, points)
        return self.log_odds(moved)

    def slope(self, values: Matrix, nearness: float = 1) -> Matrix:
        """Find `w ⊙ g`: what a unit of effort on each feature gains each agent.

        A category has none. For a linear scorer it is in logits, which point where the score's gradient does
        and cannot underflow. For any other it is measured over the scorer's step, divided by `nearness`.
        """
        if not isinstance(self.scorer, LinearScorer):
            return self._finite_slope(values, nearness)
        slope = self.scorer.coefficients(self.moves.modifiable) * self.moves.strides(values)
        return self.counted(self.moves.off_gaps(values, np.where(self.moves.is_category, 0, slope)))

    def _finite_slope(self, values: Matrix, nearness: float) -> Matrix:
        """Take a central difference within the bounds, over a step that a tree's flat pieces do not hide."""
        numbers, slopes = np.flatnonzero(self.is_movable), np.zeros((len(values), len(self.is_movable)))
        at_once = max(CELLS_AT_ONCE // max(values.size, 1), 1)
        for first in range(0, len(numbers), at_once):
            some = numbers[first : first + at_once]
            below, above, spans = zip(*(self._either_side(values, it, nearness) for it in some), strict=True)
            # With each pair at one place in two calls, equal scores are rounded alike, and give a rise of 0.
            rise = (self.scorer(np.vstack(above)) - self.scorer(np.vstack(below))).reshape(len(some), -1)
            slopes[:, some] = np.divide(rise, spans, out=np.zeros_like(rise), where=np.array(spans) > 0).T
        return slopes

    def _either_side(self, values: Matrix, number: int, nearness: float) -> tuple[Matrix, Matrix, Matrix]:
        """Give the rows with one feature a step down, and a step up, and the effort between the two."""
        moves, column = self.moves, self.moves.columns[number]
        start, stride = values[:, column], moves.stride[number]
        distance = stride * self.scorer.step / nearness
        low, high = moves.grains[number].neighbours(
            start, max(round(distance), 1) if moves.is_integer[number] else distance
        )
        below, above = values.copy(), values.copy()
        below[:, column] = np.maximum(low, np.minimum(moves.low[number], start))  # which keeps a gap
        above[:, column] = np.minimum(high, np.maximum(moves.high[number], start))
        return below, above, (above[:, column] - below[:, column]) / moves.strides(values)[..., number]
