"""What rules, money, the cut-off curve and the varied assumptions add to a first run on real loans.

    python benchmarks/committee.py DATA_FOLDER

It runs the case `lending-club`, from the folder beside the data. The plain side has no rule and no money, and
skips the curve and the variations, so that their views are empty and their charts are not drawn.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import lending_club, measure, show

PAIRS = 5
WHOLE = "from counterplay.cli.app import main; main()"
PLAIN = f"""
from models.scenarios import impact
impact.measure_cutoffs = impact.measure_variations = lambda *_: {{}}
{WHOLE}
"""


def main(data: Path, folder: Path) -> None:
    case = lending_club(data, folder)
    (case / "plain.toml").write_text((case / "counterplay.toml").read_text().partition("rules =")[0])

    def run(code: str, study: str, home: str) -> float:
        command = sys.executable, "-c", code, "run", "--offline", "--no-llm", "--study", study, "--home", home
        return measure(*command, folder=case, COUNTERPLAY_CACHE=str(folder / "cache")).seconds

    run(PLAIN, "plain.toml", "warm")  # dbt parses its project once
    pairs = [
        (run(WHOLE, "counterplay.toml", f"whole{it}"), run(PLAIN, "plain.toml", f"plain{it}"))
        for it in range(PAIRS)
    ]
    note = ", ".join(f"{whole:.1f} s to {plain:.1f} s" for whole, plain in pairs)
    show(
        "rules, money, curve and assumptions, added",
        median(100 * (a / b - 1) for a, b in pairs),
        20,
        "%",
        note,
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
