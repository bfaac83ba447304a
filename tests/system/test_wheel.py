"""Installing: the built wheel and a git URL outside the checkout, and the pins on other platforms."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.runs import query
from tests.support.ui import graphql, serving, wait_for

pytestmark = pytest.mark.system


def uv(*arguments, **variables):
    command = [Path(sys.executable).with_name("uv"), "--quiet", *arguments]
    subprocess.run(command, check=True, env=os.environ | variables)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("system", ["apple-darwin", "manylinux_2_28"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_pins_have_wheels(pytestconfig, processor, system, python):
    root, where = (
        pytestconfig.rootpath,
        ("--python-platform", f"{processor}-{system}", "--python-version", python),
    )
    pinned = (root / "pyproject.toml", "--all-extras", "-c", root / "constraints.txt", "--only-binary=:all:")
    uv("pip", "compile", *pinned, *where, "-o", "pins.txt", MACOSX_DEPLOYMENT_TARGET="13.0")
    assert "onnxruntime==" in Path("pins.txt").read_text()


def test_run_and_ui_work_and_write_nothing_into_site_packages(tmp_path, pytestconfig):
    def installed():
        files = (tmp_path / "env").rglob("*")
        return {file: file.stat().st_mtime for file in files if file.is_file() and file.suffix != ".pyc"}

    root = pytestconfig.rootpath
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", "dist", root)
    uv("venv", "--python", sys.executable, "env")
    [wheel] = Path("dist").glob("*.whl")
    uv("pip", "install", "--python", "env", "-c", root / "constraints.txt", wheel)
    before, program = installed(), tmp_path / "env" / "bin" / "counterplay"
    (tmp_path / "models.py").write_text("raise SystemExit('a file of the user was imported')")

    code = "import counterplay; print(counterplay.run(offline=True, no_llm=True, setting='law_school'))"
    from_python = [program.with_name("python"), "-c", code]
    assert "If 30% of the rejected" in subprocess.check_output(from_python, text=True)
    assert query("results/counterplay.duckdb", "from score_increase").height == 7
    with serving(tmp_path, program) as address:
        assets = wait_for(lambda: graphql(address, "{ assetNodes { assetKey { path } } }")["assetNodes"])
    assert {"assetKey": {"path": ["score_increase"]}} in assets
    assert installed() == before

    shutil.copytree(
        root, "repository", ignore=shutil.ignore_patterns(".*", "__pycache__", "results", "target")
    )
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm copy"):
        subprocess.run(["git", "-C", "repository", *command.split()], check=True)
    uv(
        "pip",
        "install",
        "--python",
        "env",
        "--no-deps",
        "--reinstall",
        f"git+{(tmp_path / 'repository').as_uri()}",
    )
    assert "If 30% of the rejected" in subprocess.check_output(from_python, text=True)
    done = subprocess.check_output(
        [program, "run", "--offline", "--no-llm", "--setting", "law_school"], text=True
    )
    assert "Nothing has changed" in done
