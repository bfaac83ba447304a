"""Turns a text file's bytes into UTF-8, the same way for every format."""

import codecs
import io
from typing import IO, Any

import chardet
import pyarrow as pa

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
"""Given every encoding to choose from, the library takes ordinary Western files for others."""

BLOCK_BYTES, SAMPLE_BYTES = 1 << 20, 1 << 16


def find_encoding(file: IO[bytes], stated: str | None) -> str:
    """Find a file's encoding. Its own byte order mark comes before what the study states."""
    file.seek(0)
    head = file.read(SAMPLE_BYTES // 16)
    if stated and not head.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return stated
    sample = head if b"\0" in head else _lines_beyond_ascii(file)
    return (
        chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=len(sample) + 1)["encoding"] or "utf-8"
    )


def as_utf8(file: IO[bytes], encoding: str) -> Any:
    """Give a buffered stream of the file from its start."""
    file.seek(0)
    if codecs.lookup(encoding).name.startswith("utf-8"):
        return file
    source = pa.PythonFile(_Unclosable(file), mode="r")
    return io.BufferedReader(pa.transcoding_input_stream(source, encoding, "utf-8"))


def _lines_beyond_ascii(file: IO[bytes]) -> bytes:
    """Gather the first such lines. A file's one accent may be in its last row."""
    file.seek(0)
    sample = b""
    while len(sample) < SAMPLE_BYTES and (block := file.read(BLOCK_BYTES)):
        if not block.isascii():
            lines = (block + file.readline(BLOCK_BYTES)).splitlines(keepends=True)
            sample += b"".join(line for line in lines if not line.isascii())
    return sample


class _Unclosable:
    """Arrow closes the stream that it wraps, and this one is read more than once."""

    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self.read = file.read

    def close(self) -> None:
        pass
