"""First runs with ten times the features, the groups, the responders or the rounds, against one small run.

    python benchmarks/tenfold.py

The small run has 10,000 agents of 55,000 synthetic rows, 5 features, 2 groups and 5 responders. The
responders are the four theories and rules that each raise one feature, and all of them enter impact.
Rounds go from 2 to 20, for 300 rejected agents whom a fake endpoint tells to move too little to get in.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import synthetic
from measuring import PROGRAM, Cost, measure, show, show_ratio

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.endpoint import FakeEndpoint, advice, completion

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


def converse(folder: Path, rounds: int) -> Cost:
    with FakeEndpoint() as server:
        server.behave = lambda body: completion(advice(body, effort=0.001))
        advisor = f'[advisors.fake]\nmodel = "fake"\nbase_url = "{server.url}"\nrounds = {rounds}'
        synthetic.write_study(
            folder, synthetic.applicants(5_000, 5), 300, 'agents_from = "rejected"', advisor
        )
        return measure(PROGRAM, "run", "--offline", folder=folder, COUNTERPLAY_CACHE=str(folder / "cache"))


def compare(what: str, large: Cost, small: Cost) -> None:
    show_ratio(f"ten times the {what}, time", large.seconds, small.seconds, 10)
    show(
        f"ten times the {what}, memory",
        large.gigabytes / small.gigabytes,
        10,
        "×",
        f"{large.gigabytes:.1f} GB",
    )


def main(root: Path) -> None:
    small = run(root / "small", **SMALL)
    for what, count in SMALL.items():
        compare(what, run(root / what, **SMALL | {what: 10 * count}), small)
    compare("rounds", converse(root / "twenty", 20), converse(root / "two", 2))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
