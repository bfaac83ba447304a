"""What a booster's file cannot say is asked for, or settled by a score column."""

import json
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit

from dagster_project.pipeline import steps
from models.errors import InputError
from models.policy.user.libraries.dispatch import describe
from tests.support.borrowers import MODEL, borrowers, lender, save

XGBOOST, SCORED = MODEL.replace("skops", "json"), ', score_column = "own"'
INPUTS, FIXED = ["income", "savings"], 'fixed = ["savings", "home", "prior"]'
LOGISTIC = {"objective": "binary:logistic", "max_depth": 2, "nthread": 1}


@pytest.fixture
def people():
    return borrowers().assign(prior=lambda rows: (rows.cards - 1.5) / 2)


@pytest.mark.parametrize("uses_all", [True, False])
def test_the_trees_of_a_booster_that_stopped_early(people, uses_all):
    whole = xgboost.DMatrix(people[INPUTS], people.repaid)
    parts = whole.slice(range(150)), [(whole.slice(range(150, 300)), "watched")]
    booster = xgboost.train(
        LOGISTIC, parts[0], 200, evals=parts[1], early_stopping_rounds=20, verbose_eval=False
    )
    booster.save_model("model.json")
    trees = booster.num_boosted_rounds() if uses_all else booster.best_iteration + 1
    own = save(people.assign(own=booster.predict(whole, iteration_range=(0, trees)))).own
    with pytest.raises(InputError, match=f"stopped early.*trees = {trees}"):
        lender(XGBOOST, keys=FIXED)
    for keys in (SCORED, f", trees = {trees}"):
        assert lender(XGBOOST + keys, keys=FIXED).scores == pytest.approx(own, abs=1e-6)


def test_categories_that_an_older_file_lacks(people):
    rows = people[["income"]].assign(home=pd.Categorical(people.home, ["rent", "own", "family"]))
    model = xgboost.XGBClassifier(n_estimators=10, enable_categorical=True).fit(rows, people.repaid)
    saved = json.loads(model.get_booster().save_raw("json"))
    del saved["learner"]["gradient_booster"]["model"]["cats"]
    Path("model.json").write_text(json.dumps(saved))
    own = save(people.assign(own=model.predict_proba(rows)[:, 1])).own
    with pytest.raises(InputError, match="does not record the categories of 'home'"):
        lender(XGBOOST, keys=FIXED)
    failed = (
        lender(XGBOOST + SCORED, keys=FIXED, last=steps.POLICIES).tables["policy_checks"].filter(passed=False)
    )
    assert "categories = {" in failed["observed"][0]
    found = lender(XGBOOST + ', categories.home = ["rent", "own", "family"]', keys=FIXED)
    assert found.scores == pytest.approx(own, abs=1e-6)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_base_margin(people, library):
    if library == "xgboost":
        rows, policy = xgboost.DMatrix(people[INPUTS], people.repaid, base_margin=people.prior), XGBOOST
        (booster := xgboost.train(LOGISTIC, rows, 10)).save_model("model.json")
        own = booster.predict(rows)
    else:
        rows, policy = (
            lightgbm.Dataset(people[INPUTS], people.repaid, init_score=people.prior),
            MODEL.replace("skops", "txt"),
        )
        booster = lightgbm.train({"objective": "binary", "verbose": -1}, rows, 10).save_model("model.txt")
        own = expit(booster.predict(people[INPUTS], raw_score=True) + people.prior)
    save(people)
    with pytest.raises(InputError, match="base margin"):
        lender(policy, keys=FIXED)
    assert lender(policy + ', base_margin = "prior"', keys=FIXED).scores == pytest.approx(own, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "is_weighted"),
    [
        (xgboost.XGBClassifier(), True),
        (xgboost.XGBClassifier(subsample=0.7, scale_pos_weight=2.37), False),
        (xgboost.XGBClassifier(objective="binary:logitraw", subsample=0.5), False),
        (xgboost.XGBClassifier(booster="dart", base_score=0.3), False),
        (lightgbm.LGBMClassifier(verbose=-1, is_unbalance=True), True),
        (lightgbm.LGBMClassifier(verbose=-1, class_weight="balanced"), False),
        (lightgbm.LGBMClassifier(verbose=-1, boosting_type="dart", drop_rate=0.9, skip_drop=0), False),
    ],
)
def test_the_first_tree_tells_whether_there_was_a_margin(people, model, is_weighted):
    weights = {"sample_weight": 0.5 + people.age / 37} if is_weighted else {}
    margin = {"base_margin" if isinstance(model, xgboost.XGBClassifier) else "init_score": people.prior}
    model.set_params(n_estimators=4, n_jobs=1)
    assert not describe(model.fit(people[INPUTS], people.repaid, **weights)).open_keys
    assert "base_margin" in describe(model.fit(people[INPUTS], people.repaid, **weights, **margin)).open_keys


@pytest.mark.parametrize(("reading", "missing"), [("missing", -7), ("numbers", np.nan)])
def test_a_gap_code_that_xgboost_may_have_been_told_of(people, reading, missing):
    people["savings"] = people.savings.mask((people.id % 4 == 0) & (people.repaid == 1), -7)
    model = xgboost.XGBClassifier(n_estimators=10, missing=missing).fit(people[INPUTS], people.repaid)
    model.save_model("model.json")
    save(people)
    keys = 'gaps = "keep"\nfixed.savings.missing = [-7]'
    with pytest.raises(InputError, match="gap codes in 'savings'"):
        lender(XGBOOST, keys=keys)
    found = lender(f'{XGBOOST}, gap_codes = "{reading}"', keys=keys)
    assert found.scores == pytest.approx(model.predict_proba(people[INPUTS])[:, 1], abs=1e-6)


def test_a_threshold_that_may_be_in_log_odds_or_a_probability(people):
    rows = xgboost.DMatrix(people[INPUTS], people.repaid)
    (booster := xgboost.train(LOGISTIC | {"objective": "binary:logitraw"}, rows, 10)).save_model("model.json")
    own = save(people.assign(own=booster.predict(rows))).own
    with pytest.raises(InputError, match="log_odds = true or false"):
        lender(XGBOOST, keys=FIXED)
    for keys, cut in ((f"true{SCORED}", 0.5), ("false", 0)):
        found = lender(f"{XGBOOST}, log_odds = {keys}", keys=FIXED)
        assert found.scores == pytest.approx(expit(own), abs=1e-6)
        assert (found.game.policy.accepts(found.scores) == (own >= cut)).all()
