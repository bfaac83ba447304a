"""The searched `theory:min_cost` on a points card and a small tree ensemble, against exhaustive search.

    python benchmarks/least_cost.py [PYTHON_WITH_DICE]

Both models are constant within the boxes that their cuts make, so the true least cost is that of the nearest
accepted box. DiCE is no dependency: give it an environment of its own. It does not minimise our cost, so it
is asked for four counterfactuals by its default method, and the cheapest counts.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import skops.io
import synthetic
from measuring import show
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from dagster_project.pipeline import steps
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.run import open_run
from dagster_project.pipeline.typed_tables import SettingTables
from models.progress import Progress
from models.responders.theories import min_cost
from models.study.study_file import Overrides
from warehouse.home import Home

ROWS, AGENTS = 5000, 200
DICE = """
import json, sys, time
import dice_ml, numpy as np, pandas as pd

cuts, scores = np.load("boxes.npy", allow_pickle=True)
people, agents = pd.read_csv("people.csv"), pd.read_csv("agents.csv")

class Boxes:  # the very same function, whatever this environment's scikit-learn
    def predict_proba(self, rows):
        score = scores[tuple(np.searchsorted(*it) for it in zip(cuts, np.asarray(rows, float).T))]
        return np.column_stack([1 - score, score])

data = dice_ml.Data(dataframe=people, continuous_features=list(agents), outcome_name="repaid")
dice = dice_ml.Dice(data, dice_ml.Model(model=Boxes(), backend="sklearn"))
started = time.monotonic()
found = dice.generate_counterfactuals(agents, 4, desired_class=1, random_seed=0).cf_examples_list
seconds = time.monotonic() - started
rows = [it.final_cfs_df_sparse if it.final_cfs_df_sparse is not None else it.final_cfs_df for it in found]
rows = [[] if it is None else it[list(agents)].astype(float).values.tolist() for it in rows]
print(json.dumps([seconds, rows]))
"""


@dataclass(frozen=True)
class Model:
    policy: str
    cuts: list[np.ndarray]
    scores: np.ndarray
    """The score in each box, with an axis for each feature. It accepts from 0.5."""


def points_card(people: pd.DataFrame) -> Model:
    """Fit a card with five bins for each feature, in whole points."""
    inputs = people.drop(columns=["region", "repaid"])
    cuts = [inputs[name].quantile([0.15, 0.4, 0.6, 0.85]).round(1).to_numpy() + 0.005 for name in inputs]
    bins = np.hstack(
        [np.eye(5)[np.searchsorted(at, inputs[it])] for at, it in zip(cuts, inputs, strict=True)]
    )
    fit = LogisticRegression().fit(bins, people["repaid"])
    points, base = (fit.coef_.reshape(-1, 5) * 29).round(), round(600 + fit.intercept_[0] * 29)
    rows = [("base", "", base)]
    for name, at, earned in zip(inputs, cuts, points, strict=True):
        edges = zip([-np.inf, *at], [*at, np.inf], earned, strict=True)
        rows += [(name, f"({low:.3f}, {high:.3f}]", it) for low, high, it in edges]
    pd.DataFrame(rows, columns=["input", "bin", "points"]).to_csv("card.csv", index=False)
    policy = 'points = "card.csv", threshold = 609.5, points_to_double_odds = 20'
    return Model(policy, cuts, 1 / (1 + 2 ** ((609.5 - base - reduce(np.add.outer, points)) / 20)))


def tree_ensemble(people: pd.DataFrame) -> Model:
    """Fit twenty boosted trees of depth 3."""
    inputs = people.drop(columns=["region", "repaid"])
    model = GradientBoostingClassifier(n_estimators=20, max_depth=3, learning_rate=0.3, random_state=0)
    skops.io.dump(model.fit(inputs, people["repaid"]), "model.skops")
    trees = [it.tree_ for it in model.estimators_.ravel()]
    feature, threshold = (
        np.concatenate([getattr(it, key) for it in trees]) for key in ("feature", "threshold")
    )
    cuts = [np.unique(threshold[feature == number]) for number in range(inputs.shape[1])]
    middles = [np.convolve([at[0] - 1, *at, at[-1] + 1], [0.5, 0.5], "valid") for at in cuts]
    boxes = np.stack(np.meshgrid(*middles, indexing="ij"), axis=-1)
    scores = model.predict_proba(pd.DataFrame(boxes.reshape(-1, len(cuts)), columns=inputs.columns))[:, 1]
    return Model('file = "model.skops", threshold = 0.5', cuts, scores.reshape(boxes.shape[:-1]))


def true_least_cost(model: Model, start: np.ndarray, stride: np.ndarray) -> float:
    distances = [
        np.maximum(np.maximum(np.r_[-np.inf, at] - value, value - np.r_[at, np.inf]), 0) / unit
        for at, value, unit in zip(model.cuts, start, stride, strict=True)
    ]
    return reduce(np.add.outer, [it**2 / 2 for it in distances])[model.scores >= 0.5].min()


def compare(make: Callable[[pd.DataFrame], Model], features: int, dice: str | None, seed: int = 0) -> None:
    model, name = make(people := synthetic.applicants(ROWS, features, seed=seed)), make.__name__
    keys = f'agents_from = "rejected"\neffort_limit = 10\npolicy = {{ {model.policy}, high_is_good = true }}'
    synthetic.write_study(Path(), people, AGENTS, keys)
    with open_run(
        Options(Home(Path(name)), overrides=Overrides(no_llm=True), offline=True), Progress()
    ) as run:
        for step in (*steps.upstream(steps.AGENTS), steps.AGENTS):
            run.runner.run(step)
        tables = SettingTables(run.store.read(steps.THEORY.reads, "synthetic"))
        game = tables.game(run.plan.models["synthetic"])
    values, started = game.movers(tables.agents.columns), time.monotonic()
    efforts = min_cost(game, values)
    seconds, starts, stride = time.monotonic() - started, values.values, values.strides(1)[0]
    least = np.array([true_least_cost(model, start, stride) for start in starts])
    costs = np.where(game.policy.accepts(game.score(values, efforts)), (efforts**2).sum(axis=1) / 2, np.inf)
    assert (costs >= least - 1e-5).all()
    note = f"{seconds:.1f} s, median cost {np.median(costs / least):.3f}× the least"
    show(f"{name}, within 2% of the least cost", 100 * np.mean(costs <= 1.02 * least), 95, "%", note, True)
    if dice:
        _show_dice(dice, model, people, starts, stride, least)


def _show_dice(
    python: str, model: Model, people: pd.DataFrame, starts: np.ndarray, stride: np.ndarray, least: np.ndarray
) -> None:
    np.save("boxes.npy", np.array([model.cuts, model.scores, None], dtype=object)[:2])
    people.drop(columns="region").to_csv("people.csv", index=False)
    pd.DataFrame(starts, columns=synthetic.names(len(stride))).to_csv("agents.csv", index=False)
    printed = subprocess.check_output([python, "-c", DICE], text=True, stderr=subprocess.DEVNULL)
    seconds, found = json.loads(printed.splitlines()[-1])
    costs = np.array(
        [
            min((np.sum(((row - start) / stride) ** 2) / 2 for row in rows), default=np.inf)
            for start, rows in zip(starts, found, strict=True)
        ]
    )
    share, median = np.mean(costs <= 1.02 * least), np.median(costs / least)
    print(
        f"  DiCE: {share:.1%} within 2%, in {seconds:.1f} s, median cost {median:.1f}× the least", flush=True
    )


if __name__ == "__main__":
    rival = str(Path(sys.argv[1]).absolute()) if sys.argv[1:] else None
    with TemporaryDirectory() as temporary, chdir(temporary):
        compare(points_card, 8, rival)
        compare(tree_ensemble, 4, rival)
