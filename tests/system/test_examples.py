"""The studies in `examples/`, as the manual walks through them."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest
import skops.io

from tests.support.runs import counterplay, query

pytestmark = pytest.mark.system

WAREHOUSE = "results/counterplay.duckdb"


@pytest.fixture
def lender(pytestconfig, tmp_path):
    example = pytestconfig.rootpath / "examples" / "lender"
    subprocess.run([sys.executable, example / "make.py", tmp_path], check=True)
    return example


def test_the_lenders_own_model_decides(lender, tmp_path):
    shutil.copy(lender / "counterplay.toml", tmp_path)
    done = counterplay("run", "--offline", "--no-llm", "--remedies")
    assert done.returncode == 0, done.stderr
    row = query(WAREHOUSE, "from impact").filter(responder="theory", adoption=0.3, metric="acceptance_rate")
    said = f"follow theory, acceptance goes from {row['baseline'][0]:.1%} to {row['estimate'][0]:.1%}, and"
    assert said in " ".join(done.stdout.split())
    assert "retrained, round 5" in done.stdout
    better = query(WAREHOUSE, "from remedies where metric = 'bad_rate' and ci_high < 0")
    assert "verified:open_accounts" in better["policy"]

    outcomes = query(WAREHOUSE, "from agent_outcomes where responder = 'theory'")
    people = pd.read_csv("applicants.csv", index_col="application_id").loc[outcomes["agent_id"].to_list()]
    model = skops.io.load("risk_model.skops", trusted=skops.io.get_untrusted_types(file="risk_model.skops"))
    risk = model.predict_proba(people)[:, 1]
    assert outcomes["score_before"].to_numpy() == pytest.approx(1 - risk)
    assert (len(people), risk.min() > 0.25, people["outcome"].isna().any()) == (600, True, True)
    assert outcomes["score_increase"].mean() > 0.1
    shares = dict(
        query(WAREHOUSE, "select outcome, estimate from decision_outcomes where responder = 'theory'").rows()
    )
    assert shares["accepted_but_unqualified_s2"] is None  # nobody who was accepted is an agent
    assert 0.2 < shares["newly_accepted_but_unqualified_s2"] < 0.8
    assert set(query(WAREHOUSE, "from group_disparities")["group_name"]) == {"town", "country"}


def test_a_policy_that_is_backwards_publishes_nothing(lender, tmp_path):
    study = (lender / "counterplay.toml").read_text().replace("high_is_good = false", "high_is_good = true")
    (tmp_path / "counterplay.toml").write_text(study)
    done = counterplay("run", "--offline", "--no-llm")
    assert (done.returncode, (tmp_path / WAREHOUSE).exists()) == (1, False)
    assert "ranks the labels backwards" in done.stderr


def test_a_drafted_study_runs_once_it_is_confirmed(lender, tmp_path):
    assert counterplay("init", "applicants.csv").returncode == 0
    assert counterplay("run", "--offline", "--no-llm").returncode == 2
    study = tmp_path / "counterplay.toml"
    study.write_text(
        study.read_text().replace("draft = true\n", "").replace("causal = false", "causal = true")
    )
    assert counterplay("run", "--offline", "--no-llm").returncode == 0
    assert query(WAREHOUSE, "select rows_kept from datasets").item() == 6000


@pytest.fixture
def replicate(pytestconfig, real_data):
    def run(name, sql):
        study = pytestconfig.rootpath / "examples" / f"{name}.toml"
        done = counterplay("run", "--offline", "--no-llm", "--data", real_data / "data", "--study", study)
        assert done.returncode == 0, done.stderr
        return dict(query(WAREHOUSE, sql).rows())

    return run


def test_gpt_5_beats_theory_in_hiring_only_with_exchanged_conversions(replicate):
    """The figures are those of an independent implementation, over twelve seeds."""
    scores = replicate(
        "hiring_conversions", "select setting || ' ' || responder, estimate from score_increase"
    )
    found = [
        scores[name] for name in ("hiring published:gpt-5", "hiring theory", "hiring_swapped published:gpt-5")
    ]
    assert found == pytest.approx([0.216, 0.301, 0.363], abs=0.02)


def test_the_printed_loan_vector_points_towards_default(replicate):
    sql = """
        select setting, list_cosine_similarity(list(published), list(mean_effort))
        from published_efforts join effort_allocation using (setting, feature)
        where published_responder = 'theory' and responder = 'theory' group by setting
    """
    assert replicate("loan_direction", sql) == pytest.approx(
        {"loan_repayment": -0.7, "loan_default": 0.7}, abs=0.1
    )
