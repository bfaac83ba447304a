"""Which of dbt's models and tests a change reaches, and which a build needs first."""

from collections.abc import Collection, Iterable
from graphlib import TopologicalSorter
from typing import Any

from warehouse.tables import SWEEP_CELLS
from warehouse.view_status import LastBuild

ALWAYS_CHANGED = {SWEEP_CELLS.name}
"""Only tables that are kept by setting have a digest. Of the others, this alone precedes a build."""


class Graph:
    def __init__(self, nodes: Iterable[dict[str, Any]]) -> None:
        by_id = {node["unique_id"]: node for node in nodes}
        self._parents = {
            node["name"]: {by_id[it]["name"] for it in node["depends_on"]["nodes"] if it in by_id}
            for node in by_id.values()
        }
        by_name = {node["name"]: node for node in by_id.values()}
        self.nodes = {name: by_name[name] for name in TopologicalSorter(self._parents).static_order()}
        """By name, each after those that it reads."""

    def outdated(self, last: LastBuild | None) -> set[str]:
        """Name what has yet to pass. A view shows new rows by itself, so it is not among them for that."""
        if not last:
            return set(self.nodes)
        reached: set[str] = set()
        changed = last.changed | ALWAYS_CHANGED
        for name, node in self.nodes.items():
            if self._parents[name] & reached or changed & {table for _, table in node["sources"]}:
                reached.add(name)
        stored = {name for name in reached if self.nodes[name]["config"]["materialized"] != "view"}
        return stored | (self.nodes.keys() & last.unbuilt)

    def reads(self, name: str) -> set[str]:
        """Name the models and tables that a model rests on, however indirectly."""
        models = self.upstream([name])
        return (models - {name}) | {table for it in models for _, table in self.nodes[it]["sources"]}

    def upstream(self, names: Collection[str]) -> set[str]:
        found = set(names)
        for name in reversed(self.nodes):
            found |= self._parents[name] if name in found else set()
        return found
