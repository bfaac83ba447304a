"""How effort moves an agent's features, and how far they can really go."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from models.frames import Mask, Matrix, Row
from models.grain import ROUNDING, Grain


class Moves:
    """Efforts have a column for each of `modifiable`, and values one for each of the setting's features.

    A value that is NaN is a gap, and never moves. For a categorical feature, an "effort" is the number of
    places from the old category to the new one, and `charged` gives what that switch counts as.
    """

    def __init__(
        self,
        features: pl.DataFrame,
        units: Matrix,
        is_feasible: bool = False,
        effort_limit: float = 1.0,
        grains: Mapping[str, Grain] | None = None,
    ) -> None:
        """Take the features by name with their extents in the data, and the size of each one's unit.

        `grains` are how finely a user's model sees them. A linear policy has none, and sees every fraction.
        """
        self.is_feasible, self.effort_limit = is_feasible, effort_limit
        features = features.with_row_index("column").filter(role="modifiable")
        self.modifiable: list[str] = features["feature"].to_list()
        self.columns: list[int] = features["column"].to_list()
        self.conversion: Matrix = features["conversion"].to_numpy()
        self.is_causal: Mask = features["is_causal"].to_numpy()
        self.is_integer: Mask = features["is_integer"].to_numpy()

        self.switch_effort: Matrix = features["switch_effort"].cast(float).to_numpy()
        self.is_category: Mask = ~np.isnan(self.switch_effort)
        self.destinations: dict[int, list[int]] = {
            number: [row["levels"].index(level) for level in row["switch_to"]]
            for number, row in enumerate(features.rows(named=True))
            if self.is_category[number]
        }
        """For each categorical feature, the categories that can be switched to."""

        self.grains = {
            number: grain
            for number, row in enumerate(features.rows(named=True))
            if (grain := _grain(row, grains.get(row["feature"], Grain()) if grains else None, is_feasible))
        }

        self.stride: Matrix = np.where(self.is_category, 1, self.conversion * units[self.columns])
        """How far one unit of effort moves each feature in its own units, but see `strides`."""

        is_open = ~(self.is_category | features["is_conversion_stated"].to_numpy())
        self._eased = [it for it in self._with_steps if is_feasible and is_open[it]]

        self.low: Matrix = _bound(features, "min_value", "least", -np.inf)
        self.high: Matrix = _bound(features, "max_value", "greatest", np.inf)
        self._way = features["direction"].replace_strict({"any": 0, "up": 1, "down": -1}).to_numpy()

    @property
    def non_causal(self) -> list[str]:
        return [
            name for name, is_causal in zip(self.modifiable, self.is_causal, strict=True) if not is_causal
        ]

    @property
    def step_efforts(self) -> dict[int, float]:
        """For each numeric feature that moves in steps, about how much effort one is."""
        return {
            number: float(max(np.diff(self.grains[number].stops or [0, 1]), default=0) / self.stride[number])
            for number in self._with_steps
            if not self.is_category[number]
        }

    def strides(self, values: Matrix) -> Matrix:
        """Give each agent's stride. Unless the study says what effort buys, a step is within reach."""
        if not self._eased:
            return self.stride
        strides = np.tile(self.stride, (len(values), 1))
        for number in self._eased:
            down, up = (self.grains[number].step_from(values[:, self.columns[number]], it) for it in (-1, 1))
            strides[:, number] = np.fmax(strides[:, number], np.maximum(down, up) / self.effort_limit)
        return strides

    def apply(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Move each agent to `x + w ⊙ e`, or to the last whole step before it."""
        moved = values.copy()
        starts = np.asfortranarray(values[:, self.columns])  # so that each feature lies together in memory
        ends = np.asfortranarray(starts + efforts * self.strides(values))
        for number, grain in self.grains.items():
            ends[:, number] = grain.reached(starts[:, number], ends[:, number])
        moved[:, self.columns] = ends
        return moved

    def towards(self, values: Matrix, aims: Matrix) -> Matrix:
        """Find the effort that reaches each aim. It is 0 where there is none."""
        return np.asarray(np.nan_to_num((aims - values[:, self.columns]) / self.strides(values)))

    def charged(self, efforts: Matrix) -> Matrix:
        """Put each switch's own effort in the place of its distance."""
        return np.where(self.is_category & (np.abs(efforts) > 0), self.switch_effort, efforts)

    def length(self, efforts: Matrix) -> Matrix:
        return np.asarray(np.linalg.norm(self.charged(efforts), axis=1))

    def trim(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Drop the part of each effort that goes beyond its last whole step, and so buys nothing."""
        trimmed, strides = efforts.copy(), self.strides(values)
        for number in self._with_steps:
            start, stride = values[:, self.columns[number]], strides[..., number]
            end = self.grains[number].reached(start, start + efforts[:, number] * stride)
            trimmed[:, number] = np.nan_to_num(end - start) / stride
        return trimmed

    def clip(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Stop each effort where its feature meets a bound."""
        least, most = self._room(values)
        return self.trim(values, np.clip(efforts, least, most))

    def project(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Keep the part of each effort that can be used: within bounds, the right way, in whole steps."""
        return self.clip(values, np.where(efforts * self._way < 0, 0, efforts)) + 0.0

    def usable(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Give the effort that is really made, and charged."""
        if self.destinations:
            efforts = np.where(self._is_barred(values, efforts), 0, efforts)
        return self.project(values, efforts) if self.is_feasible else self.off_gaps(values, efforts)

    def off_gaps(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Put 0 wherever the feature is a gap."""
        return np.where(np.isnan(values[:, self.columns]), 0, efforts)

    def is_out_of_range(self, values: Matrix, efforts: Matrix) -> Mask:
        least, most = self._room(values)
        return np.asarray(((efforts < least - ROUNDING) | (efforts > most + ROUNDING)).any(axis=1))

    def is_wrong_way(self, values: Matrix, efforts: Matrix) -> Mask:
        return np.asarray(((efforts * self._way < 0) | self._is_barred(values, efforts)).any(axis=1))

    @property
    def _with_steps(self) -> list[int]:
        return [number for number, grain in self.grains.items() if grain.has_steps]

    def _room(self, values: Matrix) -> tuple[Matrix, Matrix]:
        """Find the efforts that meet the bounds. Whoever is beyond one already goes no further."""
        start, strides = values[:, self.columns], self.strides(values)
        return np.fmin(self.low - start, 0) / strides, np.fmax(self.high - start, 0) / strides

    def _is_barred(self, values: Matrix, efforts: Matrix) -> Mask:
        """Find the switches to a category that is not among the destinations."""
        is_barred = np.zeros(efforts.shape, dtype=bool)
        for number, destinations in self.destinations.items():
            end = values[:, self.columns[number]] + efforts[:, number]
            is_barred[:, number] = (efforts[:, number] != 0) & ~np.isin(end, destinations) & ~np.isnan(end)
        return is_barred


def _bound(features: pl.DataFrame, stated: str, in_data: str, otherwise: float) -> Matrix:
    return features.select(pl.coalesce(stated, in_data, otherwise).cast(float)).to_series().to_numpy()


def _grain(feature: Row, of_model: Grain | None, is_feasible: bool) -> Grain | None:
    """Find a feature's steps. Those of the data hold only for possible moves, and a model's always do."""
    if not is_feasible or (of_model and of_model.stops):
        return of_model
    is_whole, values = feature["is_integer"] or feature["is_whole"], feature["distinct_values"]
    # A count with few values can still reach a bound that the study sets beyond them.
    is_count = is_whole and bool(values) and (np.diff(values) == 1).all()
    if values and not (is_count or feature["levels"]):
        return Grain(stops=values)
    return Grain(is_stepped=True) if is_whole else of_model
