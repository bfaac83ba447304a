"""Models of further libraries and formats score as they do by themselves, moved and unmoved."""

import pickle
from pathlib import Path

import cloudpickle
import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from models.errors import InputError
from tests.support.borrowers import MODEL, borrowers, lender, save

pytestmark = [pytest.mark.system, pytest.mark.filterwarnings("ignore")]

INPUTS, KEYS = ["income", "home", "my savings"], 'fixed = ["home", "my savings"]'


@pytest.fixture
def people():
    return save(borrowers().rename(columns={"savings": "my savings"}))


def pipeline(people):
    columns = make_column_transformer(
        (OneHotEncoder(), ["home"]), (StandardScaler(), ["income", "my savings"])
    )
    return make_pipeline(columns, LogisticRegression()).fit(people[INPUTS], people.repaid)


def assert_exact(file, people, score, policy="", keys=KEYS):
    found = lender(MODEL.replace("model.skops", file) + policy, keys=f"feasible = false\n{keys}")
    assert found.check("policy_exact")["passed"]
    assert found.scores == pytest.approx(score(people), abs=1e-5)
    assert found.moved(income=3) == pytest.approx(score(people.assign(income=people.income + 3)), abs=1e-5)


@pytest.mark.parametrize("has_zipmap", [True, False])
@pytest.mark.parametrize("is_by_column", [True, False])
def test_onnx(people, has_zipmap, is_by_column):
    import skl2onnx

    columns = INPUTS if is_by_column else ["my savings", "income"]
    rows = people[columns].astype({"income": "float32", "my savings": "float32"})
    model = pipeline(people) if is_by_column else LogisticRegression().fit(rows, people.repaid)
    example = rows.astype({"home": object}) if is_by_column else rows.to_numpy()
    saved = skl2onnx.to_onnx(model, example[:1], options={LogisticRegression: {"zipmap": has_zipmap}})
    Path("model.onnx").write_bytes(saved.SerializeToString())
    named = "" if is_by_column else f", columns = {columns}"
    assert_exact("model.onnx", people, lambda it: model.predict_proba(it[columns])[:, 1], named)


@pytest.mark.parametrize("flavour", ["sklearn", "lightgbm", "pyfunc"])
def test_an_mlflow_folder(people, flavour, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import lightgbm
    import mlflow

    model, columns = pipeline(people), INPUTS
    if flavour == "lightgbm":
        model = lightgbm.LGBMClassifier(verbose=-1).fit(people[columns := ["income"]], people.repaid)

    def score(rows):
        return model.predict_proba(rows[columns])[:, 1]

    if flavour == "pyfunc":
        mlflow.pyfunc.save_model(
            "saved", python_model=score, pip_requirements=[], input_example=people[INPUTS]
        )
    else:
        saved = model.booster_ if flavour == "lightgbm" else model
        getattr(mlflow, flavour).save_model(saved, "saved", pip_requirements=[])
    assert_exact("saved", people, score)


@pytest.mark.parametrize("kind", ["formula", "frame", "offset"])
def test_statsmodels(people, kind):
    import statsmodels.api as sm

    def frame(rows):
        return rows if kind == "formula" else sm.add_constant(rows[["income"]])

    def offset(rows):
        return {"offset": rows["my savings"]} if kind == "offset" else {}

    people = save(people.assign(**{"my savings": people["my savings"] / 40}))
    if kind == "formula":
        model = sm.Probit.from_formula("repaid ~ np.log(income) + C(home) + Q('my savings')", people)
    else:
        model = sm.GLM(people.repaid, frame(people), sm.families.Binomial(), **offset(people))
    (result := model.fit(disp=False)).save("model.pkl")
    if kind == "offset":
        with pytest.raises(InputError, match="an offset"):
            assert_exact("model.pkl", people, None)
    margin = ', base_margin = "my savings"' if kind == "offset" else ""
    assert_exact("model.pkl", people, lambda it: result.predict(frame(it), **offset(it)), margin)


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%d/%m/%Y", "%Y-%m-%d %H:%M"])
@pytest.mark.parametrize("is_parsed", [True, False])
def test_a_pipeline_that_takes_a_date_and_a_postcode(people, written, is_parsed):
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(people.id * 3 + 300 * people.repaid, "D")
    people = save(
        people.assign(applied=dates.dt.strftime(written), postcode="P" + (people.id % 250).astype(str))
    )

    def days(rows):
        parsed = rows.applied if is_parsed else pd.to_datetime(rows.applied, format=written)
        return (parsed - pd.Timestamp("2024-01-01")).dt.days.to_frame() / 300

    def given(rows):
        return rows[["income", "applied", "postcode"]].assign(applied=dates if is_parsed else rows.applied)

    steps = (FunctionTransformer(days), ["applied"]), (TargetEncoder(), ["postcode"])
    model = make_pipeline(make_column_transformer(*steps, remainder="passthrough"), LogisticRegression())
    Path("model.pkl").write_bytes(cloudpickle.dumps(model.fit(given(people), people.repaid)))
    keys = 'fixed = ["applied", "postcode"]'
    assert_exact("model.pkl", people, lambda it: model.predict_proba(given(it))[:, 1], keys=keys)


@pytest.mark.parametrize("fault", ["none", "loading", "scoring"])
def test_a_model_from_an_older_scikit_learn_is_told_both_versions(people, fault, monkeypatch):
    model = pipeline(people)
    if fault == "scoring":
        del model[0].transformers_[0][1]._drop_idx_after_grouping
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", "1.2.2")
        content = pickle.dumps(model)
        joblib.dump(model, "model.pkl", compress=3)
    if fault == "loading":
        Path("model.pkl").write_bytes(content.replace(b"_logistic", b"_lojistic"))
    versions, policy = f"scikit-learn 1.2.2, and this is {sklearn.__version__}", MODEL.replace("skops", "pkl")
    if fault == "none":
        assert versions in lender(policy, keys=KEYS).check("policy_version")["observed"]
    else:
        with pytest.raises(InputError, match=versions):
            lender(policy, keys=KEYS)


def test_a_card_that_optbinning_wrote(people):
    optbinning = pytest.importorskip("optbinning")
    has_no_record = people.id % np.where(people.repaid, 15, 5) == 0
    people["my savings"] = people["my savings"].mask(has_no_record, -9)
    scale = {"pdo": 20, "odds": 1, "scorecard_points": 600}
    bins = optbinning.BinningProcess(INPUTS, special_codes=[-9])
    card = optbinning.Scorecard(bins, LogisticRegression(), "pdo_odds", scale)
    card.fit(people[INPUTS], 1 - people.repaid, metric_special="empirical", show_digits=8)
    card.table().to_csv("card.csv")
    save(people)
    policy = 'points = "card.csv", threshold = 600, points_to_double_odds = 20, high_is_good = true'
    found = lender(policy, keys='gaps = "keep"\nfixed = { home = {}, "my savings".missing = [-9] }')
    assert found.scores == pytest.approx(1 / (1 + 2 ** ((600 - card.score(people[INPUTS])) / 20)))
    assert found.check("policy_knows_cells")["passed"]
