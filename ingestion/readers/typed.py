"""Reads the formats whose cells have types of their own: Parquet and JSON Lines."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import polars as pl
import pyarrow as pa
from pyarrow import parquet

from ingestion.readers import limits
from ingestion.readers.encoding import as_utf8, find_encoding
from ingestion.readers.table import Query, RawTable, assemble
from models.errors import InputError

BYTES_IN_A_CELL = 16
"""What even an empty one takes in memory."""


def read_parquet(file: IO[bytes], place: str, query: Query) -> RawTable:
    room = limits.most_unpacked(file.seek(0, io.SEEK_END))
    source = parquet.ParquetFile(file)
    limits.require(source.metadata.num_rows, limits.MOST_ROWS, "rows")
    header = source.schema_arrow.names
    found = query.match(header)
    numbers = {*found.values()} or {0}
    limits.require_unpacked(source.metadata.num_rows * len(numbers) * BYTES_IN_A_CELL, room)
    cells, typed = {}, {}
    for number in numbers:
        try:
            column = _parquet_column(source, header[number], room)
            cells[number] = column.cast(pl.String)
        except (pl.exceptions.PolarsError, TypeError) as error:
            if query.columns is None:
                del found[header[number].strip()]
                continue
            raise InputError(f"column {header[number]!r} holds neither numbers nor text.") from error
        typed[number] = column.is_not_null() & column.dtype.is_numeric()
    singles = [
        name for name, number in found.items() if pa.types.is_float32(source.schema_arrow.types[number])
    ]
    return replace(assemble(place, header, found, cells, typed), single_precision=singles)


def _parquet_column(source: parquet.ParquetFile, name: str, room: int) -> pl.Series:
    """Read a column a little at a time, since a small file can repeat one long text a million times."""
    if pa.types.is_nested(source.schema_arrow.field(name).type):
        raise TypeError(name)
    groups = map(source.metadata.row_group, range(source.num_row_groups))
    chunks = [
        it
        for group in groups
        for it in map(group.column, range(group.num_columns))
        if it.path_in_schema == name
    ]
    limits.require_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks), room)
    longest = max(
        (it.total_uncompressed_size for it in chunks if "BYTE_ARRAY" in it.physical_type), default=1
    )
    parts, size = [], 0
    for batch in source.iter_batches(min(max(room // longest, 1), 1 << 16), columns=[name]):
        part = batch.column(0)
        parts.append(part.dictionary_decode() if pa.types.is_dictionary(part.type) else part)
        limits.require_unpacked(size := size + parts[-1].nbytes, room)
    return pl.Series(pa.chunked_array(parts)) if parts else pl.Series(dtype=pl.String)


def read_json_lines(file: IO[bytes], place: str, query: Query) -> RawTable:
    text = io.TextIOWrapper(as_utf8(file, encoding := find_encoding(file, query.format.encoding)), "utf-8")
    lines = filter(str.strip, iter(lambda: text.readline(limits.LONGEST_ROW_BYTES + 1), ""))
    wanted: dict[str, bool] = {}
    objects = []
    for number, line in enumerate(islice(lines, query.rows), start=1):
        limits.require(len(line), limits.LONGEST_ROW_BYTES, "bytes in a row")
        limits.require(number, limits.MOST_ROWS, "rows")
        entry = _parse(line, number)
        wanted |= {
            key: query.columns is None or bool(query.hits([key])) for key in entry if key not in wanted
        }
        limits.require(len(wanted), limits.MOST_COLUMNS, "columns")
        objects.append({key: value for key, value in entry.items() if wanted[key]})
    header = list(wanted) or [""]
    found = query.match(header)
    values = {number: [entry.get(header[number]) for entry in objects] for number in found.values()}
    # An object without a wanted key is a row all the same.
    return replace(
        from_values(place, header, found, values | {len(header): [True] * len(objects)}), encoding=encoding
    )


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
