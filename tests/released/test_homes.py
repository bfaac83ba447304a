"""A home that a release made opens whole, keeps its history and asks nothing again."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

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


NEW_TESTS = "check_name in ('adoption_0_is_the_observed_data', 'weights_sum_to_the_population')"
ADDED_ROWS = {
    "decision_outcomes": "outcome like 'newly_accepted_but%'",
    "quality_checks": "subject = 'drift' or check_name = 'distinct_files' or subject = 'impact' "
    f"or {NEW_TESTS}",
    "view_checks": NEW_TESTS,
    "dataset_checks": "check_name = 'distinct_files'",
}
CORRECTED_ROWS = {
    "decision_outcomes": "setting = 'card' and outcome = 'accepted_but_unqualified_s2'",
    "robust_threshold": "setting = 'card'",
}
"""Under a user's policy, who is qualified no longer depends on a cut at 0.5."""


@kept_open(OLD, NEW)
def assert_same_rows(but=()):
    """Drift is against another run now, and the data is in another folder."""
    relations = set(query(OLD, RELATIONS).to_series()) - {"sweep_cells", "drift_checks"}
    assert len(relations) > 50
    for name in relations:
        old = query(OLD, f"from {name}").drop("location", *but, strict=False)
        left_out = [ADDED_ROWS.get(name), CORRECTED_ROWS.get(name)]
        left_out += ["run_id not in (select unnest(?))"] * (name in HISTORY)
        rows = f"where not ({' or '.join(filter(None, left_out)) or 'false'})"
        runs = [query(OLD, "from runs")["run_id"].to_list()] * (name in HISTORY)
        chosen = f"select {', '.join(map(identifier, old.columns))} from {name} {rows} order by all"
        before, after = (query(file, chosen, *runs) for file in (OLD, NEW))
        assert before.height or name in ("omissions", "dropped_rows"), name  # its data has no gaps
        assert_frame_equal(after, before, rel_tol=1e-6, abs_tol=1e-9)


@pytest.mark.usefixtures("_released_home")
def test_it_can_be_swept_with_its_advice_before_any_new_run():
    done = counterplay("sweep", "--offline", "--setting", "admissions", "--seeds", 1)
    assert done.returncode == 0, done.stderr
    assert query("results/sweep.duckdb", "from score_increase where responder_kind = 'llm'").height


@pytest.mark.usefixtures("_released_home")
def test_its_rows_are_the_same_when_carried_over_and_when_computed_again():
    before = paid_for()
    for command in (["check"], ["sql", "from score_increase"], ["report"]):
        done = counterplay(*command)
        assert done.returncode == 0, done.stderr

    done = counterplay("run", "--offline", "--setting", "admissions")
    assert (done.returncode, "Asking" in done.stderr) == (0, False), done.stderr
    assert "Carried over from earlier runs: card (2026-12-26), law_school" in " ".join(done.stdout.split())
    assert_same_rows()
    made_by = query(NEW, "select setting, run_number from setting_runs join runs using (run_id)")
    assert dict(made_by.rows()) == {"admissions": 3, "card": 2, "law_school": 2}
    migrated = {name: query(NEW, f"from {name} order by all") for name in ("internal.moves", "responders")}

    done = counterplay("run", "--offline")
    assert (done.returncode, "Asking" in done.stderr, paid_for()) == (0, False, before), done.stderr
    assert_same_rows(but=["policy_digest"])  # the last bit of a score differs between machines
    assert query(NEW, "from runs")["run_number"].to_list() == [1, 2, 3, 4]
    for name, rows in migrated.items():
        assert_frame_equal(query(NEW, f"from {name} order by all"), rows, rel_tol=1e-6, abs_tol=1e-9)
