"""The reference cases of users' models, cards and files, each against the result that comes with it."""

import lzma
import runpy
import shutil
from pathlib import Path

import joblib
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from dagster_project.pipeline.steps import AGENTS, REMEDIES, SCORES
from models.errors import InputError, RunError
from models.study.study_file import load_study
from tests.support.impact import measured
from tests.support.runs import counterplay, fill_up_to, query, table
from warehouse.connections import connect

pytestmark = [pytest.mark.system, pytest.mark.filterwarnings("ignore")]

STUDY, TRUSTING = Path("counterplay.toml"), {"trust_code": True}
EXACT = {
    "age-group-model": (["as_drafted", "control"], None),
    "card-code-in-range": ([], 136),
    "card-named-special": ([], 118),
    "card-special-warning": ([], 115),
    "catboost-model": ([], 94),
    "coded-group": ([], None),
    "early-stopped-booster": ([], 126),
    "function-column-order": ([], None),
    "hidden-encoder": ([], None),
    "log-odds-booster": ([], 90),
    "model-knows-gaps": ([], None),
    "own-transformer": ([], None),
    "points-model": (["probability"], None),
    "resampling-pipeline": ([], 130),
    "statsmodels-logit": ([], 100),
    "three-classes": ([], None),
}
"""The settings to run, if not all, and how many agents are accepted."""

ANSWERS = {
    "card-named-special": (
        "policy = {",
        "policy = { special_codes = { no_record = -9, never_late = [-8, -7] },",
    ),
    "model-knows-gaps": ('"impute"', '"keep"'),
}
REFUSED = [
    ("age-group-model", "after_the_hint", "handed over as it is"),
    ("card-named-special", "lender", "'no_record' is no bin of numbers. If it names gap codes"),
    ("card-rounded-edges", "with_scores", "All 8 lie within 0.005 of a printed edge of 'utilisation', so"),
    ("card-rounded-edges", "with_scores", "'5', '77', '85', '174', '209', '238', '245', '389'"),
    ("no-probabilities", "svm", "gives no probabilities. Calibrate it"),
    ("no-probabilities", "regressor", "gives no probabilities. Calibrate it"),
    ("points-model", "after_the_hint", "ranks the labels backwards"),
    ("random-policy", "lender", "different scores when it is asked twice"),
    ("random-policy", "direct", "gives no probabilities"),
]


@pytest.fixture
def lay_out(real_data):
    def lay_out(name):
        shutil.copytree(real_data / "cases" / name, ".", copy_function=shutil.copyfile, dirs_exist_ok=True)
        Path().chmod(0o700)
        if Path("make.py").exists():
            with pytest.MonkeyPatch.context() as patch:
                patch.syspath_prepend(Path.cwd())
                runpy.run_path("make.py")

    return lay_out


def ran(last=SCORES, **keys):
    return fill_up_to(last, options=TRUSTING, no_llm=True, **keys)


def compared(run):
    """Run the case's own query. It reads only those columns of `agent_outcomes` that are stored."""
    with connect(run.store.path, read_only=True) as connection:
        return connection.sql(
            Path("compare.sql").read_text().replace("agent_outcomes", "scored_responses")
        ).pl()


def check(run, name, setting=None):
    found = table(run, "policy_checks").filter(check_name=name)
    return (found.filter(setting=setting) if setting else found).row(0, named=True)


def init(*arguments):
    done = counterplay("init", *arguments)
    assert done.returncode == 0, done.stderr
    STUDY.write_text((text := STUDY.read_text()).replace("draft = true\n", ""))
    return next(iter(load_study(STUDY).settings.values())), text


def test_every_case_has_a_test(real_data):
    tests = Path(__file__).read_text() + Path(__file__).with_name("test_cases.py").read_text()
    assert [
        it.name for it in (real_data / "cases").iterdir() if it.is_dir() and f'"{it.name}"' not in tests
    ] == []


@pytest.mark.parametrize("name", EXACT)
def test_scores_are_the_users_own(lay_out, name):
    lay_out(name)
    STUDY.write_text(STUDY.read_text().replace(*ANSWERS.get(name, ("", ""))))
    settings, accepted = EXACT[name]
    found = compared(run := ran(settings=settings))
    assert found.height == len(run.plan.study.settings)
    assert found["worst_gap"].max() == 0
    assert found["decisions_flipped"].max() == 0
    assert accepted is None or set(found["accepted"]) == {accepted}
    assert "card" not in name or check(run, "policy_knows_cells")["passed"]


