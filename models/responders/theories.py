"""Each theory's effort for each agent."""

import math
from collections.abc import Callable

import numpy as np

from models.frames import Matrix, normalise
from models.people.moves import Movers
from models.responders import goals
from models.responders.game import Game
from models.responders.responder import Responder, ResponderKind, by_efforts
from models.responders.search import best_efforts

SWITCHES_AT_ONCE = 50_000
"""A model takes much the same time for few rows as for many, so all switches are searched together."""


def unit_effort(game: Game, movers: Movers) -> Matrix:
    """Find the effort of length 1 that raises the score fastest. The paper's tables hold this."""
    return normalise(game.slope(movers))


def first_order(game: Game, movers: Movers) -> Matrix:
    """Follow the paper's Definition 2, with signed effort."""
    gradient = game.gradient(movers)
    strides, levers = movers.strides(gradient), game.levers
    conversions = np.where(
        levers.has_reach, strides / [it.unit for it in levers], [it.conversion for it in levers]
    )
    return conversions * normalise(gradient * strides / np.where(conversions > 0, conversions, 1))


def utility_max(game: Game, movers: Movers) -> Matrix:
    """Follow the paper's Definition 1: the effort whose score, less its cost, is highest."""
    return _with_best_switch(game, movers, lambda _: goals.MOST_USEFUL)


def min_cost(game: Game, movers: Movers) -> Matrix:
    """Make the cheapest move to acceptance, for those who are rejected and can reach it."""
    return np.nan_to_num(within_limit(game, movers, least_efforts(game, movers)))


def least_efforts(game: Game, movers: Movers) -> Matrix:
    """Find the shortest effort that is accepted, however long. It is NaN where there is none."""
    return _with_best_switch(game, movers, lambda _: goals.cheapest(game.policy))


def within_limit(game: Game, movers: Movers, least: Matrix) -> Matrix:
    """Keep the least efforts that the effort limit allows, and give NaN for whoever cannot get in within it.

    Where the levers without a reach were asked too much, they do all that they may, and the others the rest.
    """
    has_reach, is_over = game.levers.has_reach, ~game.levers.is_within_limit(least)
    efforts = np.where(is_over[:, None], np.nan, least)
    if (game.is_open & has_reach).any() and (is_over := is_over & ~np.isnan(least).any(axis=1)).any():
        limited = furthest_efforts(game, some := movers.take(is_over)) * ~has_reach
        efforts[is_over] = limited + least_efforts(game.only(has_reach), some.after(limited))
    return efforts


def furthest_efforts(game: Game, movers: Movers) -> Matrix:
    """Find the highest-scoring effort within every limit. `min_cost` gets in wherever this does."""
    limit, has_reach, reached = game.levers.effort_limit, game.levers.has_reach, np.zeros(movers.values.shape)
    if has_reach.any():
        reached = best_efforts(game.only(has_reach), movers, goals.highest(math.sqrt(has_reach.sum())))

    def goal(paid: float) -> goals.Goal:
        return goals.highest(math.sqrt(max(limit**2 - paid**2, 0)))

    return reached + _with_best_switch(game.only(~has_reach), movers.after(reached), goal)


THEORIES = (
    Responder("theory", ResponderKind.THEORY, by_efforts(unit_effort)),
    Responder("theory:first_order", ResponderKind.THEORY, by_efforts(first_order)),
    Responder(
        "theory:min_cost",
        ResponderKind.THEORY,
        by_efforts(min_cost),
        is_optimising=True,
        at_any_threshold=by_efforts(furthest_efforts),
    ),
    Responder("theory:utility_max", ResponderKind.THEORY, by_efforts(utility_max), is_optimising=True),
)


def _with_best_switch(game: Game, movers: Movers, goal: Callable[[float], goals.Goal]) -> Matrix:
    """Respond with no switch, and after each single one, and keep each person's best.

    `goal` is told the effort that the switch took.
    """

    def merit(some: Movers, efforts: Matrix) -> Matrix:
        found = goal(0).merit(game.standing(some, np.nan_to_num(efforts)), game.levers.length(efforts))
        return np.where(np.isnan(efforts).any(axis=1), -np.inf, found)

    best, is_switch = best_efforts(game, movers, goal(0)), game.is_open & ~game.levers.is_ordered
    if not is_switch.any():
        return best
    merits, prices = merit(movers, best), game.levers.charged(np.ones((1, len(game.levers))))[0]
    for paid in np.unique(prices[is_switch]).tolist():
        tries = [
            (row, number, category)
            for number in np.flatnonzero(is_switch & (prices == paid)).tolist()
            for row in np.flatnonzero(goal(0).longest(merits) > paid)
            for category in game.levers[number].switches
            if abs(movers.values[row, number] - category) > 0  # which a gap is not
        ]
        for first in range(0, len(tries), SWITCHES_AT_ONCE):
            rows, numbers, ends = np.array(tries[first : first + SWITCHES_AT_ONCE]).T
            some, switches = movers.take(rows), np.zeros((len(rows), len(game.levers)))
            switches[np.arange(len(rows)), numbers] = ends - movers.values[rows, numbers]
            efforts = best_efforts(game, some.after(switches), goal(paid)) + switches
            for row, effort, tried in zip(rows, efforts, merit(some, efforts), strict=True):
                if tried > merits[row]:
                    best[row], merits[row] = effort, tried
    return best
