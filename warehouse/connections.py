"""Opens DuckDB files, and refuses those that this version cannot vouch for."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from models.errors import InputError

FORMAT_VERSION = 4

MEMORY_LIMIT = "1200MB"
"""Beyond this a run's queries spill to disk. Left alone, DuckDB would keep every table that it touched."""

STORE_ERRORS = (OSError, duckdb.OperationalError, duckdb.FatalException, sqlite3.OperationalError)
"""What a full or failing disk raises."""

Connection = duckdb.DuckDBPyConnection


DAMAGE = re.compile("Corrupt database|Could not read (enough|all) bytes|Serialization Error")
"""DuckDB finds most damage only when a query reaches it, and has no exception of its own for that."""


def connect(path: Path | None, read_only: bool = False) -> Connection:
    place = path.absolute() if path else ":memory:"
    connection = duckdb.connect(place, read_only, {"autoinstall_known_extensions": False})
    connection.execute("set enable_progress_bar = false")
    if path and not read_only:
        connection.execute(f"set memory_limit = '{MEMORY_LIMIT}'")
    return connection


@contextmanager
def open_published(path: Path) -> Iterator[tuple[Connection, Path]]:
    """Open a published file read-only, and give the connection and the file behind it.

    That is a copy if an analyst has locked the real one, or has left a log beside it. The log may be
    about a file that has since been replaced, and DuckDB would replay it onto this one.
    """
    with TemporaryDirectory() as folder:
        try:
            readable, connection = path, None
            with suppress(duckdb.IOException, duckdb.ConnectionException):
                connection = None if log_of(path).exists() else connect(path, read_only=True)
            if not connection:
                readable = Path(shutil.copyfile(path, Path(folder, path.name)))
                connection = connect(readable, read_only=True)
            version = state(connection, "format_version")
        except (duckdb.Error, OSError) as error:
            raise _damaged(path, error) from error
        with connection:
            refuse_newer(path, int(version or 0), FORMAT_VERSION)
            try:
                yield connection, readable
            except duckdb.Error as error:
                if DAMAGE.search(str(error)):
                    raise _damaged(path, error) from error
                raise


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(
        f"{path}: is damaged, or is no Counterplay warehouse ({str(error).splitlines()[0]}). Copy it back "
        "from a backup, or move it away and run every setting again. No reply is lost by that."
    )


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def state(connection: Connection, name: str, database: str = "") -> str | None:
    schema = f"{database}.internal" if database else "internal"
    rows = connection.execute(f"select value from {schema}.state where name = ?", [name]).fetchall()
    return rows[0][0] if rows else None


def refuse_newer(path: Path, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{path}: written by a newer Counterplay (format {found}; this one knows {known}). "
            "Upgrade, or use another --home."
        )
