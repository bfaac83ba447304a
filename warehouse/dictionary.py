"""Prints the data dictionary, `docs/warehouse.md`, from the dbt project and the table declarations."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from warehouse import dbt_project
from warehouse.tables import TABLES
from warehouse.tables.schema import Column

OPENING = """# Warehouse

<!-- `make docs` writes this page. To change it, change a view's YAML or `warehouse/tables/`. -->

`results/counterplay.duckdb` is an ordinary DuckDB file. Open it read-only from any client, or use
`counterplay sql`. [Questions](questions.md) is the quick way in, and [Method](method.md) defines the metrics.
The descriptions here are also comments in the file, which `duckdb_columns()` lists. The schemas `staging`,
`intermediate` and `internal` may change in any release."""

COMMON_FROM = 4
"""A column that this many relations have is described once."""


@dataclass(frozen=True)
class _Relation:
    name: str
    description: str
    columns: list[Column]


def dictionary() -> str:
    tables = [
        _Relation(t.name, t.description, [_plain(**vars(c)) for c in t.columns])
        for t in TABLES
        if t.schema == "main"
    ]
    parts = {"Views": _views("marts"), "Views of a sweep": _views("sweep"), "Tables": tables}
    counts = Counter(column for part in parts.values() for relation in part for column in relation.columns)
    common = sorted((c for c, count in counts.items() if count >= COMMON_FROM), key=lambda c: c.name)
    blocks = [OPENING, "## Common columns", _grid(common)]
    for heading, relations in parts.items():
        blocks.append(f"## {heading}")
        for relation in sorted(relations, key=lambda each: each.name):
            shared = ", ".join(f"`{column.name}`" for column in relation.columns if column in common)
            own = [column for column in relation.columns if column not in common]
            blocks += [
                f"### `{relation.name}`",
                relation.description + (f"\nIt has {shared}." if shared else ""),
            ]
            blocks += [_grid(own)] if own else []
    return "\n\n".join(blocks) + "\n"


def _views(folder: str) -> list[_Relation]:
    return [
        _Relation(
            node["name"],
            node["description"].strip(),
            [_plain(c["name"], c["data_type"], c["description"]) for c in node["columns"].values()],
        )
        for node in dbt_project.prepare().nodes()
        if node["resource_type"] == "model" and node["fqn"][1] == folder
    ]


def _plain(name: str, type: str, description: str, **_: object) -> Column:
    return Column(name, type, " ".join(description.split()))


def _grid(columns: Iterable[Column]) -> str:
    rows = [f"| `{c.name}` | {c.type} | {c.description.replace('|', '&#124;')} |" for c in columns]
    return "\n".join(["| Column | Type | Meaning |", "|---|---|---|", *rows])


if __name__ == "__main__":
    print(dictionary(), end="")
