"""The least cost through a ratio and round rules, against a grid over every lever."""

import numpy as np
import pandas as pd
import pytest

from models.responders.theories import min_cost
from tests.support.borrowers import lender
from tests.support.loans import DERIVED, loans, policy_of, with_burden

FEATURES = """amount = { reach = { down = "30%" }, min = 0 }, term = { reach = { down = 24 } }, """
FEATURES += """balance = { reach = { down = "0.05 * income" }, min = 0 }"""
KEYS = DERIVED + 'fixed = ["home_own"]\nmisreports.income = { reach = { up = "20%" }, max = 1e7 }'
RULES = 'rules = { affordable = "burden < 0.3", cards = "used <= 75" }'


def exhaustive(people, score):
    """Give each person's least squared effort. Amount and income act through their ratio alone."""
    less, more = (it.ravel() for it in np.meshgrid(*[np.linspace(0, 1, 601)] * 2))
    order = np.argsort(factors := (1 - 0.3 * less) / (1 + 0.2 * more))
    tried = np.linspace(factors.min(), 1, 200)
    cheapest = np.minimum.accumulate((less**2 + more**2)[order])
    costs = cheapest[np.searchsorted(factors[order], tried, "right") - 1]
    for it in people.itertuples():
        most = min(1, it.balance / (0.05 * it.income))
        grid = np.meshgrid(range(len(tried)), np.linspace(0, most, 100), range(1 + (it.term == 60)))
        step, paid, is_shorter = (axis.ravel() for axis in grid)
        rows = {
            "burden": it.amount / it.income * tried[step],
            "used": it.used * (1 - paid * 0.05 * it.income / it.balance),
            "term": it.term - 24 * is_shorter,
            "home_own": it.home_own,
        }
        yield np.where(score(pd.DataFrame(rows)) >= 0.5, costs[step] + paid**2 + is_shorter, np.inf).min()


@pytest.mark.parametrize(
    ("kind", "has_rules"),
    [
        *((it, False) for it in ("coefficients", "regression", "points", "trees")),
        ("coefficients", True),
        ("points", True),
    ],
)
def test_the_least_cost_is_within_two_percent_for_nineteen_people_in_twenty(kind, has_rules):
    people = loans(800)
    policy, own_score = policy_of(kind, people)
    made = lender(f"{policy}, {RULES}" if has_rules else policy, FEATURES, KEYS)

    def score(rows):
        return own_score(rows) * np.where(has_rules, (rows.burden < 0.3) & (rows.used <= 75), 1)

    rejected = np.flatnonzero(score(with_burden(people)) < 0.5)[:100]
    game, movers = made.game, made.movers.take(rejected)

    efforts = min_cost(game, movers)
    found = np.where(game.decide(movers.after(efforts)).is_accepted, (efforts**2).sum(axis=1), np.inf)
    least = np.array(list(exhaustive(people.iloc[rejected], score)))
    ratios = found[np.isfinite(least)] / least[np.isfinite(least)]
    assert len(ratios) > 70
    assert (ratios <= 1.02).mean() >= 0.95
    assert np.median(ratios) > 0.9
