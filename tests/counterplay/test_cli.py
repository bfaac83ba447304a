"""The installed command, as a user runs it."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from dagster_project.pipeline.publication import end_if_unchanged
from models.errors import InputError
from tests.support.applicants import applicants, write_csv
from tests.support.runs import PROGRAM, counterplay, opened, query
from tests.support.servers import dead_address


def sql(built, *arguments):
    return counterplay("sql", *arguments, "--home", built.home.folder)


@pytest.fixture
def copy(built, tmp_path):
    """The shared study and its results, in the current folder, to change at will."""
    shutil.copytree(built.folder, tmp_path, dirs_exist_ok=True)
    return tmp_path / "results" / "counterplay.duckdb"


def test_a_run_ends_with_results_origins_warnings_and_next_steps(built):
    shown = " ".join(built.process.stdout.split())
    estimate = built.query("from score_increase where setting = 'loan' and responder = 'theory'")["estimate"]
    assert f"loan theory 150 {estimate.item():.3f}" in shown
    assert "admissions: your files, 800 of 800 rows kept" in shown
    assert "loan: SYNTHETIC" in shown
    assert "published: rows give everyone the mean advice printed in the paper" in shown
    assert re.search(r"admissions, campus: .*\d+ invalid", shown)
    assert 'sql "from score_increase"' in shown


def test_progress_is_on_standard_error_and_is_not_dagsters_log(built):
    assert "Fitting policies" in built.process.stderr
    assert not re.search("dagster|dbt=|Warning:|Traceback", built.process.stderr + built.process.stdout)
    assert {path.name for path in built.home.folder.iterdir()} == {
        "counterplay.duckdb",
        "journal.sqlite",
        "report.html",
        ".counterplay",
    }


@pytest.mark.system
def test_a_failing_advisor_still_publishes_and_other_settings_are_left_alone(built, copy):
    done = counterplay(
        "run", "--offline", "--setting", "admissions", "--model", "x", "--base-url", dead_address()
    )
    assert done.returncode == 1
    assert "cannot connect" in " ".join(done.stdout.split())
    statuses = query(
        copy, "select responder, advisor_status from advice_quality where setting = 'admissions'"
    )
    assert statuses.rows() == [("campus", "complete"), ("x", "incomplete")]
    others = "from score_increase where setting != 'admissions'"
    assert query(copy, others).equals(built.query(others))


@pytest.mark.parametrize(
    ("rows", "code", "message"),
    [
        (None, 2, "applicants.csv: the file is empty"),
        ([{k: v for k, v in row.items() if k != "gpa"} for row in applicants()], 2, "no column 'gpa'"),
        (
            [row | {"decision": "admit"} for row in applicants()],
            1,
            "check both_classes failed: the label 'decision'",
        ),
    ],
    ids=["empty file", "missing column", "one class"],
)
@pytest.mark.system
def test_bad_data_stops_the_run_by_name_and_publishes_nothing(copy, tmp_path, rows, code, message):
    before = copy.read_bytes()
    write_csv(tmp_path / "applicants.csv", rows) if rows else (tmp_path / "applicants.csv").write_text("")
    done = counterplay("run", "--offline", "--setting", "admissions")
    assert done.returncode == code
    assert done.stdout == ""
    assert copy.read_bytes() == before
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    checked = counterplay("check")
    assert checked.returncode == 1
    assert checked.stdout.splitlines()[-1].startswith("ERROR   admissions: ")
    assert message.split("failed: ")[-1] in checked.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--offline", "--study", "absent.toml"], "absent.toml: cannot read the study file"),
        (["run", "--offline", "--data", "absent"], "absent: --data should be a folder"),
        (["run", "--offline", "--agents", "many"], "--agents"),
        (["sql", "select 1"], "there is no warehouse yet"),
    ],
)
def test_bad_usage_exits_with_2_and_leaves_nothing_behind(tmp_path, arguments, message):
    done = counterplay(*arguments)
    assert done.returncode == 2
    assert list(tmp_path.iterdir()) == []
    assert message in done.stderr


def test_sql_prints_results_alone_and_notes_synthetic_data_beside_them(built):
    done = sql(
        built,
        "select setting, rows_kept, now() > '2000-01-01' as setting from datasets limit 1",
        "--format",
        "json",
    )
    assert json.loads(done.stdout) == [{"setting": "admissions", "rows_kept": 800, "setting_1": True}]
    assert done.stderr == "Note: the data is synthetic for income, loan.\n"


def test_sql_writes_to_a_file_but_never_over_the_results(built, tmp_path):
    assert sql(built, "select 1 as a", "--output", "out.csv").stdout == ""
    assert (tmp_path / "out.csv").read_text() == "a\n1\n"
    assert "would overwrite" in sql(built, "select 1", "--output", built.home.journal).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("delete from agents", "read-only"),
        ("select 1; drop view datasets", "one query"),
        ("copy datasets to 'stolen.csv'", "read-only"),
        ("explain analyze copy datasets to 'stolen.csv'", "read-only"),
        ("from score_increse", "score_increase"),
    ],
)
def test_sql_only_reads(built, tmp_path, text, message):
    done = sql(built, text)
    assert done.returncode == 2
    assert done.stdout == ""
    assert list(tmp_path.iterdir()) == []
    assert message in done.stderr


@pytest.mark.parametrize(
    "text", ["show tables", "describe datasets", "pivot datasets on data_origin", "explain select now()"]
)
def test_sql_takes_duckdbs_other_ways_to_read(built, text):
    done = sql(built, text)
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) > 2, done.stderr


def test_help_and_sql_load_no_heavy_library():
    code = "import sys, counterplay.cli.app; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"dagster", "polars", "pandas", "sklearn", "openai", "pydantic"} & set(loaded)


def test_check_lists_what_the_warehouse_lists(built):
    done = counterplay("check", "--home", built.home.folder, "--format", "json")
    listed = {(check["setting"], check["check_name"], check["passed"]) for check in json.loads(done.stdout)}
    assert listed == set(built.query("select setting, check_name, passed from quality_checks").rows())
    assert done.returncode == 0
    assert "published" in done.stderr


def test_check_fails_after_a_run_that_was_refused_interrupted_or_killed(built, copy):
    def verdict():
        done = counterplay("check")
        return done.returncode, re.search(r"\): (\w+)", done.stderr)[1]

    assert counterplay("run", "--setting", "absent", "--offline").returncode == 2
    assert verdict() == (1, "failed")
    with suppress(KeyboardInterrupt), opened() as run:
        assert verdict() == (0, "running")
        raise KeyboardInterrupt
    assert verdict() == (1, "interrupted")
    with closing(sqlite3.connect(run.home.journal)) as journal, journal:
        journal.execute("update runs set outcome = null where outcome = 'interrupted'")
    assert verdict() == (1, "killed")


def test_a_lost_study_file_is_not_taken_for_the_built_in_study_in_the_ui(built, copy):
    Path("counterplay.toml").rename("renamed.toml")
    for trigger in ("sensor", "schedule", "ui"):
        with pytest.raises(InputError, match=r"counterplay\.toml made the results"), opened(trigger=trigger):
            pass


def test_the_run_and_its_headline_metrics_are_in_the_history(built):
    [run] = built.query("from runs").rows(named=True)
    assert run["triggered_by"] == "command line"
    assert run["settings"] == ["admissions", "income", "loan"]
    assert json.loads(run["study"])["agents"] == 150
    assert "duckdb" in json.loads(run["versions"])
    kept = built.query(
        "select setting, responder, estimate from metric_history where metric = 'score_increase'"
    )
    assert kept.equals(built.query("select setting, responder, estimate from score_increase"))


def test_with_nothing_changed_a_run_says_so_and_never_loads_dagster(built, original):
    before = original.published.stat().st_mtime
    command = [sys.executable, "-X", "importtime", PROGRAM, "run", "--offline"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0
    assert original.published.stat().st_mtime == before
    assert "valid_share" in counterplay("check").stdout
    assert not re.search(r"\| +(dagster|sklearn|great_expectations)$", done.stderr, re.MULTILINE)
    assert "Nothing has changed" in done.stdout
    assert done.stdout.split("\nWarnings")[0] == built.process.stdout.split("\nWarnings")[0]
    assert "check valid_share failed" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    "change",
    [
        lambda: None,
        lambda: write_csv(Path("applicants.csv"), applicants(801)),
        lambda: Path("counterplay.toml").write_text("seed = 1\n" + Path("counterplay.toml").read_text()),
        lambda: Path("results/report.html").unlink(),
        lambda: Path("results/counterplay.duckdb").unlink(),
        lambda: shutil.rmtree("results/.counterplay"),
    ],
    ids=["nothing", "data", "study", "report", "warehouse", "cache"],
)
def test_any_change_is_noticed(original, request, change):
    change()
    with opened() as run:
        assert end_if_unchanged(run) == ("nothing" in request.node.name)
