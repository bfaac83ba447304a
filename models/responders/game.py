"""The game that people play against a policy: what an effort does to their score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from models.frames import Mask, Matrix, Places, Vector
from models.people.moves import Levers, Movers, apply
from models.people.people import People
from models.policy.network import log_odds
from models.policy.policy import Decision, Policy
from models.policy.scorer import LinearScorer

CELLS_AT_ONCE = 2_000_000
"""A model takes much the same time for few rows as for many, so levers' slopes are measured together."""


@dataclass(frozen=True)
class Game:
    policy: Policy
    levers: Levers
    uncounted: frozenset[str] = frozenset()
    """The levers whose moves the policy does not count."""

    is_rough: bool = False
    """Whether a search may trade a little of its result for much of its time."""

    @cached_property
    def is_counted(self) -> Mask:
        return np.array([name not in self.uncounted for name in self.levers.names])

    @cached_property
    def is_movable(self) -> Mask:
        """Which levers a search moves. Switches are tried apart from it."""
        return self.is_counted & self.levers.is_ordered

    @property
    def is_linear(self) -> bool:
        return isinstance(self.policy.scorer, LinearScorer)

    def without(self, levers: Collection[str]) -> Self:
        return replace(self, uncounted=frozenset(levers))

    def movers(self, people: People) -> Movers:
        """Put people at their levers. Under the fitted policy, a move starts from the capped value."""
        return self.levers.movers(people.columns, are_capped=not self.policy.scorer.keys)

    def allowed(self, movers: Movers, efforts: Matrix) -> Matrix:
        """Cut a search's efforts at the bounds, beyond which a user's model may have no answer."""
        return movers.usable(np.where(self.is_movable, efforts, 0), within_bounds=True)

    def decide(self, movers: Movers) -> Decision:
        return self.policy.decide(apply(movers, self.is_counted))

    def score(self, movers: Movers, efforts: Matrix | None = None) -> Vector:
        """Score people where they stand, or after an effort."""
        return self.decide(movers if efforts is None else movers.after(efforts)).scores

    def log_odds(self, movers: Movers) -> Vector:
        if isinstance(self.policy.scorer, LinearScorer):
            return self.policy.scorer.logit(self.policy.seen(apply(movers, self.is_counted)))
        return log_odds(self.score(movers))

    def log_odds_with(self, movers: Movers, numbers: Places, points: Vector) -> Vector:
        """Score each row with the lever of that number at that point, unless it is a gap."""
        values, cells = movers.values.copy(), (np.arange(len(movers)), numbers)
        values[cells] = np.where(np.isnan(values[cells]), np.nan, points)
        return self.log_odds(movers.at(values))

    def slope(self, movers: Movers, nearness: float = 1) -> Matrix:
        """Find `w ⊙ g`: what a unit of effort on each lever gains each person. A category has none.

        For a linear scorer it is in logits, which point where the score's gradient does and cannot
        underflow. For any other it is measured over the scorer's step, divided by `nearness`.
        """
        if isinstance(self.policy.scorer, LinearScorer):
            known = self.policy.scorer.coefficients()
            gradient = np.where(np.isnan(movers.values), 0, [known.get(it, 0) for it in self.levers.names])
        else:
            gradient = self._gradient(movers, self.policy.scorer.step / nearness)
        return np.where(self.is_movable, gradient * movers.strides(gradient), 0)

    def _gradient(self, movers: Movers, step: float) -> Matrix:
        """Take a central difference within the bounds, over a step that a tree's flat pieces do not hide."""
        numbers, gradient = np.flatnonzero(self.is_movable), np.zeros(movers.values.shape)
        at_once = max(CELLS_AT_ONCE // max(gradient.size, 1), 1)
        for first in range(0, len(numbers), at_once):
            some = numbers[first : first + at_once]
            copies = movers.take(np.tile(np.arange(len(movers)), len(some)))
            below, above = copies.values.copy(), copies.values.copy()
            cells = np.arange(len(copies)), some.repeat(len(movers))
            below[cells], above[cells] = np.hstack([self._either_side(movers, it, step) for it in some])
            # With each pair at one place in two calls, equal scores are rounded alike, and give a rise of 0.
            rise, spans = (
                self.score(copies.at(above)) - self.score(copies.at(below)),
                above[cells] - below[cells],
            )
            gradient[:, some] = np.divide(rise, spans, out=rise * 0, where=spans > 0).reshape(len(some), -1).T
        return gradient

    def _either_side(self, movers: Movers, number: int, step: float) -> Matrix:
        """Give a lever's values a step down, and a step up. A gap stays one."""
        lever, starts = self.levers[number], movers.values[:, number]
        low, high = lever.grain.neighbours(starts, lever.stride * step)
        return np.array(
            [np.maximum(low, np.minimum(lever.low, starts)), np.minimum(high, np.maximum(lever.high, starts))]
        )
