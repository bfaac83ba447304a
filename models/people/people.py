"""Some of a setting's people: who they are, and their values."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from models.frames import Mask, Places, Rows, Vector
from models.people.columns import Columns


@dataclass(frozen=True)
class People:
    records: pl.DataFrame
    """Rows of `records` or of `agents`."""

    features: pl.DataFrame
    """What each column is: the setting's rows of `data_columns`, by name."""

    columns: Columns

    def __len__(self) -> int:
        return self.records.height

    @property
    def is_labelled(self) -> Mask:
        return self.records["is_favourable"].is_not_null().to_numpy()

    @property
    def weights(self) -> Vector:
        """How many people each row stands for."""
        return weights_of(self.records)

    @property
    def is_weighted(self) -> bool:
        return "sample_weight" in self.records.columns and bool(self.records["sample_weight"].count())

    @property
    def has_persons(self) -> bool:
        return "person_identity" in self.records.columns and bool(self.records["person_identity"].count())

    def worth(self, rows: Rows = slice(None)) -> float:
        """Count how many independent people these rows are worth, with their weights and their repeats.

        It is Kish's effective size over persons, which is cautious where one person's rows differ.
        """
        weights = self.weights[rows]
        if self.has_persons:
            persons = self.records["person_identity"].to_numpy()[rows]
            weights = np.bincount(np.unique(persons, return_inverse=True)[1], weights).astype(float)
        return float(weights.sum() ** 2 / (weights**2).sum()) if len(weights) else 0.0

    def folds(self, count: int) -> Places:
        """Deal the rows into folds, with those of one person together."""
        numbers = self.records["record_number"].cast(pl.UInt64)
        persons = self.records.get_column("person_identity", default=numbers).fill_null(numbers)
        return (persons % count).to_numpy().astype(np.intp)

    @property
    def labelled(self) -> Self:
        return self.take(self.is_labelled) if self.records["is_favourable"].has_nulls() else self

    def first(self, count: int | None) -> Self:
        return self.take(slice(count))

    def followed_by(self, others: Self) -> Self:
        records, columns = (
            pl.concat([self.records, others.records]),
            Columns.concat([self.columns, others.columns]),
        )
        return replace(self, records=records, columns=columns)

    def take(self, rows: Rows) -> Self:
        return replace(
            self, records=self.records[np.arange(len(self))[rows]], columns=self.columns.take(rows)
        )


def weights_of(records: pl.DataFrame) -> Vector:
    weights = records.get_column("sample_weight", default=pl.repeat(1.0, records.height, eager=True))
    return weights.cast(pl.Float64).fill_null(1).to_numpy()


def quantile(values: Vector, weights: Vector, share: float | Vector) -> Vector:
    """Find the lowest value at or under which this share of the weight lies."""
    return np.asarray(np.quantile(values, share, weights=weights, method="inverted_cdf"))
