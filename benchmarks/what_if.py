"""A what-if on real loans, from the call until its verdict is read.

    python benchmarks/what_if.py DATA_FOLDER

The first what-if also starts a process, and loads the people and the models. Each later one has a threshold
or an assumption that no earlier one had.
"""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from measuring import lending_club, plain_seconds, show_ratio

import counterplay

CHANGES: list[dict[str, Any]] = [
    {"threshold": 0.86, "adoption": 0.5},
    {"threshold": 0.88},
    {"threshold": 0.88, "adoption": 0.2},
    {"causal": []},
    {"rules": {"affordable": "dti < 20"}},
    {"money": {"loss": "0.6 * loan_amnt"}},
    {"reach": {"loan_amnt": {"down": "10%"}}},
]


def main(data: Path, folder: Path) -> None:
    study = lending_club(data, folder) / "counterplay.toml"
    results = counterplay.run(study, home=folder / "home", no_llm=True, offline=True)
    [setting] = results.verdicts["setting"]

    def seconds_with(changes: dict[str, Any]) -> float:
        started = time.monotonic()
        results.what_if(setting, **changes).sql("from verdicts")
        print(f"{(seconds := time.monotonic() - started):5.1f} s  {changes}")
        return seconds

    seconds_with({})
    typical = median(map(seconds_with, CHANGES))
    show_ratio("a later what-if, to the plain script", typical, plain_seconds(data, folder), 0.1)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
