"""Finds the least move of one lever alone that gets a rejected person accepted."""

import numpy as np

from models.frames import Mask, Matrix, Vector
from models.people.moves import Movers
from models.responders.game import Game

LENGTHS_TO_TRY = 24
"""Under rules, or a score that is not linear, a short move may be accepted where a longer one is not."""

HALVINGS = 24


def least_single_efforts(game: Game, movers: Movers, number: int) -> Matrix:
    """Give each person's effort, within bounds, and reach or the effort limit. It is 0 if none will do."""
    lever, axis = game.levers[number], np.eye(len(game.levers))[number]
    limit = max(-lever.least_effort, lever.most_effort) if lever.has_reach else game.levers.effort_limit

    def along(rows: Movers, efforts: Vector) -> Matrix:
        return rows.usable(efforts[:, None] * axis)

    def gets_in(rows: Movers, efforts: Vector) -> Mask:
        return game.decide(rows.after(along(rows, efforts))).is_accepted

    def first_that_gets_in(tries: Matrix) -> Vector:
        everyone = np.arange(len(movers))
        is_in = gets_in(movers.take(np.tile(everyone, len(tries))), tries.ravel()).reshape(tries.shape)
        return np.where(is_in.any(axis=0), tries[is_in.argmax(axis=0), everyone], 0)

    if lever.switches:
        switch = first_that_gets_in(np.nan_to_num(np.c_[lever.switches] - movers.values[:, number]))
        return along(movers, np.where(lever.charged(switch) <= limit, switch, 0))

    count = 1 if game.is_linear and not game.policy.rules else LENGTHS_TO_TRY
    step = limit / count
    lengths = np.outer(np.arange(1, count + 1) * step, [1, -1]).reshape(-1, 1)
    enough = first_that_gets_in(np.tile(lengths, len(movers)))
    rows, high = movers.take(enough != 0), enough[enough != 0]
    low = high - np.sign(high) * step
    for _ in range(HALVINGS if len(rows) else 0):
        is_in = gets_in(rows, middle := (low + high) / 2)
        low, high = np.where(is_in, low, middle), np.where(is_in, middle, high)
    enough[enough != 0] = high
    return along(movers, enough)