@pytest.mark.parametrize(("name", "setting", "message"), REFUSED)
def test_what_cannot_be_scored_is_refused_with_its_cause(lay_out, name, setting, message):
    lay_out(name)
    with pytest.raises((InputError, RunError)) as caught:
        ran(AGENTS, settings=[setting])
    assert message in str(caught.value)


def test_a_scorecard_object_gives_its_own_points(lay_out):
    lay_out("points-model")
    scores = table(ran(settings=["lender"]), "scored_responses").filter(responder="theory")
    people = pd.read_csv("people.csv", index_col="id").loc[scores["agent_id"].cast(int).to_list()]
    assert scores["points_before"].to_numpy() == pytest.approx(joblib.load("card.joblib").score(people))


def test_unused_special_rows_are_no_warning_without_a_score_column_either(lay_out):
    lay_out("card-special-warning")
    STUDY.write_text(STUDY.read_text().replace(', score_column = "points"', ""))
    assert check(ran(AGENTS), "policy_knows_cells")["passed"]


def test_a_card_that_can_be_read_both_ways_asks(lay_out):
    lay_out("card-code-in-range")
    Path("card.csv").write_text(Path("card.csv").read_text() + "months_banked,missing,30\n")
    with pytest.raises(InputError, match="fits several"):
        ran(AGENTS)


def test_rounded_edges_are_a_warning_without_scores(lay_out):
    lay_out("card-rounded-edges")
    observed = check(ran(AGENTS, settings=["without_scores"]), "policy_knows_cells")["observed"]
    assert observed.startswith("23 rows lie within 0.005 of a printed edge of 'utilisation'")


def test_weights_reach_a_pipeline_that_is_calibrated(lay_out):
    lay_out("calibrated-pipeline")
    found = query(measured(options=TRUSTING, no_llm=True, remedies=True), Path("compare.sql").read_text())
    assert found["round"].max() == 5
    assert found["piped"].to_list() == pytest.approx(found["bare"].to_list(), abs=2e-4)


def test_a_pipeline_with_a_sampler_is_refitted(lay_out):
    lay_out("resampling-pipeline")
    assert {"retrained", "causal_only"} < set(
        table(ran(REMEDIES, remedies=True), "internal.remedy_policies")["remedy"]
    )


@pytest.mark.parametrize(("name", "options"), [("category-dtype", TRUSTING), ("grid-search-trust", {})])
def test_both_settings_run(lay_out, name, options):
    lay_out(name)
    checks = table(fill_up_to(SCORES, options=options, no_llm=True), "policy_checks")
    assert checks.filter(check_name="policy_exact")["passed"].to_list() == [True, True]


def test_listed_footer_lines_are_dropped(lay_out):
    lay_out("footer-lines")
    assert table(run := ran(AGENTS), "records").height == 80
    assert query(run.store.path, "select data_row from omissions order by all")["data_row"].to_list() == [
        81,
        82,
    ]


def test_a_gap_code_can_hold_for_one_column(lay_out):
    lay_out("gap-codes")
    STUDY.write_text(STUDY.read_text().replace("balance = {}", "balance = { missing = [] }"))
    values = table(ran(AGENTS), "record_values")
    assert values.filter(feature="balance", value=-7).height == 17
    assert values.filter(pl.col("value").is_null())["feature"].unique().to_list() == ["months_late"]


def test_a_tiny_effort_on_a_one_hot_number_changes_no_score(lay_out):
    lay_out("one-hot-feature")
    scores = table(fill_up_to(SCORES), "scored_responses").filter(responder="people")
    assert scores.height
    assert (scores["score_after"] - scores["score_before"]).abs().max() < 1e-9


def test_the_truth_of_a_small_file_is_as_good_as_a_regression(lay_out):
    lay_out("small-file-truth")
    assert compared(ran(AGENTS))["is_near"].to_list() == [True] * 3


def test_a_footer_gives_the_clean_files_draft(lay_out):
    lay_out("init-footer")
    clean = init("clean.csv")[1]
    STUDY.unlink()
    assert init("people.csv")[1] == clean.replace("clean", "people")
    assert table(ran(AGENTS), "records")["is_favourable"].value_counts().sort("count")["count"].to_list() == [
        57,
        63,
    ]


