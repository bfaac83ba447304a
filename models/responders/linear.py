"""Best responses to a logistic policy, within the levers' bounds and steps.

Without steps, the cheapest way to any gain moves each lever in proportion to its slope, until its bound
stops it. So one number is open, the `level` of that proportion, and each goal solves for it exactly.

Levers with steps are settled first, one at a time and the coarsest first: each is tried at the steps on
either side of where it would end without them, and an agent's best few choices are carried on.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.frames import Mask, Matrix, Places
from models.people.grain import ROUNDING
from models.people.moves import Movers
from models.policy.network import logistic
from models.responders.game import Game

AGENTS_AT_ONCE = 20_000
CHOICES_KEPT, COARSE_STEP = 4, 0.05
"""Several choices are kept only while a step of more than this effort is still to be settled."""

FAR = 1e9
"""An effort that meets any bound."""

HIGHEST_LEVEL = 1e100
JUST_PAST = 1e-9
STEEPEST = 0.25
"""The logistic function's greatest slope, and so the highest level at which effort can pay."""

LEVELS_TO_TRY = np.linspace(0, 1, 12)


@dataclass(frozen=True)
class _Choices:
    """A row for each choice that an agent has made so far, and a column for each lever that is open."""

    logits: Matrix
    spent: Matrix
    """The squared effort so far."""

    slopes: Matrix
    room: Matrix
    """The logits that a unit of effort gains, and the most effort that can be used. Neither has a sign."""

    def efforts(self, levels: Matrix, rows: Places | slice = slice(None)) -> Matrix:
        return np.minimum(levels[:, None] * self.slopes[rows], self.room[rows])

    def logits_at(self, levels: Matrix, rows: Places | slice = slice(None)) -> Matrix:
        return np.asarray(
            self.logits[rows] + np.einsum("ij,ij->i", self.efforts(levels, rows), self.slopes[rows])
        )

    def spent_at(self, levels: Matrix) -> Matrix:
        return np.asarray(self.spent + (self.efforts(levels) ** 2).sum(axis=1))

    def level_for(self, logit: float) -> Matrix:
        return _level(self.slopes**2, self.slopes * self.room, logit - self.logits)

    def take(self, rows: Places) -> "_Choices":
        return _Choices(self.logits[rows], self.spent[rows], self.slopes[rows], self.room[rows])

    def settle_first(self, efforts: Matrix) -> "_Choices":
        logits = self.logits + efforts * self.slopes[:, 0]
        return _Choices(logits, self.spent + efforts**2, self.slopes[:, 1:], self.room[:, 1:])


Solution = Callable[[_Choices], tuple[Matrix, Matrix]]
"""Gives each choice's best level, and its merit there, which is -inf if the goal is out of reach."""


def cheapest(needed: float, choices: _Choices) -> tuple[Matrix, Matrix]:
    """Find the lowest level that gives the logits that are `needed`."""
    levels = np.where(choices.logits < needed, choices.level_for(needed + JUST_PAST), 0)
    return levels, np.where(choices.logits_at(levels) >= needed, -choices.spent_at(levels), -np.inf)


def highest(limit: float, choices: _Choices) -> tuple[Matrix, Matrix]:
    """Find the level at which the effort is as long as the limit."""
    levels = np.sqrt(_level(choices.slopes**2, choices.room**2, limit**2 - choices.spent))
    return levels, np.where(choices.spent <= limit**2 + ROUNDING, choices.logits_at(levels), -np.inf)


def most_useful(choices: _Choices) -> tuple[Matrix, Matrix]:
    """Find the level at which more effort stops paying, which is where the score's slope falls to it.

    Under a score of a half that may happen several times, and over it only once. So there may be a small
    effort and a leap to choose between, and the higher of the first and last such peaks wins.
    """
    from scipy.optimize.elementwise import find_root  # it is slow to import

    def surplus(levels: Matrix, rows: Places | slice = slice(None)) -> Matrix:
        scores = logistic(choices.logits_at(levels, rows))
        return scores * (1 - scores) - levels

    def utility(levels: Matrix) -> Matrix:
        return logistic(choices.logits_at(levels)) - choices.spent_at(levels) / 2

    def peak(places: Places, rows: Places) -> Matrix:
        return np.asarray(find_root(surplus, (grid[places, rows], grid[places + 1, rows]), args=(rows,)).x)

    rows = np.arange(len(choices.logits))
    under_half = np.outer(LEVELS_TO_TRY, np.minimum(choices.level_for(0), STEEPEST))
    grid = np.vstack([under_half, np.full(len(rows), 2 * STEEPEST)])
    pays = np.array([surplus(levels) >= 0 for levels in grid])
    has_peak = pays[:-1] & ~pays[1:]
    first, last = has_peak.argmax(axis=0), len(has_peak) - 1 - has_peak[::-1].argmax(axis=0)
    near = peak(first, rows)
    far = near.copy()
    if (has_two := first != last).any():
        far[has_two] = peak(last[has_two], rows[has_two])
    levels = np.where(utility(far) > utility(near), far, near)
    return levels, utility(levels)


