"""Read-only queries on the published warehouse."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import duckdb

from models.errors import InputError
from warehouse.connections import DAMAGE, MEMORY_LIMIT, Connection, open_published, state
from warehouse.home import Home
from warehouse.tables.schema import Table

if TYPE_CHECKING:
    import polars as pl

    from models.frames import Frames

READING = ("SELECT", "PRAGMA", "MULTI")
"""DESCRIBE, SHOW and SUMMARIZE count as SELECT, and PIVOT as MULTI."""

EXPLAIN = re.compile(r"^\s*explain(\s+analy[sz]e)?\s", re.IGNORECASE)
"""It can run the statement that follows, so that one is judged."""


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Reader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @property
    def format_version(self) -> int:
        return int(state(self._connection, "format_version") or 0)

    def query(self, sql: str) -> Result:
        with self._answering(sql):
            cursor = self._connection.execute(sql)
            return Result(_distinct([column[0] for column in cursor.description]), cursor.fetchall())

    def frame(self, sql: str) -> "pl.DataFrame":
        with self._answering(sql):
            rows: pl.DataFrame = self._connection.sql(sql).pl()
            return rows

    @contextmanager
    def _answering(self, sql: str) -> Iterator[None]:
        try:
            statements = self._connection.extract_statements(EXPLAIN.sub("", sql))
            if len(statements) != 1 or statements[0].type.name not in READING:
                raise InputError("Give one query that reads, such as a SELECT. The warehouse is read-only.")
            yield
        except duckdb.Error as error:
            if DAMAGE.search(str(error)):
                raise
            raise InputError(f"{error}\nTo list the views and tables, query: show tables") from error

    def frames(self, tables: Iterable[Table], setting: str) -> "Frames":
        """Read a setting's rows, with the columns that the file has."""
        query = "select * exclude (setting) from {} where setting = ? order by all"
        return {it.name: self._connection.sql(query.format(it.path), params=[setting]).pl() for it in tables}

    def shadow(self, view: str, query: str) -> None:
        """Compute a query once. From then on, this reader finds its rows under the view's name."""
        self._connection.execute(f"set memory_limit = '{MEMORY_LIMIT}'")
        self._connection.execute(f"create temporary table {view} as {query}")

    def origins(self) -> dict[str, str]:
        """Give each setting's `data_origin`."""
        return dict(self.query("select setting, data_origin from settings order by all").rows)


@contextmanager
def reading(home: Home) -> Iterator[Reader]:
    if not home.published.exists():
        raise InputError(f"{home.published}: there is no warehouse yet. Use `{home.made_by}`, or --home.")
    with open_published(home.published) as (connection, _):
        yield Reader(connection)


def _distinct(names: list[str]) -> list[str]:
    """Number repeated column names, since a JSON object would keep only one of each."""
    taken: list[str] = []
    for name in names:
        candidates = (f"{name}_{number}" for number in range(1, 2 * len(names)))
        taken.append(name if name not in taken else next(c for c in candidates if c not in taken + names))
    return taken
