"""Reads a points scorecard: a table with a row for each input, bin or value, and its points."""

import json
from pathlib import Path

from ingestion.cells import columns_of
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query
from models.errors import InputError, listing
from models.policy.user.card_bins import CardRow
from models.spelling import is_summary
from models.study.source import Format

HEADINGS = {
    "input": ("input", "variable", "feature", "characteristic", "name"),
    "bin": ("bin", "value", "attribute"),
    "points": ("points", "score"),
}
COUNT = "count"


def read_card(path: Path) -> tuple[CardRow, ...]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. See the setting's policy.points.")
    if path.suffix.casefold() == ".json":
        return _read_json(path)
    [table, *others] = read_tables(path, Query([COUNT, *(it for names in HEADINGS.values() for it in names)]))
    columns = columns_of(table, Format())
    found = {role: [columns[name] for name in names if name in columns] for role, names in HEADINGS.items()}
    if others or not all(found.values()):
        raise InputError(
            f"{path}: a points card is one table with the columns input, bin and points. "
            f"This has {listing(table.header)}."
        )
    points = found["points"][0].numbers()
    counts = columns[COUNT].cells.cast(float, strict=False) if COUNT in columns else [None] * len(points)
    bins = [next(filter(None, cells), "") for cells in zip(*(it.cells for it in found["bin"]), strict=True)]
    # A spreadsheet often names an input only in the first of its rows.
    rows, name = [], ""
    cells = zip(found["input"][0].cells, bins, points, counts, strict=True)
    for number, (stated, text, earned, count) in enumerate(cells, start=1):
        place = f"{table.place}: data row {number}"
        if name and not (stated or text):
            raise InputError(
                f"{place} has neither an input nor a bin. Write `missing` for a gap's bin, `base` for the "
                "input of the points that everyone gets, or `total` for a row to pass over."
            )
        name = stated or name
        if earned is not None:
            rows.append(CardRow(name, text, earned, place, count))
        elif not (is_summary(name) or is_summary(text)):
            raise InputError(f"{place}: the bin {text!r} has no points, and every row needs its points.")
    return tuple(rows)


def _read_json(path: Path) -> tuple[CardRow, ...]:
    """Read a card as toad exports it."""
    try:
        card = json.loads(path.read_bytes())
        return tuple(
            CardRow(name, text, float(points), f"{path}: {name}")
            for name, bins in card.items()
            for text, points in bins.items()
        )
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f'{path}: a card in JSON is written {{"income": {{"[0 ~ 30)": 12}}}}.') from error
