"""Kills runs at random moments, and checks that the warehouse is always wholly one run's.

    python benchmarks/kills.py [KILLS]

Runs alternate between two seeds, so that each would change every table. Every other kill spares the
run's child processes, as `kill -9` of one process does.
"""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

PROGRAM = Path(sys.executable).with_name("counterplay")
FIGURES = ("policy_quality", "agents", "score_increase", "group_disparities", "effort_allocation")


def start(folder: Path, seed: int) -> subprocess.Popen[bytes]:
    settings = ["--setting", "law_school", "--setting", "income"]
    command = [PROGRAM, "run", "--offline", "--no-llm", "--seed", str(seed), *settings]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet, start_new_session=True)


def published(folder: Path) -> list[object]:
    with duckdb.connect(folder / "results" / "counterplay.duckdb", read_only=True) as connection:
        return [connection.sql(f"from {name} order by all").fetchall() for name in FIGURES]


def main(folder: Path, kills: int) -> None:
    whole = []
    for seed in (0, 1):
        started = time.monotonic()
        if start(folder, seed).wait():
            sys.exit("A run that was left alone failed.")
        seconds = time.monotonic() - started
        whole.append(published(folder))

    chance = random.Random(0)
    for number in range(kills):
        run = start(folder, 1 - whole.index(published(folder)))
        time.sleep(moment := chance.uniform(0.1, 1) * seconds)
        if (code := run.poll()) is None:
            (os.kill if number % 2 else os.killpg)(run.pid, signal.SIGKILL)
        elif code:
            sys.exit("A run failed by itself after an earlier kill.")
        run.wait()
        if published(folder) not in whole:
            sys.exit(f"A kill at {moment:.1f} s left a warehouse that is neither run's.")
        print(
            f"{'killed' if code is None else 'had finished'} at {moment:4.1f} s of {seconds:.0f}: whole",
            flush=True,
        )

    seed = 1 - whole.index(published(folder))
    if start(folder, seed).wait() or published(folder) != whole[seed]:
        sys.exit("The next run did not recover.")
    print("The next run recovered by itself.")


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 20)
