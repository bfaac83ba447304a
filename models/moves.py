"""How effort moves an agent's features, and how far they can really go."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Mask, Matrix

ROUNDING = 1e-9
"""A move this near to a whole step or to a bound has reached it."""

DIGITS = 12
"""A move to 0.3 arrives there but for rounding, which a tree's cut or a bin's edge would notice."""


@dataclass(frozen=True)
class Grain:
    """How finely a user's model or card sees one feature. A move ends on the last step that it paid for."""

    is_stepped: bool = False
    """Whether it sees only whole numbers."""

    stops: list[float] | None = None
    """In order, the only values that it knows, if it knows only some."""

    def reached(self, start: Matrix, end: Matrix) -> Matrix:
        if self.stops:
            stops = np.array(self.stops)
            below = stops[np.maximum(np.searchsorted(stops, end + ROUNDING) - 1, 0)]
            above = stops[np.minimum(np.searchsorted(stops, end - ROUNDING), len(stops) - 1)]
            return np.asarray(np.where(end > start, np.maximum(below, start), np.minimum(above, start)))
        if self.is_stepped:
            steps: Matrix = np.trunc(end - start + np.sign(end - start) * ROUNDING)
            return start + steps
        size = np.maximum(np.maximum(np.abs(start), np.abs(end)), 1e-200)
        scale = 10 ** np.clip(DIGITS - np.ceil(np.log10(size)), 0, None)
        return np.where(end == start, start, np.round(end * scale) / scale)

    def neighbours(self, start: Matrix, distance: float) -> tuple[Matrix, Matrix]:
        """Find a value below each and one above, about this far off, that the model can tell from it."""
        if not self.stops:
            distance = max(round(distance), 1) if self.is_stepped else distance
            return start - distance, start + distance
        stops = np.array(self.stops)
        count = max(round(distance / np.diff(stops).mean()), 1) if len(stops) > 1 else 0
        place = np.searchsorted(stops, start)
        return stops.take(place - count, mode="clip"), stops.take(place + count, mode="clip")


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
        """Take the features by name, and the size of the unit that each one's conversion is in."""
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

        self.stride: Matrix = np.where(self.is_category, 1, self.conversion * units[self.columns])
        """How far one unit of effort moves each feature, in the feature's own units."""

        self.grains = [grains.get(name, Grain()) for name in self.modifiable] if grains else []
        """There are none under a linear policy, which sees every fraction."""

        self.low: Matrix = features["min_value"].cast(float).fill_null(-np.inf).to_numpy()
        self.high: Matrix = features["max_value"].cast(float).fill_null(np.inf).to_numpy()
        self._way = features["direction"].replace_strict({"any": 0, "up": 1, "down": -1}).to_numpy()

    def apply(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Move each agent to `x + w ⊙ e`, or to the last whole step before it."""
        moved = values.copy()
        starts = np.asfortranarray(values[:, self.columns])  # so that each feature lies together in memory
        ends = np.asfortranarray(starts + efforts * self.stride)
        for number, grain in enumerate(self.grains):
            ends[:, number] = grain.reached(starts[:, number], ends[:, number])
        moved[:, self.columns] = ends
        return moved

    def towards(self, values: Matrix, aims: Matrix) -> Matrix:
        """Find the effort that reaches each aim. It is 0 where there is none."""
        return np.asarray(np.nan_to_num((aims - values[:, self.columns]) / self.stride))

    def charged(self, efforts: Matrix) -> Matrix:
        """Put each switch's own effort in the place of its distance."""
        return np.where(self.is_category & (np.abs(efforts) > 0), self.switch_effort, efforts)

    def length(self, efforts: Matrix) -> Matrix:
        return np.asarray(np.linalg.norm(self.charged(efforts), axis=1))

    def trim(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Drop the part of each effort that goes beyond its last whole step, and so buys nothing."""
        trimmed = efforts.copy()
        for number, grain in enumerate(self.grains):
            if grain.is_stepped or grain.stops:
                start, stride = values[:, self.columns[number]], self.stride[number]
                end = grain.reached(start, start + efforts[:, number] * stride)
                trimmed[:, number] = np.nan_to_num(end - start) / stride
        return trimmed

    def clip(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Stop each effort where its feature meets a bound."""
        start = values[:, self.columns]
        least, most = np.fmin(self.low - start, 0), np.fmax(self.high - start, 0)
        return self.trim(values, np.clip(efforts, least / self.stride, most / self.stride))

    def project(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Keep the part of each effort that can be used: within bounds, the right way, in whole steps."""
        efforts = self.clip(values, np.where(efforts * self._way < 0, 0, efforts))
        steps = np.trunc(efforts * self.stride + np.sign(efforts) * ROUNDING)
        return np.where(self.is_integer, steps / self.stride, efforts) + 0.0

    def usable(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Give the effort that is really made, and charged."""
        if self.destinations:
            efforts = np.where(self._is_barred(values, efforts), 0, efforts)
        return self.project(values, efforts) if self.is_feasible else self.off_gaps(values, efforts)

    def off_gaps(self, values: Matrix, efforts: Matrix) -> Matrix:
        """Put 0 wherever the feature is a gap."""
        return np.where(np.isnan(values[:, self.columns]), 0, efforts)

    def is_out_of_range(self, values: Matrix, efforts: Matrix) -> Mask:
        end, slack = values[:, self.columns] + efforts * self.stride, ROUNDING * self.stride
        return np.asarray(((end < self.low - slack) | (end > self.high + slack)).any(axis=1))

    def is_wrong_way(self, values: Matrix, efforts: Matrix) -> Mask:
        return np.asarray(((efforts * self._way < 0) | self._is_barred(values, efforts)).any(axis=1))

    def _is_barred(self, values: Matrix, efforts: Matrix) -> Mask:
        """Find the switches to a category that is not among the destinations."""
        is_barred = np.zeros(efforts.shape, dtype=bool)
        for number, destinations in self.destinations.items():
            end = values[:, self.columns[number]] + efforts[:, number]
            is_barred[:, number] = (efforts[:, number] != 0) & ~np.isin(end, destinations) & ~np.isnan(end)
        return is_barred
