"""Makes many small SQLite commits quick, for a library that connects anew through SQLAlchemy each time."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy


class _PooledConnection(sqlite3.Connection):
    pool: list["_PooledConnection"]

    def close(self) -> None:
        self.pool.append(self)


@contextmanager
def quick_commits(folder: Path) -> Iterator[None]:
    """Pool the connections to the databases in this folder, and spare the disk a flush for each commit."""
    pools: dict[str, list[_PooledConnection]] = defaultdict(list)

    def connect(dialect: Any, _: object, arguments: list[Any], options: dict[str, Any]) -> Any:
        if dialect.name != "sqlite" or not Path(file := arguments[0]).is_relative_to(folder):
            return None
        try:
            return pools[file].pop()
        except IndexError:
            connection = _PooledConnection(file, **options | {"check_same_thread": False})
            connection.execute("pragma synchronous = normal")
            connection.pool = pools[file]
            return connection

    sqlalchemy.event.listen(sqlalchemy.Engine, "do_connect", connect)
    try:
        yield
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "do_connect", connect)
        for pool in pools.values():
            while pool:
                sqlite3.Connection.close(pool.pop())
