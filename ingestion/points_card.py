"""Reads a points scorecard: a table with a row for each input, bin or value, and its points."""

from pathlib import Path

from ingestion.cells import columns_of
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query
from models.errors import InputError, listing
from models.policy.user.card_bins import CardRow
from models.study.source import Format

HEADINGS = {
    "input": ("input", "variable", "feature", "characteristic"),
    "bin": ("bin", "value", "attribute"),
    "points": ("points",),
}


def read_card(path: Path) -> tuple[CardRow, ...]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. See the setting's policy.points.")
    [table, *others] = read_tables(path, Query([name for names in HEADINGS.values() for name in names]))
    columns = columns_of(table, Format())
    found = {role: [columns[name] for name in names if name in columns] for role, names in HEADINGS.items()}
    if others or not all(found.values()):
        raise InputError(
            f"{path}: a points card is one table with the columns input, bin and points. "
            f"This has {listing(table.header)}."
        )
    points = found["points"][0].numbers()
    found["points"][0].refuse(points.is_null(), "and every row needs its points")
    bins = [next(filter(None, cells), "") for cells in zip(*(it.cells for it in found["bin"]), strict=True)]
    # A spreadsheet often names an input only in the first of its rows.
    rows, name = [], ""
    for number, (stated, text, earned) in enumerate(zip(found["input"][0].cells, bins, points, strict=True)):
        if name and not (stated or text):
            raise InputError(
                f"{table.place}: data row {number + 1} has neither an input nor a bin. "
                "Write `missing` for a gap's bin, or `base` for the input of the points that everyone gets."
            )
        name = stated or name
        rows.append(CardRow(name, text, earned, f"{table.place}: data row {number + 1}"))
    return tuple(rows)
