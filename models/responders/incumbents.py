"""Keeps each agent's best response so far, while a search tries others on the policy."""

from collections.abc import Callable

import numpy as np

from models.frames import Matrix, Places, Vector
from models.people.moves import Movers
from models.responders.game import Game
from models.responders.goals import Goal

ROWS_AT_ONCE, AGENTS_AT_ONCE = 200_000, 500
ROUNDS, WORTH_A_ROUND = 4, 1e-3
"""An agent plays on only while their merit rises by this much."""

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

    def play_rounds(
        self, people: Places, play: Callable[[Places, Matrix, int], None], rounds: int = ROUNDS
    ) -> None:
        """Search from no effort, and then again from each agent's best for as long as that pays.

        `play` takes the agents, the efforts to search from and the round's number.
        """
        for start in range(0, len(people), AGENTS_AT_ONCE):
            agents = people[start : start + AGENTS_AT_ONCE]
            play(agents, np.zeros_like(self.efforts[agents]), 0)
            agents = agents[self.efforts[agents].any(axis=1)]
            for number in range(1, rounds):
                if not len(agents):
                    break
                before = self.merits[agents]
                play(agents, self.game.allowed(self.movers.take(agents), self.efforts[agents]), number)
                agents = agents[self.merits[agents] > before + WORTH_A_ROUND]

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
