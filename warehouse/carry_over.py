"""Brings into the working file the published settings that a run will not rebuild."""

import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import duckdb

from warehouse.connections import Connection, open_published
from warehouse.home import Home
from warehouse.migrations import contents_query, todays_rows
from warehouse.store import PER_SETTING, Store, delete_settings, record_digests
from warehouse.tables import SETTING_RUNS, TABLES

FINGERPRINTS = "internal.fingerprints"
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
            _copy_rows(connection, [SETTING_RUNS.path], there.keys())
    if lost := {name: reason for name, reason in failures.items() if name not in selected}:
        shutil.copyfile(home.published, home.previous)
    return lost


def copy_published(home: Home, store: Store) -> None:
    """Fill an empty store with all that is published, history included."""
    with open_published(home.published) as (connection, readable):
        connection.close()
        with store.transaction(readable) as connection:
            _copy_rows(connection, [table.path for table in TABLES], None)


def _copy_settings(store: Store, source: Path, settings: Collection[str]) -> dict[str, str]:
    if not settings:
        return {}
    try:
        with store.transaction(source) as connection:
            delete_settings(connection, settings)
            _copy_rows(connection, [*(table.path for table in PER_SETTING), FINGERPRINTS], settings)
            record_digests(connection, PER_SETTING, settings)
    except MISFITS as error:
        if len(settings) == 1:
            store.remove(settings)
            return dict.fromkeys(settings, str(error).splitlines()[0])
        return {name: why for each in settings for name, why in _copy_settings(store, source, [each]).items()}
    return {}


def _copy_rows(connection: Connection, paths: Iterable[str], settings: Collection[str] | None) -> None:
    """Copy the columns that both files have. Any other is left NULL. Without `settings`, copy every row."""
    available = todays_rows(connection)
    for path in available.keys() & paths:
        theirs = connection.sql(available[path]).columns
        shared = ", ".join(f'"{name}"' for name in connection.sql(f"from {path}").columns if name in theirs)
        copy = f"insert into {path} by name select {shared} from ({available[path]})"
        if settings is None:
            connection.execute(copy)
        else:
            connection.execute(f"{copy} where list_contains(?, setting)", [list(settings)])


def _fingerprints(connection: Connection) -> dict[str, object]:
    query = f"select setting, list(fact order by fact) from ({contents_query(connection)}) group by all"
    return dict(connection.sql(query).fetchall())
