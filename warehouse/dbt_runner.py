"""Builds the views and runs their data tests, with dbt in this process."""

import os
import signal
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from models.checks import SAMPLE_ROWS, Check, as_results, sample
from warehouse import dbt_project, view_status
from warehouse.compiled_models import keep_compiled
from warehouse.dbt_graph import Graph
from warehouse.home import Home
from warehouse.store import INTERNAL_TABLES, Store
from warehouse.tables import TABLES, VIEW_CHECKS
from warehouse.tables.schema import identifier

QUIETLY = ("--log-level", "none", "--log-level-file", "info", "--no-write-json")
ROWS_SIDE_BY_SIDE = 5_000_000
"""With a larger table, one query fills the cores, and two at once can exceed the memory that they share."""


@dataclass(frozen=True)
class Build:
    views: list[str]
    """Those that were asked for and are up to date, each after those that it reads."""

    checks: list[Check]
    errors: list[str]

    @property
    def failures(self) -> list[str]:
        return self.errors + [
            f"{check.check_name}: {check.observed}" for check in self.checks if check.blocks
        ]


def build_views(home: Home, store: Store, names: Collection[str] | None = None) -> Build:
    """Build the named models and run the named tests, or else bring all of this kind of home up to date.

    An outdated model that they read is built first, so that no table is filled from a stale one.
    """
    project = dbt_project.prepare()
    graph = Graph(node for node in project.nodes() if node["fqn"][1] not in home.unbuilt_models)
    nodes = {name: it for name, it in graph.nodes.items() if it["config"]["materialized"] != "ephemeral"}
    last, wanted = view_status.last_build(store), nodes.keys() & (nodes if names is None else names)
    outdated = graph.outdated(last) & nodes.keys()
    selected = outdated if names is None else wanted | (outdated & graph.upstream(wanted))
    _drop_strays(store, {f"{node['schema']}.{node['alias']}" for node in nodes.values()})
    selection = ["--indirect-selection", "empty", "--select", *(".".join(nodes[n]["fqn"]) for n in selected)]
    command = ["build", "--exclude-resource-type", "unit_test", *_thread_limit(store), *selection]
    results = invoke(home, command, project) if selected else []

    models = [result for result in results if result.node.resource_type != "test"]
    tests = [each for each in results if each.node.resource_type == "test" and each.status != "skipped"]
    earlier = as_results(store.query(f"from {VIEW_CHECKS.name}").to_dicts()) if last else []
    checks = [it.check for it in earlier if it.check.check_name not in outdated | selected]
    checks += [_as_check(result, store) for result in tests]
    store.load({VIEW_CHECKS: pl.DataFrame(list(map(asdict, checks)), infer_schema_length=None)})
    keep_compiled(store, graph, built := [result.node for result in models if result.status == "success"])
    passed = {node.name for node in built}
    unbuilt = (outdated | selected) - passed - {check.check_name for check in checks if not check.blocks}
    view_status.record(store, project.layout, unbuilt)
    return Build(
        [
            name
            for name, node in nodes.items()
            if name in wanted - unbuilt and node["resource_type"] != "test"
        ],
        [check for check in checks if check.check_name in wanted],
        [result.message for result in models if result.status == "error"],
    )


def invoke(home: Home, arguments: Sequence[str], project: dbt_project.ParsedProject) -> list[Any]:
    """Run dbt, and give each node's result. It shares the working file and its memory limit with a store."""
    with _interrupt_held(), chdir(project.copy_to(home.working.with_name("dbt"))):
        try:
            outcome: Any = dbtRunner().invoke([*arguments, *QUIETLY, *dbt_project.IN_A_COPY])
        finally:
            DuckDBConnectionManager.close_all_connections()
    if outcome.exception:
        raise outcome.exception
    return list(outcome.result)


def _thread_limit(store: Store) -> list[str]:
    largest = store.query("select max(estimated_size) from duckdb_tables()").item()
    return ["--threads", "1"] if largest > ROWS_SIDE_BY_SIDE else []


def _drop_strays(store: Store, models: Collection[str]) -> None:
    """Drop what the project no longer has, or an analyst has made, so that it is not published."""
    known = {*models, *INTERNAL_TABLES, *(table.path for table in TABLES)}
    query = """
        select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table')
        from information_schema.tables where table_catalog = current_database()
    """
    with store.transaction() as connection:
        for *path, kind in connection.sql(query).fetchall():
            if ".".join(path) not in known:
                connection.execute(f"drop {kind} {'.'.join(map(identifier, path))}")


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Hold Ctrl-C until dbt is done, since dbt would close a connection that its thread is using.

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
    """Turn a test's result into a check, with a few failing rows from the test's own query."""
    observed = result.message if result.failures is None else f"{result.failures:,} failing rows"
    query = f"select columns(*)::varchar from ({result.node.compiled_code}\n) limit {SAMPLE_ROWS}"
    rows = sample(store.query(query).to_dicts()) if result.failures else None
    severity: Any = "warning" if result.status == "warn" else "error"
    return Check(result.node.name, result.status == "pass", observed, severity, rows)
