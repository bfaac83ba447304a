"""Turns a text file's bytes into UTF-8, the same way for every format."""

import codecs
import io
import math
import re
from typing import IO, Any

import pyarrow as pa
from charset_normalizer import from_bytes

from models.errors import InputError

ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
"""Given every encoding to choose from, the library takes ordinary Western files for others."""

BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
OTHER_SCRIPT = re.compile(r"[^\x00-\x7f]{3,}")
"""Western words seldom have three accents in a row. Cyrillic or Greek that is read as Western has no less."""

BLOCK_BYTES, SAMPLE_BYTES = 1 << 20, 1 << 16


def find_encoding(file: IO[bytes], stated: str | None) -> str:
    """Find a file's encoding. Its own byte order mark comes before what the study states."""
    file.seek(0)
    head = file.read(SAMPLE_BYTES // 16)
    if stated and not head.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return stated
    sample = head if b"\0" in head else _lines_beyond_ascii(file) + b"\n"
    # The library's own ranking is for prose: it took `ÉLÈVE` in UTF-8 for Windows text, and refused `£5`.
    readings = from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf)
    match = min(readings, key=lambda reading: _misfit(str(reading)), default=None)
    text = str(match) if match and match.encoding == "cp1252" else ""
    if not match or 2 * sum(map(len, OTHER_SCRIPT.findall(text))) > len(BEYOND_ASCII.findall(text)):
        raise InputError(
            "is neither Unicode nor Western European text. Save it as UTF-8, or name its encoding in the "
            'setting, as in format.encoding = "windows-1251" or "shift_jis".'
        )
    return match.encoding


def as_utf8(file: IO[bytes], encoding: str) -> Any:
    """Give a buffered stream of the file from its start."""
    file.seek(0)
    if codecs.lookup(encoding).name == "utf-8":
        return file
    source = pa.PythonFile(_Unclosable(file), mode="r")
    return io.BufferedReader(pa.transcoding_input_stream(source, encoding, "utf-8"))


def _misfit(text: str) -> tuple[int, int]:
    """Rank a reading. The right one has lines and no NULs, and UTF-8 that is misread grows longer."""
    return text.count("\0") - text.count("\n") - text.count("\r"), len(text)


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
