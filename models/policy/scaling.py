"""Turns features' values into a network's inputs: gaps filled, outliers capped, and all standardised."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from models.errors import InputError
from models.frames import Matrix, Row, Vector
from models.people.columns import Columns
from models.people.people import People, quantile
from models.study.inputs import MOST_CATEGORIES

CAP_QUANTILE = 0.99
FEW_VALUES = 12
"""A column with at most so many values moves among them."""

EXTENT: dict[str, Any] = {
    "least": pl.Float64,
    "greatest": pl.Float64,
    "is_whole": pl.Boolean,
    "distinct_values": pl.List(pl.Float64),
}


@dataclass(frozen=True)
class Scaling:
    inputs: pl.DataFrame
    """The rows of `policy_scaling`, in order: one for each number, and for each category but the first."""

    @classmethod
    def fit(cls, training: People, is_capped: bool) -> Self:
        """Measure each input's fill, cap, mean, deviation and extent on the training rows."""
        rows: list[Row] = []
        weights = training.weights if training.is_weighted else None
        for feature in training.features.filter("is_in_model").rows(named=True):
            column = training.columns[name := feature["feature"]]
            if not len(known := column[~np.isnan(column)]):
                raise InputError(f"{name!r} is a gap in every row that the policies would be trained on.")
            own = None if weights is None else weights[~np.isnan(column)]
            if feature["is_categorical"]:
                commonest = float(np.bincount(known.astype(int), own).argmax())
                # Of a date or a postcode, which only a user's model can read, one level stands for all.
                count = len(feature["levels"])
                levels = range(1, count) if count <= MOST_CATEGORIES else [int(commonest)]
                rows += [{"feature": name, "level_number": level, "fill": commonest} for level in levels]
            else:
                cap = _quantile(known, own, CAP_QUANTILE, "linear") if is_capped else None
                cap = np.ceil(cap) if cap is not None and feature["is_integer"] else cap
                median = _quantile(known, own, 0.5, "lower")
                rows.append({"feature": name, "fill": median, "cap": cap} | _extent(known))
        schema = {"feature": pl.String, "level_number": pl.Int64, "fill": pl.Float64, "cap": pl.Float64}
        inputs = pl.DataFrame(rows, schema | EXTENT).with_row_index("input_number", offset=1)

        encoded = cls(inputs)._encode(training.columns, is_capped)
        # A constant input must standardise to exactly 0, which rounding in its mean would spoil.
        is_constant = np.ptp(encoded, axis=0) == 0
        mean = np.where(is_constant, encoded[0], np.average(encoded, axis=0, weights=weights))
        encoded -= mean
        deviation = np.sqrt(np.average(np.square(encoded, out=encoded), axis=0, weights=weights))
        return cls(inputs.with_columns(mean=mean, deviation=np.where(is_constant, 1.0, deviation)))

    @cached_property
    def by_feature(self) -> dict[str, Row]:
        return {row["feature"]: row for row in self.inputs.rows(named=True)}

    def fill(self, columns: Columns) -> Columns:
        gaps = {name: is_gap for name in self.by_feature if (is_gap := np.isnan(columns[name])).any()}
        filled = {
            name: np.where(it, self.by_feature[name]["fill"], columns[name]) for name, it in gaps.items()
        }
        return columns.replacing(filled)

    def standardise(self, columns: Columns, is_capped: bool = True) -> Matrix:
        """Give a row for each person, and a column for each of `inputs`, in deviations from its mean."""
        encoded = self._encode(columns, is_capped)
        encoded -= self.inputs["mean"].to_numpy()
        encoded /= self.inputs["deviation"].to_numpy()
        return encoded

    def _encode(self, columns: Columns, is_capped: bool) -> Matrix:
        filled, encoded = self.fill(columns), []
        for name, level, cap in self.inputs.select("feature", "level_number", "cap").rows():
            column = filled[name]
            if is_capped and cap is not None:
                column = column - columns.excess[name] if name in columns.excess else np.minimum(column, cap)
            encoded.append(column if level is None else column == level)
        return np.column_stack(encoded).astype(np.float64, copy=False)


def _quantile(
    known: Vector, weights: Vector | None, share: float, method: Literal["linear", "lower"]
) -> float:
    return float(
        np.quantile(known, share, method=method) if weights is None else quantile(known, weights, share)
    )


def _extent(known: Matrix) -> Row:
    values = np.unique(known)
    return {
        "least": values[0],
        "greatest": values[-1],
        "is_whole": bool((values == values.round()).all()),
        "distinct_values": values.tolist() if len(values) <= FEW_VALUES else None,
    }
