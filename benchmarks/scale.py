"""Whole runs on synthetic law students, at 10,000, 100,000 and a million agents, with five rows for each.

    python benchmarks/scale.py

Every theory and published responder responds. The disparity's interval is set beside fairlearn's bootstrap.
"""

import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import polars as pl
from fairlearn.metrics import MetricFrame, mean_prediction
from measuring import PROGRAM, Cost, measure, show, typical_seconds

AGENTS = (10_000, 100_000, 1_000_000)
HEADLINE_VIEWS = ("score_increase", "qualification_improvement", "group_disparities", "effort_allocation")
RESAMPLES = 100
"""Few, for an interval. Its time grows with them."""


def run(folder: Path, agents: int) -> Cost:
    random, rows = np.random.default_rng(0), round(agents * 5.2)
    lsat, ugpa = (
        random.normal(36, 5, rows).clip(10, 48).round(1),
        random.normal(3.2, 0.4, rows).clip(0, 4).round(2),
    )
    passed = 0.2 * (lsat - 36) + (ugpa - 3.2) + 2 + random.logistic(size=rows) > 0
    students = pl.DataFrame(
        {"lsat": lsat, "ugpa": ugpa, "sex": random.integers(1, 3, rows), "pass_bar": 1 * passed}
    )
    (folder / "data" / "law_school").mkdir(parents=True)
    students.write_csv(folder / "data" / "law_school" / "synthetic.csv")
    return measure(
        PROGRAM, "run", "--offline", "--no-llm", "--setting", "law_school", "--agents", agents, folder=folder
    )


def against_fairlearn(warehouse: Path) -> None:
    with duckdb.connect(warehouse, read_only=True) as connection:
        outcomes = connection.sql("from agent_outcomes where responder = 'theory'").pl()
        started = time.monotonic()
        connection.sql(
            "from group_disparities where responder = 'theory' and metric = 'score_increase'"
        ).fetchall()
        ours = time.monotonic() - started
    gains, started = outcomes["score_increase"].to_numpy(), time.monotonic()
    MetricFrame(
        metrics=mean_prediction,
        y_true=gains,
        y_pred=gains,
        sensitive_features=outcomes["group_name"].to_numpy(),
        n_boot=RESAMPLES,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    ).difference_ci()
    theirs = time.monotonic() - started
    note = f"{ours:.2f} s against {theirs:.2f} s for {RESAMPLES} resamples"
    show("disparity interval, speed to fairlearn's", theirs / ours, 20, "×", note, at_least=True)


def main(root: Path) -> None:
    costs = {agents: run(root / str(agents), agents) for agents in AGENTS}
    for (fewer, small), (more, large) in pairwise(costs.items()):
        step = f"{fewer:,} to {more:,} agents"
        show(
            f"{step}, time",
            large.seconds / small.seconds,
            10,
            "×",
            f"{small.seconds:.0f} s to {large.seconds:.0f} s",
        )
        show(f"{step}, memory", large.gigabytes / small.gigabytes, 10, "×")
    show("a million agents, memory", costs[AGENTS[-1]].gigabytes, 4, " GB")
    for view in HEADLINE_VIEWS:
        seconds = typical_seconds(PROGRAM, "sql", f"from {view}", folder=root / str(AGENTS[-1]), times=3)
        show(f"a million agents, {view}", seconds, 2, " s")
    against_fairlearn(root / "100000" / "results" / "counterplay.duckdb")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
