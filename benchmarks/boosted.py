"""A first run on a boosted model with 30 features, 60,000 rows and 1,000 agents, against the plain script.

    python benchmarks/boosted.py DATA_FOLDER

The model is scikit-learn's histogram booster at its defaults, behind a function that counts the rows.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import synthetic
from measuring import PROGRAM, measure, plain_seconds, show_ratio
from sklearn.ensemble import HistGradientBoostingClassifier

ROWS, FEATURES, AGENTS = 60_000, 30, 1000
COUNTED = """
import joblib
model = joblib.load("model.joblib")

def score(rows):
    with open("rows.txt", "a") as log:
        print(len(rows), file=log)
    return model.predict_proba(rows)[:, 1]
"""


def prepare(folder: Path) -> None:
    people = synthetic.applicants(ROWS, FEATURES)
    policy = 'policy = { function = "counted:score", threshold = 0.5, high_is_good = true }'
    synthetic.write_study(folder, people, AGENTS, policy)
    model = HistGradientBoostingClassifier(random_state=0)
    joblib.dump(model.fit(people[synthetic.names(FEATURES)], people["repaid"]), folder / "model.joblib")
    (folder / "counted.py").write_text(COUNTED)


def main(data: Path, folder: Path) -> None:
    prepare(folder)
    plain, command = plain_seconds(data, folder), (PROGRAM, "run", "--offline", "--no-llm", "--trust-code")
    run = measure(*command, folder=folder, COUNTERPLAY_CACHE=str(folder / "cache"))
    show_ratio("boosted model, to the plain script", run.seconds, plain, 6)
    rows = sum(map(int, (folder / "rows.txt").read_text().split()))
    print(f"  {rows / AGENTS:,.0f} rows scored per agent, impact's included; {run.gigabytes:.1f} GB")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
