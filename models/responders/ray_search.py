"""Searches a smooth score: each agent tries many lengths along several rays, and the best is then refined."""

from collections.abc import Iterable

import numpy as np

from models.frames import Matrix, normalise
from models.people.moves import Movers
from models.responders.game import Game
from models.responders.goals import LONGEST_EFFORT
from models.responders.incumbents import Incumbents

LENGTHS = np.geomspace(0.02, LONGEST_EFFORT, 28)
RANDOM_RAYS = 16
RADIAL_STEPS = 0.25 / 2 ** np.arange(24)
TURNS, TURN_LENGTHS = 2, 1 - np.geomspace(0.002, 0.3, 12)
COORDINATE_STEPS = (1, 0.5, 0.5, 0.25, 0.25, 0.1, 0.1, 0.05, 0.02, 0.01)


def try_slope(best: Incumbents) -> None:
    """Go along each agent's slope, and along the witnesses' too, since a tree may be flat around an agent."""
    best.try_scaled(normalise(_slopes_or_usual(best.game, best.movers)), LENGTHS[:, None])


def likely_ways(game: Game, movers: Movers) -> Matrix:
    """Give 1 where a lever seems to help by rising, and -1 where by falling."""
    return np.where(_slopes_or_usual(game, movers) < 0, -1.0, 1.0)


def nudge(best: Incumbents, steps: Iterable[float]) -> None:
    """Make each lever's effort a little longer and shorter, by each of these shares in turn."""
    axes = np.eye(len(best.game.levers))[best.game.is_movable]
    best.efforts = best.game.allowed(best.movers, best.efforts)
    for step in steps:
        best.try_scaled(best.efforts, 1 + step * np.vstack([-axes, axes]))


def search_rays(best: Incumbents) -> None:
    game = best.game
    axes = np.eye(len(game.is_movable))[game.is_movable]
    best.try_scaled(normalise(game.slope(best.movers)), LENGTHS[:, None])
    signs = likely_ways(game, best.movers)
    for weights in _other_rays(axes):
        best.try_scaled(signs * weights, LENGTHS[:, None])
    _stretch(best)
    _turn(best)
    _stretch(best)
    nudge(best, COORDINATE_STEPS)


def _slopes_or_usual(game: Game, movers: Movers) -> Matrix:
    slopes = game.slope(movers)
    return np.where(slopes == 0, game.slope(game.movers(game.witnesses)).mean(axis=0), slopes)


def _other_rays(axes: Matrix) -> Matrix:
    shares = np.random.RandomState(0).dirichlet(np.ones(len(axes)), RANDOM_RAYS * (len(axes) > 1)) @ axes
    return np.vstack([axes, -axes, np.sqrt(shares)])


def _stretch(best: Incumbents) -> None:
    for step in RADIAL_STEPS:
        best.try_scaled(best.efforts, np.array([[1 - step], [1 + step]]))


def _turn(best: Incumbents) -> None:
    """Aim along the slope where the best try ends. At a smooth optimum, that is the effort's own way."""
    game = best.game
    for _ in range(TURNS):
        efforts = game.allowed(best.movers, best.efforts)
        slopes = game.slope(best.movers.after(efforts), nearness=10)
        best.try_scaled(
            normalise(slopes) * np.linalg.norm(efforts, axis=1, keepdims=True), TURN_LENGTHS[:, None]
        )
