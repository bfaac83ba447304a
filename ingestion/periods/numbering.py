"""Numbers the texts of later applications as the stress test's were numbered, so that the policy reads them.

A text that the stress test never saw gets a new number where the policy can take it. Otherwise its row is
left out, since any score for it would be a guess.
"""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Row, Vector, stack
from models.people.columns import Columns
from models.people.people import People
from models.spelling import TRUTH, canonical, is_boolean_in_words

FIRST_NUMBER = 2**30
"""Their record numbers start here, so that none is taken for an agent's."""


@dataclass(frozen=True)
class Numbered:
    people: People
    """Their `features` have any new levels, and their records a `reason` if they must be left out."""

    spellings: pl.DataFrame


def number_rows(
    rows: pl.DataFrame, features: pl.DataFrame, spellings: pl.DataFrame, takes_new: Container[str]
) -> Numbered:
    """Turn rows of `read_applications` into people. `features` and `spellings` are the stress test's."""
    values, spelt, described, reasons = {}, {}, [], [pl.lit(None, pl.String)]
    for feature in features.rows(named=True):
        name = feature["feature"]
        cells = rows.get_column(f"value {name}", default=pl.repeat(np.nan, rows.height, eager=True))
        if feature["is_categorical"] and cells.dtype == pl.String:
            numbers, feature = _number_texts(cells, feature, name in takes_new)
            reason = f"{feature['source_column']!r} is '" + cells + "', which the policy does not know"
            reasons.append(pl.when(numbers.is_null()).then(reason))
            cells = numbers
        values[name] = cells.cast(pl.Float64).to_numpy()
        described.append(feature)
        if feature["is_in_model"] and f"written {name}" in rows.columns:
            known, written = spellings.filter(feature=name), rows[f"written {name}"]
            spelt[name], new = _spell(written, values[name], feature, known, name in takes_new)
            spellings = stack([spellings, new])
    records = rows.select(pl.exclude("^(value|written) .*$"), reason=pl.coalesce(reasons))
    records = records.with_row_index("record_number", FIRST_NUMBER)
    return Numbered(
        People(records, pl.DataFrame(described, features.schema), Columns(values, spelt)), spellings
    )


def _number_texts(cells: pl.Series, feature: Row, takes_new: bool) -> tuple[pl.Series, Row]:
    is_yes_or_no = is_boolean_in_words(feature["levels"])

    def key(text: str) -> object:
        return TRUTH.get(canonical(text), canonical(text)) if is_yes_or_no else canonical(text)

    levels, texts = {key(it): it for it in feature["levels"]}, cells.drop_nulls().unique().sort()
    for text in texts if takes_new else ():
        levels.setdefault(key(text), text)
    places = {level: place for place, level in enumerate(levels)}
    numbers = pl.Series([places.get(key(it)) for it in texts], dtype=pl.Float64)
    found = cells.replace_strict(texts, numbers, default=None, return_dtype=pl.Float64)
    return found, feature | {"levels": [*levels.values()]}


def _spell(
    written: pl.Series, values: Vector, feature: Row, known: pl.DataFrame, takes_new: bool
) -> tuple[Vector, pl.DataFrame]:
    """Give each cell's spelling number, and the new spellings. Without one, a text has its level's usual."""
    cells = pl.DataFrame({"written": written, "value": values}, nan_to_null=True)
    new = cells.filter(pl.col("value").is_null() | (takes_new and bool(feature["levels"])))
    new = new.join(known, "written", "anti").unique("written").sort("written")
    new = new.with_row_index("spelling_number", known.height).with_columns(feature=pl.lit(feature["feature"]))
    numbers = stack([known, new]).select("written", "spelling_number")
    found = cells.join(numbers, "written", "left", maintain_order="left")["spelling_number"]
    return found.cast(pl.Float64).to_numpy(), new
