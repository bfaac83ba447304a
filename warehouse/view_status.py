"""Remembers which of dbt's models and tests have passed on the working file as it is now."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from models.digests import digest
from models.errors import listing
from warehouse import dbt_project
from warehouse.store import Store

DEFINITIONS = r"""
select list_sort(regexp_extract_all(sql, '\w+|\S'))::varchar
from (select sql from duckdb_views() where not internal union all select sql from duckdb_tables())
order by all
"""
"""The words are sorted, because DuckDB reorders some of a view's when the file is opened again."""


@dataclass(frozen=True)
class LastBuild:
    unbuilt: list[str]
    """The models and tests that it left to pass."""

    changed: set[str]
    """The tables whose rows have changed since."""


def last_build(store: Store) -> LastBuild | None:
    """Describe the last build, unless the dbt project or what it built has changed since."""
    status = json.loads(store.state("views") or "{}")
    if status.get("on") != _subject(store, dbt_project.layout()):
        return None
    return LastBuild(
        status["unbuilt"], {name for name, _ in status["tables"].items() ^ store.contents().items()}
    )


def obstacle(store: Store) -> str | None:
    if not (last := last_build(store)) or last.changed:
        return "the views have not been built and tested since the tables or the dbt project changed"
    if last.unbuilt:
        return f"these views and tests have not passed on the tables: {listing(last.unbuilt, limit=5)}"
    return None


def record(store: Store, layout: str, names: Collection[str]) -> None:
    """Note what has yet to pass, after a build of the dbt project with this digest."""
    status = {"on": _subject(store, layout), "tables": store.contents(), "unbuilt": sorted(names)}
    store.set_state("views", json.dumps(status))


def _subject(store: Store, layout: str) -> str:
    """Digest the views' SQL and dbt's tables too, since an analyst's `dbt build` may have replaced them."""
    return digest(layout, store.query(DEFINITIONS).rows(), store.derived_contents())
