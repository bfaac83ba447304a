"""Each theory's effort for each agent."""

import numpy as np

from models.frames import Matrix, normalise
from models.responders import exact, search
from models.responders.game import Game
from models.responders.responder import THEORY, Responder


def unit_effort(game: Game, values: Matrix) -> Matrix:
    """Find the effort of length 1 that raises the score fastest. The paper's tables hold this."""
    return normalise(game.slope(values))


def first_order(game: Game, values: Matrix) -> Matrix:
    """Follow the paper's Definition 2, with signed effort."""
    conversion = game.moves.conversion
    return conversion * normalise(game.slope(values) / conversion)


def utility_max(game: Game, values: Matrix) -> Matrix:
    """Follow the paper's Definition 1: the effort whose score, less its cost, is highest."""
    return (exact.best_efforts if _has_formula(game) else search.best_efforts)(game, values)


def min_cost(game: Game, values: Matrix) -> Matrix:
    """Make the cheapest move to acceptance, for those who are rejected and within the effort limit of it."""
    efforts = least_efforts(game, values)
    return np.where(np.linalg.norm(efforts, axis=1, keepdims=True) <= game.moves.effort_limit, efforts, 0)


def least_efforts(game: Game, values: Matrix) -> Matrix:
    """Find the shortest effort that is accepted, however long. It is NaN where there is none."""
    return (exact.least_efforts if _has_formula(game) else search.least_efforts)(game, values)


THEORIES = (
    Responder("theory", THEORY, unit_effort),
    Responder("theory:first_order", THEORY, first_order),
    Responder("theory:min_cost", THEORY, min_cost),
    Responder("theory:utility_max", THEORY, utility_max),
)


def _has_formula(game: Game) -> bool:
    return game.is_linear and not game.moves.is_feasible
