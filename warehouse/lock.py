"""Takes a home for one writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from models.progress import Progress
from warehouse.home import Home


@contextmanager
def exclusive(home: Home, progress: Progress) -> Iterator[bool]:
    """Hold the lock, and say whether it had to wait. The system frees the lock of a run that is killed."""
    home.create()
    lock, has_waited = _lock(home), False
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with progress.task(f"Waiting for another run in {home.folder}"):
            lock.acquire()
        has_waited = True
    try:
        yield has_waited
    finally:
        lock.release()


def is_in_use(home: Home) -> bool:
    """Say whether a run holds the home now."""
    if home.is_read_only:
        return False
    try:
        with _lock(home).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(home: Home) -> FileLock:
    return FileLock(home.private / "run.lock")
