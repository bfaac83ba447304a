"""The built wheel, in a new environment outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.runs import query
from tests.support.ui import graphql, serving, wait_for

pytestmark = pytest.mark.system


def test_run_and_ui_work_and_write_nothing_into_site_packages(tmp_path, pytestconfig):
    def uv(*arguments):
        subprocess.run([Path(sys.executable).with_name("uv"), "--quiet", *arguments], check=True)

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
