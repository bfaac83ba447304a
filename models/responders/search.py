"""Best responses found by search, where a policy's shape or the bounds leave no formula.

Each agent tries many lengths along several rays, and the best try is then refined. For a logistic
policy within plain bounds, the slope's ray holds the optimum. Otherwise this gives a good response,
and a better one may exist.
"""

from collections.abc import Callable, Iterator

import numpy as np

from models.frames import Matrix, normalise
from models.responders.game import Game

LENGTHS = np.geomspace(0.02, 20, 28)
BLOCKED_LENGTHS = np.geomspace(40, 10_000, 9)
"""Once a bound stops the strongest feature, only a very long ray moves the others."""

RANDOM_RAYS = 16
RADIAL_STEPS = 0.25 / 2 ** np.arange(24)
TURNS, TURN_LENGTHS = 2, 1 - np.geomspace(0.002, 0.3, 12)
COORDINATE_STEPS = (1, 0.5, 0.5, 0.25, 0.25, 0.1, 0.1, 0.05, 0.02, 0.01)
ROWS_AT_ONCE = 200_000

Merit = Callable[[Matrix, Matrix], Matrix]
"""How good a response is, from its score and its length."""


def best_efforts(game: Game, values: Matrix) -> Matrix:
    return _Search(game, values, lambda score, length: score - length**2 / 2).run()


def least_efforts(game: Game, values: Matrix) -> Matrix:
    """Search for the shortest effort that is accepted. It is NaN where none was found."""
    efforts = np.zeros((len(values), len(game.moves.modifiable)))
    if (is_rejected := ~game.scorer.accepts(game.scorer(values))).any():

        def merit(score: Matrix, length: Matrix) -> Matrix:
            return np.where(score >= game.scorer.threshold, -length, -np.inf)

        efforts[is_rejected] = _Search(game, values[is_rejected], merit).run()
    return efforts


class _Search:
    def __init__(self, game: Game, values: Matrix, merit: Merit) -> None:
        self._game, self._values, self._merit = game, values, merit
        self._width = len(game.moves.modifiable)
        self._axes = np.eye(self._width)[~game.moves.is_category & game.is_counted]
        self._is_smooth = game.is_linear and not game.moves.is_integer.any()
        self._best = np.zeros((len(values), self._width))
        """As tried, before any bound cut it short, so that stretching it follows its ray."""
        self._merits = merit(game.scorer(values), np.zeros(len(values)))

    def run(self) -> Matrix:
        if not len(self._axes):
            return np.where(np.isfinite(self._merits)[:, None], self._best, np.nan)
        lengths = np.concatenate([LENGTHS, BLOCKED_LENGTHS]) if self._game.is_linear else LENGTHS
        for ray in self._rays():
            self._try(ray, lengths[:, None])
        self._stretch()
        if not self._game.is_linear:
            self._turn()
            self._stretch()
        if not self._is_smooth:
            self._best = self._allowed(self._values, self._best)
            for step in COORDINATE_STEPS:
                self._try(self._best, 1 + step * np.vstack([-self._axes, self._axes]))
        return np.where(np.isfinite(self._merits)[:, None], self._allowed(self._values, self._best), np.nan)

    def _stretch(self) -> None:
        for step in RADIAL_STEPS:
            self._try(self._best, np.array([[1 - step], [1 + step]]))

    def _turn(self) -> None:
        """Aim along the slope where the best try ends. At a smooth optimum, that is the effort's own way."""
        for _ in range(TURNS):
            best = self._allowed(self._values, self._best)
            slopes = self._game.slope(self._game.moves.apply(self._values, best), nearness=10)
            self._try(normalise(slopes) * np.linalg.norm(best, axis=1, keepdims=True), TURN_LENGTHS[:, None])

    def _rays(self) -> Iterator[Matrix]:
        yield normalise(slopes := self._game.slope(self._values))
        if self._is_smooth:
            return
        # Where a tree is flat around an agent, what helps others is the best guess.
        signs = np.where(np.where(slopes == 0, slopes.mean(axis=0), slopes) < 0, -1.0, 1.0)
        axes = self._axes
        shares = np.random.RandomState(0).dirichlet(np.ones(len(axes)), RANDOM_RAYS * (len(axes) > 1)) @ axes
        for weights in (*axes, *-axes, *np.sqrt(shares)):
            yield signs * weights

    def _try(self, efforts: Matrix, factors: Matrix) -> None:
        """Scale each agent's effort by each row of `factors`, and keep whatever beats the best so far."""
        size = max(ROWS_AT_ONCE // len(factors), 1)
        for rows in (slice(start, start + size) for start in range(0, len(efforts), size)):
            tries = factors[:, None, :] * efforts[rows]
            values = np.tile(self._values[rows], (len(factors), 1))
            used = self._allowed(values, tries.reshape(-1, self._width))
            merits = self._merit(self._game.score(values, used), np.linalg.norm(used, axis=1))
            merits = merits.reshape(len(factors), -1)
            winner = merits.argmax(axis=0), np.arange(merits.shape[1])
            is_better = merits[winner] > self._merits[rows]
            self._best[rows] = np.where(is_better[:, None], tries[winner], self._best[rows])
            self._merits[rows] = np.maximum(merits[winner], self._merits[rows])

    def _allowed(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Cut efforts at the bounds, beyond which a user's model may have no answer. Nobody switches here."""
        moves = self._game.moves
        efforts = self._game.counted(np.where(moves.is_category, 0, efforts))
        return moves.project(values, efforts) if self._game.moves.is_feasible else moves.clip(values, efforts)
