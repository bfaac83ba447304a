"""Writes the files of the dbt project that follow from the table declarations."""

import yaml

from warehouse.dbt_project import SOURCE
from warehouse.tables import TABLES
from warehouse.tables.schema import Table

NOTE = "`make docs` writes this file from `warehouse/tables/`."


def generated_files() -> dict[str, str]:
    """Give the tables as dbt sources, and each column's description as a doc block for views to reuse."""
    sources = [
        {"name": name, "schema": schema, "tables": [_source(t) for t in TABLES if t.schema == schema]}
        for name, schema in (("tables", "main"), ("internal", "internal"))
    ]
    descriptions = {column.name: column.description for table in TABLES for column in table.columns}
    blocks = (f"{{% docs {name} %}}{text}{{% enddocs %}}\n" for name, text in sorted(descriptions.items()))
    text = yaml.safe_dump(
        {"sources": sources}, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110
    )
    return {
        "models/sources.yml": f"# {NOTE}\n{text}",
        "models/columns.md": f"<!-- {NOTE} -->\n{''.join(blocks)}",
    }


def _source(table: Table) -> dict[str, object]:
    columns = [
        {"name": column.name, "data_type": column.type, "description": f'{{{{ doc("{column.name}") }}}}'}
        for column in table.columns
    ]
    return {"name": table.name, "description": table.description, "columns": columns}


if __name__ == "__main__":
    for name, text in generated_files().items():
        (SOURCE / name).write_text(text, encoding="utf-8")
