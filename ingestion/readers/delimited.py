"""Reads CSV and its kin, with whatever delimiter.

The rows are parsed by Arrow. When polars is asked for a few columns of such a file it accepts rows
with too few or too many fields, which would put values in the wrong column without a word.
"""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import NamedTemporaryFile
from typing import IO, Any

import duckdb
import polars as pl
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from ingestion.readers import limits
from ingestion.readers.encoding import as_utf8, find_encoding
from ingestion.readers.table import ROWS_TO_SEARCH, Query, RawTable, assemble, edges
from models.errors import InputError

SAMPLE_BYTES = 1 << 20
PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1")
RAGGED = "\x01"
"""Stands in each cell of a row that has the wrong number of fields."""

FAULTS_TO_READ_PAST = 100
"""A few such rows may be notes, and are refused by the number that `ignore_rows` takes. More stop at once."""

RAGGED_ADVICE = "Look for a stray delimiter or quote. If it is a note, list it in format.ignore_rows."
NO_DATA = re.compile(r"[\s,;|\"\x1a]*|\s*```\s*")
"""A line that has too few fields and nothing in them."""


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: list[str]
    offset: int
    """Where the first row of data starts."""


def read_delimited(file: IO[bytes], place: str, query: Query) -> RawTable:
    if file.read(4).startswith(PACKED):
        raise InputError("not text, but an archive, a workbook or Parquet. Give it the suffix of what it is.")
    encoding = find_encoding(file, query.format.encoding)
    layout = _find_layout(as_utf8(file, encoding).read(SAMPLE_BYTES), query)
    found = query.match(layout.header)
    (stream := as_utf8(file, encoding)).read(layout.offset)
    numbers = {*found.values(), *edges(layout.header), last := len(layout.header) - 1}
    ignored = query.format.ignored_in(place)
    rows, widths = _read_rows(stream, layout, numbers, query.rows, len(ignored) + query.ragged_rows)
    _refuse_open_quote(rows[str(last)], layout, is_prose=found.get(query.prose or "") == last)
    cells = {number: _as_text(rows[str(number)]) for number in numbers}
    del rows
    pa.default_memory_pool().release_unused()
    table = assemble(place, layout.header, found, cells, is_semicolon_separated=layout.delimiter == ";")
    for column in list(table.columns.values())[:1] if widths else ():
        ragged = zip((column == RAGGED).arg_true() + 1, widths, strict=True)  # numbered without empty rows
        if len(unlisted := [it for it in ragged if it[0] not in ignored]) > query.ragged_rows:
            raise _ragged(*unlisted[0], layout)
    return replace(table, encoding=encoding)


def _find_layout(sample: bytes, query: Query) -> _Layout:
    mark = len(codecs.BOM_UTF8) if sample.startswith(codecs.BOM_UTF8) else 0
    text = sample[mark:].decode("latin-1")  # a character for each byte, so that places in it are offsets
    if not text.strip():
        raise InputError("the file is empty.")
    if text.lstrip().casefold().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("this is a web page, not data.")
    csv.field_size_limit(max(csv.field_size_limit(), SAMPLE_BYTES))
    return _layout(text, mark, _sniff_delimiter(sample[mark:]), query)


def _sniff_delimiter(sample: bytes) -> str:
    sniff = "select delimiter from sniff_csv(?, strict_mode = false, null_padding = true, all_varchar = true)"
    with NamedTemporaryFile() as file, duckdb.connect() as connection:
        file.write(sample.decode(errors="replace").encode())
        file.flush()
        try:
            return str(connection.execute(sniff, [file.name]).fetchall()[0][0])
        except duckdb.InvalidInputException as error:
            raise InputError(f"its delimiter cannot be found. {RAGGED_ADVICE}") from error


