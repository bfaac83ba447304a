"""Keeps each agent's best response so far, while a search tries others on the policy."""

import numpy as np

from models.frames import Matrix, Places, Vector
from models.people.moves import Movers
from models.responders.game import Game
from models.responders.goals import Goal

ROWS_AT_ONCE = 200_000
LEAST_GAIN = 1e-12
"""Of two efforts of one length the earlier stays, and rounding does not choose between them."""


class Incumbents:
    def __init__(self, game: Game, movers: Movers, goal: Goal) -> None:
        self.game, self.movers, self.goal = game, movers, goal
        self.efforts = np.zeros(movers.values.shape)
        """As tried, before any bound cut them short, so that stretching one follows its ray."""

        self.merits = goal.merit(game.standing(movers), np.zeros(len(movers)))

    def result(self) -> Matrix:
        """Give the efforts, and NaN for whoever has not met the goal."""
        return np.where(
            np.isfinite(self.merits)[:, None], self.game.allowed(self.movers, self.efforts), np.nan
        )

    def try_scaled(self, efforts: Matrix, factors: Matrix) -> None:
        """Try each agent's effort, scaled by each row of `factors`."""
        size = max(ROWS_AT_ONCE // len(factors), 1)
        for start in range(0, len(efforts), size):
            agents = np.arange(len(efforts))[start : start + size]
            tries = efforts[agents, None, :] * factors
            self.try_each(agents.repeat(len(factors)), tries.reshape(-1, efforts.shape[1]))

    def try_each(self, agents: Places, efforts: Matrix) -> Vector:
        """Try each effort for the agent beside it, keep whatever beats their best, and give the merits."""
        if not len(agents):
            return np.empty(0)
        movers = self.movers.take(agents)
        used = self.game.allowed(movers, efforts)
        merits = self.goal.merit(self.game.standing(movers, used), np.linalg.norm(used, axis=1))
        order = np.argsort(-merits, kind="stable")
        winners = order[np.unique(agents[order], return_index=True)[1]]
        winners = winners[merits[winners] > self.merits[agents[winners]] + LEAST_GAIN]
        self.efforts[agents[winners]], self.merits[agents[winners]] = efforts[winners], merits[winners]
        return merits
