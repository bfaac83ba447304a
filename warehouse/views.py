"""Builds the views and runs their data tests, with dbt in this process."""

import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from models.checks import SAMPLE_ROWS, Check, sample
from warehouse import dbt_project
from warehouse.home import Home
from warehouse.store import Store

QUIETLY = ("--log-level", "none", "--log-level-file", "info", "--no-write-json")


@dataclass(frozen=True)
class Build:
    views: list[str]
    """Those that were built, each after those that it reads."""

    checks: list[Check]
    errors: list[str]

    @property
    def failures(self) -> list[str]:
        return self.errors + [
            f"{check.check_name}: {check.observed}" for check in self.checks if check.blocks
        ]


def build_views(home: Home, store: Store, selection: Sequence[str], is_whole: bool = True) -> Build:
    """`selection` is dbt's flags. Only a whole build that passes lets the tables be published."""
    results = invoke(home, ["build", "--exclude-resource-type", "unit_test", *selection])
    models = [result for result in results if result.node.resource_type == "model"]
    tests = [
        result for result in results if result.node.resource_type == "test" and result.status != "skipped"
    ]
    build = Build(
        [result.node.name for result in models if result.status == "success"],
        [_as_check(result, store) for result in tests],
        [result.message for result in models if result.status == "error"],
    )
    store.record_view_checks(pl.DataFrame(map(asdict, build.checks)), is_whole and not build.failures)
    return build


def invoke(home: Home, arguments: Sequence[str]) -> list[Any]:
    """A result for each node. dbt shares the working file, and its memory limit, with an open store."""
    with _interrupt_held(), chdir(dbt_project.install(home)):
        try:
            outcome: Any = dbtRunner().invoke([*arguments, *QUIETLY, "--profiles-dir", "."])
        finally:
            DuckDBConnectionManager.close_all_connections()
    if outcome.exception:
        raise outcome.exception
    return list(outcome.result)


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Ctrl-C takes effect when dbt is done, since dbt would close a connection that its thread is using.

    A second one ends the process at once, which is as safe as any kill.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: os._exit(130) if held else held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if held:
            signal.raise_signal(signal.SIGINT)


def _as_check(result: Any, store: Store) -> Check:
    """dbt counts a test's failing rows, and the test's own query gives some."""
    observed = result.message if result.failures is None else f"{result.failures:,} failing rows"
    query = f"select columns(*)::varchar from ({result.node.compiled_code}\n) limit {SAMPLE_ROWS}"
    rows = sample(store.query(query).to_dicts()) if result.failures else None
    return Check(result.node.name, result.status == "pass", observed, failing_rows=rows)
