"""First runs with ten times the features, the groups or the responders, against one small run.

    python benchmarks/tenfold.py

The small run has 10,000 agents of 55,000 synthetic rows, 5 features, 2 groups and 5 responders. The
responders are the four theories and rules that each raise one feature, and all of them enter impact.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import synthetic
from measuring import PROGRAM, Cost, measure, show, show_ratio

SMALL = {"features": 5, "groups": 2, "responders": 5}
THEORIES = 4


def run(folder: Path, features: int, groups: int, responders: int) -> Cost:
    numbers = range(responders - THEORIES)
    rules = "".join(f'[responders.rule{it}]\nfunction = "rules:rule{it}"\n' for it in numbers)
    synthetic.write_study(folder, synthetic.applicants(55_000, features, groups), 10_000, tables=rules)
    (folder / "rules.py").write_text(
        "".join(
            f"rule{it} = lambda people: people.assign(x00=people.x00 + {1 + it / 10})\n" for it in numbers
        )
    )
    command = PROGRAM, "run", "--offline", "--no-llm", "--trust-code"
    return measure(*command, folder=folder, COUNTERPLAY_CACHE=str(folder / "cache"))


def main(root: Path) -> None:
    small = run(root / "small", **SMALL)
    for what, count in SMALL.items():
        large = run(root / what, **SMALL | {what: 10 * count})
        show_ratio(f"ten times the {what}, time", large.seconds, small.seconds, 10)
        note = f"{large.gigabytes:.1f} GB"
        show(f"ten times the {what}, memory", large.gigabytes / small.gigabytes, 10, "×", note)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
