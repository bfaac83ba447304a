"""Reads the columns that say how the rows were drawn: their weights, and whose they are."""

import polars as pl

from ingestion.cells import Column
from models.errors import InputError


def read_weights(column: Column, is_wanted: pl.Series) -> pl.Series:
    """Read how many people each row stands for. Only the rows that pass the filters need a weight."""
    weights = column.numbers().cast(pl.Float64)
    column.refuse(weights.is_null() & is_wanted, "which is a gap, and every row needs a weight")
    column.refuse((weights < 0) & is_wanted, "and a weight cannot be negative")
    return weights


def read_persons(column: Column, is_wanted: pl.Series) -> pl.Series:
    persons = plain_ids(column.text())
    column.refuse(persons.is_null() & is_wanted, "which is a gap, and every row needs a person")
    return persons


def plain_ids(ids: pl.Series) -> pl.Series:
    """Write `007` and `7.0` as `7`, since pandas and spreadsheets turn one into another on saving a file."""
    return ids.str.replace(r"^0*(\d+?)(\.0+)?$", "$1")


def check_sides(kept: pl.DataFrame, column: str) -> None:
    """Refuse a `holdout` that parts one person's rows, since a model would be tested on whom it knows."""
    parted = kept.filter(pl.col("is_held_out").n_unique().over("person") > 1)
    if parted.height:
        file, row, person = parted.select("file", "data_row", "person").row(0)
        raise InputError(
            f"{file}: data row {row}: the person {column!r} is {person!r}, who has rows on both sides of the "
            f"`holdout`, as {parted['person'].n_unique():,} people have in all. Put each person on one side, "
            "or remove `holdout`."
        )
