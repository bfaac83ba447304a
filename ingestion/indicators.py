"""Reads one category from the columns of 0 and 1 that a file holds it as."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from ingestion.cells import Column

WITHOUT_A_COLUMN = ("other", "none of these")


def read_indicators(name: str, indicators: Mapping[str, str], columns: Mapping[str, Column]) -> Column:
    """Give the category as a column of its own. It is a gap where one of the indicators is."""
    named = {level: columns[source] for level, source in indicators.items() if source}
    flags = np.column_stack([column.numbers().to_numpy() for column in named.values()])
    for column, own, so_far in zip(named.values(), flags.T, np.nancumsum(flags, axis=1).T, strict=True):
        column.refuse(
            pl.Series((own != 0) & (own != 1) & ~np.isnan(own)), f"and an indicator of {name!r} is 0 or 1"
        )
        column.refuse(pl.Series(so_far > 1), f"and so is another indicator of {name!r}. At most one may be")
    rest = next(it for it in (*indicators, *WITHOUT_A_COLUMN) if it not in named)
    places = np.select([np.isnan(flags).any(axis=1), ~flags.any(axis=1)], [0, 1], flags.argmax(axis=1) + 2)
    return replace(next(iter(named.values())), name=name).with_cells(
        pl.Series(["", rest, *named]).gather(places)
    )
