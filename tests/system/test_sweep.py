"""Sweeps: on local processes, interrupted, from Dagster, and on a real Dask cluster that loses a worker."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from distributed import Client

from dagster_project.defs.sweep_job import sweep_job
from dagster_project.pipeline.options import Options
from tests.support.runs import PROGRAM, Built, children_with, counterplay, query
from tests.support.servers import dead_address
from tests.support.ui import wait_for
from warehouse.home import Home, SweepHome

pytestmark = pytest.mark.system

SWEEP = """
[sweep]
seeds = 4
conversions.admissions.gpa = [0.5, 1]
data.admissions = ["applicants.csv", "empty.csv"]
"""
REMEDIES = "remedies.rounds = 1\npopulation = 500"
COMMAND = ["sweep", "--offline", "--setting", "admissions", "--setting", "income"]
WAREHOUSE = "results/sweep.duckdb"


def prepare(built, folder):
    shutil.copytree(built.folder, folder, dirs_exist_ok=True)
    (folder / "empty.csv").touch()
    study = folder / "counterplay.toml"
    study.write_text(study.read_text().replace("[settings.income]", f"[settings.income]\n{REMEDIES}") + SWEEP)


@pytest.fixture(scope="module")
def swept(built, tmp_path_factory):
    prepare(built, folder := tmp_path_factory.mktemp("swept"))
    return Built(folder, counterplay(*COMMAND, cwd=folder))


def results(swept, sql="from sweep_results"):
    return query(swept.folder / WAREHOUSE, sql)


def test_failed_cells_are_listed_and_lose_no_other(swept):
    assert swept.process.returncode == 1
    assert "12 computed, 0 done before, 8 failed" in swept.process.stdout
    assert "empty.csv: the file is empty" in swept.process.stderr
    failed = counterplay("sql", "--sweep", "select count(failure) from sweep_cells", cwd=swept.folder)
    assert failed.stdout.split()[-1] == "8"


def test_the_studys_own_cell_equals_its_run_and_advice_stays_with_its_agents(swept):
    figures = "select responder, estimate from {} where setting = 'admissions' {} order by all"
    own = "and metric = 'score_increase' and seed = 0 and variant = 'data=applicants.csv, gpa={}'"
    run = dict(swept.query(figures.format("score_increase", "")).rows())
    same, doubled = (
        dict(results(swept, figures.format("sweep_results", own.format(w))).rows()) for w in (0.5, 1)
    )
    assert same == pytest.approx(run)
    assert doubled["campus"] > run["campus"]
    assert results(swept).filter(responder="campus")["seed"].unique().to_list() == [0]


def test_impact_and_remedies_are_swept_too(swept):
    spread = results(swept, "from sweep_spread where setting = 'income' and metric = 'bad_rate'")
    assert set(spread.filter(responder="theory")["policy"]) == {None, "current", "stricter", "retrained"}
    assert set(spread.filter(responder="theory")["cells"]) == {4}
    assert spread["deviation"].min() > 0
    assert results(swept).filter(metric="impact_ratio", attribute="group").height


def test_a_killed_sweep_leaves_no_worker_and_resumes_though_a_worker_dies(built, swept, tmp_path):
    prepare(built, tmp_path)
    log = SweepHome(tmp_path / "results").working.with_suffix(".duckdb.wal")
    with subprocess.Popen([PROGRAM, *COMMAND], stderr=subprocess.DEVNULL) as first:
        wait_for(lambda: log.exists() and b"seed=1" in log.read_bytes() and b"seed=2" in log.read_bytes())
        workers = psutil.Process(first.pid).children(recursive=True)
        first.kill()
    assert [p for p in psutil.wait_procs(workers, timeout=20)[1] if p.status() != psutil.STATUS_ZOMBIE] == []

    with subprocess.Popen([PROGRAM, *COMMAND], stdout=subprocess.PIPE, text=True) as second:
        wait_for(lambda: children_with("--multiprocessing-fork", second.pid), pause=0.1).pop().kill()
        assert int(re.search(r"(\d+) done before, 8 failed", second.communicate()[0])[1]) > 0
    assert query(WAREHOUSE, "from sweep_results").equals(results(swept))


def test_dask_loses_a_worker_and_gives_the_same_table(built, swept, tmp_path, tmp_path_factory):
    prepare(built, tmp_path)
    address, elsewhere = dead_address().replace("http", "tcp"), tmp_path_factory.mktemp("elsewhere")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    with ExitStack() as stack:

        def dask(*arguments):
            command = [Path(sys.executable).with_name("dask"), *arguments, *local]
            process = stack.enter_context(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", address.split(":")[-1])
        workers = [dask("worker", address, "--name", name, "--nthreads", "1", "--no-nanny") for name in "ab"]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            named = client.scheduler_info()["workers"]
            [victim] = [worker for worker, about in named.items() if about["name"] == "a"]
            with subprocess.Popen([PROGRAM, *COMMAND, "--scheduler", address], stdout=subprocess.PIPE) as run:
                wait_for(lambda: client.processing()[victim], pause=0.05)
                workers[0].kill()
                assert b"12 computed" in run.communicate()[0]
            assert len(client.nthreads()) == 1
    assert query(WAREHOUSE, "from sweep_results").equals(results(swept))


def test_the_dagster_job_sweeps_and_drops_only_its_own_settings_old_cells(swept, tmp_path):
    shutil.copytree(swept.folder, tmp_path, dirs_exist_ok=True)
    Path("counterplay.toml").write_text("agents = 150\nsweep.seeds = [1, 7]\n[settings.income]")
    assert sweep_job(Options(Home(Path("results")), offline=True)).execute_in_process().success
    now = query(WAREHOUSE, "from sweep_results")
    assert set(now.filter(setting="income")["seed"]) == {1, 7}
    assert now.filter(setting="admissions").equals(results(swept).filter(setting="admissions"))
