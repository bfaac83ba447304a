"""Aims, switches of category, what advisors are told, and a user's own rule, through the real runner."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from models.errors import InputError
from tests.support.borrowers import MODEL, borrowers, save
from tests.support.endpoint import completion
from tests.support.runs import fill_scores, fill_tables, table

pytestmark = pytest.mark.system

HOME = "home = { categorical = true, switch_effort = 0.5 }"
CARD = "intercept = -6, coefficients = { income = 0.1, savings = 0.02, home = { own = 2, family = 1 } }, "
CARD += "threshold = 0.5, high_is_good = true"


def study(more="", keys="", features=HOME, policy=CARD):
    Path("counterplay.toml").write_text(f"""
        agents = 40
        [settings.lender]
        data = "people.csv"
        goal = "get a loan"
        id = "id"
        label = {{ column = "repaid", favourable = 1 }}
        group = {{ column = "sex", reference = "man" }}
        fixed = ["age"]
        features = {{ income = {{ causal = true, description = "pay" }}, savings = {{}}, {features} }}
        {f"policy = {{ {policy} }}" if policy else ""}
        {keys}
        {more}
    """)


def logit(rows):
    return -6 + 0.1 * rows.income + 0.02 * rows.savings + rows.home.map({"rent": 0, "own": 2, "family": 1})


def rows_of(run, name, responder):
    return (
        table(run, name)
        .filter(responder=responder)
        .with_columns(pl.col("agent_id").cast(int))
        .sort("agent_id")
    )


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_new_values_from_elsewhere_score_as_the_model_scores_them(shape):
    people = borrowers()
    encoder = make_column_transformer((OneHotEncoder(), ["home"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression(max_iter=500))
    save(people, model.fit(people[["income", "savings", "home"]], people.repaid))
    after = people[:20].assign(home="own", savings=500.5, sex=people.sex[:20].mask(people.id <= 5, "other"))
    advice = after.rename(columns={"id": "agent_id"})[["agent_id", "savings", "home", "sex"]]
    advice = advice if shape == "wide" else advice.melt("agent_id", var_name="feature")
    advice.to_csv("advice.csv", index=False, sep=";", decimal=",")
    study(
        '[advisors.panel]\nfile = "advice.csv"',
        'agent_ids = "advice.csv"\ncapped = true\nfeasible = false',
        policy=MODEL,
    )

    run = fill_tables() if shape == "wide" else fill_scores()
    expected = model.predict_proba(after[["income", "savings", "home"]])[:, 1]
    assert rows_of(run, "scored_responses", "panel")["score_after"].to_numpy() == pytest.approx(expected)
    assert rows_of(run, "llm_calls", "panel")["ignored_changes"].to_list() == [["sex"]] * 5 + [[]] * 15
    switches = rows_of(run, "internal.moves", "panel").filter(feature="home")["effort"]
    assert switches.to_list() == (0.5 * (people.home[:20] != "own")).to_list()


@pytest.mark.parametrize("seed", range(3))
def test_an_aim_and_the_effort_that_it_works_out_to_give_the_same_rows(seed):
    random, people = np.random.default_rng(seed), save(borrowers(seed=seed))[:25]
    aims = {"agent_id": people.id, "income": random.uniform(0, 99, 25), "savings": random.uniform(-9, 99, 25)}
    pd.DataFrame(aims).to_csv("aims.csv", index=False)
    keys = 'agent_ids = "aims.csv"\n' + ["capped = true", "feasible = true", 'units = "raw"'][seed]
    study('[advisors.a]\nfile = "aims.csv"', keys, "cards = { min = 0, conversion = 2 }", policy=None)
    first = fill_tables()
    by_aims = [table(first, name) for name in ("scored_responses", "internal.moves")]

    table(first, "llm_responses").select("agent_id", "feature", "effort").write_csv("efforts.csv")
    study('[advisors.a]\nfile = "efforts.csv"', keys, "cards = { min = 0, conversion = 2 }", policy=None)
    second = fill_tables()
    for name, rows in zip(("scored_responses", "internal.moves"), by_aims, strict=True):
        assert rows.filter(responder="a").height >= 25
        assert_frame_equal(table(second, name), rows, abs_tol=1e-12)


def test_named_agents_train_nothing_and_must_be_in_the_data():
    save(borrowers())
    Path("panel.csv").write_text("id\n" + "\n".join(map(str, range(200, 0, -1))))
    study(keys='agent_ids = "panel.csv"')
    run = fill_tables(no_llm=True)
    assert table(run, "agents").sort("agent_number")["agent_id"].cast(int).to_list() == list(
        range(200, 0, -1)
    )
    assert 50 < table(run, "policy_quality")["training_rows"][0] <= 100
    Path("panel.csv").write_text("id\n1\nx9\n")
    with pytest.raises(InputError, match="agent_ids names 'x9'"):
        fill_tables(no_llm=True)


@pytest.mark.parametrize("to", [["own", "family", "rent"], ["family"]])
def test_the_least_effort_is_the_best_over_every_single_switch(to):
    people = save(borrowers()).set_index("id")
    study(keys='units = "raw"', features=HOME.replace("}", f", to = {json.dumps(to)} }}"))
    run = fill_tables(no_llm=True)
    found = table(run, "agents").join(table(run, "least_efforts"), "record_number")
    agents, slope = people.loc[found["agent_id"].cast(int).to_list()], np.hypot(0.1, 0.02)
    options = [np.maximum(-logit(agents), 0) / slope]
    options += [np.hypot(0.5, np.maximum(-logit(agents.assign(home=it)), 0) / slope) for it in to]
    assert found["least_effort"].to_numpy() == pytest.approx(np.min(options, axis=0), abs=1e-6)

    moves = table(run, "internal.moves").filter(feature="home")
    switching = set(moves.filter(pl.col("effort") > 0)["responder"])
    assert switching == {"theory:min_cost", "theory:utility_max"}


def test_an_endpoint_is_asked_for_aims_and_told_the_reasons(endpoint):
    people = save(borrowers()).set_index("id")
    endpoint.behave = lambda body: completion('{"home": "own", "income": 70, "savings": null}')
    advisor = f'model = "m"\nbase_url = "{endpoint.url}"\nprompt = "aims"'
    study(f'[advisors.blind]\n{advisor}\n[advisors.told]\n{advisor}\ntold = "reasons"')
    run = fill_tables()

    schema = endpoint.bodies[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["home"]["anyOf"][0]["enum"] == ["family", "own", "rent"]
    scores = rows_of(run, "scored_responses", "told")
    agents = people.loc[scores["agent_id"].to_list()]
    assert scores["score_after"].to_numpy() == pytest.approx(
        expit(logit(agents.assign(home="own", income=70)))
    )

    assert not rows_of(run, "llm_calls", "blind")["user_message"].str.contains("\n").any()
    told = (
        pd.Series(rows_of(run, "llm_calls", "told")["user_message"], index=agents.index)
        .str.split("\n")
        .str[1]
    )
    assert (told.str.contains("accepted") == (logit(agents) >= 0)).all()
    assert not told.str.contains(r"\d|sex|age").any()
    poor_owners = told[(agents.income < 35) & (agents.home == "own") & (logit(agents) < 0)]
    renters = told[(agents.home == "rent") & (logit(agents) < 0)]
    assert len(renters) > 3
    assert poor_owners.str.contains("first: pay").all()
    assert renters.str.contains("home").all()


RULE = """
def cautious(people, score):
    richer = people.assign(income=people.income + 5, home="own")
    return richer.where(pd.Series(score(people) < 0.5, people.index), people, axis=0)
