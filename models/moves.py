"""How effort moves an agent's features, and how far they can really go."""

import numpy as np
import numpy.typing as npt

from models.frames import Frames, Matrix
from models.network import by_feature
from models.population import feature_names

Flags = npt.NDArray[np.bool_]

ROUNDING = 1e-9
"""A move this near to a whole step or to a bound has reached it."""


class Moves:
    """Efforts have a column for each of `modifiable`, and values one for each of the setting's features."""

    def __init__(self, tables: Frames) -> None:
        features = tables["features"].filter(role="modifiable").sort("feature")
        self.modifiable: list[str] = features["feature"].to_list()
        self.columns = [feature_names(tables).index(name) for name in self.modifiable]
        self.conversion: Matrix = features["conversion"].to_numpy()
        self.is_causal: Flags = features["is_causal"].to_numpy()
        self.is_integer: Flags = features["is_integer"].to_numpy()

        is_raw = tables["settings"]["units"].item() == "raw"
        deviations = by_feature(self.modifiable, tables["policy_scaling"], "deviation", 1)
        self.stride: Matrix = self.conversion * (1 if is_raw else deviations)
        """How far one unit of effort moves each feature, in the feature's own units."""

        self.low: Matrix = features["min_value"].cast(float).fill_null(-np.inf).to_numpy()
        self.high: Matrix = features["max_value"].cast(float).fill_null(np.inf).to_numpy()
        self._way = features["direction"].replace_strict({"any": 0, "up": 1, "down": -1}).to_numpy()

    def apply(self, values: Matrix, efforts: Matrix) -> Matrix:
        """`x + w ⊙ e`."""
        moved = values.copy()
        moved[:, self.columns] += efforts * self.stride
        return moved

    def clip(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Each effort, stopped where its feature meets a bound."""
        start = values[:, self.columns]
        least, most = np.minimum(self.low - start, 0), np.maximum(self.high - start, 0)
        return np.clip(efforts, least / self.stride, most / self.stride)

    def project(self, values: Matrix, efforts: Matrix) -> Matrix:
        """The part of each effort that can be used. What does not buy a whole step of an integer is not."""
        efforts = self.clip(values, np.where(efforts * self._way < 0, 0, efforts))
        steps = np.trunc(efforts * self.stride + np.sign(efforts) * ROUNDING)
        return np.where(self.is_integer, steps / self.stride, efforts) + 0.0

    def is_out_of_range(self, values: Matrix, efforts: Matrix) -> Flags:
        end, slack = self.apply(values, efforts)[:, self.columns], ROUNDING * self.stride
        return np.asarray(((end < self.low - slack) | (end > self.high + slack)).any(axis=1))

    def is_wrong_way(self, efforts: Matrix) -> Flags:
        return np.asarray((efforts * self._way < 0).any(axis=1))
