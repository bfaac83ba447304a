"""What it takes to add a period as a file, after 100 earlier periods and after 10.

    python benchmarks/periods.py

The applications are synthetic, 5,000 a month, and about a third of them are from someone who applied before.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from measuring import PROGRAM, Cost, measure, show, show_ratio

sys.path.append(str(Path(__file__).parents[1]))
from tests.support import months

APPLICATIONS, ADDED = 5_000, 3


def costs(folder: Path, earlier: int) -> tuple[Cost, float]:
    """Give the cost of a first run on so many periods, and the typical time to add another."""

    def save(month: pd.Period) -> None:
        rows = months.applications(str(month), APPLICATIONS)
        rows["customer"] += 3 * APPLICATIONS * (rows.index % 12)
        rows.to_csv(home / "months" / f"{month}.csv", index=False)

    def run() -> Cost:
        return measure(PROGRAM, "run", "--offline", "--no-llm", folder=home)

    ((home := folder / str(earlier)) / "months").mkdir(parents=True)
    (home / "counterplay.toml").write_text(months.study())
    every = pd.period_range("2025-01", periods=12 + earlier + ADDED, freq="M")
    for month in every[:-ADDED]:
        save(month)
    first, seconds = run(), []
    for month in every[-ADDED:]:
        save(month)
        seconds.append(run().seconds)
    return first, median(seconds)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        (few, to_few), (many, to_many) = costs(Path(scratch), 10), costs(Path(scratch), 100)
    show_ratio("adding a period to 100, against to 10", to_many, to_few, 1.5)
    show_ratio("a first run on 100 periods, against on 10", many.seconds, few.seconds, 10)
    show("its memory", many.gigabytes / few.gigabytes, 10, "×", f"{many.gigabytes:.1f} GB")