def test_ranges_in_text_are_drafted_as_levels(lay_out):
    lay_out("range-text")
    inputs = init("people.csv", "--label", "action_taken")[0].inputs
    ratio, age = inputs["debt_to_income_ratio"], inputs["applicant_age"]
    assert ratio.levels == ["<20%", "20%-<30%", "30%-<36%", *map(str, range(36, 50)), "50%-60%", ">60%"]
    assert age.levels == ["<25", "25-34", "35-44", "45-54", "55-64", "65-74", ">74"]
    assert table(ran(AGENTS), "records").height == 363


def test_of_two_header_rows_the_second_is_drafted(lay_out):
    lay_out("two-header-rows")
    setting = init("people.csv")[0]
    assert [setting.label.column, setting.group.column, setting.id] == ["repaid", "sex", "id"]
    assert set(setting.features) == {"income", "debt"}


def test_a_repeated_column_is_in_the_draft(lay_out):
    lay_out("repeated-column")
    assert 'several columns are named "debt"' in init("people.csv")[1]


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [("no-header", "people.csv", "looks like data"), ("space-separated", "people.txt", "Only one column")],
)
def test_a_file_without_columns_is_refused(lay_out, name, file, message):
    lay_out(name)
    assert message in counterplay("init", file).stderr


def public(real_data, name):
    Path("people.csv").write_bytes(lzma.decompress((real_data / "public" / f"{name}.csv.xz").read_bytes()))
    return pd.read_csv("people.csv")


def test_the_draft_for_real_loans_and_a_lightgbm_pipeline_runs_as_it_is(real_data):
    loans = public(real_data, "lending_club")
    loans["loan_to_income"] = (loans.loan_amnt / loans.annual_inc).round(4)
    columns = [
        "loan_to_income",
        "annual_inc",
        "term",
        "dti",
        "revol_util",
        "inq_last_6mths",
        "purpose",
        "emp_length",
    ]
    encoder = make_column_transformer((OneHotEncoder(), ["purpose", "emp_length"]), remainder="passthrough")
    model = make_pipeline(encoder, lightgbm.LGBMClassifier(n_estimators=40, num_leaves=8, verbose=-1))
    training = loans[loans["sample"] == "train"]
    joblib.dump(model.fit(training[columns], training.loan_status != "Fully Paid"), "model.joblib")
    loans.assign(risk=model.predict_proba(loans[columns])[:, 1].round(6)).to_csv("people.csv", index=False)

    setting, text = init("people.csv", "--policy", "model.joblib", "--trust-code")
    assert text.count("# CONFIRM") <= 12
    assert set(setting.inputs) == {*columns, "loan_amnt"}
    assert setting.derived["loan_to_income"].formula == "loan_amnt / annual_inc"
    assert setting.features["term"].reach.down == 24
    assert setting.holdout.column == "sample"
    assert (
        f"{len(loans):,} scores equal the column 'risk'" in check(ran(agents=100), "policy_exact")["observed"]
    )


def test_the_draft_for_heloc_and_a_card_runs_once_its_questions_are_answered(real_data):
    from sklearn.linear_model import LogisticRegression

    optbinning = pytest.importorskip("optbinning")
    people = public(real_data, "heloc")
    rows, scale = people.drop(columns="RiskPerformance"), {"pdo": 20, "odds": 1, "scorecard_points": 600}
    bins = optbinning.BinningProcess(list(rows), special_codes=[-9, -8, -7])
    card = optbinning.Scorecard(bins, LogisticRegression(), "pdo_odds", scale)
    card.fit(rows, people.RiskPerformance == "Bad").table().to_csv("card.csv")

    setting, text = init("people.csv", "--policy", "card.csv")
    assert text.count("# CONFIRM") <= 12
    assert setting.policy.points_to_double_odds == pytest.approx(20, abs=2)
    assert 'gap_codes = "special"' in text
    STUDY.write_text(STUDY.read_text().replace('"card.csv"\n', '"card.csv"\ngap_codes = "special"\n'))
    run = ran(agents=100)
    assert table(run, "records").height == len(people)
    points = table(run, "scored_responses")["points_before"].to_numpy()
    assert np.isin(points.round(6), card.score(rows).round(6)).all()
