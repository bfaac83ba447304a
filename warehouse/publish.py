"""Replaces the published warehouse in one step, so that a reader sees the old one or the new."""

import os
import shutil

from models.digests import digest
from models.errors import RunError
from warehouse import view_status
from warehouse.connections import connect, log_of
from warehouse.home import Home
from warehouse.store import Store
from warehouse.tables.schema import literal

STORAGE_VERSION = "v1.0.0"
"""A file in DuckDB 2's own format does not open in 1.x clients."""


def replace_published(home: Home, store: Store) -> None:
    """Publish the working file. It is refused unless dbt has built and tested it as it is."""
    if reason := view_status.obstacle(store):
        raise RunError(f"Nothing is published: {reason}.")
    draft = home.working.with_name("draft.duckdb")
    for leftover in (draft, log_of(draft)):
        leftover.unlink(missing_ok=True)
    with connect(home.working) as connection:
        connection.execute(f"attach {literal(draft)} as draft (storage_version '{STORAGE_VERSION}')")
        connection.execute(f"copy from database {home.working.stem} to draft")
        connection.execute("checkpoint draft")  # unlike closing, this reports a full disk
        connection.execute("detach draft")
    # Only a rename on one disk is a single step, and the working file may be on another.
    shutil.move(draft, home.private / draft.name)
    draft = home.private / draft.name
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    # DuckDB would replay onto the new file a log left by someone who wrote to the old one.
    log_of(home.published).unlink(missing_ok=True)
    draft.replace(home.published)
    store.set_state("published", _stamp(home, store))


def is_as_published(home: Home, store: Store) -> bool:
    """Say whether the published file is untouched, and holds the views and rows that were last built."""
    return home.published.exists() and store.state("published") == _stamp(home, store)


def _stamp(home: Home, store: Store) -> str:
    status = home.published.stat()
    return digest(status.st_size, status.st_mtime_ns, store.state("views"))
