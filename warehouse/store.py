"""The working file: a private cache of the tables, with a fingerprint of what each was made from.

It is opened on first use. dbt runs in the same process, and shares it.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import duckdb
import polars as pl

from models.digests import digest
from models.errors import RunError
from models.frames import Frames
from warehouse.connections import FORMAT_VERSION, Connection, connect, log_of, state
from warehouse.reader import Reader
from warehouse.tables import TABLES
from warehouse.tables.columns import AGENT_ID
from warehouse.tables.schema import Table, identifier, literal

INTERNAL_DDL = """
create schema internal;
create table internal.state (name varchar not null, value varchar not null);
create table internal.fingerprints (
    setting varchar not null,
    step varchar not null,
    parameters varchar not null,  -- a digest of the code, and of all that the step was given beside tables
    inputs varchar not null       -- JSON: the digest of each table that it read
);
create table internal.digests (setting varchar not null, table_name varchar not null, rows varchar not null)
"""
INTERNAL_TABLES = ("internal.state", "internal.fingerprints", "internal.digests")
DDL = ";".join([INTERNAL_DDL, *(table.ddl() for table in TABLES)])
PER_SETTING = [table for table in TABLES if table.is_per_setting]
ROWS_DIGEST = "count(*) || ':' || sum(hash(hash(each_row)))"
"""It does not depend on the rows' order."""

AGENTS_AT_ONCE = 25_000
ROWS_KEPT = 4_000_000
LOCKED = "Could not set lock on file"
"""DuckDB has no exception of its own for that."""


class Writer(Protocol):
    """A step, as far as the store knows it. It replaces one setting's rows of the tables that it writes."""

    @property
    def name(self) -> str: ...

    @property
    def reads(self) -> tuple[Table, ...]: ...

    @property
    def writes(self) -> tuple[Table, ...]: ...


class Store:
    def __init__(self, path: Path | None = None) -> None:
        """Open the file, or a store in memory. One that is damaged, or has other tables, is begun again."""
        self.path = path
        self._connection: Connection | None = None
        self._kept: dict[tuple[str, str], pl.DataFrame] = {}
        self._is_current: dict[tuple[str, str, str], bool] = {}
        if path:
            try:
                if self.state("layout") == digest(DDL) and self._is_intact():
                    return
            except duckdb.Error as error:
                if LOCKED in str(error):
                    raise RunError(
                        f"{path}: another program has it open. Close that, and run again."
                    ) from error
            self.close()
            for stale in (path, log_of(path)):
                stale.unlink(missing_ok=True)
        with self.transaction() as connection:
            connection.execute(DDL)
            _set_state(connection, "format_version", str(FORMAT_VERSION))
            _set_state(connection, "layout", digest(DDL))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._kept, self._is_current = None, {}, {}

    def query(self, sql: str, *parameters: object) -> pl.DataFrame:
        with self._cursor() as connection:
            rows: pl.DataFrame = connection.sql(sql, params=parameters or None).pl()
        return rows

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Give a reader for a user's query."""
        with self._cursor() as connection:
            yield Reader(connection)

    def read(self, tables: Iterable[Table], setting: str) -> Frames:
        """Read a setting's rows. Steps share them, so all but the largest are kept until written."""
        frames = {}
        for table in tables:
            if (rows := self._kept.get((table.name, setting))) is None:
                rows = self.query(table.selection(), setting)
                if rows.height + sum(it.height for it in self._kept.values()) <= ROWS_KEPT:
                    self._kept[table.name, setting] = rows
            frames[table.name] = rows
        return frames

    def read_by_agents(self, tables: Collection[Table], setting: str) -> Iterator[Frames]:
        """Read in parts, each with some of the agents, and with the whole of any table not about them."""
        of_agents = [table for table in tables if AGENT_ID in table.columns]
        shared = self.read([table for table in tables if table not in of_agents], setting)
        ids = self.query("select agent_id from agents where setting = ? order by all", setting).to_series()
        for start in range(0, len(ids), AGENTS_AT_ONCE):
            part = ids[start : start + AGENTS_AT_ONCE]
            yield {**shared} | {
                table.name: self.query(
                    table.selection("agent_id between ? and ?"), setting, part[0], part[-1]
                )
                for table in of_agents
            }

    def count(self, table: Table) -> dict[str, int]:
        """Count a table's rows, by setting."""
        return dict(self.query(f"select setting, count(*) from {table.path} group by all").rows())

    def is_current(self, step: Writer, setting: str, parameters: str) -> bool:
        """Say whether a step last ran with these parameters, on the tables as they are now."""
        query = "select parameters, inputs from internal.fingerprints where setting = ? and step = ?"
        if (key := (step.name, setting, parameters)) not in self._is_current:
            with self._cursor() as connection:
                last = connection.execute(query, [setting, step.name]).fetchall()
                self._is_current[key] = last == [(parameters, _inputs(connection, step, setting))]
        return self._is_current[key]

    def write(self, step: Writer, setting: str, parameters: str, parts: Iterable[Frames]) -> None:
        """Replace a setting's rows of a step's tables, all or none. A table that no part has is emptied."""
        with self.transaction(only=[(table.name, setting) for table in step.writes]) as connection:
            for table in step.writes:
                connection.execute(f"delete from {table.path} where setting = ?", [setting])
            for frames in parts:
                for table in step.writes:
                    _insert(connection, table, frames.get(table.name, pl.DataFrame()), setting)
            _expire(connection, step, setting)
            row = [setting, step.name, parameters, _inputs(connection, step, setting)]
            connection.execute("insert into internal.fingerprints values (?, ?, ?, ?)", row)
            record_digests(connection, step.writes, [setting])

    def expire(self, step: Writer, setting: str) -> None:
        """Have a step run again, though it is current."""
        with self.transaction() as connection:
            _expire(connection, step, setting)

    def load(self, tables: Mapping[Table, pl.DataFrame]) -> None:
        """Replace tables that are not kept by setting."""
        with self.transaction() as connection:
            for table, rows in tables.items():
                connection.execute(f"delete from {table.path}")
                _insert(connection, table, rows)

    def settings(self) -> set[str]:
        return set(self.query("select distinct setting from internal.fingerprints").to_series())

    def remove(self, settings: Collection[str]) -> None:
        with self.transaction() as connection:
            delete_settings(connection, settings)

    def contents(self) -> dict[str, str]:
        """Digest every setting's rows, by table."""
        query = (
            "select table_name, md5(list((setting, rows) order by setting)::varchar) from internal.digests"
        )
        return dict(self.query(f"{query} group by all order by all").rows())

    def derived_contents(self) -> str:
        """Digest the rows of the tables that dbt has made."""
        declared = {*INTERNAL_TABLES, *(table.path for table in TABLES)}
        with self._cursor() as connection:
            listed = "select schema_name, table_name from duckdb_tables() order by all"
            paths = [it for it in connection.sql(listed).fetchall() if ".".join(it) not in declared]
            queries = [f"select {ROWS_DIGEST} from {'.'.join(map(identifier, it))} each_row" for it in paths]
            return digest([connection.execute(query).fetchall() for query in queries])

    def state(self, name: str) -> str | None:
        with self._cursor() as connection:
            return state(connection, name)

    def set_state(self, name: str, value: str) -> None:
        with self.transaction() as connection:
            _set_state(connection, name, value)

    @contextmanager
    def transaction(
        self, source: Path | None = None, only: Collection[tuple[str, str]] | None = None
    ) -> Iterator[Connection]:
        """Write all or nothing, with another file attached as `source`.

        `only` promises which tables and settings it writes to.
        """
        with self._cursor() as connection:
            if source:
                connection.execute(f"attach {literal(source.absolute())} as source (read_only)")
            try:
                with self._cursor() as inner:  # closing it rolls back
                    inner.begin()
                    yield inner
                    inner.commit()
            finally:
                self._is_current = {}
                self._kept = {
                    key: it for key, it in self._kept.items() if only is not None and key not in only
                }
                if source:
                    connection.execute("detach source")

    def _is_intact(self) -> bool:
        """Read every row, so that damage or an outside write shows now, and not in the middle of a run."""
        found = _digests_of(PER_SETTING)
        self.derived_contents()
        with self._cursor() as connection:
            for path in (*INTERNAL_TABLES, *(table.path for table in TABLES if not table.is_per_setting)):
                connection.execute(f"select {ROWS_DIGEST} from {path} each_row").fetchall()
            return set(connection.sql(found).fetchall()) == set(
                connection.sql("from internal.digests").fetchall()
            )

    def _cursor(self) -> Connection:
        self._connection = self._connection or connect(self.path)
        return self._connection.cursor()


