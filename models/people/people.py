"""Some of a setting's people: who they are, and their values."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from models.frames import Mask, Rows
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
    def labelled(self) -> Self:
        return self.take(self.is_labelled) if self.records["is_favourable"].has_nulls() else self

    def first(self, count: int | None) -> Self:
        return self.take(slice(count))

    def take(self, rows: Rows) -> Self:
        return replace(
            self, records=self.records[np.arange(len(self))[rows]], columns=self.columns.take(rows)
        )
