"""Finds a cheap way in at any threshold, without a search for each.

Whoever can get in does, since the furthest effort is among the ways. The move may be longer than the least.
"""

from collections.abc import Sequence

import numpy as np

from models.frames import Matrix, Places, Vector, normalise
from models.people.moves import Movers
from models.policy.policy import Policy
from models.responders.game import Game

SHARES = np.linspace(0, 1, 7)
HALVINGS = 6


class Shortcuts:
    def __init__(self, game: Game, movers: Movers, least: Matrix, furthest: Matrix) -> None:
        """Try points along a few lines of effort. `least` is what gets in today, or else 0."""
        self._game, self._movers = game, movers
        is_whole = [len(it.grain.stops or ()) > 0 or bool(it.switches) for it in game.levers]
        steepest = normalise(game.slope(movers)) * game.levers.length(furthest)[:, None]
        lines = [
            (least * ~game.levers.is_ordered, least),
            (least, furthest),
            (furthest * ~game.levers.is_ordered, furthest),
            (furthest * 0, steepest),
            (furthest * is_whole, np.where(is_whole, furthest, steepest)),
        ]
        self._starts, self._ends = (np.array(it) for it in zip(*lines, strict=True))
        # A switch is made whole, or not at all.
        self._starts = np.where(game.levers.is_ordered, self._starts, self._ends)
        people, shares = np.tile(np.arange(len(movers)), len(SHARES)), SHARES.repeat(len(movers))
        tried = np.hstack([self._try(people, np.full(len(people), it), shares) for it in range(len(lines))])
        self._standings, lengths = tried.reshape(2, -1, len(movers))
        self._lengths = lengths.round(6)  # so that where two lines meet, noise does not choose between them

    def to(self, policies: Sequence[Policy]) -> Matrix:
        """Give the shortest accepted efforts by policy, person and lever, and 0 where there is none."""
        best = np.full((len(policies), len(self._movers)), -1)
        for own, policy in zip(best, policies, strict=True):
            lengths = np.where(policy.accepts(self._standings), self._lengths, np.inf)
            least = lengths.min(axis=0)
            own[:] = np.where(np.isfinite(least) & (least > 0), lengths.argmin(axis=0), -1)
        numbers, people = np.nonzero(best >= 0)
        lines, places = np.divmod(best[numbers, people], len(SHARES))
        shares = SHARES[places]
        for step in SHARES[1] / 2 ** np.arange(1, HALVINGS + 1) if len(people) else ():
            standings = self._try(people, lines, shorter := np.maximum(shares - step, 0))[0]
            gets_in = np.concatenate([it.accepts(standings[numbers == n]) for n, it in enumerate(policies)])
            shares = np.where(gets_in, shorter, shares)
        efforts = np.zeros((*best.shape, len(self._game.levers)))
        efforts[numbers, people] = self._efforts(people, lines, shares)
        return efforts

    def _efforts(self, people: Places, lines: Places, shares: Vector) -> Matrix:
        starts, ends = self._starts[lines, people], self._ends[lines, people]
        return self._movers.take(people).usable(ends - (1 - shares[:, None]) * (ends - starts))

    def _try(self, people: Places, lines: Places, shares: Vector) -> tuple[Vector, Vector]:
        efforts, levers = self._efforts(people, lines, shares), self._game.levers
        standings = self._game.standing(self._movers.take(people), efforts)
        return np.where(levers.is_within_limit(efforts), standings, -1), levers.length(efforts)
