"""Keeps the cells as the file writes them, so that a user's policy can be given the user's own rows."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from ingestion.cells import Column
from ingestion.readers.table import PADDING
from models.frames import Frames

ROWS_TO_PROVE = 1000
"""So many rows are kept whole, for the check that the model scores them as we do."""


def file_columns(sources: Mapping[str, Column]) -> pl.DataFrame:
    """List every column of the first file, with the first of these features that is read from it."""
    table = next(iter(sources.values())).table
    rows: list[dict[str, Any]] = [
        {
            "position": number,
            "column_name": name.strip(PADDING),
            "feature": None,
            "is_int": False,
            "dtype": "float64",
        }
        for number, name in enumerate(table.header)
    ]
    for feature, column in reversed([*sources.items()]):
        is_digits = column.cells.str.contains(r"^[+-]?\d+$").fill_null(False)
        dtype = (
            "float32" if column.name in table.single_precision else "int64" if is_digits.all() else "float64"
        )
        is_int = (is_digits | column.gaps("na")).all()
        rows[table.positions[column.name]] |= {"feature": feature, "is_int": is_int, "dtype": dtype}
    return pl.DataFrame(rows, schema_overrides={"feature": pl.String})


def number_spellings(
    written: Mapping[str, pl.Series], values: Mapping[str, pl.Series], texts: set[str]
) -> tuple[list[pl.Series], Frames]:
    """Number each feature's spellings, commonest first, and give each record's number for each feature.

    A number needs no spelling unless it is a gap. The series are in the order of the records.
    """
    numbers, spellings = [], []
    for feature, value in values.items():
        cells = pl.DataFrame({"written": written[feature], "value": value.cast(pl.Float64)})
        is_spelt = pl.lit(feature in texts) | pl.col("value").is_null()
        distinct = cells.filter(is_spelt).group_by("written").agg(pl.first("value"), pl.len())
        distinct = distinct.sort("len", "written", descending=[True, False]).with_row_index("spelling_number")
        found = cells.join(
            distinct.select("written", "spelling_number"), "written", "left", maintain_order="left"
        )
        numbers.append(found["spelling_number"])
        spellings.append(distinct.with_columns(feature=pl.lit(feature)))
    first = [
        cells[:ROWS_TO_PROVE]
        .to_frame("written")
        .with_row_index("record_number", 1)
        .with_columns(feature=pl.lit(name))
        for name, cells in written.items()
    ]
    return numbers, {"spellings": pl.concat(spellings), "file_cells": pl.concat(first)}
