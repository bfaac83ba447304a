"""The Python API, on the shared warehouse and without a run."""

import signal
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import counterplay
from models.progress import Progress
from tests.support.applicants import write_study
from tests.support.borrowers import borrowers, lender, save
from warehouse.home import Home
from warehouse.lock import exclusive
from warehouse.report.figures import KINDS


@pytest.fixture(scope="module")
def results(built):
    return counterplay.open(built.home.folder)


def test_importing_it_loads_no_other_package_and_no_library():
    code = "import sys, counterplay; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"models", "warehouse", "ingestion", "dagster_project", "polars", "numpy", "duckdb"}


def test_results_give_the_warehouses_rows_and_a_short_summary(built, results):
    assert results.sql("from impact").equals(built.query("from impact"))
    assert results.checks.height == built.query("from quality_checks").height
    assert results.report.exists()
    assert results.verdicts.equals(built.query("from verdicts"))
    assert "<li>loan (SYNTHETIC): Harm. If 30% of the rejected follow theory" in results._repr_html_()
    assert results.charts == tuple(kind.query for kind in KINDS)


def test_errors_are_the_command_lines(results):
    with pytest.raises(counterplay.InputError, match="The warehouse is read-only"):
        results.sql("drop view runs")
    with pytest.raises(counterplay.InputError, match="Did you mean 'campus'"):
        results.chart("estimates", responders="campos")
    with pytest.raises(counterplay.InputError, match="there is no warehouse yet"):
        counterplay.open("nowhere")
    with pytest.raises(counterplay.InputError, match=r"unknown key 'agent'\. Did you mean 'agents'"):
        counterplay.run({"agent": 5}, offline=True)
    with pytest.raises(counterplay.InputError, match=r"settings\.s\.data: a study cannot hold a set"):
        counterplay.run({"settings": {"s": {"data": {1}}}}, offline=True)
    watched = {"period": {"column": "day", "since": date(2026, 1, 1), "every": "week"}}
    with pytest.raises(counterplay.InputError, match=r"period\.every"):  # and not the date
        counterplay.run({"settings": {"loan": watched}}, offline=True)
    with pytest.raises(TypeError, match="no option 'ofline'"):
        counterplay.run(ofline=True)


def test_a_chart_shows_what_was_picked_and_keeps_its_warnings_under_any_label(results):
    labels = {"published:gpt-5": "<GPT>", "loan": "Loans"}
    chart = results.chart(
        "estimates", settings="loan", responders=["theory", "published:gpt-5"], labels=labels, width=333
    )
    chart.properties(title="Mine").save("chart.svg")
    chart.save("chart.pdf")
    chart.save("chart.png")
    svg = Path("chart.svg").read_text()
    assert all(
        it in svg for it in ("Mine", "Loans, on SYNTHETIC data", "no model asked (&lt;GPT&gt;)", "h333")
    )
    assert not any(it in svg for it in ("campus", "min_cost", "admissions"))
    assert Path("chart.pdf").read_bytes()[:4] == b"%PDF"
    assert Path("chart.png").read_bytes()[1:4] == b"PNG"


@pytest.mark.parametrize("has_init", [True, False])
def test_a_users_package_may_be_called_models(has_init):
    import models.errors as ours

    people = save(borrowers())
    Path("models").mkdir()
    Path("models/errors.py").write_text("SCALE = 200")
    Path("models/risk.py").write_text(
        "from models.errors import SCALE\nscore = lambda rows: rows.income / SCALE"
    )
    if has_init:
        Path("models/__init__.py").touch()
    scores = lender('function = "models.risk:score", threshold = 0.25, high_is_good = true').scores
    assert scores == pytest.approx(people.income / 200)
    assert sys.modules["models.errors"] == ours


@pytest.mark.system
def test_a_dry_run_gives_its_estimate_and_sends_nothing(tmp_path, endpoint):
    advisor = f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nprice = {{ input = 1, output = 2 }}'
    estimate = counterplay.run(write_study(tmp_path, advisor), dry_run=True, offline=True)
    assert estimate.calls == 30
    assert 0 < estimate.least_usd < estimate.most_usd
    assert endpoint.bodies == []
    assert "Nothing was sent" in estimate.text


def test_nothing_in_a_home_is_open_to_other_users(built, original):
    assert [
        path for path in (original.folder, *original.folder.rglob("*")) if path.stat().st_mode & 0o077
    ] == []


HANDING_OVER = """
import sys, pandas as pd, counterplay
from tests.support.borrowers import borrowers

people = borrowers().assign(name="a private name", notes=[{"mixed": 1}, 2, "types"] * 100)
people["nickname"] = pd.Categorical(["a private name"] * 300)
setting = {"data": people, "goal": "get a loan", "label": {"column": "repaid", "favourable": 1}}
setting |= {"features": {"Income": {}}, "policy": {"model": max, "threshold": 0.5, "high_is_good": True}}
counterplay.run({"settings": {"s": setting}}, offline=True, no_llm=True)
"""


@pytest.mark.system
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_frame_is_handed_over_without_its_unused_columns_and_is_not_left_behind(ending):
    folder = Path("results/.counterplay/handed_over")
    (home := Home(Path("results"))).create()
    with exclusive(home, Progress()):  # so that the run waits, with the frame written
        parent = subprocess.Popen([sys.executable, "-c", HANDING_OVER], stderr=subprocess.PIPE, text=True)
        assert "Waiting for another run" in parent.stderr.readline()
        written = pl.read_parquet(next(folder.rglob("*.parquet")))
        assert {it.name for it in written if it.count()} == {"income", "repaid"}
        assert b"private" not in next(folder.rglob("*.pkl")).read_bytes()
        parent.send_signal(ending)
        parent.communicate()
        assert parent.returncode == -ending
        deadline = time.monotonic() + 30
        while folder.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
    assert not folder.exists()
