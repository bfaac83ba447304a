"""The working file: a private cache of the tables, with a fingerprint of what each was made from.

It is opened on first use. dbt runs in the same process, and shares it.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from models.digests import digest
from models.errors import InputError, listing
from models.frames import Frames
from warehouse.connections import FORMAT_VERSION, Connection, connect, log_of, open_published, state
from warehouse.schema import Table, literal
from warehouse.tables import AGENT_ID, TABLES, VIEW_CHECKS

INTERNAL_DDL = """
create schema internal;
create table internal.state (name varchar not null, value varchar not null);
create table internal.fingerprints (
    setting varchar not null,
    step varchar not null,
    parameters varchar not null,  -- a digest of the code and the study keys that the step used
    inputs varchar not null,      -- JSON: the digest of each table that it read
    outputs varchar not null      -- JSON: the digest of each table that it wrote
);
"""
TABLES_DIGEST = digest({t.name: [(c.name, c.type, c.is_nullable) for c in t.columns] for t in TABLES})
AGENTS_AT_ONCE = 100_000
PER_SETTING = [table.name for table in TABLES if table.is_per_setting] + ["internal.fingerprints"]


@dataclass(frozen=True)
class Step:
    """A piece of the pipeline. It replaces one setting's rows of the tables that it writes."""

    name: str
    reads: tuple[Table, ...]
    writes: tuple[Table, ...]


class Store:
    def __init__(self, path: Path, layout: str) -> None:
        """A file that is damaged, or was built for another `layout` of tables and views, is begun again."""
        self.path = path
        self._connection: Connection | None = None
        layout = digest(layout, INTERNAL_DDL, [table.ddl() for table in TABLES])
        with suppress(duckdb.Error), self._cursor() as connection:
            if state(connection, "layout") == layout:
                return
        self.close()
        for stale in (path, log_of(path)):
            stale.unlink(missing_ok=True)
        with self._transaction() as connection:
            connection.execute(";".join([INTERNAL_DDL, *(table.ddl() for table in TABLES)]))
            _set_state(connection, "format_version", str(FORMAT_VERSION))
            _set_state(connection, "tables", TABLES_DIGEST)
            _set_state(connection, "layout", layout)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def query(self, sql: str, *parameters: object) -> pl.DataFrame:
        with self._cursor() as connection:
            rows: pl.DataFrame = connection.sql(sql, params=parameters or None).pl()
        return rows

    def load(self, tables: Mapping[Table, pl.DataFrame]) -> None:
        """Replace tables that are not kept by setting."""
        with self._transaction() as connection:
            for table, rows in tables.items():
                connection.execute(f"delete from {table.name}")
                _insert(connection, table, rows)

    def restore(self, published: Path, selected: Collection[str]) -> None:
        """Take from the published file whatever this run will not rebuild.

        A failed run may have left a setting half done, and the cache may have been deleted.
        """
        with self._cursor() as connection:
            here = _fingerprints(connection)
        if not published.exists():
            self._copy_settings(None, here.keys() - selected)
            return
        with open_published(published) as (connection, readable):
            there = _fingerprints(connection)
            is_alike = state(connection, "tables") == TABLES_DIGEST
            if not is_alike and (others := sorted(there.keys() - selected)):
                raise InputError(
                    f"{published}: has the tables of another version, so {listing(others)} cannot be "
                    "carried over. Run those settings too, or move the file away. No reply is lost."
                )
            connection.close()
            differing = {name for name in here.keys() | there.keys() if here.get(name) != there.get(name)}
            self._copy_settings(readable if is_alike else None, differing - (here.keys() & selected))

    def keep_only(self, settings: Collection[str]) -> None:
        with self._cursor() as connection:
            others = _fingerprints(connection).keys() - settings
        self._copy_settings(None, others)

    def read(self, tables: Iterable[Table], setting: str) -> Frames:
        return {table.name: self.query(table.selection(), setting) for table in tables}

    def read_by_agents(self, tables: Collection[Table], setting: str) -> Iterator[Frames]:
        """The same in parts, each with some of the agents, and with the whole of any table not about them."""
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
        """Rows by setting."""
        with self._cursor() as connection:
            return dict(connection.sql(f"select setting, count(*) from {table.name} group by all").fetchall())

    def is_current(self, step: Step, setting: str, parameters: str) -> bool:
        with self._cursor() as connection:
            made = _fingerprints(connection).get(setting, {})
        last = made.get(step.name)
        return last is not None and (last.parameters, last.inputs) == (parameters, _digests(made, step.reads))

    def write(self, step: Step, setting: str, parameters: str, frames: Frames) -> None:
        self.write_parts(step, setting, parameters, [frames])

    def write_parts(self, step: Step, setting: str, parameters: str, parts: Iterable[Frames]) -> None:
        with self._transaction() as connection:
            inputs = _digests(_fingerprints(connection).get(setting, {}), step.reads)
            for table in step.writes:
                connection.execute(f"delete from {table.name} where setting = ?", [setting])
            for frames in parts:
                for table in step.writes:
                    _insert(connection, table, frames[table.name], setting)
            outputs = {table.name: _digest(connection, table, setting) for table in step.writes}
            key = [setting, step.name]
            connection.execute("delete from internal.fingerprints where setting = ? and step = ?", key)
            connection.execute(
                "insert into internal.fingerprints values (?, ?, ?, ?, ?)",
                [*key, parameters, json.dumps(inputs), json.dumps(outputs)],
            )

    def set_state(self, name: str, value: str) -> None:
        with self._transaction() as connection:
            _set_state(connection, name, value)

    def record_view_checks(self, checks: pl.DataFrame, passed: bool) -> None:
        """Keep dbt's results, and with them whether the tables as they now stand may be published."""
        self.load({VIEW_CHECKS: checks})
        with self._transaction() as connection:
            _set_state(connection, "tested", _contents(connection) if passed else "")

    def obstacles(self, steps: Sequence[Step]) -> list[str]:
        """Why the file may not be published: every step must have read what is there now."""
        with self._cursor() as connection:
            found = [
                f"{setting}: {step.name} is missing or older than its inputs"
                for setting, made in sorted(_fingerprints(connection).items())
                for step in steps
                if step.name not in made or made[step.name].inputs != _digests(made, step.reads)
            ]
            if state(connection, "tested") != _contents(connection):
                found.append("the dbt tests have not passed on these tables")
        return found

    def _copy_settings(self, source: Path | None, settings: Collection[str]) -> None:
        if not settings:
            return
        chosen = "where list_contains($1, setting)"
        with self._transaction(source) as connection:
            for table in PER_SETTING:
                connection.execute(f"delete from {table} {chosen}", [list(settings)])
                if source:
                    copy = f"insert into {table} by name from source.{table} {chosen}"
                    connection.execute(copy, [list(settings)])

    @contextmanager
    def _transaction(self, source: Path | None = None) -> Iterator[Connection]:
        with self._cursor() as connection:  # closing it rolls back
            if source:
                connection.execute(f"attach {literal(source.absolute())} as source (read_only)")
            connection.begin()
            yield connection
            connection.commit()
            if source:
                connection.execute("detach source")

    def _cursor(self) -> Connection:
        self._connection = self._connection or connect(self.path)
        return self._connection.cursor()


