"""Brings into the working file the published settings that a run will not rebuild.

Tables are matched by column name, so a file of an earlier release needs a migration only for a table that it
lacks and that its settings cannot do without.
"""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import duckdb

from warehouse.connections import Connection, open_published, state
from warehouse.home import Home
from warehouse.store import PER_SETTING, Store, delete_settings, record_digests
from warehouse.tables import MOVES, RESPONDERS, SETTING_RUNS, TABLES

FINGERPRINTS = "internal.fingerprints"
MIGRATIONS = {
    RESPONDERS.path: """
        select *, list_position(['theory', 'published', 'llm'], responder_kind) as kind_number,
            kind_number = 3 as has_repeats, has_repeats as may_lack_agents, has_repeats as has_calls
        from (
            select setting, responder, responder_kind from source.scored_responses
            union select setting, responder, 'llm' from source.advisors
        )
    """,
    MOVES.path: """
        select efforts.*,
            least(coalesce(value, fill), case when policy_kind = 'fitted' then cap end)
            + effort * (conversion * case when units = 'raw' then 1 else deviation end) as value_after
        from source.staging.stg_efforts as efforts
        join source.settings using (setting)
        join source.decision_rules using (setting)
        join source.features using (setting, feature)
        join source.policy_scaling using (setting, feature)
        join source.agent_values using (setting, agent_id, feature)
    """,
    SETTING_RUNS.path: """
        select distinct on (setting) * from source.published_datasets
        join source.published_runs using (run_id) order by run_number desc
    """,
}
"""The rows of each table that format 1 lacks."""

MISFITS = (duckdb.IntegrityError, duckdb.DataError, duckdb.ProgrammingError)
"""What is raised when old rows do not fit today's tables."""


def carry_over(home: Home, store: Store, selected: Collection[str]) -> dict[str, str]:
    """Make every setting but the `selected` as it is published, and say why for any that cannot be.

    A failed run may have left a setting half done, and the working file may have been deleted.
    """
    if not home.published.exists():
        store.remove(store.settings() - set(selected))
        return {}
    with store.transaction() as connection:
        here = _fingerprints(connection)
    with open_published(home.published) as (connection, readable):
        there = _fingerprints(connection)
        connection.close()
        differing = {name for name in here.keys() | there.keys() if here.get(name) != there.get(name)}
        failures = _copy_settings(store, readable, differing - (here.keys() & selected))
        with suppress(*MISFITS), store.transaction(readable) as connection:
            connection.execute(f"delete from {SETTING_RUNS.path}")
            _copy_rows(connection, SETTING_RUNS.path, there.keys())
    if lost := {name: reason for name, reason in failures.items() if name not in selected}:
        shutil.copyfile(home.published, home.previous)
    return lost


def copy_published(home: Home, store: Store) -> None:
    """Fill an empty store with all that is published, history included."""
    with open_published(home.published) as (connection, readable):
        connection.close()
        with store.transaction(readable) as connection:
            for table in TABLES:
                _copy_rows(connection, table.path, None)


def _copy_settings(store: Store, source: Path, settings: Collection[str]) -> dict[str, str]:
    if not settings:
        return {}
    try:
        with store.transaction(source) as connection:
            delete_settings(connection, settings)
            for path in (*(table.path for table in PER_SETTING), FINGERPRINTS):
                _copy_rows(connection, path, settings)
            record_digests(connection, PER_SETTING, settings)
    except MISFITS as error:
        if len(settings) == 1:
            store.remove(settings)
            return dict.fromkeys(settings, str(error).splitlines()[0])
        return {name: why for each in settings for name, why in _copy_settings(store, source, [each]).items()}
    return {}


def _copy_rows(connection: Connection, path: str, settings: Collection[str] | None) -> None:
    """Copy the columns that both files have. Any other is left NULL. Without `settings`, copy every row."""
    present = "select 1 from duckdb_tables() where database_name = 'source' "
    present += "and schema_name || '.' || table_name = ?"
    rows = f"from source.{path}" if connection.execute(present, [path]).fetchall() else MIGRATIONS.get(path)
    if rows:
        theirs = connection.sql(rows).columns
        shared = ", ".join(f'"{name}"' for name in connection.sql(f"from {path}").columns if name in theirs)
        copy = f"insert into {path} by name select {shared} from ({rows})"
        if settings is None:
            connection.execute(copy)
        else:
            connection.execute(f"{copy} where list_contains(?, setting)", [list(settings)])


def _fingerprints(connection: Connection) -> dict[str, object]:
    """Say for each setting what its steps were given and, from format 2 on, what they made."""
    noted = f"select setting, step || parameters || inputs as fact from {FINGERPRINTS}"
    if state(connection, "format_version") != "1":
        noted += " union all select setting, table_name || rows from internal.digests"
    return dict(
        connection.sql(f"select setting, list(fact order by fact) from ({noted}) group by all").fetchall()
    )
