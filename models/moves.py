"""How effort moves an agent's features, and how far they can really go."""

import numpy as np
import polars as pl

from models.frames import Mask, Matrix

ROUNDING = 1e-9
"""A move this near to a whole step or to a bound has reached it."""


class Moves:
    """Efforts have a column for each of `modifiable`, and values one for each of the setting's features."""

    def __init__(
        self, features: pl.DataFrame, units: Matrix, is_feasible: bool = False, effort_limit: float = 1.0
    ) -> None:
        """Take the features by name, and the size of the unit that each one's conversion is in."""
        self.is_feasible, self.effort_limit = is_feasible, effort_limit
        features = features.with_row_index("column").filter(role="modifiable")
        self.modifiable: list[str] = features["feature"].to_list()
        self.columns: list[int] = features["column"].to_list()
        self.conversion: Matrix = features["conversion"].to_numpy()
        self.is_causal: Mask = features["is_causal"].to_numpy()
        self.is_integer: Mask = features["is_integer"].to_numpy()

        self.stride: Matrix = self.conversion * units[self.columns]
        """How far one unit of effort moves each feature, in the feature's own units."""

        self.low: Matrix = features["min_value"].cast(float).fill_null(-np.inf).to_numpy()
        self.high: Matrix = features["max_value"].cast(float).fill_null(np.inf).to_numpy()
        self._way = features["direction"].replace_strict({"any": 0, "up": 1, "down": -1}).to_numpy()

    def apply(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Move each agent to `x + w ⊙ e`."""
        moved = values.copy()
        moved[:, self.columns] += efforts * self.stride
        return moved

    def clip(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Stop each effort where its feature meets a bound."""
        start = values[:, self.columns]
        least, most = np.minimum(self.low - start, 0), np.maximum(self.high - start, 0)
        return np.clip(efforts, least / self.stride, most / self.stride)

    def project(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Keep the part of each effort that can be used: within bounds, the right way, in whole steps."""
        efforts = self.clip(values, np.where(efforts * self._way < 0, 0, efforts))
        steps = np.trunc(efforts * self.stride + np.sign(efforts) * ROUNDING)
        return np.where(self.is_integer, steps / self.stride, efforts) + 0.0

    def usable(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Give the effort that is really made, and charged."""
        return self.project(values, efforts) if self.is_feasible else efforts

    def is_out_of_range(self, values: Matrix, efforts: Matrix) -> Mask:
        end, slack = self.apply(values, efforts)[:, self.columns], ROUNDING * self.stride
        return np.asarray(((end < self.low - slack) | (end > self.high + slack)).any(axis=1))

    def is_wrong_way(self, efforts: Matrix) -> Mask:
        return np.asarray((efforts * self._way < 0).any(axis=1))