def _layout(text: str, start: int, delimiter: str, query: Query) -> _Layout:
    lines, rows, ends = io.StringIO(text, newline=""), [], []
    parsed = csv.reader(iter(lines.readline, ""), delimiter=delimiter, skipinitialspace=True)
    for row in islice(filter(None, parsed), ROWS_TO_SEARCH):
        rows.append([cell.encode("latin-1").decode(errors="replace") for cell in row])
        ends.append(lines.tell())
    number = query.find_header(rows)
    header, body = rows[number], [row for row in rows[number + 1 :] if any(map(str.strip, row))]
    widths = Counter(map(len, body))
    if widths.keys() == {len(header) - 1} and not header[-1].strip():
        header = header[:-1]
    elif widths.keys() == {len(header) + 1} and not any(row[-1].strip() for row in body):
        header = [*header, ""]
    elif widths.keys() == {len(header) + 1} and [row[0] for row in body[:3]] == ["1", "2", "3"]:
        header = ["", *header]  # R leaves its row numbers out of the header
    return _Layout(delimiter, header, start + ends[number])


def _ragged(row: int, width: int, layout: _Layout) -> InputError:
    return InputError(
        f"data row {row} has {width} fields and the header {len(layout.header)}. {RAGGED_ADVICE}"
    )


def _read_rows(
    stream: Any, layout: _Layout, numbers: set[int], enough: int | None, expected_faults: int
) -> tuple[pa.Table, list[int]]:
    """Read these columns, and give the number of fields in each row that has the wrong number."""
    names = [str(number) for number in range(len(layout.header))]
    faults: dict[int, int] = {}  # the number of fields, by data row
    most_faults = expected_faults + FAULTS_TO_READ_PAST
    skipped: list[arrow_csv.InvalidRow] = []

    def judge(row: arrow_csv.InvalidRow) -> str:
        if NO_DATA.fullmatch(row.text):
            skipped.append(row)
        else:
            faults[row.number - len(skipped)] = row.actual_columns
        return "error" if len(faults) > most_faults else "skip"

    if not stream.peek(1):
        raise InputError("the file is empty: it has no rows of data.")
    batches, count = [], 0
    try:
        reader = arrow_csv.open_csv(
            stream,
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=limits.LONGEST_ROW_BYTES),
            arrow_csv.ParseOptions(
                delimiter=layout.delimiter, newlines_in_values=True, invalid_row_handler=judge
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                include_columns=[names[number] for number in sorted(numbers)],
            ),
        )
        for batch in reader:
            batches.append(batch)
            limits.require(count := count + batch.num_rows, limits.MOST_ROWS, "rows")
            if enough and count >= enough:
                break
    except pa.ArrowInvalid as error:
        if len(faults) > most_faults:
            raise _ragged(*list(faults.items())[expected_faults], layout) from error
        if "straddl" in str(error):
            limits.require(limits.LONGEST_ROW_BYTES + 1, limits.LONGEST_ROW_BYTES, "bytes in a row")
        raise
    table = pa.Table.from_batches(batches, reader.schema)
    for row in faults:  # these keep their places, so that the later rows keep their numbers
        ragged = pa.table({name: [RAGGED.encode()] for name in table.column_names})
        table = pa.concat_tables([table.slice(0, row - 1), ragged, table.slice(min(row - 1, len(table)))])
    return table, list(faults.values())


def _refuse_open_quote(last_column: pa.ChunkedArray, layout: _Layout, is_prose: bool) -> None:
    """Refuse a quote left open there. It swallows the rows after it, and the count of fields still fits."""
    mark = re.escape(layout.delimiter).replace("\\\t", r"\t")
    # In prose, a line looks like a row only with no space in or after its first fields, and no "1,000".
    field, rest = (rf"[^\s{mark}]*", r"\d?\d?[^\d\s]") if is_prose else (rf"[^\r\n{mark}]*", "")
    swallowed = rf"[\r\n]({field}{mark}){{{min(len(layout.header) - 1, 1000)}}}{rest}"
    if (row := compute.index(compute.match_substring_regex(last_column, swallowed), True).as_py()) >= 0:
        raise InputError(f"data row {row + 1} opens a quote that runs on over the next rows. Close it.")


def _as_text(values: pa.ChunkedArray) -> pl.Series:
    try:
        text = pl.Series(values).cast(pl.String)
    except pl.exceptions.PolarsError as error:
        raise UnicodeError("some of it is UTF-8, and some is not") from error
    if text.str.starts_with(' "').any():  # Arrow takes a quote for one only if no space comes before it
        text = text.str.replace(r'^ "(.*)"$', "$1")
    return text
