"""Reads Excel files. Faster libraries give an error cell such as #DIV/0! as an empty one, so as a gap."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from ingestion.readers import limits
from ingestion.readers.table import ROWS_TO_SEARCH, Query, RawTable, edges
from ingestion.readers.typed import as_text, from_values
from models.errors import InputError, listing, suggestion

Rows = Iterator[Sequence[Any]]
Sheets = dict[str, Callable[[], Rows]]


@dataclass(frozen=True)
class _Sheet:
    name: str
    header: list[str]
    rows: Rows


def read_workbook(file: IO[bytes], place: str, query: Query) -> list[RawTable]:
    content = file.read(limits.MOST_WORKBOOK_BYTES + 1)
    limits.require(len(content), limits.MOST_WORKBOOK_BYTES, "bytes")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = _new_sheets(content) if content.startswith(b"PK") else _old_sheets(content)
            return [_read(sheet, place, query) for sheet in _choose(sheets, query)]
    except InputError:
        raise
    except Exception as error:  # the parsers raise all kinds
        raise InputError(f"cannot be read as a workbook: {error}. Is it damaged, or locked?") from error


def _choose(sheets: Sheets, query: Query) -> list[_Sheet]:
    for name in query.format.sheets:
        if name not in sheets:
            raise InputError(f"there is no sheet {name!r}. {suggestion(name, sheets)} See format.sheets.")
    opened = [
        sheet for name in query.format.sheets or sheets if (sheet := _open(name, sheets[name](), query))
    ]
    if not opened:
        raise InputError("the file is empty.")
    if query.format.sheets:
        return opened
    if not (most := max(query.hits(sheet.header) for sheet in opened)):
        return [max(opened, key=lambda sheet: sum(map(bool, sheet.header)))]
    best = [sheet for sheet in opened if query.hits(sheet.header) == most]
    if len(best) > 1:
        raise InputError(
            f"the sheets {listing(sheet.name for sheet in best)} all have the columns. "
            "List those to read in the setting's format.sheets."
        )
    return best


def _open(name: str, rows: Rows, query: Query) -> _Sheet | None:
    rows = (row for row in rows if any(value not in (None, "") for value in row))
    if not (top := list(islice(rows, ROWS_TO_SEARCH))):
        return None
    texts = [list(map(as_text, row)) for row in top]
    number = query.find_header(texts)
    return _Sheet(name, texts[number], chain(top[number + 1 :], rows))


def _read(sheet: _Sheet, place: str, query: Query) -> RawTable:
    found = query.match(sheet.header)
    values: dict[int, list[Any]] = {number: [] for number in {*found.values(), *edges(sheet.header)}}
    for row in islice(sheet.rows, query.rows):
        for number, column in values.items():
            column.append(row[number] if number < len(row) else None)
    return from_values(f"{place}/{sheet.name}", sheet.header, found, values)


def _new_sheets(content: bytes) -> Sheets:
    from openpyxl import load_workbook

    size = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
    limits.require_unpacked(size, min(limits.most_unpacked(len(content)), limits.MOST_WORKBOOK_BYTES))
    books = [load_workbook(io.BytesIO(content), read_only=True, data_only=it) for it in (True, False)]

    def rows(name: str) -> Rows:
        results, formulas = (book[name] for book in books)
        results.reset_dimensions()  # some programs state too few rows
        formulas.reset_dimensions()
        width = _width(formulas.iter_rows(values_only=True))
        written, passed = formulas.iter_rows(max_col=width, values_only=True), 0
        for number, row in enumerate(results.iter_rows(max_col=width)):
            values = [cell.value for cell in row]
            if None in values:  # a formula that no spreadsheet has yet computed is shown, and so refused
                source, passed = next(islice(written, number - passed, None)), number + 1
                is_blank = [cell.value is None and cell.data_type != "str" for cell in row]
                values = [source[n] if is_blank[n] else value for n, value in enumerate(values)]
            yield values

    return {sheet.title: partial(rows, sheet.title) for sheet in books[0].worksheets}


def _width(rows: Rows) -> int:
    """Count the columns up to the last that the top rows fill. Formatted empty cells may reach far beyond."""
    top = islice((row for row in rows if row.count(None) < len(row)), ROWS_TO_SEARCH)
    return max((place + 1 for row in top for place, value in enumerate(row) if value is not None), default=1)


def _old_sheets(content: bytes) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO())
    readers: dict[int, Callable[[Any], Any]] = {
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_DATE: lambda days: xlrd.xldate_as_datetime(days, book.datemode),
    }

    def rows(name: str) -> Rows:
        for row in book.sheet_by_name(name).get_rows():
            yield [readers[cell.ctype](cell.value) if cell.ctype in readers else cell.value for cell in row]

    return {name: partial(rows, name) for name in book.sheet_names()}
