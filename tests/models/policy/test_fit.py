"""Training, theory and scoring, against scikit-learn itself and against hand calculation."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from dagster_project.pipeline import steps
from dagster_project.pipeline.typed_tables import SettingTables
from models.people.moves import apply
from models.people.split import split
from models.policy.policy_checks import check_quality
from models.policy.training import TrainingSet, train, why_no_network
from models.responders.theories import THEORIES, first_order, unit_effort
from tests.support.applicants import SETTING, applicants
from tests.support.borrowers import lender, save
from tests.support.tables import admissions, by_hand, fitted, game_of, score_advice


@pytest.mark.parametrize("is_prepared", [False, True], ids=["plain", "balanced and capped"])
def test_the_stored_policy_scores_as_scikit_learn_does(tmp_path, is_prepared):
    rows = applicants()
    rows[0]["age"] = 5000
    keys = f'id = "number"\nbalanced = {is_prepared}\ncapped = {is_prepared}\nfixed ='.lower()
    tables = fitted(admissions(tmp_path, rows, SETTING.replace("fixed =", keys))[1], seed=4)
    training, held_out = (part["record_id"].to_list() for part in split(tables["records"], 4))

    data = pd.DataFrame(rows).set_index("number")
    labels = data["decision"] == "admit"
    x = (
        data[["age", "gpa"]]
        .assign(essay=data["essay"].map({"weak": 0, "fair": 1, "strong": 2}))
        .astype(float)
    )
    x = x.clip(upper=x.loc[training].quantile(0.99), axis=1) if is_prepared else x
    x = x.join(pd.get_dummies(data[["campus", "region"]]))
    x = x[["age", "essay", "gpa", "campus_east", "campus_south", "region_hills", "region_plain"]]
    scale = StandardScaler().fit(x.loc[training]).transform
    weights = compute_sample_weight("balanced", labels[training]) if is_prepared else None
    estimator = LogisticRegression().fit(scale(x.loc[training]), labels[training], sample_weight=weights)

    game, values = game_of(tables)
    expected = estimator.predict_proba(scale(x.loc[held_out]))[:, 1]
    assert game.score(values) == pytest.approx(expected[:100], abs=1e-9)
    quality = tables["policy_quality"].filter(policy="f").row(0, named=True)
    assert quality["auc"] == pytest.approx(roc_auc_score(labels[held_out], expected))
    assert quality["accuracy"] == pytest.approx(estimator.score(scale(x.loc[held_out]), labels[held_out]))


def truth_of(rows, seed, base, bend=0):
    """Fit h on two inputs, and give the reason why it is linear, with its AUC and the regression's."""
    random = np.random.default_rng(seed)
    income, savings = random.normal(size=(2, rows))
    merit = base + 1.2 * income + savings + bend * income * savings + random.logistic(size=rows)
    save(pd.DataFrame({"id": range(rows), "income": income, "savings": savings, "repaid": 1 * (merit > 0)}))
    tables = lender(None, "income = { causal = true }, savings = {}").tables
    aucs = dict(tables["policy_quality"]["policy", "auc"].rows())
    return tables["decision_rules"]["why_truth_is_linear"].item(), aucs["h"], aucs["f"]


@pytest.mark.parametrize("seed", range(3))
def test_on_a_small_lopsided_file_the_truth_is_the_regression(seed):
    why, truth, regression = truth_of(600, seed, base=3)
    assert "a network needs 200" in why
    assert truth == regression


def test_on_a_large_lopsided_file_the_network_learns_what_the_regression_cannot():
    why, truth, regression = truth_of(6000, 0, base=3.5, bend=2)
    assert why is None
    assert truth > regression + 0.03


def test_a_network_that_predicts_worse_gives_way_to_the_regression():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(1000, 40))
    rows = TrainingSet(None, inputs, inputs.sum(axis=1) + random.logistic(size=1000) > 0, False, 0)
    assert why_no_network(rows, train(rows)) == "a network predicted worse"


def test_a_constant_feature_gets_no_effort(tmp_path):
    tables = fitted(admissions(tmp_path, [row | {"gpa": 3.3} for row in applicants()])[1])
    assert unit_effort(*game_of(tables))[0].tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(4))
