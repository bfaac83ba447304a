"""Reads CSV and its kin, in whatever encoding and with whatever delimiter.

The rows are parsed by Arrow. When polars is asked for a few columns of such a file it accepts rows
with too few or too many fields, which would put values in the wrong column without a word.
"""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

import polars as pl
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from ingestion.readers import limits
from ingestion.readers.table import ROWS_TO_SEARCH, Query, RawTable, assemble, edges
from models.errors import InputError

DELIMITERS = ",;\t|"
SAMPLE_BYTES = 1 << 20
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
NO_DATA = re.compile(r"[\s,;|\"\x1a]*|\s*```\s*")
"""A line that has too few fields and nothing in them."""


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: list[str]
    offset: int
    """Where the first row of data starts."""

    fitness: tuple[int, ...]


def read_delimited(file: IO[bytes], place: str, query: Query) -> RawTable:
    encoding = _encoding(file.read(1024), query.format.encoding)

    def from_the_start() -> Any:
        file.seek(0)
        return file if encoding == "utf-8" else io.BufferedReader(_Transcoded(file, encoding))

    layout = _find_layout(from_the_start().read(SAMPLE_BYTES), query)
    found = query.match(layout.header)
    (stream := from_the_start()).read(layout.offset)
    numbers = {*found.values(), *edges(layout.header), len(layout.header) - 1}
    table = _read_rows(stream, layout, numbers, query.rows)
    cells = {number: _as_text(table[str(number)]) for number in numbers}
    del table
    pa.default_memory_pool().release_unused()
    return assemble(place, layout.header, found, cells, is_semicolon_separated=layout.delimiter == ";")


def decode(raw: bytes) -> str:
    """Decode bytes as UTF-8, or else as Windows-1252. Different bytes stay different text."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="backslashreplace")


def _encoding(start: bytes, stated: str | None) -> str:
    if marked := next((name for mark, name in BYTE_ORDER_MARKS.items() if start.startswith(mark)), stated):
        return marked
    if start.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1")):
        raise InputError("not text, but an archive, a workbook or Parquet. Give it the suffix of what it is.")
    for side, name in ((1, "utf-16-le"), (0, "utf-16-be")):
        if start[side::2].count(0) > len(start) / 4:
            return name
    return "utf-8"


def _find_layout(sample: bytes, query: Query) -> _Layout:
    mark = len(codecs.BOM_UTF8) * sample.startswith(codecs.BOM_UTF8)
    text = sample[mark:].decode("latin-1")  # a character for each byte, so that places in it are offsets
    if not text.strip():
        raise InputError("the file is empty.")
    if text.lstrip().casefold().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("this is a web page, not data.")
    csv.field_size_limit(max(csv.field_size_limit(), SAMPLE_BYTES))
    return max((_layout(text, mark, delimiter, query) for delimiter in DELIMITERS), key=lambda it: it.fitness)


def _layout(text: str, start: int, delimiter: str, query: Query) -> _Layout:
    lines, rows, ends = io.StringIO(text, newline=""), [], []
    parsed = csv.reader(iter(lines.readline, ""), delimiter=delimiter, skipinitialspace=True)
    for row in islice(filter(None, parsed), ROWS_TO_SEARCH):
        rows.append([decode(cell.encode("latin-1")) for cell in row])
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
    is_split = len(header) > 1
    fitness = (query.hits(header), is_split, widths[len(header)], -number, len(header))
    return _Layout(delimiter, header, start + ends[number], fitness)


def _read_rows(stream: Any, layout: _Layout, numbers: set[int], enough: int | None) -> pa.Table:
    names = [str(number) for number in range(len(layout.header))]
    faults: list[arrow_csv.InvalidRow] = []
    skipped: list[arrow_csv.InvalidRow] = []

    def judge(row: arrow_csv.InvalidRow) -> str:
        (skipped if NO_DATA.fullmatch(row.text) else faults).append(row)
        return "error" if faults else "skip"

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
        if faults:
            raise InputError(
                f"data row {faults[0].number - len(skipped)} has {faults[0].actual_columns} fields and the "
                f"header {len(names)}. Look for a stray delimiter or quote, or a note below the table."
            ) from error
        if "straddl" in str(error):
            limits.require(limits.LONGEST_ROW_BYTES + 1, limits.LONGEST_ROW_BYTES, "bytes in a row")
        raise
    table = pa.Table.from_batches(batches, reader.schema)

    # A quote left open in the last column swallows the rows after it, and the count of fields still fits.
    mark = re.escape(layout.delimiter).replace("\\\t", r"\t")
    swallowed = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(len(names) - 1, 1000)}}}"
    if (row := compute.index(compute.match_substring_regex(table[names[-1]], swallowed), True).as_py()) >= 0:
        raise InputError(f"data row {row + 1} opens a quote that runs on over the next rows. Close it.")
    return table


def _as_text(values: pa.ChunkedArray) -> pl.Series:
    raw = pl.Series(values)
    try:
        text = raw.cast(pl.String)
    except pl.exceptions.PolarsError:
        text = raw.map_elements(decode, return_dtype=pl.String)
    if text.str.starts_with(' "').any():  # Arrow takes a quote for one only if no space comes before it
        text = text.str.replace(r'^ "(.*)"$', "$1")
    return text


class _Transcoded(io.RawIOBase):
    """A file in another encoding, as UTF-8."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._texts = codecs.iterdecode(iter(lambda: file.read(SAMPLE_BYTES), b""), encoding)
        self._left = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or next(self._texts, "").encode()
        data, self._left = self._left[: len(buffer)], self._left[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)
