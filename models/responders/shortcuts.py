"""Finds a cheap way in at any threshold, without a search for each.

Whoever can get in does, since the furthest effort is among the ways. The move may be longer than the least.
"""

import numpy as np

from models.frames import Mask, Matrix, Places, Vector, normalise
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
        everyone = np.arange(len(movers))
        tried = [
            self._try(everyone, np.full(len(movers), line), np.full(len(movers), share))
            for line in range(len(lines))
            for share in SHARES
        ]
        self._standings, self._lengths = (np.array(it) for it in zip(*tried, strict=True))

    def to(self, policy: Policy, is_wanted: Mask) -> Matrix:
        """Give these people's shortest efforts that this policy accepts, and 0 where there is none."""
        people = np.flatnonzero(is_wanted)
        lengths = np.where(policy.accepts(self._standings[:, people]), self._lengths[:, people], np.inf)
        efforts, gets_in = np.zeros((len(people), len(self._game.levers))), np.isfinite(lengths).any(axis=0)
        lines, places = np.divmod(lengths[:, gets_in].argmin(axis=0), len(SHARES))
        people, shares = people[gets_in], SHARES[places]
        for step in SHARES[1] / 2 ** np.arange(1, HALVINGS + 1) if len(people) else ():
            shorter = np.maximum(shares - step, 0)
            shares = np.where(policy.accepts(self._try(people, lines, shorter)[0]), shorter, shares)
        efforts[gets_in] = self._efforts(people, lines, shares)
        return efforts

    def _efforts(self, people: Places, lines: Places, shares: Vector) -> Matrix:
        starts, ends = self._starts[lines, people], self._ends[lines, people]
        return self._movers.take(people).usable(ends - (1 - shares[:, None]) * (ends - starts))

    def _try(self, people: Places, lines: Places, shares: Vector) -> tuple[Vector, Vector]:
        efforts, levers = self._efforts(people, lines, shares), self._game.levers
        standings = self._game.standing(self._movers.take(people), efforts)
        return np.where(levers.is_within_limit(efforts), standings, -1), levers.length(efforts)
