"""Reads the formats whose cells have types of their own: Parquet and JSON Lines."""

import io
import json
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import IO, Any

import polars as pl
from pyarrow import parquet

from ingestion.readers import limits
from ingestion.readers.delimited import decode
from ingestion.readers.table import Query, RawTable, assemble
from models.errors import InputError


def read_parquet(file: IO[bytes], place: str, query: Query) -> RawTable:
    source = parquet.ParquetFile(file)
    limits.require(source.metadata.num_rows, limits.MOST_ROWS, "rows")
    groups = map(source.metadata.row_group, range(source.num_row_groups))
    limits.require(
        sum(group.total_byte_size for group in groups), limits.MOST_UNPACKED_BYTES, "bytes unpacked"
    )
    header = source.schema_arrow.names
    found = query.match(header)
    cells, typed = {}, {}
    for number in {*found.values()} or {0}:
        column = pl.Series(source.read([header[number]]).column(0))
        try:
            cells[number] = column.cast(pl.String)
        except pl.exceptions.PolarsError as error:
            if query.columns is None:
                del found[header[number].strip()]
                continue
            raise InputError(f"column {header[number]!r} holds neither numbers nor text.") from error
        typed[number] = column.is_not_null() & column.dtype.is_numeric()
    return assemble(place, header, found, cells, typed)


def read_json_lines(file: IO[bytes], place: str, query: Query) -> RawTable:
    is_wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
    file.seek(0)
    text = io.TextIOWrapper(file, query.format.encoding or ("utf-16" if is_wide else "latin-1"))
    lines = filter(str.strip, iter(lambda: text.readline(limits.LONGEST_ROW_BYTES + 1), ""))
    wanted: dict[str, bool] = {}
    objects = []
    for number, line in enumerate(islice(lines, query.rows), start=1):
        limits.require(len(line), limits.LONGEST_ROW_BYTES, "bytes in a row")
        limits.require(number, limits.MOST_ROWS, "rows")
        entry = _parse(decode(line.encode("latin-1")) if text.encoding == "latin-1" else line, number)
        wanted |= {
            key: query.columns is None or bool(query.hits([key])) for key in entry if key not in wanted
        }
        limits.require(len(wanted), limits.MOST_COLUMNS, "columns")
        objects.append({key: value for key, value in entry.items() if wanted[key]})
    header = list(wanted) or [""]
    found = query.match(header)
    values = {number: [entry.get(header[number]) for entry in objects] for number in found.values()}
    # An object without a wanted key is a row all the same.
    return from_values(place, header, found, values | {len(header): [True] * len(objects)})


def from_values(
    place: str, header: list[str], found: Mapping[str, int], values: Mapping[int, Sequence[Any]]
) -> RawTable:
    """Make a table from columns of Python values."""
    cells = {
        number: pl.Series(list(map(as_text, column)), dtype=pl.String) for number, column in values.items()
    }
    typed = {
        number: pl.Series([type(value) in (int, float) for value in column], dtype=pl.Boolean)
        for number, column in values.items()
    }
    return assemble(place, header, found, cells, typed)


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else str(value)
    return "" if value is None else text.encode(errors="replace").decode()


def _parse(line: str, number: int) -> dict[str, Any]:
    try:
        entry = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"data row {number} is not JSON: {error}.") from error
    if not isinstance(entry, dict):
        raise InputError(f"data row {number} is not a JSON object. Each line should hold one.")
    return entry
