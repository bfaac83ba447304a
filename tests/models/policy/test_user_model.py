"""Scorecards, saved models and functions, against calculations made from the file alone."""

import pickle

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from models.errors import InputError
from models.people.split import split
from models.policy.user.user_model import UserModel
from models.study.policy import PolicyKeys
from tests.support.applicants import applicants, write_study
from tests.support.runs import fill_scores, fill_tables, opened, table
from tests.support.tables import game_of, scored, with_keys

RANKS = {"weak": 0, "fair": 1, "strong": 2}
CARD = "intercept = -5, "
CARD += "coefficients = { gpa = 2, essay = 0.5, age = -0.01, region.Coast = 0.3, campus.east = -1 }"


def policy(keys, more=""):
    return with_keys(f"policy = {{ {keys} }}\n{more}")


def before_and_after(tables, responder="theory"):
    """The agents as the file has them, the same after their moves, and their stored scores."""
    data = pd.read_csv("applicants.csv", index_col="number")
    training = data.loc[split(tables["records"], 0)[0]["record_id"].to_list()]
    scores = tables["scored_responses"].filter(responder=responder).to_pandas().set_index("agent_id")
    efforts = tables["theoretical_responses"].filter(responder=responder).to_pandas()
    efforts = efforts.pivot(index="agent_id", columns="feature", values="effort")
    before = data.loc[scores.index].assign(rank=lambda rows: rows["essay"].map(RANKS))
    after = before.assign(
        gpa=before["gpa"] + 0.5 * training["gpa"].std(ddof=0) * efforts["gpa"],
        rank=before["rank"] + 2 * training["essay"].map(RANKS).std(ddof=0) * efforts["essay"],
    )
    return before, after, scores


def total(rows):
    bonus = 0.3 * (rows["region"] == "coast") - (rows["campus"] == "east")
    return (-5 + 2 * rows["gpa"] + 0.5 * rows["rank"] - 0.01 * rows["age"] + bonus).to_numpy()


@pytest.mark.parametrize(
    ("keys", "more", "score"),
    [
        ("high_is_good = true, threshold = 0.6", "", expit),
        ("high_is_good = true, threshold = 0.6", "capped = true", None),
        (
            "high_is_good = true, threshold = 2, points_to_double_odds = 3",
            "",
            lambda total: 1 / (1 + 2 ** ((2 - total) / 3)),
        ),
    ],
)
def test_a_scorecards_scores_equal_an_independent_calculation(tmp_path, keys, more, score):
    before, after, stored = before_and_after(
        scored(tmp_path, setting=policy(f"{CARD}, {keys}", f"{more}\nfeasible = false"))
    )
    assert stored["score_before"].to_numpy() == pytest.approx((score or expit)(total(before)), abs=1e-12)
    if score:  # caps change the deviations, and so the moves, but never what the scorecard sees
        assert stored["score_after"].to_numpy() == pytest.approx(score(total(after)), abs=1e-12)


def test_a_scorecard_of_risk_is_turned_round(tmp_path):
    risk = "intercept = 5, coefficients = { gpa = -2 }, high_is_good = false, threshold = 0.6"
    before, _, stored = before_and_after(scored(tmp_path, setting=policy(risk)))
    assert stored["score_before"].to_numpy() == pytest.approx(expit(2 * before["gpa"] - 5), abs=1e-12)


@pytest.mark.parametrize(("is_good", "threshold", "passed"), [("true", 0.6, True), ("false", 0.4, False)])
def test_a_policy_that_ranks_backwards_fails_a_check(tmp_path, is_good, threshold, passed):
    tables = scored(tmp_path, setting=policy(f"{CARD}, high_is_good = {is_good}, threshold = 0.6"))
    check = tables["policy_checks"].filter(check_name="policy_direction").row(0, named=True)
    assert check["passed"] == passed
    assert check["severity"] == "error"
    assert tables["decision_rules"]["threshold"].item() == threshold


def saved(tmp_path, columns=("gpa", "essay", "campus"), spell=str):
    data = pd.DataFrame(applicants(seed=1))
    data["campus"] = data["campus"].map(spell)
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["essay", "campus"]), remainder="passthrough"
    )
    model = make_pipeline(encoder, GradientBoostingClassifier(n_estimators=30, random_state=0))
    model.fit(data[list(columns)], data["decision"])  # its second class is "reject"
    skops.io.dump(model, tmp_path / "model.skops")
    return model


MODEL = 'file = "model.skops", threshold = 0.5, high_is_good = false'


