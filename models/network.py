"""A logistic regression or a small network, as the warehouse stores it, and the inputs that it takes.

Scores are computed from the stored parameters, never from a pickled estimator, so the tables are
the whole truth about such a policy.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from models.frames import Matrix


@dataclass(frozen=True)
class Network:
    """ReLU layers that end in one logistic unit. A single layer is a logistic regression.

    Each layer's first row is its bias.
    """

    layers: list[Matrix]

    def __call__(self, inputs: Matrix) -> Matrix:
        return logistic(self.logit(inputs))

    def logit(self, inputs: Matrix) -> Matrix:
        for layer in self.layers[:-1]:
            inputs = np.maximum(layer[0] + inputs @ layer[1:], 0)
        logit: Matrix = (self.layers[-1][0] + inputs @ self.layers[-1][1:])[:, 0]
        return logit

    def to_frame(self, policy: str) -> pl.DataFrame:
        rows = [
            (policy, number, source, target + 1, float(weight))
            for number, layer in enumerate(self.layers, start=1)
            for (source, target), weight in np.ndenumerate(layer)
        ]
        return pl.DataFrame(rows, ["policy", "layer", "input_number", "unit_number", "weight"], orient="row")

    @classmethod
    def from_frame(cls, parameters: pl.DataFrame, policy: str) -> Self:
        ordered = parameters.filter(policy=policy).sort("layer", "input_number", "unit_number")
        layers = ordered.partition_by("layer")
        return cls([rows["weight"].to_numpy().reshape(-1, rows["unit_number"].n_unique()) for rows in layers])


def logistic(logit: Matrix) -> Matrix:
    with np.errstate(over="ignore"):
        probability: Matrix = 1 / (1 + np.exp(-logit))
    return probability


def encode(values: Matrix, features: list[str], inputs: pl.DataFrame) -> Matrix:
    """A column for each model input: an indicator of one level, or a number."""
    columns = []
    for feature, level in inputs.select("feature", "level_number").rows():
        column = values[:, features.index(feature)]
        columns.append(column if level is None else column == level)
    return np.column_stack(columns).astype(np.float64, copy=False)


def standardise(values: Matrix, features: list[str], scaling: pl.DataFrame) -> Matrix:
    centred = encode(values, features, scaling) - scaling["mean"].to_numpy()
    inputs: Matrix = centred / scaling["deviation"].to_numpy()
    return inputs


def by_feature(features: list[str], scaling: pl.DataFrame, column: str, default: float) -> Matrix:
    known = dict(scaling.select("feature", column).drop_nulls().rows())
    return np.array([known.get(feature, default) for feature in features], dtype=np.float64)


def filled(values: Matrix, features: list[str], scaling: pl.DataFrame) -> Matrix:
    return np.where(np.isnan(values), by_feature(features, scaling, "fill", 0), values)


def capped(values: Matrix, features: list[str], scaling: pl.DataFrame) -> Matrix:
    cut: Matrix = np.minimum(values, by_feature(features, scaling, "cap", np.inf))
    return cut
