"""Random pipelines on random kinds of column score as they do by themselves, moved and unmoved."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from dagster_project.pipeline.plan import freeze_policy
from tests.support.borrowers import borrowers, lender, save

HOMES = [
    ["rent", "own", "family"],
    [" rent", " own", " family"],
    ["01", "02", "10"],
    ["1", "2", "3"],
    ["None", "own", "Rent"],
    ["rent", "own", ""],
    ["True", "False", "False"],
]
READINGS = [
    lambda: pd.read_csv("people.csv"),
    lambda: pd.read_csv("people.csv", dtype={"home": str}),
    lambda: pd.read_csv("people.csv", dtype={"home": str}, keep_default_na=False, na_values=[""]),
    lambda: pd.read_csv("people.csv", skipinitialspace=True),
]
NUMBERS, TEXTS = ["income", "Savings Total", "savings_total", "cards"], ["home", "sex"]


def random_model(random):
    """A model, and whether it takes its text as pandas categories."""

    def pick(*choices):
        return choices[random.integers(len(choices))]

    if random.random() < 0.3:
        return pick(
            HistGradientBoostingClassifier(max_iter=15),
            lightgbm.LGBMClassifier(n_estimators=15, verbose=-1, n_jobs=1),
            xgboost.XGBClassifier(n_estimators=15, enable_categorical=True),
        ), True
    encoder = pick(
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        OneHotEncoder(sparse_output=False),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2),
    )
    texts = make_pipeline(*pick([], [SimpleImputer(strategy="most_frequent")]), encoder)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS), (texts, TEXTS)
    )
    last = pick(LogisticRegression(), RandomForestClassifier(5, random_state=0), KNeighborsClassifier())
    model = make_pipeline(columns, last)
    return pick(
        model,
        CalibratedClassifierCV(model, cv=2),
        VotingClassifier([("a", model), ("b", make_pipeline(columns, LogisticRegression()))], voting="soft"),
        GridSearchCV(model, {"verbose": [False]}, cv=2),
        TunedThresholdClassifierCV(model, cv=2),
    ), False


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(n, marks=pytest.mark.system) for n in range(6, 40))]
)
def test_our_scores_are_the_models_own(seed):
    random = np.random.default_rng(seed)
    people = borrowers(seed=seed).rename(columns={"savings": "savings_total"})
    people["home"] = people.home.map(dict(zip(HOMES[0], HOMES[random.integers(len(HOMES))], strict=True)))
    people["Savings Total"] = np.where(random.random(len(people)) < 0.1, -7, people.age)
    people["income"] = people.income.mask(random.random(len(people)) < random.choice([0, 0.1]))
    save(people[random.permutation(people.columns)])

    model, takes_categories = random_model(random)
    rows = READINGS[random.integers(len(READINGS))]()[random.permutation(NUMBERS + TEXTS).tolist()]
    rows = rows.astype(dict.fromkeys(TEXTS, "category")) if takes_categories else rows
    if takes_categories and isinstance(model, xgboost.XGBClassifier):  # it takes only text as categories
        rows["home"] = pd.read_csv("people.csv", dtype=str).home.astype("category")
    skops.io.dump(model.fit(rows, people.repaid), "model.skops")

    found = lender(
        features='income = {}, saved = { column = "savings_total" }',
        keys="""
            gaps = "keep"
            feasible = false
            group = { column = "sex", reference = "woman" }
            fixed = { home.categorical = true, cards = {}, "Savings Total".missing = [-7] }
        """,
    )
    freeze_policy(found.setting, is_trusted=False)
    assert found.check("policy_exact")["passed"]
    assert found.scores == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-9)
    after = rows.assign(
        income=(rows.income + 7.5).round(2), savings_total=(rows.savings_total - 1.3).round(1)
    )
    assert found.moved(income=7.5, saved=-1.3) == pytest.approx(model.predict_proba(after)[:, 1], abs=1e-9)
