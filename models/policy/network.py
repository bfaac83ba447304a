"""A logistic regression or a small network, as the warehouse stores it.

Scores are computed from the stored parameters, never from a pickled estimator, so the tables are
the whole truth about such a policy.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from models.frames import Matrix

ROWS_AT_ONCE = 100_000
"""The hidden units of millions of rows would fill memory."""


@dataclass(frozen=True)
class Network:
    """ReLU layers that end in one logistic unit. A single layer is a logistic regression.

    Each layer's first row is its bias.
    """

    layers: list[Matrix]

    def __call__(self, inputs: Matrix) -> Matrix:
        return logistic(self.logit(inputs))

    def logit(self, inputs: Matrix) -> Matrix:
        parts = np.split(inputs, range(ROWS_AT_ONCE, len(inputs), ROWS_AT_ONCE))
        return np.concatenate([self._forward(part) for part in parts])

    def _forward(self, inputs: Matrix) -> Matrix:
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
    def from_frame(cls, parameters: pl.DataFrame, policy: str) -> Self | None:
        """Read one policy from `policy_parameters`. A user's saved model or function is not there."""
        ordered = parameters.filter(policy=policy).sort("layer", "input_number", "unit_number")
        layers = ordered.partition_by("layer")
        weights = [rows["weight"].to_numpy().reshape(-1, rows["unit_number"].n_unique()) for rows in layers]
        return cls(weights) if weights else None


def logistic(logit: Matrix) -> Matrix:
    with np.errstate(over="ignore"):
        probability: Matrix = 1 / (1 + np.exp(-logit))
    return probability


def log_odds(scores: Matrix) -> Matrix:
    scores = scores.clip(1e-15, 1 - 1e-15)
    return np.asarray(np.log(scores / (1 - scores)))