@dataclass(frozen=True)
class _Fingerprint:
    parameters: str
    inputs: dict[str, str]
    outputs: dict[str, str]


def _fingerprints(connection: Connection) -> dict[str, dict[str, _Fingerprint]]:
    """By setting, then by step."""
    found: dict[str, dict[str, _Fingerprint]] = {}
    for setting, step, parameters, inputs, outputs in connection.sql("from internal.fingerprints").fetchall():
        found.setdefault(setting, {})[step] = _Fingerprint(
            parameters, json.loads(inputs), json.loads(outputs)
        )
    return found


def _digests(made: dict[str, _Fingerprint], tables: Iterable[Table]) -> dict[str, str]:
    current = {name: value for fingerprint in made.values() for name, value in fingerprint.outputs.items()}
    return {table.name: current.get(table.name, "") for table in tables}


def _contents(connection: Connection) -> str:
    return digest(
        connection.sql("select setting, outputs from internal.fingerprints order by all").fetchall()
    )


def _set_state(connection: Connection, name: str, value: str) -> None:
    connection.execute("delete from internal.state where name = ?", [name])
    connection.execute("insert into internal.state values (?, ?)", [name, value])


def _digest(connection: Connection, table: Table, setting: str) -> str:
    """Of a setting's rows, whatever their order."""
    summary = f"select count(*), sum(hash(hash(each_row))) from {table.name} each_row where setting = ?"
    return digest(connection.execute(summary, [setting]).fetchall())


def _insert(connection: Connection, table: Table, rows: pl.DataFrame, *setting: str) -> None:
    if rows.height:
        connection.register("new_rows", rows.select(column.name for column in table.key + table.values))
        columns = "?, *" if setting else "*"
        connection.execute(f"insert into {table.name} select {columns} from new_rows", setting)
