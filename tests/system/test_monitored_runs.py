"""A monitored setting as its users meet it: in the terminal, in SQL, in the report and in the Dagster UI."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import months
from tests.support.browser import photograph
from tests.support.months import applications, log_odds, save, save_baseline, write_study
from tests.support.runs import counterplay, query
from tests.support.ui import graphql, serving, statuses, wait_for

pytestmark = pytest.mark.system

WAREHOUSE, RUN = Path("results/counterplay.duckdb"), ("run", "--offline", "--no-llm")
TICKS = """{ repositoriesOrError { ... on RepositoryConnection {
    nodes { sensors { sensorState { ticks { status } } } }
} } }"""


def run():
    done = counterplay(*RUN)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def last_changes():
    return query(
        WAREHOUSE, "select changes from published_datasets join runs using (run_id) order by run_number"
    )[-1].item()


def test_an_alarm_lasts_while_its_period_is_the_latest_and_a_bad_file_changes_nothing():
    write_study()
    baseline = save_baseline(1_000)
    assert "no row is dated 2026-01-01 or later yet" in run()
    assert counterplay("check", "--fail-on-alarm").returncode == 2

    save("january", applications("2026-01", 6).assign(income=123_456))
    assert "Too few applications to tell in 2026-01" in run()
    assert "123,456" not in Path("results/report.html").read_text()

    richer = save("january", applications("2026-01", 1_000, richer=1.17).assign(customer=range(-1_000, 0)))
    summary = run()
    rates = [f"{(log_odds(it) >= 0).mean():.1%}" for it in (baseline, richer)]
    incomes = [f"{it['income'].quantile(interpolation='lower'):,.0f}" for it in (baseline, richer)]
    assert "A shift, but no sign of gaming in 2026-01" in summary
    assert f"accepted {' → '.join(rates)}; median stated income {' → '.join(incomes)}" in summary
    assert counterplay("check", "--fail-on-alarm").returncode == 0
    assert last_changes() == "the data"
    edges = np.r_[-np.inf, np.quantile(log_odds(baseline), np.arange(1, 10) / 10), np.inf]
    before, after = (np.histogram(log_odds(it), edges)[0] / len(it) for it in (baseline, richer))
    psi = query(WAREHOUSE, "select estimate from periods where metric = 'psi'").item()
    assert psi == pytest.approx(((after - before) * np.log(after / before)).sum(), rel=0.1)

    save("february", applications("2026-02", 1_000, gaming=0.5))
    assert "Signs of gaming in 2026-02" in run()
    run()
    alarmed = counterplay("check", "--fail-on-alarm")
    assert alarmed.returncode == 3
    assert "Alarm for bank: In 2026-02, applications bunch" in alarmed.stderr
    assert counterplay("check").returncode == 0

    published = WAREHOUSE.read_bytes()
    save("february again", applications("2026-02", 1_000, gaming=0.5))
    refused = counterplay(*RUN)
    assert refused.returncode == 2
    assert "2026-02 is loaded twice" in refused.stderr
    assert WAREHOUSE.read_bytes() == published
    Path("months/february again.csv").unlink()

    write_study(keys=f"{months.NAMED}\nadoption = 0.5")
    assert "Signs of gaming in 2026-02" in run()
    assert last_changes() == "the study ('adoption')"

    save("march", applications("2026-03", 6).assign(income=123_456))
    summary = run()
    assert "Signs of gaming in 2026-02" in summary
    assert "The few rows of 2026-03 are not judged yet" in summary
    assert "123,456" not in Path("results/report.html").read_text()
    assert counterplay("check", "--fail-on-alarm").returncode == 3

    save("february", applications("2026-02", 1_000, gaming=0.5).assign(outcome="defaulted"))
    save("march", applications("2026-03", 1_000).assign(outcome=None, customer=range(-2_000, -1_000)))
    summary = run()
    assert "A shift, but no sign of gaming in 2026-03" in summary
    assert re.search(r"bad rate in 2026-02 \d+\.\d% → 100\.0%", summary)
    assert "This alarm has sounded in 1 of 3 periods, first in 2026-02" in summary
    assert counterplay("check", "--fail-on-alarm").returncode == 0

    assert counterplay("forget", "bank").returncode == 0
    assert not list(Path("results/.counterplay/periods").iterdir())


def test_a_dropped_file_leads_to_a_failed_check_in_plain_words(tmp_path, page):
    page.add_locator_handler(page.get_by_role("button", name="Skip"), lambda button: button.click())
    write_study(top='schedule.cron = "0 0 29 2 *"')
    save_baseline(1_000)
    save("january", applications("2026-01", 1_000))
    run()
    with serving(tmp_path) as address:
        wait_for(
            lambda: "SKIPPED" in str(graphql(address, TICKS))
        )  # the sensor has seen the files as they were
        rows = applications("2026-02", 1_000, gaming=0.5, richer=1.17)
        save("february", rows.drop(columns="outcome"))
        wait_for(lambda: statuses(address)[1:] in (["SUCCESS"], ["FAILURE"]))
        for check, words in {
            "bunching": "In 2026-02, applications bunch at the cut-off of score 0.5",
            "levels": "median stated income 5",
        }.items():
            page.goto(f"{address}/assets/latest_period?view=checks&checkDetail={check}")
            expect(page.get_by_text(words).first).to_be_visible()
            expect(page.get_by_text("Failed").first).to_be_visible()
            photograph(page, check)
        page.goto(f"{address}/assets/published_warehouse")
        for words in ("counterplay.toml", "bank: what changed", "the data", "bank: before and after"):
            expect(page.get_by_text(words).first).to_be_visible()
        photograph(page, "published")
        page.goto(f"{address}/assets/runs")
        expect(page.get_by_text("preview").first).to_be_visible()
        photograph(page, "history")

        sensors = query(WAREHOUSE, "select run_id from runs where triggered_by = 'sensor'").item()
        again = f'reexecutionParams: {{parentRunId: "{sensors}", strategy: ALL_STEPS}}'
        graphql(address, f"mutation {{ launchRunReexecution({again}) {{ __typename }} }}")
        wait_for(lambda: statuses(address)[2:] in (["SUCCESS"], ["FAILURE"]))
    assert query(WAREHOUSE, "from runs")["triggered_by"].to_list() == ["command line", "sensor", "ui"]
    assert last_changes() == "nothing"
    assert counterplay("check", "--fail-on-alarm").returncode == 3

    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(Path("results/report.html").absolute().as_uri())
    page.get_by_role("link", name="bank, in use").click()
    expect(page.locator("#monitoring-1")).to_contain_text("What to do: Review a sample")
    expect(page.locator("#monitoring-1 svg")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_returners_are_most_like_the_responder_that_they_follow():
    write_study(keys=f"{months.NAMED}\n[responders.pays_down]\nfunction = 'rule:respond'")
    Path("rule.py").write_text("def respond(people):\n    return people[['debt']] * 0.9")
    rejected = save_baseline().drop_duplicates("customer", keep="last")[lambda it: log_odds(it) < 0]
    back = rejected.assign(id=range(len(rejected)), applied_on="2026-01-05")
    needed = 40_000.5 + 2 * back["debt"]
    save("january", back.assign(debt=0.9 * back["debt"])[::2])
    stated = back.assign(applied_on="2026-02-05", income=needed)[1::2]
    save("february", stated[stated["income"] < 1.2 * back["income"][1::2]])
    assert counterplay(*RUN, "--trust-code").returncode == 0
    best = query(WAREHOUSE, "select period, responder from returner_outcomes where is_best order by period")
    assert best.rows() == [("2026-01", "pays_down"), ("2026-02", "theory:min_cost")]
