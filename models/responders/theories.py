"""Each theory's effort for each agent."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from models.frames import Matrix, normalise
from models.people.grain import ROUNDING
from models.people.moves import Movers
from models.responders import linear, search
from models.responders.game import Game
from models.responders.responder import Responder, ResponderKind, by_efforts

SWITCHES_AT_ONCE = 50_000
"""A model takes much the same time for few rows as for many, so all switches are searched together."""


def unit_effort(game: Game, movers: Movers) -> Matrix:
    """Find the effort of length 1 that raises the score fastest. The paper's tables hold this."""
    return normalise(game.slope(movers))


def first_order(game: Game, movers: Movers) -> Matrix:
    """Follow the paper's Definition 2, with signed effort."""
    conversion = np.array([lever.conversion for lever in game.levers])
    return conversion * normalise(game.slope(movers) / conversion)


def utility_max(game: Game, movers: Movers) -> Matrix:
    """Follow the paper's Definition 1: the effort whose score, less its cost, is highest."""

    def utility(rows: Movers, efforts: Matrix) -> Matrix:
        return game.score(rows, efforts) - game.levers.length(efforts) ** 2 / 2

    def respond(rows: Movers, _: float) -> Matrix:
        return _solver(game).best_efforts(game, rows)

    return _with_best_switch(game, movers, respond, utility, ceiling=lambda effort: 1 - effort**2 / 2)


def min_cost(game: Game, movers: Movers) -> Matrix:
    """Make the cheapest move to acceptance, for those who are rejected and within the effort limit of it."""
    efforts = least_efforts(game, movers)
    return np.where(game.levers.length(efforts)[:, None] <= game.levers.effort_limit + ROUNDING, efforts, 0)


def least_efforts(game: Game, movers: Movers) -> Matrix:
    """Find the shortest effort that is accepted, however long. It is NaN where there is none."""

    def shortness(_: Movers, efforts: Matrix) -> Matrix:
        return np.where(np.isnan(efforts).any(axis=1), -np.inf, -game.levers.length(efforts))

    def respond(rows: Movers, _: float) -> Matrix:
        return _solver(game).least_efforts(game, rows)

    return _with_best_switch(game, movers, respond, shortness, ceiling=lambda effort: -effort)


def furthest_efforts(game: Game, movers: Movers) -> Matrix:
    """Find the highest-scoring effort within the limit. `min_cost` gets in wherever this does."""
    limit = game.levers.effort_limit

    def respond(rows: Movers, paid: float) -> Matrix:
        return _solver(game).furthest_efforts(game, rows, math.sqrt(limit**2 - paid**2))

    return _with_best_switch(game, movers, respond, game.score, ceiling=lambda effort: float(effort <= limit))


class _Solver(Protocol):
    def best_efforts(self, game: Game, movers: Movers) -> Matrix: ...
    def least_efforts(self, game: Game, movers: Movers) -> Matrix: ...
    def furthest_efforts(self, game: Game, movers: Movers, limit: float) -> Matrix: ...


def _solver(game: Game) -> _Solver:
    if game.is_linear:
        return linear
    return search


THEORIES = (
    Responder("theory", ResponderKind.THEORY, by_efforts(unit_effort)),
    Responder("theory:first_order", ResponderKind.THEORY, by_efforts(first_order)),
    Responder(
        "theory:min_cost",
        ResponderKind.THEORY,
        by_efforts(min_cost),
        is_optimising=True,
        at_any_threshold=by_efforts(furthest_efforts),
    ),
    Responder("theory:utility_max", ResponderKind.THEORY, by_efforts(utility_max), is_optimising=True),
)


def _with_best_switch(
    game: Game,
    movers: Movers,
    respond: Callable[[Movers, float], Matrix],
    merit: Callable[[Movers, Matrix], Matrix],
    ceiling: Callable[[float], float],
) -> Matrix:
    """Respond with no switch, and after each single one, and keep each person's best.

    `respond` is told the effort that the switch took, and `ceiling` is the most merit that is then left.
    """
    best = respond(movers, 0)
    if game.levers.is_ordered.all():
        return best
    merits, prices = merit(movers, best), game.levers.charged(np.ones((1, len(game.levers))))[0]
    for paid in np.unique(prices).tolist():
        tries = [
            (row, number, category)
            for number in np.flatnonzero(
                game.is_counted & ~game.levers.is_ordered & (prices == paid)
            ).tolist()
            for row in np.flatnonzero(merits < ceiling(paid))
            for category in game.levers[number].switches
            if abs(movers.values[row, number] - category) > 0  # which a gap is not
        ]
        for first in range(0, len(tries), SWITCHES_AT_ONCE):
            rows, numbers, ends = np.array(tries[first : first + SWITCHES_AT_ONCE]).T
            some, switches = movers.take(rows), np.zeros((len(rows), len(game.levers)))
            switches[np.arange(len(rows)), numbers] = ends - movers.values[rows, numbers]
            efforts = respond(some.after(switches), paid) + switches
            for row, effort, tried in zip(rows, efforts, merit(some, efforts), strict=True):
                if tried > merits[row]:
                    best[row], merits[row] = effort, tried
    return best
