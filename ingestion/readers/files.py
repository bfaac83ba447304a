"""Opens a file, unpacks it if need be, and hands it to the reader of its format."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa
from backports import zstd

from ingestion.readers import limits
from ingestion.readers.delimited import read_delimited
from ingestion.readers.statistical import FORMATS, read_statistical
from ingestion.readers.table import Query, RawTable
from ingestion.readers.typed import read_json_lines, read_parquet
from ingestion.readers.workbooks import read_workbook
from models.errors import InputError, listing

READERS: dict[str, Callable[[IO[bytes], str, Query], RawTable]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **{suffix: partial(read_statistical, kind) for suffix, kind in FORMATS.items()},
}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": zstd.open,
}
ARCHIVE_SUFFIXES = (*UNPACKERS, ".zip")
DOCUMENT_SUFFIXES = (".md", ".pdf", ".html")
DOCUMENT_NAMES = ("readme", "license", "licence", "data dictionary", "data_dictionary", "codebook")
READ_ERRORS = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    csv.Error,
    RuntimeError,
    pa.ArrowException,
)


def is_documentation(name: str) -> bool:
    """Say whether a file beside the data can be passed over. Any other must be read or refused."""
    path = PurePosixPath(name.casefold())
    is_hidden = any(part.startswith((".", "__macosx", "~$")) for part in path.parts)
    is_note = path.stem in DOCUMENT_NAMES or path.name in ("thumbs.db", "desktop.ini")
    return is_hidden or is_note or path.suffix in DOCUMENT_SUFFIXES


def read_tables(path: Path, query: Query, member: str | None = None) -> list[RawTable]:
    """Read every table in a file, or in the one member named."""
    with _naming(str(path)):
        if not (size := path.stat().st_size):
            raise InputError("the file is empty.")
        room = limits.most_unpacked(size)
        if path.suffix.casefold() != ".zip":
            limits.require(size, limits.MOST_UNPACKED_BYTES, "bytes")
            with path.open("rb") as file:
                return _read(file, path.name, str(path), query, room)
        archive = zipfile.ZipFile(path)
        limits.require_unpacked(sum(entry.file_size for entry in archive.infolist()), room)

    with archive:
        names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
        names = [name for name in names if not is_documentation(name) and member in (None, Path(name).name)]
        if not names:
            raise InputError(f"{path}: the archive holds no {member or 'data file'}.")
        tables = []
        for name in names:
            with _naming(f"{path}/{name}"), archive.open(name) as file:
                tables += _read(file, name, f"{path}/{name}", query, room)
        return tables


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{place}: cannot be decoded: {error}. See the setting's format.encoding."
        ) from error
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or str(error).splitlines()[0][:200]
        raise InputError(f"{place}: cannot be read: {reason}.") from error


def _read(file: IO[bytes], name: str, place: str, query: Query, room: int) -> list[RawTable]:
    suffix = Path(name).suffix.casefold()
    if suffix in UNPACKERS:
        with UNPACKERS[suffix](file) as unpacked:
            return _read(
                io.BufferedReader(limits.Bounded(unpacked, room)), Path(name).stem, place, query, room
            )
    if suffix in WORKBOOK_SUFFIXES:
        return read_workbook(file, place, query)
    if suffix not in READERS:
        kinds = listing([*READERS, *WORKBOOK_SUFFIXES, *ARCHIVE_SUFFIXES], limit=30)
        raise InputError(f"not a kind of file that can be read. Its name should end in one of {kinds}.")
    return [READERS[suffix](file, place, query)]
