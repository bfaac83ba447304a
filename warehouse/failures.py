"""Puts an error into a sentence, and knows a full disk in the many ways that libraries report it."""

import re
import shutil
import traceback

from models.errors import InputError, RunError
from warehouse.home import Home

FULL_DISK = re.compile(
    "No space left on device|disk is full|Disk quota exceeded|File too large|disk I/O error"
)
DISK_ADVICE = "The disk is full, or cannot be written to. Make room, and run again."
LEAST_FREE_BYTES = 20_000_000
"""Dagster's history and the smallest warehouse need about so much."""


def is_disk_full(error: BaseException) -> bool:
    return bool(FULL_DISK.search("".join(traceback.format_exception(error))))


def describe_error(error: BaseException) -> str:
    if is_disk_full(error):
        return DISK_ADVICE
    if isinstance(error, InputError | RunError):
        return str(error)
    return f"{type(error).__name__}: {error}".splitlines()[0]


def require_room(home: Home) -> None:
    if (free := shutil.disk_usage(home.private).free) < LEAST_FREE_BYTES:
        raise RunError(
            f"{home.folder}: the disk has only {free / 1e6:.0f} MB free. Make room, and run again."
        )
