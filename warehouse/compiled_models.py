"""Keeps the SQL that dbt compiled, and computes views from it in a store that dbt has never seen."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from models.frames import Row
from warehouse.dbt_graph import Graph
from warehouse.store import Store
from warehouse.tables import COMPILED_MODELS
from warehouse.tables.schema import identifier


def keep_compiled(store: Store, graph: Graph, built: Iterable[Any]) -> None:
    """Note the SQL of the nodes that dbt has just built, beside that of the earlier ones."""
    statements = dict(store.query(f"select model, statement from {COMPILED_MODELS.path}").rows())
    statements |= {node.name: _statement(node) for node in built}
    rows = [
        {"place": place, "model": name, "reads": sorted(graph.reads(name)), "statement": statements[name]}
        for place, name in enumerate(graph.nodes)
        if name in statements
    ]
    store.load({COMPILED_MODELS: pl.DataFrame(rows)})


def _statement(node: Any) -> str:
    kind = "view" if node.config.materialized == "view" else "table"
    columns = ", ".join(map(identifier, node.columns)) if node.contract.enforced else "*"
    relation = f"{(schema := identifier(node.schema))}.{identifier(node.alias)}"
    return (
        f"create schema if not exists {schema}; "
        f"create or replace {kind} {relation} as select {columns} from ({node.compiled_code}\n)"
    )


class ViewsOnDemand:
    """Computes only the views that a query names, and only if the tables under them have changed."""

    def __init__(self, store: Store, models: Sequence[Row]) -> None:
        self._store, self._models = store, models
        self._built_on: dict[str, list[str | None]] = {}

    def needs(self, sql: str) -> set[str]:
        """Name every model and table that a query may read. A word that only looks like one costs time."""
        words = set(re.findall(r"\w+", sql.lower()))
        return words.union(*(it["reads"] for it in self._models if it["model"].lower() in words))

    def build(self, names: set[str]) -> None:
        contents = self._store.contents()
        for model in (it for it in self._models if it["model"].lower() in names):
            if self._built_on.get(model["model"]) != (digests := [*map(contents.get, model["reads"])]):
                with self._store.transaction(only=()) as connection:
                    connection.execute(model["statement"])
                self._built_on[model["model"]] = digests
