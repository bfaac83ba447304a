"""Runs that overlap, are killed or run out of disk, and old clients."""

import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.support.applicants import applicants, write_csv, write_study
from tests.support.runs import PROGRAM, counterplay, query
from tests.support.ui import wait_for

pytestmark = pytest.mark.system

WAREHOUSE = Path("results/counterplay.duckdb")
RUN = ["run", "--offline", "--no-llm"]


def test_a_second_run_waits_and_says_so_and_an_open_connection_blocks_neither(tmp_path, built):
    shutil.copytree(built.folder, tmp_path, dirs_exist_ok=True)
    write_study(tmp_path, rows=[row | {"age": row["age"] + 15} for row in applicants()], agents=150)
    with duckdb.connect(WAREHOUSE) as analyst:
        runs = [subprocess.Popen([PROGRAM, *RUN], stderr=subprocess.PIPE, text=True) for _ in range(2)]
        said = [run.communicate()[1] for run in runs]
        assert analyst.sql("select count(*) from runs").fetchall() == [(1,)]
    assert [run.returncode for run in runs] == [0, 0]
    assert sorted("Waiting for another run" in text for text in said) == [False, True]
    assert query(WAREHOUSE, "from runs").height == 2  # the one that waited had nothing to do


def test_a_full_disk_leaves_the_last_results_and_the_next_run_recovers_and_sees_the_change(tmp_path, built):
    shutil.copytree(built.folder, tmp_path, dirs_exist_ok=True)
    write_csv(tmp_path / "applicants.csv", [row | {"age": row["age"] + 15} for row in applicants()])
    before = WAREHOUSE.read_bytes()
    shutil.rmtree("results/.counterplay")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

    full = subprocess.run([PROGRAM, *RUN], preexec_fn=limit_file_size, capture_output=True, text=True)
    assert full.returncode == 1
    assert "Traceback" not in full.stderr
    assert WAREHOUSE.read_bytes() == before
    assert counterplay(*RUN).returncode == 0
    ages = "from run_figures join runs using (run_id) where (setting, figure) = ('admissions', 'median age')"
    assert query(WAREHOUSE, f"{ages} order by run_number")["figure_value"].diff()[-1] == 15
    changes = query(WAREHOUSE, "from published_datasets where setting = 'admissions' and changes is not null")
    assert changes["changes"].item().startswith("the data")


def test_ctrl_c_while_dbt_runs_ends_the_run_cleanly(tmp_path):
    write_study(tmp_path)
    log = tmp_path / "results" / ".counterplay" / "dbt" / "logs" / "dbt.log"
    with subprocess.Popen([PROGRAM, *RUN], stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: log.exists() and "OK created" in log.read_text(), pause=0.1)
        run.send_signal(signal.SIGINT)
        said = run.communicate()[1]
    assert run.returncode == 130, said
    assert not WAREHOUSE.exists(), said
    assert said.splitlines()[-1].startswith("Interrupted.")


def test_kills_leave_the_warehouse_whole(pytestconfig):
    script = pytestconfig.rootpath / "benchmarks" / "kills.py"
    done = subprocess.run([sys.executable, script, "3"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_duckdb_1_4_reads_every_view_of_a_renamed_or_attached_file(tmp_path, built):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run(
        [uv, "pip", "install", "-q", "--python", sys.executable, "--target", "old", "duckdb~=1.4.0"],
        check=True,
    )
    shutil.copy(built.home.published, "renamed.duckdb")
    views = built.query("show tables")["name"]
    code = """if True:
        import sys; sys.path.insert(0, "old"); import duckdb
        opened, attached = duckdb.connect("renamed.duckdb", read_only=True), duckdb.connect()
        counts = [len(opened.sql(f"from {view}").fetchall()) for view in sys.argv[1:]]
        opened.close()
        attached.execute("attach 'renamed.duckdb' as other (read_only)")
        assert counts == [len(attached.sql(f"from other.{view}").fetchall()) for view in sys.argv[1:]]
        print(duckdb.__version__[:3], *counts)
    """
    version, *counts = subprocess.check_output([sys.executable, "-c", code, *views], text=True).split()
    assert version == "1.4"
    assert list(map(int, counts)) == [built.query(f"from {view}").height for view in views]
