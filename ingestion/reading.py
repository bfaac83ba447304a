"""Reads the wanted columns of a data file as text, leaving their meaning to `preparing`.

Delimited text is parsed by Arrow. When polars is asked for a few columns of such a file it accepts
rows with too few or too many fields, which would put values in the wrong column without a word.
"""

import csv
import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl
import pyarrow as pa
from pyarrow import compute, parquet
from pyarrow import csv as arrow_csv

from models.errors import InputError, listing

TEXT_SUFFIXES = (".csv", ".tsv")
PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
ARCHIVE_SUFFIXES = (".gz", ".zip")
DOCUMENT_SUFFIXES = (".md", ".pdf", ".html")
LONGEST_HEADER_BYTES = 1 << 20
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, csv.Error, RuntimeError, pa.ArrowException)


@dataclass(frozen=True)
class RawTable:
    place: str
    """The file, and the member if it is a zip."""

    header: list[str]
    columns: dict[str, pl.Series]
    """The wanted columns that the file has, under the names that they were asked for by."""

    height: int


def is_documentation(name: str) -> bool:
    """Whether a file beside the data can be passed over. Any other file must be read or refused."""
    path = PurePosixPath(name.casefold())
    is_hidden = any(part.startswith((".", "__macosx", "~$")) for part in path.parts)
    is_note = path.stem in ("readme", "license", "licence") or path.name in ("thumbs.db", "desktop.ini")
    return is_hidden or is_note or path.suffix in DOCUMENT_SUFFIXES


def read_tables(path: Path, wanted: Collection[str], member: str | None = None) -> list[RawTable]:
    """Every table in a file, or the one member named. Columns are matched whatever their letter case."""
    with _naming(str(path)):
        if not path.stat().st_size:
            raise InputError("the file is empty.")
        if path.suffix.casefold() != ".zip":
            with path.open("rb") as file:
                return [_read(file, path.name, str(path), wanted)]
        archive = zipfile.ZipFile(path)

    with archive:
        names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
        names = [name for name in names if not is_documentation(name) and member in (None, Path(name).name)]
        if not names:
            raise InputError(f"{path}: the archive holds no {member or 'data file'}.")
        tables = []
        for name in names:
            with _naming(f"{path}/{name}"), archive.open(name) as file:
                tables.append(_read(file, name, f"{path}/{name}", wanted))
        return tables


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or str(error).splitlines()[0][:200]
        raise InputError(f"{place}: cannot be read: {reason}.") from error


def _read(file: IO[bytes], name: str, place: str, wanted: Collection[str]) -> RawTable:
    suffix = Path(name).suffix.casefold()
    if suffix == ".gz":
        with gzip.open(file) as unpacked:
            return _read(io.BufferedReader(unpacked), Path(name).stem, place, wanted)
    if suffix in PARQUET_SUFFIXES:
        source = parquet.ParquetFile(file)
        header = source.schema_arrow.names
        found = _match(header, wanted)
        table = source.read(sorted({header[number] for number in found.values()}))
        columns = {column: table[header[number]] for column, number in found.items()}
        height = source.metadata.num_rows
    elif suffix in TEXT_SUFFIXES:
        header, delimiter = _read_header(file)
        found = _match(header, wanted)
        table = _read_rows(file, len(header), delimiter, set(found.values()))
        columns = {column: table[str(number)] for column, number in found.items()}
        height = table.num_rows
    elif suffix in JSON_LINES_SUFFIXES:
        objects = _read_objects(file)
        header = list({key: None for entry in objects for key in entry})
        columns = {
            column: pa.array([_json_cell(entry.get(header[number])) for entry in objects], pa.string())
            for column, number in _match(header, wanted).items()
        }
        height = len(objects)
    else:
        kinds = listing(TEXT_SUFFIXES + PARQUET_SUFFIXES + JSON_LINES_SUFFIXES + ARCHIVE_SUFFIXES)
        raise InputError(f"not a kind of file that can be read. Its name should end in one of {kinds}.")
    if not height:
        raise InputError("the file is empty: it has no rows of data.")
    return RawTable(place, header, {name: _as_text(name, values) for name, values in columns.items()}, height)


def _match(header: list[str], wanted: Collection[str]) -> dict[str, int]:
    found = {}
    for column in wanted:
        alike = [n for n, name in enumerate(header) if name.strip().casefold() == column.strip().casefold()]
        numbers = [number for number in alike if header[number] == column] or alike
        if len(numbers) > 1:
            raise InputError(f"{len(numbers)} columns are named {column!r}. Rename all but one.")
        if numbers:
            found[column] = numbers[0]
    return found


def _read_header(file: IO[bytes]) -> tuple[list[str], str]:
    start = file.read(LONGEST_HEADER_BYTES)
    file.seek(0)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in start[:200]:
        raise InputError("not UTF-8 text. Save it as CSV in UTF-8.")
    text = start.decode("utf-8-sig", errors="replace").lstrip("\r\n")
    if not text.strip():
        raise InputError("the file is empty.")
    if text.lstrip().casefold().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("this is a web page, not data.")
    headers = {mark: next(csv.reader(io.StringIO(text, newline=""), delimiter=mark)) for mark in ",\t"}
    delimiter = max(headers, key=lambda mark: len(headers[mark]))
    return headers[delimiter], delimiter


def _read_rows(file: IO[bytes], width: int, delimiter: str, numbers: set[int]) -> pa.Table:
    names = [str(number) for number in range(width)]
    faults = []

    def refuse(row: arrow_csv.InvalidRow) -> str:
        faults.append(f"data row {row.number - 1} has {row.actual_columns} fields and the header {width}.")
        return "error"

    try:
        table = arrow_csv.read_csv(
            file,
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, invalid_row_handler=refuse),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                include_columns=[names[number] for number in sorted(numbers | {width - 1})],
            ),
        ).slice(1)
    except pa.ArrowInvalid as error:
        if faults:
            raise InputError(f"{faults[0]} Look for a stray delimiter or quote.") from error
        raise

    # A quote left open in the last column swallows the rows after it, and the count of fields still fits.
    swallowed = rf"[\r\n]([^\r\n{delimiter}]*{delimiter}){{{min(width - 1, 1000)}}}"
    is_swallowing = compute.match_substring_regex(table[names[-1]], swallowed)
    if (row := compute.index(is_swallowing, True).as_py()) >= 0:
        raise InputError(f"data row {row + 1} opens a quote that runs on over the next rows. Close it.")
    return table


def _read_objects(file: IO[bytes]) -> list[dict[str, object]]:
    objects = []
    for number, line in enumerate(filter(bytes.strip, file), start=1):
        try:
            objects.append(json.loads(line))
        except ValueError as error:
            raise InputError(f"data row {number} is not JSON: {error}.") from error
        if not isinstance(objects[-1], dict):
            raise InputError(f"data row {number} is not a JSON object. Each line should hold one.")
    return objects


def _json_cell(value: object) -> bytes | None:
    text = value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return None if text is None else text.encode(errors="replace")


def _as_text(name: str, values: pa.Array | pa.ChunkedArray) -> pl.Series:
    try:
        return pl.Series(values).cast(pl.String).str.strip_chars()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"column {name!r} holds neither numbers nor UTF-8 text.") from error
