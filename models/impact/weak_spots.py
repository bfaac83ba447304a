"""Finds the least move of one feature alone that gets a rejected person accepted."""

import numpy as np

from models.frames import Mask, Matrix
from models.responders.game import Game

LENGTHS_TO_TRY = 24
"""Under a policy that is not linear, a short move may be accepted where a longer one is not."""

HALVINGS = 24


def least_single_efforts(game: Game, values: Matrix, number: int) -> Matrix:
    """Give each person's effort, within bounds, direction and the effort limit. It is 0 if none will do."""
    moves = game.moves
    axis = np.eye(len(moves.modifiable))[number]

    def along(rows: Matrix, efforts: Matrix) -> Matrix:
        wanted = moves.off_gaps(rows, efforts[:, None] * axis)
        return wanted if moves.is_category[number] else moves.project(rows, wanted)

    def gets_in(rows: Matrix, efforts: Matrix) -> Mask:
        return game.scorer.accepts(game.score(rows, along(rows, efforts)))

    def first_that_gets_in(tries: Matrix) -> Matrix:
        is_in = gets_in(np.tile(values, (len(tries), 1)), tries.ravel()).reshape(tries.shape)
        return np.where(is_in.any(axis=0), tries[is_in.argmax(axis=0), np.arange(len(values))], 0)

    if moves.is_category[number]:
        switches = np.nan_to_num(np.c_[moves.destinations[number]] - values[:, moves.columns[number]])
        is_within_reach = moves.switch_effort[number] <= moves.effort_limit
        return along(values, first_that_gets_in(switches) * is_within_reach)

    count = 1 if game.is_linear else LENGTHS_TO_TRY
    step = moves.effort_limit / count
    lengths = np.outer(np.arange(1, count + 1) * step, [1, -1]).reshape(-1, 1)
    enough = first_that_gets_in(np.tile(lengths, len(values)))
    rows, high = values[enough != 0], enough[enough != 0]
    low = high - np.sign(high) * step
    for _ in range(HALVINGS if len(rows) else 0):
        is_in = gets_in(rows, middle := (low + high) / 2)
        low, high = np.where(is_in, low, middle), np.where(is_in, middle, high)
    enough[enough != 0] = high
    return along(values, enough)
