"""Moves between the warehouse's long tables and the matrices that models work on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

Frames = Mapping[str, pl.DataFrame]
"""One setting's rows of some tables, by the table's name."""

Row = dict[str, Any]

Vector = npt.NDArray[np.float64]
Matrix = npt.NDArray[np.float64]
Mask = npt.NDArray[np.bool_]
Places = npt.NDArray[np.intp]
Rows = slice | npt.NDArray[np.integer[Any] | np.bool_]


def to_long(keys: pl.DataFrame, features: Sequence[str], **matrices: Matrix) -> pl.DataFrame:
    """Lay matrices out as columns, with a row for each row of `keys` and each feature. NaN becomes null."""
    names = pl.DataFrame({"feature": features}, schema={"feature": pl.String})
    pairs = keys.join(names, how="cross", maintain_order="left_right")
    return pairs.with_columns(
        pl.Series(column, matrix.ravel(), dtype=pl.Float64, nan_to_null=True)
        for column, matrix in matrices.items()
    )


def to_matrix(keys: pl.DataFrame, features: Sequence[str], long: pl.DataFrame, column: str) -> Matrix:
    """Gather a row for each row of `keys` and a column for each feature, by name. A gap is NaN."""
    rows = long.join(keys.with_row_index("row"), on=keys.columns)
    columns = rows["feature"].cast(pl.Enum(features)).to_physical()
    matrix = np.full((keys.height, len(features)), np.nan, order="F")
    matrix[rows["row"].to_numpy(), columns.to_numpy()] = rows[column].to_numpy()
    if rows.height != matrix.size:
        raise ValueError(f"A row lacks the {column} of a feature.")
    return matrix


def stack(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Put frames one under another. There may be none."""
    return pl.concat([*parts] or [pl.DataFrame()], how="diagonal_relaxed")


def normalise(vectors: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros stays one."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit: Matrix = np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)
    return unit
