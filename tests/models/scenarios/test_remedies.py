"""Retraining and thresholds, where the right result is known exactly."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import logit
from scipy.stats import norm
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from dagster_project.pipeline.steps import REMEDIES
from models.errors import InputError
from models.policy.policy import Policy
from models.policy.scorer import LinearScorer
from models.scenarios.remedies.volume import Volume, scores_to_part
from models.study.policy import PolicyKeys
from tests.support.borrowers import borrowers, save
from tests.support.runs import fill_up_to, table

INPUTS = ["income", "savings"]
WIDE = "min = -999, max = 999"
BACKWARDS = "{ intercept = 5, coefficients = { income = -0.1 }, threshold = 0.5, high_is_good = true }"


def tried(keys, people=None, model=None, causal="false", more="", **options):
    save(borrowers(2000) if people is None else people, model)
    Path("counterplay.toml").write_text(f"""
        agents = 10
        [settings.s]
        data = "people.csv"
        goal = "get a loan"
        id = "id"
        label = {{ column = "repaid", favourable = 1 }}
        features = {{ income = {{ causal = {causal}, {WIDE} }}, savings = {{ {WIDE} }}{more} }}
        {keys}
    """)
    return fill_up_to(REMEDIES, no_llm=True, **options)


def logits(run, remedy, round=0):
    return logit(
        table(run, "internal.remedy_scores").filter(remedy=remedy, round=round)["score_before"].to_numpy()
    )


@pytest.mark.parametrize(("caught", "verified"), [(0, "income"), (0.95, "savings")])
def test_the_misreport_to_verify_is_the_one_that_gets_most_people_in_uncaught(caught, verified):
    run = tried(f"""
        misreports.income = {{ reach.up = 999, caught = {caught} }}
        misreports.savings = {{ reach.up = 5 }}
        remedies = {{ rounds = 0, against = "theory" }}
        [settings.s.policy]
        intercept = -8
        coefficients = {{ income = 0.1, savings = 0.1 }}
        threshold = 0.5
        high_is_good = true
    """)
    assert f"verified:stated:{verified}" in table(run, "internal.remedy_policies")["remedy"]


def test_when_all_game_retraining_only_lowers_the_intercept_and_is_stable_at_once():
    run = tried(
        'adopters = "all"\nbalanced = true\nremedies = { adoption = 1, rounds = 3, against = "theory" }'
    )
    after = table(run, "internal.remedy_responses").filter(remedy="current")["score_after"].to_numpy()
    today, first = logits(run, "current"), logits(run, "retrained", 1)
    assert first == pytest.approx(today - (logit(after) - today), abs=5e-3)  # today's is less tightly solved
    assert logits(run, "retrained", 2) == pytest.approx(first, abs=1e-6)
    assert logits(run, "retrained", 3) == pytest.approx(logits(run, "retrained", 2), abs=1e-8)


def test_plain_retraining_finds_the_stable_point_of_a_linear_gaussian_case():
    """The good are N(1, 1). The bad are N(-1, 1), and add half the policy's slope θ to their value.

    A refit then has the slope 2 - θ/2, so the stable one is 4/3. Its boundary is midway between 1 and -1/3.
    """
    count = 30_000
    is_good = np.arange(count) % 2
    values = norm.ppf((np.arange(count) // 2 + 0.5) / (count // 2)) + 2 * is_good - 1
    pd.DataFrame({"id": range(count), "x": values, "good": is_good}).to_csv("people.csv", index=False)
    Path("gamers.py").write_text(
        "from scipy.special import logit\n"
        "def rule(people, score):\n"
        "    slope = logit(score(people.assign(x=1.0))) - logit(score(people.assign(x=0.0)))\n"
        "    return people.assign(x=people.x + slope / 2 * (people.index.astype(int) % 2 == 0))\n"
    )
    Path("counterplay.toml").write_text(f"""
        agents = 10
        remedies = {{ same_volume = false, adoption = 1, rounds = 8, against = "gamers" }}
        responders.gamers.function = "gamers:rule"
        [settings.s]
        data = "people.csv"
        goal = "get in"
        id = "id"
        label = {{ column = "good", favourable = 1 }}
        features.x = {{ {WIDE} }}
        adopters = "all"
    """)
    run = fill_up_to(REMEDIES, no_llm=True, options={"trust_code": True})
    scores = (
        table(run, "internal.remedy_scores")
        .filter(remedy="retrained")
        .join(table(run, "record_values").filter(feature="x"), "record_number")
    )
    fits = [
        np.polyfit(it["value"], logit(it["score_before"]), 1)
        for it in scores.sort("round").partition_by("round")
    ]
    assert [slope for slope, _ in fits[:3]] == pytest.approx([1, 1.5, 1.25], abs=0.03)
    assert fits[-1] == pytest.approx([4 / 3, -4 / 9], abs=0.02)
    assert set(table(run, "internal.remedy_policies")["own_threshold"]) == {0.5}


@pytest.mark.parametrize("seed", range(3))
def test_when_all_adopt_a_higher_bar_accepts_the_very_same_people(seed):
    run = tried("remedies = { adoption = 1, rounds = 0, against = 'theory' }", seed=seed)
    unmoved, moved = (
        table(run, f"internal.remedy_{it}").filter(remedy="stricter") for it in ("scores", "responses")
    )
    accepted = {
        *unmoved.filter("is_accepted")["record_number"],
        *moved.filter("is_accepted_after")["record_number"],
    }
    assert accepted == set(table(run, "internal.population").filter("is_accepted")["record_number"])
    assert unmoved["is_accepted"].sum() < len(accepted) - 50


def test_with_ties_the_nearest_volume_is_taken():
    scores = Volume(np.array([0.2, 0.5, 0.5, 0.5, 0.9]), np.ones(5))
    found = [scores_to_part(scores, wanted, scores, wanted) for wanted in (1, 2, 3, 5)]
    assert found == [(0.5, 0.9), (0.5, 0.9), (0.2, 0.5), (0, 0.2)]


@pytest.mark.parametrize(
    ("keys", "today", "own_scores", "rule"),
    [
        ({"high_is_good": False, "threshold": 0.2}, "risk ≤ 0.2", [0.12351, 0.12349], "risk ≤ 0.1235"),
        ({"high_is_good": True, "threshold": 0.5}, "score ≥ 0.5", [0.6571, 0.6589], "score ≥ 0.658"),
        ({"high_is_good": True, "threshold": 0.51}, "score ≥ 0.51", [0.4, 0.6], "score ≥ 0.51"),
        (
            {"high_is_good": False, "threshold": 600, "points_to_double_odds": 20},
            "points ≤ 600",
            [588, 587],
            "points ≤ 587",
        ),
    ],
)
def test_a_threshold_is_in_the_users_terms_with_the_digits_that_part_the_same_people(
    keys, today, own_scores, rule
):
    scorer = LinearScorer(None, PolicyKeys(intercept=0, coefficients={}, **keys), None)
    scores = scorer.restate(np.array(own_scores))
    assert Policy.of(scorer).accepts_if == today
    assert Policy.of(scorer).between(*scores).accepts_if == rule
    assert Policy.of(scorer).between(*scores).accepts(scores).tolist() == [False, True]


def test_remedies_are_tried_against_the_most_harmful_responder_and_theory():
    run = tried("remedies.rounds = 0", causal="true")
    responders = table(run, "internal.population_responders")
    assert responders.filter("is_most_harmful")["responder"].to_list() == ["theory:min_cost"]
    assert set(table(run, "internal.remedy_policies")["responder"]) == {"theory", "theory:min_cost"}
    assert table(run, "remedy_checks")["passed"].all()


def test_retraining_a_users_regression_is_steady_when_everyone_responds():
    people = borrowers(3000)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(people[INPUTS], people.repaid)
    keys = 'policy = { file = "model.skops", threshold = 0.5, high_is_good = true }\nadopters = "all"\n'
    run = tried(
        keys + 'remedies = { adoption = 1, rounds = 8, against = "theory" }', people, model, causal="true"
    )
    rounds = (
        table(run, "internal.remedy_responses")
        .filter(remedy="retrained")
        .group_by("round")
        .agg(pl.mean("is_accepted_after"))
    )
    today = table(run, "internal.population")["is_accepted"].mean()
    assert rounds["is_accepted_after"].to_list() == pytest.approx([today] * 8, abs=0.02)


def test_causal_only_is_the_regression_without_the_other_features():
    people = borrowers(2000).assign(sample=["test", "train"] * 1000)
    run = tried(
        'remedies = { rounds = 0, against = "theory" }\nholdout = { column = "sample", value = "test" }',
        people,
        causal="true",
    )
    ids = (
        table(run, "internal.population")
        .join(table(run, "records"), "record_number")
        .sort("record_number")["record_id"]
    )
    training = people[people["sample"] == "train"]
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(
        training[["income"]], training.repaid
    )
    expected = model.decision_function(people.set_index("id").loc[ids.cast(int).to_list(), ["income"]])
    assert logits(run, "causal_only") == pytest.approx(expected, abs=1e-5)


@pytest.mark.system
def test_a_forest_that_knows_its_own_rows_gets_its_threshold_from_others():
    """The labels are noisy, so the forest tells its own rows apart far better than new ones."""
    people = borrowers(6000).assign(sample=["test", "train"] * 3000)
    past = people[people["sample"] == "train"]
    forest = make_pipeline(StandardScaler(), RandomForestClassifier(25, random_state=0))
    forest.fit(past[INPUTS], past.repaid.map({0: "bad", 1: "ok"}))
    keys = """
        holdout = { column = "sample", value = "test" }
        policy = { file = "model.skops", threshold = 0.5, high_is_good = true }
        remedies = { rounds = 1, against = "theory" }
    """
    run = tried(keys, people, forest, causal="true")
    is_off = dict(table(run, "internal.remedy_policies")["remedy", "is_off_volume"].rows())
    assert not is_off["causal_only"]
    assert not is_off["retrained"]
    assert (
        np.corrcoef(*(np.clip(logits(run, *it), -3, 3) for it in (["current"], ["retrained", 1])))[0, 1] > 0
    )


@pytest.mark.system
def test_a_refit_that_meets_an_unknown_category_is_left_out_and_a_held_level_is_never_moved():
    people = borrowers(400).assign(sample=["test", "train"] * 200)
    people.loc[0, "home"] = "boat"
    encoder = make_column_transformer((OneHotEncoder(), ["home", "grade"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression(max_iter=500)).fit(
        people[["income", "home", "grade"]], people.repaid
    )
    keys = 'holdout = { column = "sample", value = "test" }\nremedies = { rounds = 1, against = "theory" }\n'
    keys += 'policy = { file = "model.skops", threshold = 0.5, high_is_good = true }'
    more = ", home = { categorical = true }, grade = { levels = ['low', 'mid', 'top'] }"
    run = tried(keys, people, model, causal="true", more=more)
    assert {"causal_only", "retrained"} & {*table(run, "internal.remedy_policies")["remedy"]} == {
        "causal_only"
    }
    said = table(run, "remedy_checks").filter(check_name="remedies_made")["observed"].item()
    assert "retrained is left out" in said
    assert "boat" in said


@pytest.mark.system
def test_an_estimator_without_weights_is_refitted_on_drawn_rows_and_a_missing_responder_is_named():
    people = borrowers(600)
    model = KNeighborsClassifier(25).fit(people[INPUTS], people.repaid)
    keys = 'policy = { file = "model.skops", threshold = 0.5, high_is_good = true }\n'
    keys += 'remedies.against = ["theory", "theory:mincost"]'
    run = tried(keys, people, model, options={"trust_code": True})
    policies = table(run, "internal.remedy_policies")
    assert set(policies["remedy"]) == {"current", "stricter", "ignored:income", "retrained"}
    assert policies.filter(remedy="retrained")["caveat"].str.contains("drawn by weight").all()
    median = table(run, "policy_scaling").filter(feature="income")["fill"].item()
    assert policies.filter(remedy="ignored:income")["accepts_if"].item().endswith(f"held at {median:g}")
    assert policies.filter(round=0)["caveat"].str.contains("may have been trained on these people").all()
    assert (
        "Did you mean 'theory:min_cost'"
        in table(run, "remedy_checks").filter(check_name="remedies_made")["observed"].item()
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("verify = ['incom']", "verify: 'incom' is not a lever. Did you mean 'income'"),
        ("adoption = [30]", "less than or equal to 1"),
        ("adoption_by_group = { women = 0.5 }", "there is no group 'women'"),
        ("other_groups.race = {}", "race"),
        (
            f"challengers.stricter = {BACKWARDS}",
            "built-in remedy",
        ),
        (
            f"challengers.x = {BACKWARDS}",
            "x: .* backwards",
        ),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        tried(keys, borrowers(), remedies=True)
