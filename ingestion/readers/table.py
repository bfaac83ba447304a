"""What every format's reader is asked for and gives back, and how a table is found in a file."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ingestion.readers import limits
from models.errors import InputError
from models.spelling import column_key, is_summary, is_total
from models.study.source import Format

ROWS_TO_SEARCH = 50
"""How far down a header is looked for."""

PADDING = " \t\r\n\0\xa0\u2007\u200b\u202f\u3000\ufeff"
ONE_COLUMN = "Only one column was found. The delimiter must be a comma, a semicolon, a tab or a bar."
NUMBER = re.compile(r"\s*-?\d[\d.,]*\s*")
NOT_NAMES = {"na", "n/a", "nan", "null", "none", "missing", "unknown"}
IS_EMPTY = pl.all().eq("").fill_null(True)
SURE_SUMMARY = re.compile(r"total|sum|average", re.IGNORECASE)
"""`Max` may be a name, so such a word heads a summary only in a row that has an empty cell."""


@dataclass(frozen=True)
class Query:
    columns: Collection[str] | None
    """None asks for every column that has a name."""

    format: Format = field(default_factory=Format)
    rows: int | None = None
    """How many rows are enough. A reader may give more."""

    ragged_rows: int = 0
    """How many rows with the wrong number of fields the caller will look at itself."""

    prose: str | None = None
    """The column whose cells may be long texts, with lines and commas of their own."""

    def match(self, header: Sequence[str]) -> dict[str, int]:
        """Find the place of each wanted column. An exact name wins over one that is only alike."""
        limits.require(len(header), limits.MOST_COLUMNS, "columns")
        if self.columns is None:
            names = [name.strip(PADDING) for name in header]
            return {name: number for number, name in enumerate(names) if name and names.count(name) == 1}
        keys, found = list(map(column_key, header)), {}
        for column in self.columns:
            alike = [number for number, key in enumerate(keys) if key == column_key(column)]
            numbers = [number for number in alike if header[number].strip(PADDING) == column] or alike
            if len(numbers) > 1:
                raise InputError(f"{len(numbers)} columns are named {column!r}. Rename all but one.")
            if numbers:
                found[column] = numbers[0]
        return found

    def hits(self, row: Sequence[str]) -> int:
        return len(set(map(column_key, self.columns or ())) & set(map(column_key, row)))

    def find_header(self, rows: Sequence[Sequence[str]]) -> int:
        """Find the row that names most wanted columns, or else the first that is about full."""
        hits = [self.hits(row) for row in rows]
        if max(hits) > 1:
            return hits.index(max(hits))
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        first = next(number for number, count in enumerate(filled) if count >= 0.75 * max(filled))
        return first + _is_second_header(rows[first + 1 : first + 4])


@dataclass(frozen=True)
class RawTable:
    place: str
    """The file, and the member or the sheet."""

    header: list[str]
    columns: dict[str, pl.Series]
    """The wanted columns that the file has, under the names that they were asked for by."""

    height: int
    typed: dict[str, pl.Series] = field(default_factory=dict)
    """In a format that has numbers of its own, which cells are such. No convention applies to them."""

    is_semicolon_separated: bool = False
    total_rows: Sequence[int] = ()
    """The data rows, from 1, that hold totals or averages."""

    positions: Mapping[str, int] = field(default_factory=dict)
    """Each wanted column's place in the header."""

    padded: dict[str, pl.Series] = field(default_factory=dict)
    """The columns that have spaces around some cell, with those left on."""

    single_precision: Collection[str] = ()
    """The columns that the file holds as 32-bit floats."""

    encoding: str = "utf-8"
    kept_rows: pl.Series | None = None
    """If it is a part of the file's table, which data rows it has."""

    @property
    def data_rows(self) -> pl.Series:
        """Each row's number in the file, from 1."""
        return pl.int_range(1, self.height + 1, eager=True) if self.kept_rows is None else self.kept_rows

    @property
    def encoding_note(self) -> str:
        """Name an encoding that is not Unicode, since text in another script would have been taken for it."""
        is_unicode = self.encoding.casefold().startswith("utf")
        return (
            ""
            if is_unicode
            else f" {self.place} was read as {self.encoding}; format.encoding can name another."
        )

    def is_among(self, data_rows: Sequence[int]) -> pl.Series:
        """Say for each row whether it is one of these, which are counted from 1."""
        return self.data_rows.is_in(list(data_rows))

    def only(self, is_kept: pl.Series) -> "RawTable":
        columns, typed, padded = (
            {name: cells.filter(is_kept) for name, cells in it.items()}
            for it in (self.columns, self.typed, self.padded)
        )
        kept = self.data_rows.filter(is_kept)
        return replace(self, columns=columns, typed=typed, padded=padded, height=len(kept), kept_rows=kept)

    def with_empty_column(self, name: str) -> "RawTable":
        """Add a column of gaps, unless it has one of that name."""
        return replace(self, columns={name: pl.repeat("", self.height, eager=True)} | self.columns)


