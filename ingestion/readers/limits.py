"""How large a file may be. A national five-year Census file has 16 million rows, 286 columns and 10 GB."""

import io
from typing import IO, Any

from models.errors import InputError

MOST_ROWS = 50_000_000
MOST_COLUMNS = 5_000
LONGEST_CELL = 100_000
LONGEST_ROW_BYTES = 1 << 22
MOST_UNPACKED_BYTES = 50 * 10**9
MOST_WORKBOOK_BYTES = 2 * 10**9

ALWAYS_UNPACKED_BYTES = 10**8
MOST_EXPANSION = 500
"""Real data packs by 3 to 30 times. Waiting for an archive's full size would take minutes."""


def require(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"it has more than {limit:,} {what}, which is the limit.")


def most_unpacked(packed_bytes: int) -> int:
    return min(max(ALWAYS_UNPACKED_BYTES, MOST_EXPANSION * packed_bytes), MOST_UNPACKED_BYTES)


def require_unpacked(size: int, limit: int) -> None:
    require(size, limit, "bytes unpacked, for an archive of its size")


class Bounded(io.RawIOBase):
    """A stream that is being unpacked, and may give only so much."""

    def __init__(self, source: IO[bytes] | io.BufferedIOBase, limit: int) -> None:
        self._source, self._limit = source, limit

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._source.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        require_unpacked(self._source.tell(), self._limit)
        buffer[: len(data)] = data
        return len(data)
