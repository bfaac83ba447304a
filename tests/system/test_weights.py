"""A row of whole weight is as good as so many copies of it."""

from pathlib import Path

import numpy as np
import pytest
from polars.testing import assert_frame_equal

from tests.support.impact import measured
from tests.support.loans import LEVERS, loans, write_loans
from tests.support.runs import query

pytestmark = pytest.mark.system

MORE = """
holdout = { column = "side", value = "test" }
group = { column = "town", reference = "north", in_model = false }
rules = { affordable = "burden < 0.42" }
money = { exposure = "amount", loss = "0.5 * amount", gain = "amount * term / 300" }
verify = { "stated:income" = { catch = 0.7, cost = 9 } }
remedies = { against = ["theory", "theory:min_cost"] }
"""
ESTIMATES = {
    "impact": "responder, adoption, metric, estimate, change, stands_for",
    "adverse_impact": "responder, adoption, group_name, acceptance_rate, false_rejection_rate",
    "weak_spots": "feature, share_admitted, median_move, typical_before, bad_rate, exposure, loss, profit",
    "remedies": "responder, policy, metric, estimate, own_threshold",
    "impact_moves": "responder, feature, share_moved, effort_cost, typical_after",
    "rule_outcomes": "responder, declined_share, get_round_share",
    "cutoff_curve": "responder, adoption, threshold, metric, estimate",
    "score_increase": "responder, estimate",
    "decision_outcomes": "responder, outcome, estimate",
    "move_summaries": "responder, feature, share_moved, typical_after",
}


@pytest.mark.parametrize("seed", range(2))
def test_whole_weights_give_the_estimates_of_repeated_rows(seed):
    random, people = np.random.default_rng(seed), loans(500, seed)
    people = people.assign(
        side=random.choice(["train", "test"], 500),
        town=random.choice(["north", "south"], 500),
        repaid=people.repaid.astype("Int64").mask(random.random(500) < 0.2 * seed),
        weight=random.integers(0, 4, 500) + 2 * people.repaid,
    )
    repeated = people.loc[people.index.repeat(people.weight)].assign(id=lambda rows: range(len(rows)))
    levers = LEVERS.replace(", causal = true", "").replace("max = 1e7", "max = 1e7, caught = 0.2")
    files = []
    for home, rows, weight in (("weighted", people, 'weight = "weight"'), ("repeated", repeated, "")):
        write_loans(rows, levers=levers, more=MORE + weight, top="agents = 2000")
        files.append(measured(ESTIMATES, home=Path(home), no_llm=True))

    for view, columns in ESTIMATES.items():
        found, expected = (query(it, f"select {columns} from {view} order by all") for it in files)
        if view == "decision_outcomes":  # s2 goes by h, whose training draws rows at random
            found, expected = (it.filter(~it["outcome"].str.contains("s2")) for it in (found, expected))
        assert found.height
        assert_frame_equal(found, expected, rel_tol=1e-4, abs_tol=1e-6)
