"""Makes many small SQLite commits quick, for a library that connects anew through SQLAlchemy each time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy


@contextmanager
def quick_commits(folder: Path) -> Iterator[None]:
    """Spare the disk a flush for each commit to a database in this folder.

    SQLite folds its write-ahead log back in when the last connection closes, so one is left open.
    """
    idle: dict[str, sqlite3.Connection] = {}

    def on_connect(connection: Any, _: object) -> None:
        if not isinstance(connection, sqlite3.Connection):
            return
        file = connection.execute("pragma database_list").fetchone()[2]
        if Path(file).is_relative_to(folder.resolve()):
            connection.execute("pragma synchronous = normal")
            if file not in idle:
                idle[file] = sqlite3.connect(file, check_same_thread=False)
            idle[file].execute("pragma schema_version").fetchall()  # only a read joins it to the log

    sqlalchemy.event.listen(sqlalchemy.Engine, "connect", on_connect)
    try:
        yield
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "connect", on_connect)
        for connection in idle.values():
            connection.close()