@pytest.mark.parametrize("spell", [str, str.upper])
def test_a_saved_pipeline_scores_as_it_does_by_itself(tmp_path, spell):
    model = saved(tmp_path, spell=spell)
    before, after, stored = before_and_after(scored(tmp_path, setting=policy(MODEL), agents=40))
    after["essay"] = (
        (before["rank"] + np.trunc((after["rank"] - before["rank"]).round(9)))
        .clip(0, 2)
        .map({rank: name for name, rank in RANKS.items()})
    )
    for rows, column in ((before, "score_before"), (after, "score_after")):
        rows = rows.assign(campus=rows["campus"].map(spell))[["gpa", "essay", "campus"]]
        assert stored[column].to_numpy() == pytest.approx(model.predict_proba(rows)[:, 0])
    assert (stored["score_after"] - stored["score_before"]).mean() > 0.05


def test_a_functions_slope_is_each_agents_own_central_difference(tmp_path):
    (tmp_path / "squared.py").write_text("def score(rows):\n    return (rows['gpa'] / 10) ** 2")
    setting = policy('function = "squared:score", threshold = 0.1, high_is_good = true', 'units = "raw"')
    write_study(tmp_path, setting=setting)
    with opened(options={"trust_code": True}) as run:
        keys = run.plan.study.settings["admissions"]
    game, agents = game_of(scored(tmp_path, setting=setting, agents=5), keys)
    values = agents.take([0] * 3)
    values.values[:, 1] = [1, 3, 4]  # at 4 the step stops at the bound
    assert game.slope(values) == pytest.approx(np.array([[0, 0.01], [0, 0.03], [0, 0.0375]]))


def test_a_changed_model_is_scored_again(tmp_path):
    write_study(tmp_path, setting=policy(MODEL), agents=5)
    scores = []
    for columns in (("gpa", "essay", "campus"), ("age", "gpa", "essay", "campus")):
        saved(tmp_path, columns)
        scores.append(table(fill_scores(no_llm=True), "scored_responses")["score_before"].to_list())
    assert scores[0] != scores[1]


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.mark.parametrize("source", ['file = "trap.pkl"', 'function = "trap:score"', 'file = "odd.skops"'])
def test_code_is_not_run_unless_it_is_trusted(tmp_path, source):
    (tmp_path / "trap.pkl").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    skops.io.dump(FunctionTransformer(write_study), tmp_path / "odd.skops")
    write_study(tmp_path, setting=policy(f"{source}, threshold = 0.5, high_is_good = true"))
    with pytest.raises(InputError, match="--trust-code"):
        fill_tables(no_llm=True)
    assert not (tmp_path / "sprung").exists()


def test_a_trusted_pickle_that_was_fitted_on_an_array_takes_listed_columns(tmp_path):
    data = pd.DataFrame(applicants()).assign(rank=lambda rows: rows["essay"].map(RANKS))
    model = LogisticRegression().fit(data[["rank", "gpa"]].to_numpy(), data["decision"] == "admit")
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    keys = (
        'file = "m.pkl", threshold = 0.5, high_is_good = true, columns = ["essay", "gpa"], coded = ["essay"]'
    )
    before, _, stored = before_and_after(scored(tmp_path, setting=policy(keys), agents=10))
    expected = model.predict_proba(before[["rank", "gpa"]].to_numpy())[:, 1]
    assert stored["score_before"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("intercept = 0, coefficients.gpa = 1, threshold = 0.5", "high_is_good: this key is required"),
        (
            "intercept = 0, coefficients.gpa = 1, threshold = 620, high_is_good = true",
            "points_to_double_odds",
        ),
        ("intercept = 0, coefficients.gap = 1, threshold = 0.5, high_is_good = true", "Did you mean 'gpa'"),
        (
            "intercept = 0, coefficients.region = 1, threshold = 0.5, high_is_good = true",
            "for each of its values",
        ),
        ("intercept = 0, coefficients.region.cost = 1, threshold = 0.5, high_is_good = true", "mean 'coast'"),
        (
            'function = "points:score", threshold = 0.5, high_is_good = true',
            "gave 700, which is no probability",
        ),
        (
            'function = "absent:score", threshold = 0.5, high_is_good = true',
            "cannot be loaded: ModuleNotFound",
        ),
    ],
)
def test_a_mistake_in_a_policy_is_named(tmp_path, keys, message):
    (tmp_path / "points.py").write_text("score = lambda rows: [700] * len(rows)")
    with pytest.raises(InputError) as caught:
        scored(tmp_path, setting=policy(keys))
    assert message in str(caught.value)


def test_a_model_that_needs_a_column_that_the_setting_lacks_says_which(tmp_path):
    saved(tmp_path)
    setting = policy(MODEL).replace('"north" }', '"north", in_model = false }')
    with pytest.raises(InputError, match="fitted with 'campus', which the setting should have as inputs"):
        scored(tmp_path, setting=setting)


def test_a_policy_and_its_scores_keep_their_released_digest():
    card = PolicyKeys(intercept=-5, coefficients={"gpa": 2}, threshold=0.6, high_is_good=True)
    assert UserModel(card, None, (), [], []).digest_with(np.array([0.25, 0.7]))[:16] == "e9df010bee1a6e43"
