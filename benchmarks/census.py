"""Ingests a synthetic file of the national Census file's size, beside DuckDB's own read of the same columns.

    python benchmarks/census.py

Ingesting is the whole dataset step of `income`: hashing the file, reading, checking and storing. Both sides
are timed after their imports, and memory is that of the whole process.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from measuring import measure, show, show_ratio

ROWS, COLUMNS = 3_200_000, 286
USED = {
    "AGEP": "hash(range, 1) % 95",
    "SCHL": "1 + hash(range, 2) % 24",
    "SEX": "1 + hash(range, 3) % 2",
    "PWGTP": "1 + hash(range, 4) % 300",
    "WKHP": "case when hash(range, 5) % 10 < 6 then 1 + hash(range, 6) % 99 end",
    "PINCP": "hash(range, 7) % 1200 * 100",
}
TIMED = """
import time
{}
started = time.monotonic()
{}
open("seconds", "w").write(str(time.monotonic() - started))
"""
DUCKDB = TIMED.format(
    "import duckdb", f"duckdb.sql(\"create table t as select {', '.join(USED)} from 'data/income/pums.csv'\")"
)
INGEST = TIMED.format(
    "import great_expectations; from dagster_project.pipeline import options, run, steps; "
    "from models.progress import Progress; from pathlib import Path",
    "only = options.Overrides(['income'])\n"
    "chosen = options.Options(options.Home(Path('results')), overrides=only, offline=True)\n"
    "with run.open_run(chosen, Progress()) as opened:\n"
    "    assert all(result.check.passed for result in opened.runner.run(steps.DATASET))",
)


def write_file(path: Path) -> None:
    """Write a file that, like the real one, is mostly flags, small codes and weights, with gaps."""
    kinds = ["range % 2", "range % 3", "(range * 7) % 200", "case when range % 9 = 0 then range % 5000 end"]
    others = [f"{kinds[number % 4]} as X{number}" for number in range(COLUMNS - len(USED) - 1)]
    columns = ["'2018HU' || range as SERIALNO", *others]
    for number, (name, value) in enumerate(USED.items(), start=1):
        columns.insert(20 * number, f"{value} as {name}")
    path.parent.mkdir(parents=True)
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        connection.sql(f"select {', '.join(columns)} from range({ROWS})").write_csv(str(path))


def main(folder: Path) -> None:
    write_file(folder / "data" / "income" / "pums.csv")
    measure(sys.executable, "-c", DUCKDB, folder=folder)
    theirs = float((folder / "seconds").read_text())
    ours = measure(sys.executable, "-c", INGEST, folder=folder)
    show_ratio("Census file, to DuckDB's read", float((folder / "seconds").read_text()), theirs, 2)
    show("Census file, memory", ours.gigabytes, 2, " GB")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
