"""Each theory's effort for each agent."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from models.frames import Matrix, normalise
from models.grain import ROUNDING
from models.responders import linear, search
from models.responders.game import Game
from models.responders.responder import THEORY, Responder

SWITCHES_AT_ONCE = 50_000
"""A model takes much the same time for few rows as for many, so all switches are searched together."""


def unit_effort(game: Game, values: Matrix) -> Matrix:
    """Find the effort of length 1 that raises the score fastest. The paper's tables hold this."""
    return normalise(game.slope(values))


def first_order(game: Game, values: Matrix) -> Matrix:
    """Follow the paper's Definition 2, with signed effort."""
    conversion = game.moves.conversion
    return conversion * normalise(game.slope(values) / conversion)


def utility_max(game: Game, values: Matrix) -> Matrix:
    """Follow the paper's Definition 1: the effort whose score, less its cost, is highest."""

    def utility(rows: Matrix, efforts: Matrix) -> Matrix:
        return game.score(rows, efforts) - game.moves.length(efforts) ** 2 / 2

    def respond(rows: Matrix, _: float) -> Matrix:
        return _solver(game).best_efforts(game, rows)

    return _with_best_switch(game, values, respond, utility, ceiling=lambda effort: 1 - effort**2 / 2)


def min_cost(game: Game, values: Matrix) -> Matrix:
    """Make the cheapest move to acceptance, for those who are rejected and within the effort limit of it."""
    efforts = least_efforts(game, values)
    return np.where(game.moves.length(efforts)[:, None] <= game.moves.effort_limit + ROUNDING, efforts, 0)


def least_efforts(game: Game, values: Matrix) -> Matrix:
    """Find the shortest effort that is accepted, however long. It is NaN where there is none."""

    def shortness(_: Matrix, efforts: Matrix) -> Matrix:
        return np.where(np.isnan(efforts).any(axis=1), -np.inf, -game.moves.length(efforts))

    def respond(rows: Matrix, _: float) -> Matrix:
        return _solver(game).least_efforts(game, rows)

    return _with_best_switch(game, values, respond, shortness, ceiling=lambda effort: -effort)


def furthest_efforts(game: Game, values: Matrix) -> Matrix:
    """Find the highest-scoring effort within the limit. `min_cost` gets in wherever this does."""
    limit = game.moves.effort_limit

    def respond(rows: Matrix, paid: float) -> Matrix:
        return _solver(game).furthest_efforts(game, rows, math.sqrt(limit**2 - paid**2))

    return _with_best_switch(game, values, respond, game.score, ceiling=lambda effort: float(effort <= limit))


class _Solver(Protocol):
    def best_efforts(self, game: Game, values: Matrix) -> Matrix: ...
    def least_efforts(self, game: Game, values: Matrix) -> Matrix: ...
    def furthest_efforts(self, game: Game, values: Matrix, limit: float) -> Matrix: ...


def _solver(game: Game) -> _Solver:
    if game.is_linear:
        return linear
    return search


THEORIES = (
    Responder("theory", THEORY, unit_effort),
    Responder("theory:first_order", THEORY, first_order),
    Responder("theory:min_cost", THEORY, min_cost),
    Responder("theory:utility_max", THEORY, utility_max),
)


def _with_best_switch(
    game: Game,
    values: Matrix,
    respond: Callable[[Matrix, float], Matrix],
    merit: Callable[[Matrix, Matrix], Matrix],
    ceiling: Callable[[float], float],
) -> Matrix:
    """Respond with no switch, and after each single one, and keep each agent's best.

    `respond` is told the effort that the switch took, and `ceiling` is the most merit that is then left.
    """
    moves, best = game.moves, respond(values, 0)
    if not moves.destinations:
        return best
    merits = merit(values, best)
    for paid in np.unique(moves.switch_effort[moves.is_category]).tolist():
        tries = [
            (row, number, category)
            for number, destinations in moves.destinations.items()
            if game.is_counted[number] and moves.switch_effort[number] == paid
            for row in np.flatnonzero(merits < ceiling(paid))
            for category in destinations
            if abs(values[row, moves.columns[number]] - category) > 0  # which a gap is not
        ]
        for first in range(0, len(tries), SWITCHES_AT_ONCE):
            rows, numbers, ends = np.array(tries[first : first + SWITCHES_AT_ONCE]).T
            switches = np.zeros((len(rows), len(moves.modifiable)))
            switches[np.arange(len(rows)), numbers] = ends - values[rows, np.take(moves.columns, numbers)]
            efforts = respond(moves.apply(values[rows], switches), paid) + switches
            for row, effort, tried in zip(rows, efforts, merit(values[rows], efforts), strict=True):
                if tried > merits[row]:
                    best[row], merits[row] = effort, tried
    return best
