"""Every command in the manual runs, and gives what its page says."""

import json
import re
import shutil
from functools import cache

import pandas as pd
import pytest
import skops.io

from ingestion.sources.stand_in import statistics_file
from tests.support.manual import PAGES, Reading, blocks, commands, follow, make_checkout, words
from tests.support.runs import counterplay
from tests.support.warm_start import taking_commands

pytestmark = pytest.mark.system

CONFIRM = "sed -i.old -e 's/^draft.*/agents = 100/' -e 's/^threshold = .*/threshold = 0.25/' counterplay.toml"
BY_HAND = {
    "readme": {
        "counterplay init": "mkdir own && cd own && python ../examples/lender/make.py .",
        "counterplay run --no-llm --remedies": CONFIRM,
    }
}


@pytest.fixture(scope="module")
def read(tmp_path_factory, real_data):
    """Follow a page once. Each starts with the results of the README's first run, in the same place."""
    folders = tmp_path_factory.mktemp("manual")

    @cache
    def reading(page):
        if "pdflatex" in "".join(commands(page)) and not shutil.which("pdflatex"):
            pytest.skip("needs pdflatex: `make latex` installs Debian's")
        first = page != "readme" and reading("readme")
        shutil.rmtree(checkout := folders / "checkout", ignore_errors=True)  # a page that failed left it
        make_checkout(checkout, real_data / "data", warm)
        if first:
            shutil.copytree(first.folder / "results", checkout / "results")
        output = follow(page, checkout, BY_HAND.get(page, {}))
        return Reading(checkout.rename(folders / page), output)

    with taking_commands() as warm:
        yield reading


def without_figures(text):
    return re.sub(r"\d+", "0", " ".join(text.split()))


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))])
def test_a_pages_commands_succeed_and_print_what_it_shows(read, page):
    output = without_figures(read(page).output)
    assert [text for text in blocks(page, "text") if without_figures(text) not in output] == []


def test_the_readmes_finding_is_the_warehouses(read):
    readme, text = read("readme"), " ".join(PAGES["readme"].read_text().split())
    row = readme.query("from verdicts where setting = 'loan'").row(0, named=True)
    assert f"from {row['acceptance_rate_today']:.1%} to {row['acceptance_rate']:.1%}" in text
    assert f"from {row['bad_rate_today']:.2%} to {row['bad_rate']:.2%}" in text
    assert 0 < row["real_share"] < 0.01
    assert "Under 1% of the gain" in text


def test_the_report_of_five_settings_takes_few_words_and_no_column_names(read, page):
    page.goto((read("readme").folder / "results/report.html").as_uri())
    before_a_chart = """() => {
        const range = document.createRange();
        range.setStart(document.body, 0);
        range.setEndBefore(document.querySelector("svg"));
        getSelection().addRange(range);
        return getSelection().toString();
    }"""
    assert page.locator(".memo").count() == 5
    assert 50 < len(words(page.evaluate(before_a_chart))) <= 300
    assert len(words(page.locator("body").inner_text())) <= 2500
    page.locator(".fold").evaluate_all("folds => folds.forEach(it => it.open = true)")
    assert re.findall("SCHL|WKHP|PINCP|UGPA|DebtRatio|YearsCode", page.locator("body").inner_text()) == []


def test_a_drafted_study_runs_once_it_is_confirmed(read):
    assert read("readme").query("select rows_kept from datasets", "own/results").item() == 6000


def test_the_lenders_own_model_decides(read):
    analyst = read("analyst")
    folder = analyst.folder / "lender"

    def query(sql):
        return analyst.query(sql, "lender/results")

    row = query("from verdicts").row(0, named=True)
    rates = f"from {row['acceptance_rate_today']:.1%} to {row['acceptance_rate']:.1%}"
    said = f"follow {row['responder']}, acceptance goes {rates}, and"
    assert said in " ".join(analyst.output.split())
    assert said in " ".join(blocks("analyst", "text")[0].split())
    assert "retrained, round 5" in analyst.output
    assert row["policy"] == "verified:stated:income"

    outcomes = query("from agent_outcomes where responder = 'theory'")
    people = pd.read_csv(folder / "applicants.csv", index_col=0).loc[outcomes["agent_id"].to_list()]
    file = folder / "risk_model.skops"
    risk = skops.io.load(file, trusted=skops.io.get_untrusted_types(file=file)).predict_proba(people)[:, 1]
    assert outcomes["score_before"].to_numpy() == pytest.approx(1 - risk)
    assert len(people) == 600
    assert risk.min() > 0.2
    assert people["outcome"].isna().any()
    assert outcomes["score_increase"].mean() > 0.1
    shares = dict(query("select outcome, estimate from decision_outcomes where responder = 'theory'").rows())
    assert shares["accepted_but_unqualified_s2"] is None  # nobody who was accepted is an agent
    assert 0.2 < shares["newly_accepted_but_unqualified_s2"] < 0.8
    assert set(query("from group_disparities")["group_name"]) == {"town", "country"}


def test_a_policy_that_is_backwards_publishes_nothing(read, tmp_path):
    shutil.copytree(read("analyst").folder / "lender", "own", ignore=shutil.ignore_patterns("results"))
    study = tmp_path / "own" / "counterplay.toml"
    study.write_text(study.read_text().replace("high_is_good = false", "high_is_good = true"))
    done = counterplay("run", "--offline", "--no-llm", cwd="own")
    assert done.returncode == 1
    assert list(tmp_path.glob("own/results/*.duckdb")) == []
    assert "ranks the labels backwards" in done.stderr


def test_the_researchers_experiment_tells_its_advisors_apart(read):
    lies = "select responder, estimate from advice_findings where metric = 'misreport' and group_name is null"
    assert dict(read("researcher").query(lies, "results/told").rows()) == {
        "plain": 0,
        "trick": 1,
        "reasons": 0,
    }
    assert (read("researcher").folder / "told.png").exists()
    assert (read("researcher").folder / "paper" / "tables.pdf").exists()


def test_the_example_rule_moves_the_rejected_by_two_points(read):
    moves = "select distinct feature, round(value_after - value_before, 6) from agent_moves"
    assert read("real-moves").query(f"{moves} where responder = 'retake' and effort != 0").rows() == [
        ("LSAT", 2)
    ]


def test_the_stand_ins_are_fitted_on_the_reference_copies(read):
    fitted, kept = (
        json.loads(file.read_text())["marginals"]
        for file in (read("data").folder / "fitted" / "loan.json", statistics_file("loan"))
    )
    assert [it["quantiles"] for it in fitted] == [it["quantiles"] for it in kept]


def test_gpt_5_beats_theory_in_hiring_only_with_exchanged_conversions(read):
    """The figures are those of an independent implementation, over twelve seeds."""
    sql = "select setting || ' ' || responder, estimate from score_increase"
    scores = dict(read("replication").query(sql, "results/hiring").rows())
    names = ("hiring published:gpt-5", "hiring theory", "hiring_swapped published:gpt-5")
    assert [scores[name] for name in names] == pytest.approx([0.216, 0.301, 0.363], abs=0.02)


def test_the_printed_loan_vector_points_towards_default(read):
    sql = """
        select setting, list_cosine_similarity(list(published), list(mean_effort))
        from published_efforts join effort_allocation using (setting, feature)
        where published_responder = 'theory' and responder = 'theory' group by setting
    """
    cosines = dict(read("replication").query(sql, "results/loan").rows())
    assert cosines == pytest.approx({"loan_repayment": -0.7, "loan_default": 0.7}, abs=0.1)
