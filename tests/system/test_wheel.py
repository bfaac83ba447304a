"""The built wheel, in a new environment outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.running import query
from tests.support.serving import graphql, serving, wait_for

pytestmark = pytest.mark.system


def uv(*arguments):
    subprocess.run([Path(sys.executable).with_name("uv"), "--quiet", *arguments], check=True)


def test_run_and_ui_work_and_write_nothing_into_site_packages(tmp_path, pytestconfig):
    def installed():
        files = (tmp_path / "env").rglob("*")
        return {file: file.stat().st_mtime for file in files if file.is_file() and file.suffix != ".pyc"}

    root = pytestconfig.rootpath
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", "dist", root)
    uv("venv", "--python", sys.executable, "env")
    [wheel] = Path("dist").glob("*.whl")
    uv("pip", "install", "--python", "env", "--compile-bytecode", "-c", root / "constraints.txt", wheel)
    before, program = installed(), tmp_path / "env" / "bin" / "counterplay"
    (tmp_path / "models.py").write_text("raise SystemExit('a file of the user was imported')")

    subprocess.run([program, "run", "--offline", "--no-llm", "--setting", "law_school"], check=True)
    assert query("results/counterplay.duckdb", "from score_increase").height == 7
    with serving(tmp_path, program) as address:
        assets = wait_for(lambda: graphql(address, "{ assetNodes { assetKey { path } } }")["assetNodes"])
    assert {"assetKey": {"path": ["score_increase"]}} in assets
    assert installed() == before


def test_every_view_opens_in_an_older_duckdb(built):
    """DuckDB 2 stores some of SQL's shorthands, `if` for one, in a form that 1.x cannot run."""
    uv("venv", "--python", sys.executable, "env")
    uv("pip", "install", "--python", "env", "duckdb==1.4.*")
    views = built.query("select view_name from duckdb_views() where schema_name = 'main' and not internal")
    code = "import duckdb, sys; db = duckdb.connect(sys.argv[1], True)\n"
    code += "for view in sys.argv[2:]: print(len(db.sql(f'from {view}').fetchall()))"
    counts = subprocess.check_output(
        ["env/bin/python", "-c", code, built.home.published, *views["view_name"]]
    )
    assert list(map(int, counts.split())) == [
        built.query(f"from {view}").height for view in views["view_name"]
    ]
