"""Fitted policies, as the warehouse stores them, and how they score and move agents.

Scores are computed from the stored parameters, never from a pickled estimator, so the tables are
the whole truth about a policy.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from models.frames import Frames, Matrix
from models.population import agent_values, feature_names


@dataclass(frozen=True)
class Network:
    """ReLU layers that end in one logistic unit. A single layer is a logistic regression.

    Each layer's first row is its bias.
    """

    layers: list[Matrix]

    def __call__(self, inputs: Matrix) -> Matrix:
        for layer in self.layers[:-1]:
            inputs = np.maximum(layer[0] + inputs @ layer[1:], 0)
        logit = (self.layers[-1][0] + inputs @ self.layers[-1][1:])[:, 0]
        probability: Matrix = np.exp(-np.logaddexp(0, -logit))
        return probability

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


def encode(values: Matrix, features: list[str], inputs: pl.DataFrame) -> Matrix:
    """A column for each model input: an indicator of one level, or a number cut at its cap."""
    columns = []
    for feature, level, cap in inputs.select("feature", "level_number", "cap").rows():
        column = values[:, features.index(feature)]
        columns.append(column == level if level is not None else np.clip(column, None, cap))
    return np.column_stack(columns).astype(np.float64)


def standardise(values: Matrix, features: list[str], scaling: pl.DataFrame) -> Matrix:
    centred = encode(values, features, scaling) - scaling["mean"].to_numpy()
    inputs: Matrix = centred / scaling["deviation"].to_numpy()
    return inputs


class Policies:
    """The policy `f` and the truth `h` of one setting, and its agents as they see them.

    Efforts have a column for each of `modifiable`.
    """

    def __init__(self, tables: Frames) -> None:
        self.f = Network.from_frame(tables["policy_parameters"], "f")
        self.h = Network.from_frame(tables["policy_parameters"], "h")
        scaling = tables["policy_scaling"].sort("input_number")
        self.agents = standardise(agent_values(tables), feature_names(tables), scaling)

        moved = scaling.join(tables["features"].filter(role="modifiable"), on="feature").sort("feature")
        self.modifiable: list[str] = moved["feature"].to_list()
        self.conversion: Matrix = moved["conversion"].to_numpy()
        self.is_causal = moved["is_causal"].to_numpy()
        self._columns = moved["input_number"].to_numpy() - 1
        is_raw = tables["settings"]["units"].item() == "raw"
        self._deviations_per_unit = 1 / moved["deviation"].to_numpy() if is_raw else np.ones(moved.height)

    def move(self, inputs: Matrix, efforts: Matrix) -> Matrix:
        """`x + w ⊙ e`, on standardised inputs. The result is not capped again."""
        moved = inputs.copy()
        moved[:, self._columns] += efforts * self.conversion * self._deviations_per_unit
        return moved

    def slope(self, inputs: Matrix) -> Matrix:
        """Each agent's gradient of `f`'s logit, per unit of each modifiable feature.

        It points where `f`'s own gradient does, and does not underflow where `f` is nearly 0 or 1.
        """
        coefficients = self.f.layers[0][1:, 0]
        return np.tile(coefficients[self._columns] * self._deviations_per_unit, (len(inputs), 1))
