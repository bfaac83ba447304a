"""The five settings on the reference copies: a first run, a repeat, and short commands.

    python benchmarks/whole_study.py DATA_FOLDER

A first run has a new home and an empty cache, so dbt parses its project too.
"""

import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from measuring import PROGRAM, measure, show, show_ratio, typical_seconds

SEEDS = (2, 1, 0)
"""Early stopping takes from 13 to 60 epochs by chance, on both sides, so one seed says little."""


def main(data: Path, folder: Path) -> None:
    run, script = (
        (PROGRAM, "run", "--offline", "--data", data),
        Path(__file__).resolve().with_name("plain_script.py"),
    )
    plains, colds = [], []
    for seed in SEEDS:
        home, cache = ("--home", f"home{seed}", "--seed", seed), str(folder / f"cache{seed}")
        plains.append(measure(sys.executable, script, data, seed, folder=folder).seconds)
        colds.append(measure(*run, "--no-llm", *home, folder=folder, COUNTERPLAY_CACHE=cache))
    plain = mean(plains)
    show_ratio("first run, to the plain script", mean(cold.seconds for cold in colds), plain, 4)
    show("first run, memory", max(cold.gigabytes for cold in colds), 1.5, " GB")
    again = typical_seconds(*run, "--no-llm", *home, folder=folder, times=3)
    show_ratio("nothing changed, to the plain script", again, plain, 0.3)

    duckdb = typical_seconds(sys.executable, "-c", "import duckdb", folder=folder)
    for arguments in (["--help"], ["sql", "from score_increase", "--home", "home0"]):
        show_ratio(
            f"{arguments[0]}, to importing DuckDB",
            typical_seconds(PROGRAM, *arguments, folder=folder),
            duckdb,
            3,
        )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
