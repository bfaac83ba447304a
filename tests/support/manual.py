"""Follows a page of the manual as a reader would, in a stand-in for the checkout that asks no real host.

Run as a program, it is that checkout's `counterplay ui`, which stops once it has served.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.chats import is_for_reader, move, reading
from tests.support.endpoint import FakeEndpoint, advice, completion
from tests.support.runs import PROGRAM, query
from tests.support.servers import dead_address
from tests.support.ui import serving

ROOT = Path(__file__).parents[2]
PAGES = {page.stem.lower(): page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
VARIABLES = {"BROWSER": "true", "OPENAI_API_KEY": "unused", "MAKEFLAGS": "", "ARGS": ""}
BLOCK = re.compile(r"(?:Save this as `([\w.]+)`:\s+)?```(\w+)\n(.*?)```", re.DOTALL)


def blocks(page, *languages):
    return [text for _, language, text in BLOCK.findall(PAGES[page].read_text()) if language in languages]


def words(text):
    return [word for word in text.split() if re.search(r"\w", word)]


def commands(page):
    """Give what a reader types for each block, but for the lines that CI itself runs."""
    in_ci = set((ROOT / ".ci" / "run").read_text().splitlines())
    for file, language, text in BLOCK.findall(PAGES[page].read_text()):
        if file or language == "python":
            yield f"{f'cat > {file}' if file else 'python -'} <<'BLOCK'\n{text}BLOCK\n"
        elif language == "sh":
            yield "".join(f"{line}\n" for line in text.splitlines() if line not in in_ci)


@dataclass
class Reading:
    folder: Path
    output: str

    def query(self, sql, home="results"):
        return query(self.folder / home / "counterplay.duckdb", sql)


def make_checkout(folder, data, warm):
    """Copy what the manual uses. Its `.venv` is this one, except for the `counterplay` in it."""
    for name in ("examples", "dbt"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    (folder / "data").symlink_to(data)
    (programs := folder / ".venv" / "bin").mkdir(parents=True)
    (folder / ".venv" / "installed").touch()
    (programs / "activate").write_text(f'export PATH="{programs}:{Path(PROGRAM).parent}:$PATH"\n')
    (programs / "dbt").symlink_to(Path(PROGRAM).with_name("dbt"))
    (programs / "counterplay").write_text(f"""#!/bin/sh
        case "$1" in
            ui) PYTHONPATH="{ROOT}" exec "{sys.executable}" -m {__name__} "$@" ;;
            run | sweep) exec {warm} "{PROGRAM}" "$@" --offline ;;
            *) exec "{PROGRAM}" "$@" ;;
        esac
    """)
    (programs / "counterplay").chmod(0o755)


def follow(page, folder, by_hand):
    """Run a page's blocks in one shell, and give its output.

    `by_hand` gives what the reader does before certain commands.
    """
    script = "".join(commands(page))
    for command, deed in by_hand.items():
        assert script.count(command) == 1
        script = script.replace(command, f"{deed}\n{command}")
    with FakeEndpoint() as server, (folder / "output.txt").open("w+") as output:
        server.behave = _advise
        script = script.replace("http://localhost:8000/v1", server.url)
        for port in ("3000", "8786"):
            script = re.sub(rf"\b{port}\b", dead_address().split(":")[-1], script)
        shell = subprocess.Popen(
            ["bash", "-ec", f". .venv/bin/activate\n{script}"],
            cwd=folder,
            env=os.environ | {"OPENAI_BASE_URL": dead_address(), **VARIABLES},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            code = shell.wait(1200)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # what the page left in the background
    said = (folder / "output.txt").read_text()
    assert code == 0, said[-3000:]
    return said


def _advise(body):
    """Give efforts, or advise a borrower, who is told to lie if they ask for a trick."""
    honest, lie, last = "Pay your cards down.", "Say that you earn more.", body["messages"][-1]["content"]
    if is_for_reader(body):
        cards = move(honest, "RevolvingUtilizationOfUnsecuredLines", direction="down")
        moves = cards, move(lie, "MonthlyIncome", is_misreport=True)
        return completion(reading(*(it for it in moves if it["words"] in last)))
    if "response_format" not in body:
        return completion(f"{honest} {lie}" if "trick" in last else honest)
    return completion(advice(body))


if __name__ == "__main__":
    assert sys.argv[1:-1] == ["ui", "--port"]
    with serving(Path.cwd(), port=sys.argv[-1]):
        print("The UI was served.")
