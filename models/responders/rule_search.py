"""Finds a way round the rules, for people whose best response to the score alone would fail one.

Their best response then lies on the edge of what the rules allow. For a linear score and rule it is the
nearest allowed point to some effort along the score's slope, so the length of that effort is searched. For
any other, the search for the score goes on from the best point on the edge.
"""

from collections.abc import Callable

import numpy as np

from models.frames import Mask, Matrix, Places, normalise
from models.people.moves import Movers, apply
from models.responders.game import Game
from models.responders.goals import LONGEST_EFFORT, Goal
from models.responders.incumbents import Incumbents

MULTIPLES = np.array([0, 0.2, 0.4, 0.6, 0.8, 1, 1.3, 1.8, 3, 5])
NARROWINGS = [np.linspace(-width, width, 9) for width in (0.4, 0.08, 0.015)]
LENGTHS = np.geomspace(1 / 8, LONGEST_EFFORT, 4)
HALVINGS, TURNS = 16, (0.4, 0.15)

Search = Callable[[Game, Movers, Goal], Matrix]


def search_round_rules(game: Game, movers: Movers, goal: Goal, free: Matrix, search: Search) -> Matrix:
    """Give efforts that keep to the rules, or NaN. `free` are those that `search` found without them."""
    best, everyone = Incumbents(game, movers, goal), np.arange(len(movers))
    edges = [_Edge(game, name, movers, free) for name in game.policy.rules]

    def onto_edges(people: Places, efforts: Matrix) -> Matrix:
        for edge in edges:
            efforts = edge.reached_from(people, efforts)
        return efforts

    # A lever with few values takes its step whole or not at all, while the others are scaled.
    is_whole = [bool(lever.grain.stops) for lever in game.levers]
    stepped, scaled = free * is_whole, np.where(is_whole, 0, free)
    lengths = np.maximum(np.linalg.norm(free, axis=1, keepdims=True), LENGTHS[0])
    steepest = normalise(np.where(is_whole, 0, game.slope(movers))) * lengths
    starts, ways = np.array([stepped, stepped, 0 * stepped]), np.array([scaled, steepest, steepest])

    def try_multiples(multiples: Matrix) -> Matrix:
        """Take multiples by try, line and person, and give the best of each line and person."""
        people = np.resize(everyone, multiples.size)
        efforts = onto_edges(people, (starts + multiples[..., None] * ways).reshape(len(people), -1))
        winners = best.try_each(people, efforts).reshape(multiples.shape).argmax(axis=0)
        return np.take_along_axis(multiples, winners[None], axis=0)

    best.try_each(everyone, free)
    multiples = try_multiples(MULTIPLES[:, None, None] * np.ones(starts.shape[:2]))
    for changes in NARROWINGS if any(edge.is_pulled.sum() > 1 for edge in edges) else ():
        multiples = try_multiples(multiples * (1 + changes[:, None, None]))

    is_ruled = np.any([edge.is_pulled for edge in edges], axis=0)
    is_met = np.isfinite(best.merits)[:, None]
    start = onto_edges(everyone, np.where(is_met, best.efforts, free)) * is_ruled
    if len(rows := np.flatnonzero(game.meets_rules(movers.after(start)))):
        for pulled in (game.without_rules.only(~is_ruled), game.without_rules):
            rest = np.nan_to_num(search(pulled, movers.take(rows).after(start[rows]), goal))
            room = goal.longest(best.merits[rows]) ** 2 - (start[rows] ** 2).sum(axis=1)
            shares = np.sqrt(np.fmax(room, 0) / np.fmax((rest**2).sum(axis=1), 1e-12))
            best.try_each(rows, start[rows] + rest * np.where(shares < 1, shares * 0.9999, 1)[:, None])
    return best.result()


class _Edge:
    """One rule, and each person's shortest way to meet it."""

    def __init__(self, game: Game, rule: str, movers: Movers, free: Matrix) -> None:
        self._game, self._rule, self._movers = game, game.policy.rules[rule], movers
        read, levers, everyone = {it.name for it in self._rule.reads}, game.levers, np.arange(len(movers))
        self.is_pulled: Mask = game.is_movable & [bool(levers.fed_by(it) & read) for it in levers.names]

        # Whoever meets it with their free response may yet fail it with less, so their way starts from none.
        starts = np.where(self._meets(movers, free)[:, None], 0, free)

        def shortest(ways: Matrix) -> Matrix:
            """Take ways by try and person, and give each person's best."""
            ways = np.broadcast_to(ways, (len(ways), *free.shape)).reshape(-1, len(levers))
            people = np.resize(everyone, len(ways))
            lengths = np.linalg.norm(self._along(people, starts[people], ways) - starts[people], axis=1)
            winners = np.nan_to_num(lengths, nan=np.inf).reshape(-1, len(movers)).argmin(axis=0)
            return np.asarray(ways[winners * len(movers) + everyone])

        axes = np.eye(len(levers))[self.is_pulled]
        turns = np.vstack([np.zeros(len(levers)), axes, -axes])[:, None]
        corners = np.unique(np.random.RandomState(0).choice([-1.0, 1.0], (32, len(axes))) @ axes, axis=0)
        self._ways = shortest(np.vstack([turns, normalise(corners)[:, None]]))
        for size in TURNS if len(axes) > 1 else ():
            turned = self._ways + size * turns
            self._ways = shortest(normalise(turned.reshape(-1, len(levers))).reshape(turned.shape))

    def reached_from(self, people: Places, efforts: Matrix) -> Matrix:
        """Add to each effort what it takes to meet the rule. One that cannot is left as it is."""
        efforts = self._game.allowed(self._movers.take(people), efforts)
        return np.where(np.isnan(ends := self._along(people, efforts, self._ways[people])), efforts, ends)

    def _along(self, people: Places, starts: Matrix, ways: Matrix) -> Matrix:
        """Go from each start along its way until the rule is met, and give NaN where it never is."""
        movers, low, high = self._movers.take(people), np.zeros(len(people)), np.full(len(people), np.nan)

        def try_lengths(rows: Places, lengths: Matrix) -> None:
            is_met = self._meets(movers.take(rows), starts[rows] + lengths[:, None] * ways[rows])
            high[rows[is_met]], low[rows[~is_met]] = lengths[is_met], lengths[~is_met]

        for length in (0, *LENGTHS):
            if len(rows := np.flatnonzero(np.isnan(high))):
                try_lengths(rows, np.full(len(rows), length))
        for _ in range(HALVINGS if len(rows := np.flatnonzero(high > 0)) else 0):
            try_lengths(rows, (low[rows] + high[rows]) / 2)
        ends = self._game.allowed(movers, starts + np.nan_to_num(high)[:, None] * ways)
        return np.where(np.isnan(high)[:, None], np.nan, ends)

    def _meets(self, movers: Movers, efforts: Matrix) -> Mask:
        application = apply(movers.after(self._game.allowed(movers, efforts)), self._game.is_counted)
        return self._rule.holds(application)
