"""What must hold of reach, derived inputs, misreports and indicators, in seeded studies of every policy."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.loans import application, loans, write_loans
from tests.support.runs import fill_tables, table

KINDS = ["fitted", "coefficients", "points", "regression", "trees"]
RULES = """
def honest(people):
    luck = people.index.astype(int).to_numpy() % 17 / 6
    people = people.assign(term=0, home=people.home.where(luck < 1, "own"))
    return people.assign(amount=people.amount * luck, balance=people.balance * (1.5 - luck))

def liar(people):
    return honest(people).assign(**{"stated:income": people.income * 1.9})
"""


@dataclass
class Study:
    run: object
    people: pd.DataFrame
    score: object
    lowest: pd.DataFrame
    highest: pd.DataFrame

    def rows(self, name):
        rows = table(self.run, name).to_pandas()
        if "agent_id" not in rows:
            ids = table(self.run, "records")["record_number", "record_id"].rename({"record_id": "agent_id"})
            rows = rows.merge(ids.to_pandas())
        return rows.astype({"agent_id": int})


@pytest.fixture(scope="module", params=range(len(KINDS)), ids=KINDS)
def study(request, tmp_path_factory):
    random, people = np.random.default_rng(request.param), loans(400, request.param)
    less, more, paid, lie = random.integers(5, 40, 4)
    floor, ceiling = people.amount.min(), people.income.max()
    levers = f"""
        features.amount = {{ reach = {{ down = "{less}%", up = {more * 50} }}, causal = true, min = {floor} }}
        features.balance = {{ reach = {{ down = "{paid / 200} * income" }}, min = 0 }}
        features.term = {{ reach = {{ down = 24 }} }}
        misreports.income = {{ reach = {{ up = "{lie}%" }}, max = {ceiling} }}
        feasible = {"true" if random.random() < 0.5 else "false"}
    """
    people = people.set_index("id")
    lowest = people.assign(
        amount=np.maximum(people.amount * (1 - less / 100), floor),
        balance=np.maximum(people.balance - paid / 200 * people.income, 0),
        term=36,
    )
    highest = people.assign(amount=people.amount + more * 50)
    lowest["stated:income"] = people.income
    highest["stated:income"] = np.minimum(people.income * (1 + lie / 100), ceiling)
    with chdir(folder := tmp_path_factory.mktemp("study")):
        Path("mine.py").write_text(RULES)
        rules = "\n".join(f'[responders.{it}]\nfunction = "mine:{it}"' for it in ("honest", "liar"))
        score = write_loans(people.reset_index(), KINDS[request.param], levers, rules)
        run = fill_tables(options={"trust_code": True}, no_llm=True, home=folder / "results")
    return Study(run, people, score, lowest, highest)


@pytest.mark.parametrize("name", ["internal.moves", "internal.adopter_moves", "internal.single_moves"])
def test_no_move_leaves_its_reach_or_its_bounds(study, name):
    moves = study.rows(name).query("feature != 'home'")
    assert (moves.value_after != moves.value_before).sum() > 5
    for lever, own in moves.groupby("feature"):
        low, high = (it.loc[own.agent_id, lever].to_numpy() for it in (study.lowest, study.highest))
        assert own.value_after.between(low - 1e-6, high + 1e-6).all()
        assert lever != "term" or set(own.value_after) <= {36, 60}


def test_every_score_is_that_of_the_inputs_which_the_formulas_give(study):
    moves = study.rows("internal.moves").pivot(index=["responder", "agent_id"], columns="feature")
    moved, scored = moves["value_after"], study.rows("scored_responses").set_index(["responder", "agent_id"])
    before = study.people.loc[moved.index.get_level_values("agent_id")].set_axis(moved.index)
    homes = {"home_own": 1 * (moved.home == 1), "home_rent": 1 * (moved.home == 2)}  # other, own, rent
    after = application(before, moved.assign(income=moved["stated:income"], **homes))
    assert (after.burden != before.amount / before.income).mean() > 0.3
    assert np.asarray((study.score or fitted_score(study))(after)) == pytest.approx(
        scored.score_after[moved.index].to_numpy(), abs=1e-9
    )


def fitted_score(study):
    """Score by the stored coefficients, which must take the derived inputs and no column of the category."""
    weights = table(study.run, "policy_parameters").filter(policy="f").sort("input_number")["weight"]
    scaling = table(study.run, "policy_scaling").sort("input_number").to_pandas()
    assert {"burden", "used", "home_own", "home_rent"} <= set(scaling.feature)

    def score(rows):
        standard = (
            rows[scaling.feature].to_numpy() - scaling["mean"].to_numpy()
        ) / scaling.deviation.to_numpy()
        return 1 / (1 + np.exp(-weights[0] - standard @ weights[1:].to_numpy()))

    return score


@pytest.mark.parametrize(
    ("name", "truth"),
    [("scored_responses", "qualification_after_s2"), ("internal.population_responses", "label_after")],
)
def test_a_misreport_changes_the_score_and_never_the_truth(study, name, truth):
    rows = study.rows(name).set_index(["responder", "agent_id"]).sort_index()
    honest, liar = rows.loc["honest"], rows.loc["liar"]
    assert (liar.score_after != honest.score_after).any()
    assert honest[truth].nunique() > 2
    assert liar[truth].to_list() == honest[truth].to_list()


def test_an_agent_moves_alike_as_one_of_the_population(study):
    keys = ["responder", "agent_id", "feature"]
    adopters = study.rows("internal.population_responses")[keys[:2]]
    own = study.rows("internal.moves").merge(adopters).query("effort != 0").set_index(keys).sort_index()
    theirs = study.rows("internal.adopter_moves").merge(study.rows("agents")[["agent_id"]])
    theirs = theirs.set_index(keys).sort_index()
    assert own.index.get_level_values("responder").nunique() == 6
    pd.testing.assert_frame_equal(own[["value_after", "effort"]], theirs[["value_after", "effort"]])
