"""Searches a score that jumps. A best response to one ends each of its moves just past a cut.

In a round, each agent tries crossing their most promising cuts, one at a time. Those gains in log-odds add up
exactly on a points card, and roughly in a tree ensemble. So choosing among them is a knapsack problem, whose
best few answers are tried on the policy itself. The next round measures the gains from the best of those.
"""

import numpy as np

from models.frames import Mask, Matrix, Places
from models.people.grain import ROUNDING
from models.people.moves import Movers
from models.policy.network import logistic
from models.responders.cuts import Cuts
from models.responders.incumbents import Incumbents

CUTS_A_FEATURE, CUTS_AN_AGENT = 16, 160
COMBINATION_CELLS, FEWEST_COMBINATIONS = 4096, 128
"""With few levers, there is time to try more combinations."""

ROUGH_COMBINATIONS = 32

PRICES = np.geomspace(1e-3, 1e3, 40)
"""What a unit of squared effort might be worth, in log-odds."""


def search_cuts(best: Incumbents, cuts: Cuts) -> None:
    best.play_rounds(
        np.arange(len(best.movers)), lambda agents, centres, _: _play_round(best, cuts, agents, centres)
    )


def _play_round(best: Incumbents, cuts: Cuts, agents: Places, centres: Matrix) -> None:
    """Try combinations of cuts, chosen by what each gains an agent who has made the effort in `centres`."""
    game, movers, longest = best.game, best.movers.take(agents), best.goal.longest(best.merits[agents])
    efforts, is_open = _options(best, cuts, movers, centres, longest)

    copies = movers.take(np.arange(len(movers)).repeat(efforts.shape[1]))
    ends = copies.after(efforts.reshape(-1, efforts.shape[2])).values.reshape(efforts.shape)
    here = movers.after(centres)
    base, gains = game.log_odds(here), np.where(is_open, 0, -np.inf)
    rows, _, numbers = tried = np.nonzero(is_open & (efforts != centres[:, None]))
    gains[tried] = game.log_odds_with(here.take(rows), numbers, ends[tried]) - base[rows]

    try_combinations(best, agents, base, gains, efforts, [[it] for it in range(efforts.shape[2])])


def try_combinations(
    best: Incumbents, agents: Places, base: Matrix, gains: Matrix, efforts: Matrix, blocks: list[list[int]]
) -> None:
    """Try the best ways to take one option in each block of levers.

    `efforts` are by agent, option and lever, and the `gains` on `base` by agent, option and block.
    """
    costs = np.dstack([(efforts[:, :, block] ** 2).sum(axis=2) for block in blocks])
    worth = gains - _price(best, base, gains, costs)[:, None, None] * costs
    count = (
        ROUGH_COMBINATIONS
        if best.game.is_rough
        else max(COMBINATION_CELLS // len(blocks), FEWEST_COMBINATIONS)
    )
    choices, is_kept = _best_combinations(worth, costs, best.goal.longest(best.merits[agents]) ** 2, count)
    rows, block_of = np.nonzero(is_kept)[0], np.zeros(efforts.shape[2], dtype=int)
    for number, block in enumerate(blocks):
        block_of[block] = number
    best.try_each(
        agents[rows], efforts[rows[:, None], choices[is_kept][:, block_of], np.arange(len(block_of))]
    )


def _options(
    best: Incumbents, cuts: Cuts, movers: Movers, centres: Matrix, longest: Matrix
) -> tuple[Matrix, Mask]:
    """List efforts by agent, option and lever, and say which are open. The centre's and 0 come first."""
    efforts, promise = np.zeros((2, len(movers), 2 + CUTS_A_FEATURE, len(movers.levers)))
    down, up = movers.strides(-1), movers.strides(1)
    for number in np.unique(cuts.numbers):
        own, start = cuts.numbers == number, movers.values[:, [number]]
        is_up = start < cuts.above[own]
        ends = movers.levers[number].grain.covering(start, np.where(is_up, cuts.above[own], cuts.below[own]))
        distances = np.nan_to_num(ends - start)
        needed = distances / np.maximum(np.where(is_up, up[:, [number]], down[:, [number]]), 1e-100)
        rate = np.where(is_up, cuts.rise[own], cuts.fall[own]) / (
            np.abs(needed) + longest[:, None] / 4 + 1e-9
        )
        lever = movers.levers[number]
        is_within = np.abs(needed) <= 1 + ROUNDING if lever.has_reach else True
        rate = np.where((np.abs(needed) < longest[:, None]) & is_within, rate, 0)
        top = np.argsort(-rate, axis=1, kind="stable")[:, :CUTS_A_FEATURE]
        for filled, source in ((efforts, needed), (promise, rate)):
            filled[:, 2 : 2 + top.shape[1], number] = np.take_along_axis(source, top, axis=1)
    flat = efforts.reshape(-1, efforts.shape[2])
    efforts = best.game.allowed(movers.take(np.arange(len(movers)).repeat(efforts.shape[1])), flat).reshape(
        efforts.shape
    )
    promise[(efforts == 0) | np.isclose(efforts, centres[:, None])] = 0
    ranked = -np.sort(-promise.reshape(len(movers), -1), axis=1)
    is_open = promise > ranked[:, min(CUTS_AN_AGENT, ranked.shape[1] - 1), None, None]
    efforts[:, 0], is_open[:, 0], is_open[:, 1] = centres, True, centres != 0
    return efforts, is_open


def _price(best: Incumbents, base: Matrix, gains: Matrix, costs: Matrix) -> Matrix:
    """Find the price at which each lever's own best option would add up to the best response."""
    merits = []
    for price in PRICES:
        chosen = (gains - price * costs).argmax(axis=1)[:, None]
        gain, cost = (np.take_along_axis(it, chosen, axis=1).sum(axis=(1, 2)) for it in (gains, costs))
        merits.append(best.goal.merit(logistic(base + gain), np.sqrt(cost)))
    return np.asarray(PRICES[np.argmax(merits, axis=0)])


def _best_combinations(worth: Matrix, costs: Matrix, budget: Matrix, count: int) -> tuple[Places, Mask]:
    """Pick an option of each lever, in the ways of most worth within the budget, by a beam search."""
    agents = np.arange(len(worth))[:, None]
    worth, costs = worth.astype(np.float32), costs.astype(np.float32)  # which sorts much faster
    totals: Matrix = np.zeros_like(worth[:, 0, :1])
    spent: Matrix = np.zeros_like(totals)
    picks = []
    for number in range(worth.shape[2]):
        width = np.flatnonzero(np.isfinite(worth[:, :, number]).any(axis=0))[-1] + 1
        totals = (totals[:, :, None] + worth[:, None, :width, number]).reshape(len(worth), -1)
        spent = (spent[:, :, None] + costs[:, None, :width, number]).reshape(len(worth), -1)
        totals[spent >= budget[:, None]] = -np.inf
        size = min(count, totals.shape[1])
        kept = np.argpartition(-totals, size - 1, axis=1)[:, :size]
        totals, spent = totals[agents, kept], spent[agents, kept]
        picks.append(np.divmod(kept, width))
    choices, places = [], np.arange(totals.shape[1])
    for earlier, options in reversed(picks):  # each combination is traced back to the first lever
        choices.append(options[agents, places].astype(np.int8))
        places = earlier[agents, places]
    return np.dstack(choices[::-1]), np.isfinite(totals)
