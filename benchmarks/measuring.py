"""What the benchmarks share: running a command under a clock, and printing a figure beside its target."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

PROGRAM = Path(sys.executable).with_name("counterplay")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    """The peak resident memory of the process and its children together."""


def measure(*command: object, folder: Path | str, **variables: str) -> Cost:
    started, peak = time.monotonic(), 0
    with (Path(folder) / "output.log").open("w+") as log:
        process = psutil.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | variables, stdout=log, stderr=log
        )
        while True:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
                )
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.1)
                break
        if code:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()}")
    return Cost(time.monotonic() - started, peak / 1e9)


def plain_seconds(data: Path, folder: Path) -> float:
    """Time the yardstick, `plain_script.py`."""
    return measure(
        sys.executable, Path(__file__).resolve().with_name("plain_script.py"), data, folder=folder
    ).seconds


def lending_club(data: Path, folder: Path) -> Path:
    """Make the case `lending-club`, from the folder beside the data, and say where it is."""
    shutil.copytree(
        data.parent / "cases" / "lending-club", case := folder / "case", copy_function=shutil.copyfile
    )
    case.chmod(0o700)
    subprocess.run([sys.executable, "make.py", data.parent], cwd=case, check=True)
    return case


def typical_seconds(*command: object, folder: Path | str, times: int = 9) -> float:
    """Take the median time of a command that is too short to time once."""
    seconds = []
    for _ in range(times):
        started = time.monotonic()
        subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
        seconds.append(time.monotonic() - started)
    return median(seconds)


def show(what: str, value: float, target: float, unit: str, note: str = "", at_least: bool = False) -> None:
    is_met = value >= target if at_least else value <= target
    bound = f"at {'least' if at_least else 'most'} {target:g}{unit}"
    print(
        f"{what:46} {f'{value:.2f}{unit}':>9}  {bound:16} {'met' if is_met else 'MISSED':7} {note}",
        flush=True,
    )


def show_ratio(what: str, ours: float, theirs: float, target: float) -> None:
    show(what, ours / theirs, target, "×", f"{ours:.2f} s against {theirs:.2f} s")