"""


def test_a_users_rule_responds_as_a_kind_of_its_own():
    people = save(borrowers()).set_index("id")
    Path("mine.py").write_text(f"import pandas as pd\n{RULE}")
    study('[responders.cautious]\nfunction = "mine:cautious"')
    with pytest.raises(InputError, match="--trust-code"):
        fill_tables(no_llm=True)
    scores = rows_of(fill_tables(options={"trust_code": True}, no_llm=True), "scored_responses", "cautious")
    agents = people.loc[scores["agent_id"].to_list()]
    after = np.where(
        logit(agents) < 0, logit(agents.assign(income=agents.income + 5, home="own")), logit(agents)
    )
    assert scores["score_after"].to_numpy() == pytest.approx(expit(after))
    assert set(scores["responder_kind"]) == {"function"}


def test_a_rules_own_option_keeps_its_default():
    save(borrowers())
    Path("mine.py").write_text("def rule(people, rise=0): return people.assign(income=people.income + rise)")
    study('[responders.mine]\nfunction = "mine:rule"')
    scores = rows_of(fill_tables(options={"trust_code": True}, no_llm=True), "scored_responses", "mine")
    assert scores["score_after"].to_list() == pytest.approx(scores["score_before"].to_list())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("people.assign(age=1)", "changed 'age', which nobody can change"),
        ("people.assign(home='boat')", "'boat', which is no value of 'home'"),
        ("people.reset_index()", "40 rows with another index"),
    ],
)
def test_a_mistake_in_a_rule_is_named(answer, message):
    save(borrowers())
    Path("mine.py").write_text(f"def rule(people): return {answer}")
    study('[responders.mine]\nfunction = "mine:rule"')
    with pytest.raises(InputError, match=message):
        fill_tables(options={"trust_code": True}, no_llm=True)
