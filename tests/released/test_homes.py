"""A home that a release made opens whole, keeps its history and asks nothing again."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

from tests.released.names import REMOVED
from tests.support.runs import counterplay, kept_open, query
from warehouse.tables.schema import identifier

pytestmark = pytest.mark.system

OLD, NEW = "old.duckdb", "results/counterplay.duckdb"
RELATIONS = "select table_name from information_schema.tables where table_schema = 'main'"
HISTORY = {"runs", "metric_history", "published_runs", "published_datasets", "published_metrics"}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def _released_home(request):
    with tarfile.open(request.param) as archive:
        archive.extractall(filter="data")
    shutil.copy(NEW, OLD)


def paid_for():
    with closing(sqlite3.connect("results/journal.sqlite")) as journal:
        return journal.execute("select count(*), (select total(usd) from charges) from replies").fetchall()


CARRIED_OVER = "setting in ('card', 'law_school')"
OF_PAPER = "where setting = 'law_school' order by all"
CHECKS_OF_A_RUN = {"sweep_cells", "view_checks", "quality_checks"}
CHANGED_ROWS = {
    "decision_outcomes": "outcome like 'newly_accepted_but%'",
    **dict.fromkeys(
        ["impact", "remedies", "remedy_comparisons"], "metric in ('bad_rate_if_declined_worse', 'psi', 'auc')"
    ),
}
"""`psi` takes other deciles and `auc` other ties, as the changelog says."""

CORRECTED_COLUMNS = {
    "move_summaries": ["typical_before", "typical_after", "text_before", "text_after"],
    "weak_spots": ["text_before", "text_after"],
    "advice_efficiency": ["regret", "regret_ci_low", "regret_ci_high"],
}
"""A typical move is one person's now, and possible moves have a regret."""

WHO_WAS_ASKED = {"records", "record_values", "agents", "agent_values", "agent_profiles", "llm_calls"}


@kept_open(OLD, NEW)
def assert_same_rows(relations, where):
    """Compare the old columns, but for the data's folder. History keeps the old runs' rows."""
    for name in relations:
        old = query(OLD, f"from {name}").drop("location", *CORRECTED_COLUMNS.get(name, ()), strict=False)
        kept = "run_id in (select unnest(?))" if name in HISTORY else where
        runs = [query(OLD, "from runs")["run_id"].to_list()] if name in HISTORY else []
        rows = f"from {name} where {kept} and not ({CHANGED_ROWS.get(name, 'false')})"
        chosen = f"select {', '.join(map(identifier, old.columns))} {rows} order by all"
        assert_frame_equal(*(query(file, chosen, *runs) for file in (NEW, OLD)), rel_tol=1e-6, abs_tol=1e-9)


@pytest.mark.usefixtures("_released_home")
def test_it_can_be_swept_with_its_advice_before_any_new_run():
    done = counterplay("sweep", "--offline", "--setting", "admissions", "--seeds", 1)
    assert done.returncode == 0, done.stderr
    assert query("results/sweep.duckdb", "from score_increase where responder_kind = 'llm'").height


@pytest.mark.usefixtures("_released_home")
def test_its_rows_are_carried_over_and_nobody_is_asked_again():
    before = paid_for()
    for command in (["check"], ["sql", "from score_increase"], ["report"]):
        done = counterplay(*command)
        assert done.returncode == 0, done.stderr
    assert "No verdict" in Path("results/report.html").read_text()  # its impact may rest on impossible moves

    done = counterplay("run", "--offline", "--setting", "admissions")
    assert done.returncode == 0, done.stderr
    assert "Carried over from earlier runs: card (2026-12-2" in done.stdout
    relations = set(query(OLD, RELATIONS).to_series()) - CHECKS_OF_A_RUN - set(REMOVED)
    assert len(relations) > 50
    assert_same_rows(relations, CARRIED_OVER)
    made_by = query(NEW, "select setting, run_number from setting_runs join runs using (run_id)")
    assert dict(made_by.rows()) == {"admissions": 3, "card": 2, "law_school": 2}
    assert query(NEW, "from verdicts")["setting"].to_list() == ["admissions"]
    assert Path("results/journal.sqlite").stat().st_mode & 0o077 == 0
    migrated = {name: query(NEW, f"from {name} {OF_PAPER}") for name in ("internal.moves", "responders")}

    done = counterplay("run", "--offline")
    assert done.returncode == 0, done.stderr
    assert paid_for() == before
    assert_same_rows(WHO_WAS_ASKED & relations, "true")
    assert_same_rows(
        ["score_increase", "effort_allocation", "theoretical_responses"], "setting = 'law_school'"
    )
    assert query(NEW, "from runs")["run_number"].to_list() == [1, 2, 3, 4]
    for name, rows in migrated.items():
        assert_frame_equal(query(NEW, f"from {name} {OF_PAPER}"), rows, rel_tol=1e-6, abs_tol=1e-9)