def test_on_small_logistic_data_the_truth_agrees_with_the_policy(tmp_path, seed):
    game, values = game_of(tables := fitted(admissions(tmp_path, applicants(seed=seed))[1], seed=seed))
    moved = apply(values.after(unit_effort(game, values)), game.is_counted)
    s1, s2 = (
        (model(moved) - model(values.people)).mean()
        for model in (game.policy.scorer, SettingTables(tables).truth)
    )
    assert s2 == pytest.approx(s1, rel=0.3)


@pytest.mark.parametrize(
    ("change", "warnings"),
    [
        (lambda number, row: {}, set()),
        (lambda number, row: {"age": 30}, {"inputs_vary"}),
        (lambda number, row: {"age": 99_999 * 10**-number + row["age"]}, {"no_ruling_outlier"}),
        (lambda number, row: {"decision": ["admit", "reject"][number % 2]}, {"policy_predicts"}),
        (lambda number, row: {"campus": "west"} if number < 20 else {}, {"group_sizes"}),
    ],
)
def test_doubtful_fits_raise_warnings(tmp_path, change, warnings):
    rows = [row | change(number, row) for number, row in enumerate(applicants(2000))]
    tables = fitted(admissions(tmp_path, rows)[1], agents=300)
    checks = pl.concat([tables["policy_checks"], tables["agent_checks"]])
    assert set(checks.filter(passed=False)["check_name"]) == warnings


def test_a_truth_that_fits_worse_than_the_policy_raises_a_warning():
    checks = check_quality({"auc": 0.8, "log_loss": 0.5}, {"auc": 0.8, "log_loss": 0.56})
    assert [check.check_name for check in checks if not check.passed] == ["truth_fits"]


def test_theory_follows_the_gradient_times_the_conversion():
    game, values = game_of(by_hand())
    assert unit_effort(game, values)[0] == pytest.approx([0.6, -0.8])  # (3, -4) / 5
    assert first_order(game, values)[0] == pytest.approx(np.array([3, -4]) / np.sqrt(13))


def test_with_raw_units_the_gradient_is_per_raw_unit():
    assert unit_effort(*game_of(by_hand(units="raw")))[0] == pytest.approx(np.array([1, -8]) / np.sqrt(65))


def test_a_zero_gradient_gives_zero_effort():
    game, values = game_of(by_hand(weights=(0.0, 0.0)))
    assert unit_effort(game, values).tolist() == first_order(game, values).tolist() == [[0, 0]]


@given(st.floats(-5, 5), st.floats(0.1, 5), st.floats(0.1, 3), st.floats(0, 6.3), st.booleans())
def test_no_effort_of_the_same_length_beats_theorys(first, second, conversion, angle, is_raw):
    game, values = game_of(by_hand((first, second), (conversion, 1.0), "raw" if is_raw else "standard"))
    efforts = unit_effort(game, values), np.array([[np.cos(angle), np.sin(angle)]])
    best, other = (game.score(values, effort) for effort in efforts)
    assert best >= other - 1e-12


def test_published_means_are_matched_by_feature_name():
    responses = steps.THEORY.compute(
        SettingTables(by_hand(name="law_school", features=("LSAT", "UGPA"))), None, ()
    )
    rows = responses["theoretical_responses"].filter(responder="published:gpt-5", responder_kind="published")
    assert dict(rows.select("feature", "effort").rows()) == {"UGPA": 0.043, "LSAT": 1.115}


@pytest.mark.parametrize(("units", "total", "causal"), [("standard", 2.5, 1.5), ("raw", 2.5, 0.5)])
def test_only_causal_moves_change_qualification(units, total, causal):
    tables = by_hand(units=units)
    efforts = {
        "responder": "x",
        "agent_id": "one",
        "repeat": 2,
        "feature": ["b", "a"],
        "effort": [-0.25, 0.5],
    }
    scored = score_advice(tables, efforts)
    assert scored["responder"].to_list() == [*(theory.name for theory in THEORIES), "x"]
    assert scored.filter(responder="x").select(pl.selectors.float()).row(0, named=True) == pytest.approx(
        {
            "score_before": 0.5,
            "score_after": expit(total),
            "qualification_after_s1": expit(causal),
            "qualification_before_s2": 0.5,
            "qualification_after_s2": expit(2 * causal),
            "score_after_matched": expit(np.hypot(0.5, 0.25) * (5 if units == "standard" else np.sqrt(65))),
        }
    )