def _level(rates: Matrix, limits: Matrix, totals: Matrix) -> Matrix:
    """Solve `Σ min(level × rate, limit) = total` for each row. With too little room, all of it is used."""
    is_full = limits <= 0
    while True:
        left, rate = np.maximum(totals - (limits * is_full).sum(axis=1), 0), (rates * ~is_full).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            levels: Matrix = np.fmin(left / rate, HIGHEST_LEVEL)
        if not (is_newly_full := ~is_full & (levels[:, None] * rates > limits)).any():
            return levels
        is_full |= is_newly_full


def solve(
    game: Game, movers: Movers, goal: Solution, gradient: Matrix, logits: Matrix
) -> tuple[Matrix, Mask]:
    """Give the best efforts on the line from `logits` along `gradient`, and say who meets the goal."""
    efforts, is_met = np.zeros_like(gradient), np.zeros(len(movers), dtype=bool)
    for start in range(0, len(movers), AGENTS_AT_ONCE):
        part = slice(start, start + AGENTS_AT_ONCE)
        efforts[part], is_met[part] = _settle(game, movers.take(part), goal, gradient[part], logits[part])
    return efforts, is_met


def _settle(
    game: Game, movers: Movers, goal: Solution, gradient: Matrix, logits: Matrix
) -> tuple[Matrix, Mask]:
    strides = movers.strides(gradient)
    slopes = gradient * strides
    ways, strides = np.sign(slopes), np.where(strides > 0, strides, 1)
    room = np.abs(movers.usable(ways * FAR))
    steps = {
        number: lever.grain.widest_step / lever.stride
        for number, lever in enumerate(game.levers)
        if lever.grain.has_steps and game.is_movable[number] and room[:, number].any()
    }
    stepped = sorted(steps, key=lambda number: -steps[number])
    order = [*stepped, *(number for number in range(slopes.shape[1]) if number not in steps)]

    agents, settled = np.arange(len(movers)), np.empty((len(movers), 0))
    choices = _Choices(logits, np.zeros(len(movers)), np.abs(slopes)[:, order], room[:, order])
    levels, merits = goal(choices)
    for place, number in enumerate(stepped):
        grain, start = game.levers[number].grain, movers.values[agents, number]
        way, stride = ways[agents, number], strides[agents, number]
        end = grain.reached(start, start + way * stride * choices.efforts(levels)[:, 0])
        under = np.nan_to_num(np.abs(end - start)) / stride
        over = np.minimum(under + grain.step_from(end, way) / stride, choices.room[:, 0])
        has_more = over > under + ROUNDING
        rows = np.concatenate([np.arange(len(agents)), np.flatnonzero(has_more)])
        tried = np.concatenate([under, over[has_more]])
        choices = choices.take(rows).settle_first(tried)
        levels, merits = goal(choices)
        is_coarse = any(steps[later] > COARSE_STEP for later in stepped[place + 1 :])
        kept = _best_of_each(agents[rows], merits, CHOICES_KEPT if is_coarse else 1)
        agents, settled = agents[rows[kept]], np.column_stack([settled[rows], tried])[kept]
        choices, levels, merits = choices.take(kept), levels[kept], merits[kept]

    efforts = np.empty_like(slopes)
    efforts[:, order] = np.hstack([settled, choices.efforts(levels)])
    return efforts * ways + 0.0, np.isfinite(merits)


def _best_of_each(agents: Places, merits: Matrix, count: int) -> Places:
    """Pick each agent's best rows, in the order of the agents."""
    order = np.lexsort((-merits, agents))
    return order[np.arange(len(order)) - np.searchsorted(agents[order], agents[order]) < count]
