"""The game that people play against a policy: what an effort does to their score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from models.frames import Mask, Matrix, Places, Vector
from models.people.columns import Columns
from models.people.moves import Levers, Movers, apply
from models.policy.network import log_odds
from models.policy.policy import Decision, Policy, none_of
from models.policy.scorer import LinearScorer

SMALL_STEP = 1e-3
CELLS_AT_ONCE = 2_000_000
"""A model takes much the same time for few rows as for many, so levers' slopes are measured together."""


@dataclass(frozen=True)
class Game:
    policy: Policy
    levers: Levers
    witnesses: Columns
    """The people on whom a search learns the lie of the policy."""

    verified: Mapping[str, float] = field(default_factory=dict)
    """The levers that the policy checks, with the share of moves that it finds, and does not count."""

    idle: frozenset[str] = frozenset()
    """The levers that theory leaves alone, beside those."""

    is_rough: bool = False
    """Whether a search may trade a little of its result for much of its time."""

    @cached_property
    def caught(self) -> Vector:
        """For each lever, the share of moves in it that are found."""
        return np.array([self.verified.get(lever.name, lever.caught) for lever in self.levers], dtype=float)

    @cached_property
    def is_counted(self) -> Mask:
        return self.caught < 1

    @cached_property
    def is_sure(self) -> Mask:
        """Which levers still count for someone who is caught."""
        return np.asarray(self.levers.is_real & (self.caught == 0))

    @cached_property
    def is_heeded(self) -> Mask:
        """Which levers can change the decision."""
        return self.is_counted & np.isin(self.levers.names, list(self.idle), invert=True)

    @cached_property
    def is_open(self) -> Mask:
        """Which levers theory may pull."""
        return self.is_heeded & self.levers.is_listed

    @cached_property
    def is_movable(self) -> Mask:
        """Which levers a search moves. Switches are tried apart from it."""
        return self.is_open & self.levers.is_ordered

    @cached_property
    def blocks(self) -> list[list[int]]:
        """The movable levers by number, with those that feed the same input together."""
        blocks: list[tuple[list[int], set[str]]] = []
        for number in np.flatnonzero(self.is_movable).tolist():
            numbers, fed = [number], self.levers.fed_by(self.levers.names[number])
            for others, theirs in [it for it in blocks if it[1] & fed]:
                blocks.remove((others, theirs))
                numbers, fed = others + numbers, theirs | fed
            blocks.append((numbers, fed))
        return [numbers for numbers, _ in blocks]

    @cached_property
    def has_direct_levers(self) -> bool:
        """Whether each movable lever is one input of the scorer, which sees all of its move."""
        scorer, moved = self.policy.scorer, [self.levers[number] for block in self.blocks for number in block]
        if isinstance(scorer, LinearScorer) and scorer.has_caps and any(it.cap == np.inf for it in moved):
            return False
        return len(moved) == len(self.blocks) and all(len(self.levers.fed_by(it.name)) == 1 for it in moved)

    @property
    def is_linear(self) -> bool:
        return isinstance(self.policy.scorer, LinearScorer) and self.has_direct_levers

    @property
    def is_smooth(self) -> bool:
        """Whether the score is known to have no jump or kink."""
        scorer = self.policy.scorer
        is_plain = isinstance(scorer, LinearScorer) and (self.has_direct_levers or not scorer.has_caps)
        return is_plain and self.levers.derived.are_smooth

    @cached_property
    def without_rules(self) -> Self:
        return replace(self, policy=replace(self.policy, rules={})) if self.policy.rules else self

    def only(self, is_pulled: Mask) -> Self:
        """Have theory leave the other levers alone."""
        return replace(self, idle=self.idle | {*np.compress(~is_pulled, self.levers.names).tolist()})

    def movers(self, people: Columns) -> Movers:
        """Put people at their levers. Under the fitted policy, a move starts from the capped value."""
        return self.levers.movers(people, are_capped=not self.policy.scorer.keys)

    def allowed(self, movers: Movers, efforts: Matrix) -> Matrix:
        """Cut a search's efforts at the bounds, beyond which a user's model may have no answer."""
        return movers.usable(np.where(self.is_movable, efforts, 0), within_bounds=True)

    def decide(self, movers: Movers) -> Decision:
        return self.policy.decide(apply(movers, self.is_counted))

    def meets_rules(self, movers: Movers) -> Mask:
        return none_of(self.policy.fails(apply(movers, self.is_counted)), len(movers))

    def score(self, movers: Movers, efforts: Matrix | None = None) -> Vector:
        """Score people where they stand, or after an effort."""
        return self.without_rules.standing(movers, efforts)

    def standing(self, movers: Movers, efforts: Matrix | None = None) -> Vector:
        """Give what a search seeks: the score, which is worth next to nothing if a rule is failed."""
        return self.decide(movers if efforts is None else movers.after(efforts)).standings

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
        """Find `w ⊙ g`: what a unit of effort on each lever gains each person. A category has none."""
        gradient = self.gradient(movers, nearness)
        return gradient * movers.strides(gradient)

    def gradient(self, movers: Movers, nearness: float = 1) -> Matrix:
        """Find what one of its own units of each lever gains each person.

        For a linear scorer it is in logits, which point where the score's gradient does and cannot
        underflow. For any other it is measured over the scorer's step, divided by `nearness`.
        """
        if not isinstance(scorer := self.policy.scorer, LinearScorer):
            return self.differences(movers, scorer.step / nearness, self.score)
        if not self.has_direct_levers:
            # A rounded input is flat around nearly every point.
            step = SMALL_STEP if self.levers.derived.are_smooth else scorer.step / nearness
            return self.differences(movers, step, self.log_odds)
        known = scorer.coefficients()
        coefficients = np.where(self.is_movable, [known.get(lever.column, 0) for lever in self.levers], 0)
        return np.where(np.isnan(movers.values), 0, coefficients)

    def differences(self, movers: Movers, step: float, measure: Callable[[Movers], Vector]) -> Matrix:
        """Take a central difference within the bounds, over this much effort either way."""
        numbers, gradient = np.flatnonzero(self.is_movable), np.zeros(movers.values.shape)
        at_once = max(CELLS_AT_ONCE // max(gradient.size, 1), 1)
        for first in range(0, len(numbers), at_once):
            some = numbers[first : first + at_once]
            copies = movers.take(np.tile(np.arange(len(movers)), len(some)))
            below, above = copies.values.copy(), copies.values.copy()
            cells = np.arange(len(copies)), some.repeat(len(movers))
            below[cells], above[cells] = np.hstack([self._either_side(movers, it, step) for it in some])
            # With each pair at one place in two calls, equal scores are rounded alike, and give a rise of 0.
            rise, spans = measure(copies.at(above)) - measure(copies.at(below)), above[cells] - below[cells]
            gradient[:, some] = np.divide(rise, spans, out=rise * 0, where=spans > 0).reshape(len(some), -1).T
        return gradient

    def _either_side(self, movers: Movers, number: int, step: float) -> Matrix:
        """Give a lever's values a step down, and a step up. A gap stays one."""
        lever, starts = self.levers[number], movers.values[:, number]
        reach = np.maximum(movers.strides(-1)[:, number], movers.strides(1)[:, number])
        low, high = lever.grain.neighbours(starts, step * (reach if lever.has_reach else lever.stride))
        return np.array(
            [np.maximum(low, np.minimum(lever.low, starts)), np.minimum(high, np.maximum(lever.high, starts))]
        )