def assemble(
    place: str,
    header: list[str],
    found: Mapping[str, int],
    cells: Mapping[int, pl.Series],
    typed: Mapping[int, pl.Series] | None = None,
    is_semicolon_separated: bool = False,
) -> RawTable:
    """Make a table from the wanted columns, by number, and any that help to tell an empty row."""
    frame = pl.DataFrame({str(number): column for number, column in sorted(cells.items())})
    frame = frame.select(pl.all().str.strip_chars(PADDING))
    is_filled = frame.select(pl.any_horizontal(pl.all().ne("").fill_null(False))).to_series()
    if (frame := frame.filter(is_filled)).is_empty():
        raise InputError("the file is empty: it has no rows of data.")
    columns = {name: frame[str(number)] for name, number in found.items()}
    for name, column in columns.items():
        longest = column.str.len_bytes().fill_null(0).to_numpy().max()
        limits.require(longest, limits.LONGEST_CELL, f"bytes in a cell of {name!r}")
    return RawTable(
        place,
        header,
        columns,
        frame.height,
        {name: typed[number].filter(is_filled) for name, number in found.items()} if typed else {},
        is_semicolon_separated,
        _total_rows(frame),
        found,
        {
            name: written
            for name, number in found.items()
            if not (written := cells[number].filter(is_filled)).equals(columns[name])
        },
    )


def edges(header: Sequence[str]) -> set[int]:
    """Find the first and the last column that has a name."""
    named = [number for number, name in enumerate(header) if name.strip()] or [0]
    return {named[0], named[-1]}


def _is_second_header(rows: Sequence[Sequence[str]]) -> bool:
    """Say whether the first of these rows is all different names, above rows that each hold a number."""
    if len(rows) < 3:
        return False
    names = {cell.strip().casefold() for cell in rows[0] if re.match(r"\s*[^\W\d]", cell)} - NOT_NAMES
    return len(names) == len(rows[0]) and all(any(map(NUMBER.fullmatch, row)) for row in rows[1:])


def _total_rows(frame: pl.DataFrame) -> list[int]:
    """Find subtotals anywhere, and the rows at the end that each open with their own word for a summary."""
    heads = frame.select(pl.coalesce(pl.nth(range(min(frame.width, 3))).replace("", None))).to_series()
    is_short = frame.select(pl.any_horizontal(IS_EMPTY)).to_series()
    subtotals = _subtotals(frame, heads, is_short)
    last = frame.height
    while last > 1 and is_summary(head := heads[last - 1] or "") and (heads == head).sum() == 1:
        last -= 1
    is_sure = is_short[last:].any() or any(map(SURE_SUMMARY.search, heads[last:]))
    return sorted({row + 1 for row in (*subtotals, *(range(last, frame.height) if is_sure else ()))})


def _subtotals(frame: pl.DataFrame, heads: pl.Series, is_short: pl.Series) -> list[int]:
    """Find the rows, from 0, that are headed as totals, if each of them looks like one."""
    named = heads.filter(heads.str.contains("(?i)total")).unique()
    is_named = heads.is_in([it for it in named if is_total(it)]).fill_null(False)
    if not is_named.any() or not is_short.filter(is_named).all():
        return []
    # A word that heads several rows may be a category, and an empty comment does not tell against that.
    lacks_usual = frame.select(pl.any_horizontal(IS_EMPTY & (IS_EMPTY.filter(~is_named).mean() <= 0.5)))
    own = heads.filter(is_named)
    is_telling = own.is_unique() | own.str.contains("(?i)^sub") | lacks_usual.to_series().filter(is_named)
    return is_named.arg_true().to_list() if is_telling.all() else []
