"""Takes a home for one writer, and opens its working file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from models.progress import Progress
from warehouse import dbt_project
from warehouse.home import Home
from warehouse.store import Store


def open_store(home: Home, selected: Collection[str]) -> Store:
    store = Store(home.working, dbt_project.layout())
    store.restore(home.published, selected)
    return store


@contextmanager
def exclusive(home: Home, progress: Progress) -> Iterator[bool]:
    """Gives whether it had to wait. The system frees the lock of a run that is killed."""
    home.create()
    lock, has_waited = FileLock(home.private / "run.lock"), False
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
