"""Finds a way round the rules, for people whose best response to the score alone would fail one.

Their best response then lies on the edge of what the rules allow. For a linear score and rule it is the
nearest allowed point to some multiple of the first response, so those multiples are searched. Under any
other, the search for the score goes on from the best point on the edge.
"""

from collections.abc import Callable

import numpy as np

from models.frames import Mask, Matrix, Vector, normalise
from models.people.moves import Movers, apply
from models.responders.game import Game
from models.responders.goals import LONGEST_EFFORT, Goal
from models.responders.incumbents import Incumbents

MULTIPLES = np.array([0, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5])
NARROWINGS = 0.5 / 2 ** np.arange(9)
LENGTHS = np.geomspace(1 / 64, LONGEST_EFFORT, 9)
HALVINGS, TURNS = 22, (0.5, 0.25, 0.1)

Search = Callable[[Game, Movers, Goal], Matrix]


def search_round_rules(game: Game, movers: Movers, goal: Goal, free: Matrix, search: Search) -> Matrix:
    """Give efforts that keep to the rules, or NaN. `free` are those that `search` found without them."""
    best, everyone = Incumbents(game, movers, goal), np.arange(len(movers))
    edges = [_Edge(game, name, movers, free) for name in game.policy.rules]

    def try_multiples(multiples: Vector) -> Mask:
        before = best.merits.copy()
        best.try_each(everyone, _onto(edges, free * multiples[:, None]))
        return np.asarray(best.merits > before)

    best.try_each(everyone, free)
    multiples = np.ones(len(movers))
    for multiple in MULTIPLES:
        multiples[try_multiples(np.full(len(movers), multiple))] = multiple
    for step in NARROWINGS if any(edge.has_several_levers for edge in edges) else ():
        for way in (-1, 1):
            tried = multiples * (1 + way * step)
            multiples = np.where(try_multiples(tried), tried, multiples)

    is_ruled = np.any([edge.is_pulled for edge in edges], axis=0)
    start = _onto(edges, free * multiples[:, None]) * is_ruled
    if len(rows := np.flatnonzero(game.meets_rules(movers.after(start)))):
        for pulled in (game.without_rules.only(~is_ruled), game.without_rules):
            rest = np.nan_to_num(search(pulled, movers.take(rows).after(start[rows]), goal))
            room = goal.longest(best.merits[rows]) ** 2 - (start[rows] ** 2).sum(axis=1)
            shares = np.sqrt(np.fmax(room, 0) / np.fmax((rest**2).sum(axis=1), 1e-12)).clip(max=1)
            best.try_each(rows, start[rows] + rest * np.where(shares < 1, shares * 0.9999, 1)[:, None])
    return best.result()


def _onto(edges: list["_Edge"], efforts: Matrix) -> Matrix:
    for edge in edges:
        efforts = edge.reached_from(efforts)
    return efforts


class _Edge:
    """One rule, and each person's shortest way to meet it."""

    def __init__(self, game: Game, rule: str, movers: Movers, free: Matrix) -> None:
        self._game, self._rule, self._movers = game, game.policy.rules[rule], movers
        read = {it.name for it in self._rule.reads}
        self.is_pulled: Mask = game.is_movable & [
            bool(game.levers.fed_by(it) & read) for it in game.levers.names
        ]
        self.has_several_levers = self.is_pulled.sum() > 1

        # Whoever meets it with their free response may yet fail it with less, so their way starts from none.
        starts = np.where(self._meets(movers, free)[:, None], 0, free)
        axes = np.eye(len(game.levers))[self.is_pulled]
        self._ways, shortest = np.zeros_like(free), np.full(len(free), np.inf)

        def try_ways(ways: Matrix) -> None:
            found = np.linalg.norm(self._along(starts, ways) - starts, axis=1)
            is_shorter = found < shortest
            self._ways[is_shorter], shortest[is_shorter] = ways[is_shorter], found[is_shorter]

        for axis in (*axes, *-axes):
            try_ways(np.broadcast_to(axis, free.shape))
        if self.has_several_levers:
            for signs in _corners(len(axes)):
                try_ways(np.broadcast_to(normalise(signs[None] @ axes), free.shape))
            for turn in (size * axis for size in TURNS for axis in (*axes, *-axes)):
                try_ways(normalise(self._ways + turn))

    def reached_from(self, efforts: Matrix) -> Matrix:
        """Add to each effort what it takes to meet the rule. One that cannot is left as it is."""
        efforts = self._game.allowed(self._movers, efforts)
        return np.where(np.isnan(ends := self._along(efforts, self._ways)), efforts, ends)

    def _along(self, starts: Matrix, ways: Matrix) -> Matrix:
        """Go from each start along its way until the rule is met, and give NaN where it never is."""
        low, high = np.zeros(len(starts)), np.full(len(starts), np.nan)
        for length in (0, *LENGTHS):
            if len(rows := np.flatnonzero(np.isnan(high))):
                is_met = self._meets(self._movers.take(rows), starts[rows] + length * ways[rows])
                high[rows[is_met]], low[rows[~is_met]] = length, length
        rows = np.flatnonzero(high > 0)
        some, start, way = self._movers.take(rows), starts[rows], ways[rows]
        for _ in range(HALVINGS if len(rows) else 0):
            middle = (low[rows] + high[rows]) / 2
            is_met = self._meets(some, start + middle[:, None] * way)
            high[rows[is_met]], low[rows[~is_met]] = middle[is_met], middle[~is_met]
        ends = self._game.allowed(self._movers, starts + np.nan_to_num(high)[:, None] * ways)
        return np.where(np.isnan(high)[:, None], np.nan, ends)

    def _meets(self, movers: Movers, efforts: Matrix) -> Mask:
        application = apply(movers.after(self._game.allowed(movers, efforts)), self._game.is_counted)
        return self._rule.holds(application)


def _corners(levers: int) -> Matrix:
    """Give every choice of a way for each lever, or some of them if there are many."""
    return np.unique(np.random.RandomState(0).choice([-1.0, 1.0], (32, levers)), axis=0)
