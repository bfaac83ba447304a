"""Prints the data dictionary, `docs/warehouse.md`, from the dbt project and the table declarations."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from warehouse import dbt_project
from warehouse.tables import TABLES

OPENING = """# Warehouse

<!-- `make docs` writes this page. To change it, change a view's YAML or `warehouse/tables/`. -->

`results/counterplay.duckdb` describes itself. This gives each column's type and meaning:

```sh
counterplay sql "select column_name, data_type, comment from duckdb_columns() where table_name = 'sources'"
```

[Questions](questions.md) is the quick way in, and [Method](method.md) defines the metrics. Below, ± marks a
column `NAME` whose 95% interval runs from `NAME_ci_low` to `NAME_ci_high`. The schemas `staging`,
`intermediate` and `internal` may change in any release."""

COMMON_FROM = 4
"""A column that this many views have is described once."""

INTERVAL_ENDS = ("_ci_low", "_ci_high")


class _Column(NamedTuple):
    name: str
    description: str


def dictionary() -> str:
    parts = {"Views": _views("marts"), "Views of a sweep": _views("sweep")}
    counts = Counter(column for views in parts.values() for view in views for column in _columns(view))
    common = sorted(column for column, count in counts.items() if count >= COMMON_FROM)
    blocks = [OPENING, "## Common columns", _entries(common)]
    for heading, views in parts.items():
        blocks += [f"## {heading}", *(block for view in views for block in _section(view, common))]
    tables = sorted((it for it in TABLES if it.schema == "main"), key=lambda it: it.name)
    lines = [f"- `{it.name}` ({_names(it.columns)}): {it.description}" for it in tables]
    return "\n\n".join([*blocks, "## Tables", "The views are made from these.", "\n".join(lines)]) + "\n"


def _views(folder: str) -> list[dict[str, Any]]:
    nodes = dbt_project.prepare().nodes()
    models = [it for it in nodes if it["resource_type"] == "model" and it["fqn"][1] == folder]
    return sorted(models, key=lambda it: it["name"])


def _columns(view: dict[str, Any]) -> list[_Column]:
    return [_Column(it["name"], " ".join(it["description"].split())) for it in view["columns"].values()]


def _section(view: dict[str, Any], common: list[_Column]) -> Iterator[str]:
    shared = _names(it for it in _columns(view) if it in common)
    yield f"### `{view['name']}`"
    yield view["description"].strip() + (f"\nIt has {shared}." if shared else "")
    if own := [it for it in _columns(view) if it not in common]:
        yield _entries(own)


def _names(columns: Iterable[Any]) -> str:
    return ", ".join(f"`{it.name}`" for it in columns)


def _entries(columns: list[_Column]) -> str:
    """List the columns, with the two ends of an interval as a mark on the column that they belong to."""
    names = {it.name for it in columns}
    with_interval = {name for name in names if all(name + end in names for end in INTERVAL_ENDS)}
    ends = {name + end for name in with_interval for end in INTERVAL_ENDS}
    return "\n".join(
        f"- `{it.name}`{'±' if it.name in with_interval else ''}: {it.description}"
        for it in columns
        if it.name not in ends
    )


if __name__ == "__main__":
    print(dictionary(), end="")
