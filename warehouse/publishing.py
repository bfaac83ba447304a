"""Replaces the published warehouse in one step, so that a reader sees the old one or the new."""

import os

from warehouse.connections import connect, log_of
from warehouse.home import Home
from warehouse.schema import literal

STORAGE_VERSION = "v1.0.0"
"""A file in DuckDB 2's own format does not open in 1.x clients."""


def publish(home: Home) -> None:
    draft = home.private / "draft.duckdb"
    for leftover in (draft, log_of(draft)):
        leftover.unlink(missing_ok=True)
    with connect(home.working) as connection:
        connection.execute(f"attach {literal(draft)} as draft (storage_version '{STORAGE_VERSION}')")
        connection.execute(f"copy from database {home.working.stem} to draft")
        connection.execute("checkpoint draft")  # unlike closing, this reports a full disk
        connection.execute("detach draft")
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    # DuckDB would replay onto the new file a log left by someone who wrote to the old one.
    log_of(home.published).unlink(missing_ok=True)
    draft.replace(home.published)