def record_digests(connection: Connection, tables: Collection[Table], settings: Collection[str]) -> None:
    """Note what these tables now hold for these settings."""
    chosen = f"setting in ({', '.join(map(literal, settings)) or 'null'})"
    old = f"delete from internal.digests where {chosen} and list_contains(?, table_name)"
    connection.execute(old, [[table.name for table in tables]])
    connection.execute(f"insert into internal.digests {_digests_of(tables, chosen)}")


def delete_settings(connection: Connection, settings: Collection[str]) -> None:
    paths = (*(table.path for table in PER_SETTING), "internal.fingerprints", "internal.digests")
    for path in paths if settings else ():
        connection.execute(f"delete from {path} where list_contains(?, setting)", [list(settings)])


def _digests_of(tables: Iterable[Table], condition: str = "true") -> str:
    return " union all ".join(
        f"select setting, {literal(table.name)}, {ROWS_DIGEST} from {table.path} each_row "
        f"where {condition} group by setting"
        for table in tables
    )


def _inputs(connection: Connection, step: Writer, setting: str) -> str:
    query = "select table_name, rows from internal.digests where setting = ?"
    digests = dict(connection.execute(query, [setting]).fetchall())
    return json.dumps({table.name: digests.get(table.name) for table in step.reads})


def _expire(connection: Connection, step: Writer, setting: str) -> None:
    connection.execute(
        "delete from internal.fingerprints where setting = ? and step = ?", [setting, step.name]
    )


def _set_state(connection: Connection, name: str, value: str) -> None:
    connection.execute("delete from internal.state where name = ?", [name])
    connection.execute("insert into internal.state values (?, ?)", [name, value])


def _insert(connection: Connection, table: Table, rows: pl.DataFrame, *setting: str) -> None:
    if rows.height:
        declared = table.key + table.values
        unset = [
            pl.lit(None).alias(it.name) for it in declared if it.is_nullable and it.name not in rows.columns
        ]
        columns = [*(pl.lit(it).alias("setting") for it in setting), *(it.name for it in declared)]
        # A registered frame would stay in memory until the transaction ends, with every part before it.
        connection.from_arrow(rows.with_columns(unset).select(columns)).insert_into(table.path)
