"""Turns features' values into a network's inputs: gaps filled, outliers capped, and all standardised."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from models.errors import InputError
from models.frames import Matrix, Row
from models.population import Population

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
    features: list[str]
    """The columns of the values that it is given."""

    inputs: pl.DataFrame
    """The rows of `policy_scaling`, in order: one for each number, and for each category but the first."""

    @classmethod
    def fit(cls, training: Population, is_capped: bool) -> Self:
        """Measure each input's fill, cap, mean, deviation and extent on the training rows."""
        rows: list[Row] = []
        for feature in training.features.filter("is_in_model").rows(named=True):
            column = training.values[:, training.names.index(name := feature["feature"])]
            if not len(known := column[~np.isnan(column)]):
                raise InputError(f"{name!r} is a gap in every row that the policies would be trained on.")
            if feature["is_categorical"]:
                commonest = float(np.bincount(known.astype(int)).argmax())
                levels = range(1, len(feature["levels"]))
                rows += [{"feature": name, "level_number": level, "fill": commonest} for level in levels]
            else:
                cap = np.quantile(known, CAP_QUANTILE) if is_capped else None
                cap = np.ceil(cap) if cap is not None and feature["is_integer"] else cap
                median = np.quantile(known, 0.5, method="lower")
                rows.append({"feature": name, "fill": median, "cap": cap} | _extent(known))
        schema = {"feature": pl.String, "level_number": pl.Int64, "fill": pl.Float64, "cap": pl.Float64}
        inputs = pl.DataFrame(rows, schema | EXTENT).with_row_index("input_number", offset=1)

        partial = cls(training.names, inputs)
        encoded = partial.encode(partial.cap(partial.fill(training.values)))
        # A constant input must standardise to exactly 0, which rounding in its mean would spoil.
        is_constant = np.ptp(encoded, axis=0) == 0
        mean = np.where(is_constant, encoded[0], encoded.mean(axis=0))
        deviation = np.where(is_constant, 1.0, encoded.std(axis=0))
        return replace(partial, inputs=inputs.with_columns(mean=mean, deviation=deviation))

    @property
    def extents(self) -> pl.DataFrame:
        """For each numeric feature, the values that the training rows show to be possible."""
        return self.inputs.filter(pl.col("level_number").is_null()).select("feature", *EXTENT)

    def by_feature(self, column: str, default: float) -> Matrix:
        """Give one of the measures for each feature, or the default where it has none."""
        known = dict(self.inputs.select("feature", column).drop_nulls().rows())
        return np.array([known.get(feature, default) for feature in self.features], dtype=np.float64)

    def fill(self, values: Matrix) -> Matrix:
        return np.where(np.isnan(values), self.by_feature("fill", 0), values)

    def cap(self, values: Matrix) -> Matrix:
        cut: Matrix = np.minimum(values, self.by_feature("cap", np.inf))
        return cut

    def encode(self, values: Matrix) -> Matrix:
        """Make a column for each input: an indicator of one level, or a number."""
        columns = []
        for feature, level in self.inputs.select("feature", "level_number").rows():
            column = values[:, self.features.index(feature)]
            columns.append(column if level is None else column == level)
        return np.column_stack(columns).astype(np.float64, copy=False)

    def standardise(self, values: Matrix) -> Matrix:
        centred = self.encode(values) - self.inputs["mean"].to_numpy()
        inputs: Matrix = centred / self.inputs["deviation"].to_numpy()
        return inputs


def _extent(known: Matrix) -> Row:
    values = np.unique(known)
    return {
        "least": values[0],
        "greatest": values[-1],
        "is_whole": bool((values == values.round()).all()),
        "distinct_values": values.tolist() if len(values) <= FEW_VALUES else None,
    }
