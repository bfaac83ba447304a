"""The five settings on the reference copies: a first run, a repeat, short commands, and the embedded model.

    python benchmarks/whole_study.py DATA_FOLDER

A first run has a new home and an empty cache, so dbt parses its project too. The embedded model must be
downloaded already.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import PROGRAM, measure, show, show_ratio, typical_seconds


def main(data: Path, folder: Path) -> None:
    run, cache = (PROGRAM, "run", "--offline", "--data", data), str(folder / "cache")
    plain = typical_seconds(
        sys.executable, Path(__file__).resolve().with_name("plain_script.py"), data, folder=folder, times=3
    )
    cold = measure(*run, "--no-llm", folder=folder, COUNTERPLAY_CACHE=cache)
    show_ratio("first run, to the plain script", cold.seconds, plain, 4)
    show("first run, memory", cold.gigabytes, 1.5, " GB")
    show_ratio(
        "nothing changed, to the plain script",
        typical_seconds(*run, "--no-llm", folder=folder, times=3),
        plain,
        0.3,
    )

    duckdb = typical_seconds(sys.executable, "-c", "import duckdb", folder=folder)
    for arguments in (["--help"], ["sql", "from score_increase"]):
        show_ratio(
            f"{arguments[0]}, to importing DuckDB",
            typical_seconds(PROGRAM, *arguments, folder=folder),
            duckdb,
            3,
        )

    whole = measure(*run, "--home", "whole", folder=folder, COUNTERPLAY_CACHE=cache)
    count = [PROGRAM, "sql", "select sum(valid) from advice_quality", "--home", "whole"]
    answers = subprocess.check_output(count, cwd=folder, text=True).split()[-1]
    show("with the embedded model", whole.seconds, 240, " s", f"{answers} answers of 100")
    show("with the embedded model, memory", whole.gigabytes, 5, " GB")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
