"""Runs the queries in `queries/`. Values are written into them, so that the SQL on show runs as it stands."""

from collections.abc import Sequence
from pathlib import Path
from string import Template

from warehouse.report.content import Answer
from warehouse.report.small_groups import Aggregates
from warehouse.tables.schema import literal

QUERIES = Path(__file__).with_name("queries")


def ask(reader: Aggregates, name: str, **values: float | str | Sequence[str]) -> Answer:
    return Answer(sql := written_query(name, **values), reader.query(sql))


def written_query(name: str, **values: float | str | Sequence[str]) -> str:
    quoted = {key: _as_sql(value) for key, value in values.items()}
    return Template((QUERIES / f"{name}.sql").read_text(encoding="utf-8")).substitute(quoted).strip()


def _as_sql(value: float | str | Sequence[str]) -> str:
    if isinstance(value, int | float):
        return str(value)
    return literal(value) if isinstance(value, str) else ", ".join(map(literal, value))
