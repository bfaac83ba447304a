"""Best responses found by search, for a policy that is not linear.

A smooth score is searched along rays. One that jumps, as a tree or a points card does, is searched among
the combinations of its cuts. Either way this gives a good response, and a better one may exist.
"""

import numpy as np

from models.frames import Matrix
from models.people.grain import ROUNDING
from models.people.moves import Movers
from models.responders.cut_search import search_cuts
from models.responders.cuts import find_cuts
from models.responders.game import Game
from models.responders.incumbents import Goal, Incumbents
from models.responders.ray_search import LENGTHS, search_rays, try_slope

NOTICEABLE_EFFORT = 1e-5
"""Combinations of cuts are added up in single precision, which must not lose one that is just in reach."""


def best_efforts(game: Game, movers: Movers) -> Matrix:
    goal = Goal(lambda score, length: score - length**2 / 2, reach=lambda merit: np.sqrt(2 * (1 - merit)))
    return _search(game, movers, goal)


def least_efforts(game: Game, movers: Movers) -> Matrix:
    """Search for the shortest effort that is accepted. It is NaN where none was found."""
    goal = Goal(
        lambda score, length: np.where(game.policy.accepts(score), -length, -np.inf),
        reach=lambda merit: np.minimum(-merit, LENGTHS[-1]),
    )
    efforts = np.zeros(movers.values.shape)
    if (is_rejected := ~game.decide(movers).is_accepted).any():
        efforts[is_rejected] = _search(game, movers.take(is_rejected), goal)
    return efforts


def furthest_efforts(game: Game, movers: Movers, limit: float) -> Matrix:
    """Search for the effort, of at most this length, whose score is highest."""
    goal = Goal(
        lambda score, length: np.where(length <= limit + ROUNDING, score, -np.inf),
        reach=lambda merit: np.full_like(merit, limit + NOTICEABLE_EFFORT),
    )
    return _search(game, movers, goal)


def _search(game: Game, movers: Movers, goal: Goal) -> Matrix:
    best = Incumbents(game, movers, goal)
    if not (game.is_movable.any() and len(movers)):
        return best.result()
    cuts = find_cuts(game, movers)
    if cuts.is_partly_smooth:
        search_rays(best)
    else:
        try_slope(best)
    if len(cuts.numbers):
        search_cuts(best, cuts)
    return best.result()
