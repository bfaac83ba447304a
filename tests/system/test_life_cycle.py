"""Settings are carried over, lost and forgotten, and homes meet accidents."""

import shutil
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from dagster_project.defs.instance import open_instance
from tests.support.applicants import write_study
from tests.support.runs import PROGRAM, counterplay, query
from warehouse.home import Home

pytestmark = pytest.mark.system

WAREHOUSE = Path("results/counterplay.duckdb")
RUN = ["run", "--offline", "--no-llm"]


@pytest.fixture
def _copy(built, tmp_path):
    shutil.copytree(built.folder, tmp_path, dirs_exist_ok=True)


def with_a_mount(commands):
    """Run a shell with mounts of its own, since permissions do not stop root."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a private mount namespace")
    return subprocess.run(["unshare", "-rm", "sh", "-ec", commands], capture_output=True, text=True)


@pytest.mark.usefixtures("_copy")
def test_forgotten_settings_leave_the_results_and_keep_their_history(built):
    refused = counterplay("forget", "lone")
    assert refused.returncode == 2
    assert "Did you mean 'loan'?" in refused.stderr
    assert counterplay("forget", "loan").returncode == 0
    for view in ("score_increase", "advice_calls", "quality_checks", "setting_runs"):
        rows = f"from {view} where setting is distinct from 'loan' order by all"
        assert query(WAREHOUSE, f"from {view} order by all").rows(named=True) == built.rows(rows)
    assert query(WAREHOUSE, "from metric_history").rows(named=True) == built.rows("from metric_history")
    assert "loan, on SYNTHETIC data" in built.home.report.read_text()
    assert "loan, on SYNTHETIC data" not in Path("results/report.html").read_text()

    WAREHOUSE.unlink()
    done = counterplay(*RUN, "--setting", "admissions")
    assert "income cannot be carried over" in done.stderr
    assert "loan cannot" not in done.stderr
    assert counterplay("forget", "admissions").returncode == 0
    assert query(WAREHOUSE, "from settings").height == 0
    assert query(WAREHOUSE, "from runs").height == 4


@pytest.mark.parametrize("name", ["My%20Study", "what? a [x]"])
def test_a_home_may_have_any_name(tmp_path, name):
    write_study(tmp_path)
    done = counterplay(*RUN, "--home", name)
    assert done.returncode == 0, done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {name, "applicants.csv", "counterplay.toml"}
    assert "Nothing has changed" in counterplay(*RUN, "--home", name).stdout
    assert "theory:min_cost" in counterplay("sql", "from score_increase", "--home", name).stdout
    with open_instance(Home(Path(name))) as instance:
        assert not instance.telemetry_enabled
        assert len(instance.get_runs()) == 1


@pytest.mark.usefixtures("_copy")
def test_a_read_only_home_can_be_checked_queried_and_exported():
    done = with_a_mount(f"""
        mount --bind results results; mount -o remount,bind,ro results
        {PROGRAM} check; {PROGRAM} sql "from datasets"; {PROGRAM} report --export paper
        {PROGRAM} run --offline --no-llm
    """)
    assert done.returncode == 2, done.stderr
    assert "admissions: ranges" in done.stdout, done.stderr
    assert done.stderr.endswith("results: is read-only. It can be queried, checked and exported.\n")
    assert Path("paper/tables/table_2.csv").exists()


@pytest.mark.parametrize("filled_at", ["Starting", "Fitting policies", "Building and testing", "Publishing"])
def test_a_disk_that_fills_gives_a_sentence(tmp_path, filled_at):
    write_study(tmp_path)
    Path("fill.py").write_text(f"""if True:
        import subprocess
        from counterplay.cli import app, terminal
        task = terminal.TerminalProgress.task
        def filling(self, description, total=None):
            if description.startswith({filled_at!r}):
                subprocess.run("cat /dev/zero > results/filler", shell=True, capture_output=True)
            return task(self, description, total)
        terminal.TerminalProgress.task = filling
        app.main()
    """)
    command = f"{sys.executable} fill.py {' '.join(RUN)}"
    done = with_a_mount(f"mkdir results; mount -t tmpfs -o size=60m tmpfs results; {command}")
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    assert "Error: The disk is full" in done.stderr


def test_run_reads_dot_env_and_the_environment_comes_first(tmp_path):
    Path(".env").write_text("COUNTERPLAY_HOME=from_the_file\n")
    assert "from_the_file: no run has been made" in counterplay("check").stderr
    assert "given: no run" in counterplay("check", env={"COUNTERPLAY_HOME": "given"}).stderr


@pytest.mark.usefixtures("_copy")
def test_check_fails_after_a_ui_run_that_was_terminated_before_it_started():
    home = Home(Path("results"))
    home.ui_log.touch()
    assert counterplay("check").returncode == 0
    with open_instance(home) as instance:
        instance.add_run(dg.DagsterRun("refresh", status=dg.DagsterRunStatus.CANCELED))
    done = counterplay("check")
    assert done.returncode == 1
    assert "failed or was terminated" in done.stderr
