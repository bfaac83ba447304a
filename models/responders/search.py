"""Finds each person's best response for a goal, by the method that suits the policy and the levers.

Under a linear policy it is exact. A smooth score is searched along rays, and one that jumps, as a tree or a
points card does, among the combinations of its cuts. Through formulas the way to a cut differs from person to
person, so each is scanned alone. A search gives a good response, and a better one may exist.
"""

import numpy as np

from models.frames import Matrix
from models.people.moves import Movers
from models.responders import linear
from models.responders.cut_search import search_cuts
from models.responders.cuts import find_cuts
from models.responders.game import Game
from models.responders.goals import Goal
from models.responders.incumbents import Incumbents
from models.responders.ray_search import search_rays, try_slope
from models.responders.rule_search import search_round_rules
from models.responders.scan_search import follow_tangents, search_by_scans


def best_efforts(game: Game, movers: Movers, goal: Goal) -> Matrix:
    """Give each person's efforts, or NaN for whoever cannot meet the goal."""
    efforts = _for_the_score(game.without_rules, movers, goal)
    if game.policy.rules:
        is_stopped = ~np.isnan(efforts).any(axis=1) & ~game.meets_rules(movers.after(np.nan_to_num(efforts)))
        if is_stopped.any():
            stopped = movers.take(is_stopped)
            efforts[is_stopped] = search_round_rules(game, stopped, goal, efforts[is_stopped], _for_the_score)
    return efforts


def _for_the_score(game: Game, movers: Movers, goal: Goal) -> Matrix:
    if game.is_linear:
        efforts, is_met = linear.solve(
            game, movers, goal.on_a_line, game.gradient(movers), game.log_odds(movers)
        )
        return np.where(is_met[:, None], efforts, np.nan)
    everyone = Incumbents(game, movers, goal)
    efforts, can_gain = everyone.result(), goal.longest(everyone.merits) > 0
    if game.is_movable.any() and can_gain.any():
        _search(best := Incumbents(game, movers.take(can_gain), goal))
        efforts[can_gain] = best.result()
    return efforts


def _search(best: Incumbents) -> None:
    if not best.game.has_direct_levers:
        if len(unsure := np.flatnonzero(~(follow_tangents(best) & best.game.is_smooth))):
            search_by_scans(best, unsure)
        return
    cuts = find_cuts(best.game)
    if cuts.is_partly_smooth:
        search_rays(best)
    else:
        try_slope(best)
    if len(cuts.numbers):
        search_cuts(best, cuts)
