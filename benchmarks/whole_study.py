"""The five settings on the reference copies: a first run, a repeat, one change, and short commands.

    python benchmarks/whole_study.py DATA_FOLDER

A first run has a new home and an empty cache, so dbt parses its project too. It and the plain script take
turns, three times, at the default seed. Each change is to loan, the largest setting.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import PROGRAM, measure, plain_seconds, show, show_ratio, typical_seconds

PAIRS = 3
STUDY = """
[settings]
hiring = {{}}
income = {{}}
law_school = {{}}
public_assistance = {{}}
[settings.loan]
adoption = [0.1, {adoption}, 1]
policy.threshold = {threshold}
features.DebtRatio.reach.down = "{reach}%"
"""


def main(data: Path, folder: Path) -> None:
    plains, colds = [], []
    for pair in range(PAIRS):
        home, cache = f"home{pair}", str(folder / f"cache{pair}")
        run = PROGRAM, "run", "--offline", "--no-llm", "--data", data, "--home", home
        plains.append(plain_seconds(data, folder))
        colds.append(measure(*run, folder=folder, COUNTERPLAY_CACHE=cache))
    plain, ratios = median(plains), [cold.seconds / it for cold, it in zip(colds, plains, strict=True)]
    note = f"{median(cold.seconds for cold in colds):.1f} s against {plain:.1f} s"
    show("first run, to the plain script", median(ratios), 3, "×", note)
    show("first run, memory", max(cold.gigabytes for cold in colds), 1.5, " GB")
    show_ratio(
        "nothing changed, to the plain script", typical_seconds(*run, folder=folder, times=3), plain, 0.1
    )

    def seconds_with(keys: dict[str, float]) -> float:
        (folder / "counterplay.toml").write_text(STUDY.format(**keys))
        return measure(*run, folder=folder, COUNTERPLAY_CACHE=cache).seconds

    seconds_with(keys := {"adoption": 0.3, "threshold": 0.5, "reach": 20})
    for key, value in {"adoption": 0.4, "threshold": 0.6, "reach": 30}.items():
        keys[key] = value
        show_ratio(f"another {key}, to the plain script", seconds_with(keys), plain, 0.8)

    duckdb = typical_seconds(sys.executable, "-c", "import duckdb", folder=folder)
    for arguments in (["--help"], ["sql", "from score_increase", "--home", "home0"]):
        seconds = typical_seconds(PROGRAM, *arguments, folder=folder)
        show_ratio(f"{arguments[0]}, to importing DuckDB", seconds, duckdb, 3)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
