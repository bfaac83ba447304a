"""Searches a score that levers reach through formulas, where no two people's cuts are alike.

Levers that feed one input form a block. Each person scans each block along a few rays, and the moves that
gain more than any cheaper one are shortened for as long as they keep their gain. Blocks are then combined as
cuts are.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from models.frames import Mask, Matrix, Places, Vector, normalise
from models.responders import linear
from models.responders.crossings import Crossings
from models.responders.cut_search import try_combinations
from models.responders.incumbents import ROUNDS, Incumbents
from models.responders.ray_search import likely_ways, nudge

NEARNESSES = (1, 4, 30, 300, 300, 300)
"""A tangent is first taken over a whole effort, since a tree is flat around any one point."""

STRETCHES = np.r_[0.97, 1, 1 + np.geomspace(1e-7, 0.2, 7)][:, None]

OPTIONS = 8
RAYS_A_LEVER, SHARES = 3, np.linspace(0, 1, 11)[1:] ** 1.3
SHORTENINGS = 0.25 / 2 ** np.arange(8)
NOTICEABLE, SETTLED = 1e-9, 0.01

LogOdds = Callable[[Places, Matrix], tuple[Matrix, Vector]]
"""Takes people and their efforts in one block, and gives the part that is made, with the log-odds."""


def follow_tangents(best: Incumbents) -> Mask:
    """Solve as if the log-odds were their tangent, then take the tangent at that answer, and so on.

    Say for whom the answer has settled.
    """
    game, movers, here, steps = best.game, best.movers, best.movers, []
    for nearness in NEARNESSES:
        gradient = game.differences(here, 1 / nearness, game.log_odds)
        logits = game.log_odds(here) - np.nansum(gradient * (here.values - movers.values), axis=1)
        efforts = game.allowed(movers, linear.solve(game, movers, best.goal.on_a_line, gradient, logits)[0])
        best.try_scaled(efforts, STRETCHES if nearness == NEARNESSES[-1] else STRETCHES[[1, -2]])
        here = movers.after(efforts)
        steps.append(efforts)
    return np.asarray(np.abs(steps[-1] - steps[-2]).max(axis=1) < SETTLED)


def search_by_scans(best: Incumbents, people: Places) -> None:
    ways, crossings = likely_ways(best.game, best.movers), Crossings(best.game)

    def play(agents: Places, centres: Matrix, number: int) -> None:
        _play_round(best, crossings, agents, centres, ways[agents], number)

    best.play_rounds(people, play, 1 if best.game.is_rough else ROUNDS)
    nudge(best, SHORTENINGS[1:5])


def _play_round(
    best: Incumbents, crossings: Crossings, agents: Places, centres: Matrix, ways: Matrix, number: int
) -> None:
    """Scan each block with the other levers at their `centres`, and try combinations of what that finds."""
    game, movers, longest = best.game, best.movers.take(agents), best.goal.longest(best.merits[agents])

    def log_odds(block: list[int], rows: Places, own: Matrix) -> tuple[Matrix, Vector]:
        some, efforts = movers.take(rows), centres[rows]
        efforts[:, block] = own
        efforts = game.allowed(some, efforts)
        return efforts[:, block], game.log_odds(some.after(efforts))

    rooms = [np.abs(game.allowed(movers, way * np.outer(longest, game.is_movable))) for way in (-1, 1)]
    ways = np.where(rooms[0] == 0, 1, np.where(rooms[1] == 0, -1, ways))
    efforts, gains = np.zeros((len(agents), OPTIONS + 2, centres.shape[1])), []
    for block in game.blocks:
        rays = _rays(len(block), number) * ways[:, None, block]
        ends = rays * np.where(rays < 0, *(room[:, None, block] for room in rooms))
        ends *= np.minimum(longest[:, None] / (np.linalg.norm(ends, axis=2) + NOTICEABLE), 1)[:, :, None]
        tries = (ends[:, :, None] * SHARES[:, None]).reshape(len(agents), -1, len(block))
        tries = np.concatenate([tries, crossings.efforts(movers, block, ends)], axis=1)
        efforts[:, :, block], found = _options(
            partial(log_odds, block), centres[:, block], tries, ways[:, block]
        )
        gains.append(found)
    odds = np.dstack(gains)
    try_combinations(best, agents, odds[:, 0, 0], odds - odds[:, :1], efforts, game.blocks)


def _rays(levers: int, seed: int) -> Matrix:
    """Give shares of each lever's room: each lever alone either way, all at once, and mixtures."""
    mixtures = np.random.RandomState(seed).dirichlet(np.ones(levers), RAYS_A_LEVER * levers) ** 0.7
    together = np.vstack([np.ones(levers), mixtures / mixtures.max(axis=1, keepdims=True)])
    return np.vstack([np.eye(levers), -np.eye(levers), together if levers > 1 else together[:0]])


def _options(log_odds: LogOdds, centres: Matrix, tries: Matrix, ways: Matrix) -> tuple[Matrix, Matrix]:
    """Give efforts by person and option, with their log-odds. The centre's and 0 come first."""
    people = np.arange(len(tries))[:, None]
    tries = np.concatenate(
        [centres[:, None], np.zeros_like(centres)[:, None], centres[:, None], tries], axis=1
    )
    odds, is_tried = np.full(tries.shape[:2], -np.inf), np.asarray(tries.any(axis=2))
    is_tried[:, :2] = True
    tries[is_tried], odds[is_tried] = log_odds(np.nonzero(is_tried)[0], tries[is_tried])

    by_cost = np.argsort((tries[:, 1:] ** 2).sum(axis=2), axis=1, kind="stable") + 1
    rises = np.diff(np.maximum.accumulate(odds[people, by_cost], axis=1), axis=1)
    rises[people[:, 0], rises.cumsum(axis=1).argmax(axis=1)] *= OPTIONS  # the highest is not to be missed
    kept = np.argsort(-rises, axis=1, kind="stable")[:, : OPTIONS - 1]
    places = np.hstack([np.tile([0, 1, 2], (len(tries), 1)), by_cost[people, kept + 1]])
    efforts, odds = tries[people, places], odds[people, places]
    odds[:, 3:][rises[people, kept] <= NOTICEABLE] = -np.inf

    rows, options = np.nonzero(np.isfinite(odds) & (np.arange(odds.shape[1]) > 1))
    efforts[rows, options] = _shortened(
        log_odds, rows, efforts[rows, options], odds[rows, options], ways[rows]
    )
    return efforts, odds


def _shortened(log_odds: LogOdds, rows: Places, efforts: Matrix, odds: Vector, ways: Matrix) -> Matrix:
    """Shrink each effort, and turn it towards each lever in turn, wherever that keeps its log-odds."""
    levers = list(np.eye(efforts.shape[1])) if efforts.shape[1] > 1 else []
    for step in SHORTENINGS if len(rows) else ():
        for towards in (*levers, None):
            lengths = np.linalg.norm(efforts, axis=1, keepdims=True)
            if towards is None:
                tried = efforts * (1 - step)
            else:
                tried = normalise(efforts + 2 * step * lengths * ways * towards) * lengths * (1 - step**2 / 2)
            made, found = log_odds(rows, tried)
            efforts = np.where((found >= odds - NOTICEABLE)[:, None], made, efforts)
    return efforts
