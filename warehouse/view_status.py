"""Remembers which of dbt's models and tests have passed on the working file as it is now."""

import json
from collections.abc import Collection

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


def unbuilt(store: Store) -> list[str] | None:
    """Name the models and tests that have yet to pass. It is None if all have to."""
    status = json.loads(store.state("views") or "{}")
    return status["unbuilt"] if status.get("on") == _subject(store, dbt_project.layout()) else None


def obstacle(store: Store) -> str | None:
    if (names := unbuilt(store)) is None:
        return "the views have not been built and tested since the tables or the dbt project changed"
    return (
        f"these views and tests have not passed on the tables: {listing(names, limit=5)}" if names else None
    )


def record(store: Store, layout: str, names: Collection[str]) -> None:
    """Note what has yet to pass, after a build of the dbt project with this digest."""
    store.set_state("views", json.dumps({"on": _subject(store, layout), "unbuilt": sorted(names)}))


def _subject(store: Store, layout: str) -> str:
    """Digest the views' own SQL too, since an analyst's `dbt build` may have replaced it."""
    return digest(layout, store.contents(), store.query(DEFINITIONS).rows())
