"""The five settings on the reference copies: a first run, a repeat, one change, and short commands.

    python benchmarks/whole_study.py DATA_FOLDER

A first run has a new home and an empty cache, so dbt parses its project too. It and the plain script take
turns, three times, at the default seed. Each change is to loan, the largest setting. A reach makes the
optimising theories search, so the changes are timed without one and then with one.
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
"""
REACH = 'features.DebtRatio.reach.down = "{}%"'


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
        reach = REACH.format(keys["reach"]) if "reach" in keys else ""
        (folder / "counterplay.toml").write_text(STUDY.format(**keys) + reach)
        return measure(*run, folder=folder, COUNTERPLAY_CACHE=cache).seconds

    for kind, further in {"no reach": {}, "a reach": {"reach": 20}}.items():
        seconds_with(keys := {"adoption": 0.3, "threshold": 0.5, **further})
        for key in keys:
            keys[key] = {"adoption": 0.4, "threshold": 0.6, "reach": 30}[key]
            show_ratio(f"{kind}, another {key}, to the plain script", seconds_with(keys), plain, 0.8)

    duckdb = typical_seconds(sys.executable, "-c", "import duckdb", folder=folder)
    for arguments in (["--help"], ["sql", "from score_increase", "--home", "home0"]):
        seconds = typical_seconds(PROGRAM, *arguments, folder=folder)
        show_ratio(f"{arguments[0]}, to importing DuckDB", seconds, duckdb, 3)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
