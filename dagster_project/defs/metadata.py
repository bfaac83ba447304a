"""What the Dagster UI shows of a dataset, a table, a view and a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl

from dagster_project.pipeline.run import Run
from warehouse import tables as t
from warehouse.tables.schema import Table

PREVIEW_ROWS = 5

Metadata = dict[str, Any]

FIRST_RECORDS = f"""
select record_id, is_favourable, feature,
    coalesce(levels[try_cast(value as integer) + 1], format('{{:g}}', value)) as shown
from records
join record_values using (setting, record_number)
join internal.data_columns using (setting, feature)
where setting = ? and record_number <= {PREVIEW_ROWS}
order by record_number, role desc, feature
"""


def column_schema(table: Table) -> Metadata:
    columns = [dg.TableColumn(column.name, column.type, column.description) for column in table.columns]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def of_dataset(run: Run, settings: Sequence[str]) -> Metadata:
    counts = run.store.count(t.RECORDS)
    metadata: Metadata = {"dagster/row_count": sum(counts[name] for name in settings)}
    for name in settings:
        tables = run.store.read([t.DATA_SUMMARIES, t.SOURCES], name)
        origin, files = (
            tables[t.DATA_SUMMARIES.name]["data_origin"].item(),
            tables[t.SOURCES.name]["location"],
        )
        values = run.store.query(FIRST_RECORDS, name).rename(
            {"record_id": "(id)", "is_favourable": "(label)"}
        )
        metadata[f"{name}: preview"] = _preview(values.pivot("feature", index=["(id)", "(label)"]))
        metadata[f"{name}: source"] = f"{origin}: {', '.join(files)}"
        metadata[f"{name}: Data Docs"] = dg.MetadataValue.path(run.home.data_docs(name))
    return metadata


def of_table(run: Run, table: Table) -> Metadata:
    """Give a table's first rows, and any figures that the UI plots from run to run."""
    metadata = contents(run, table.path)
    if table in (t.POLICY_PARAMETERS, t.POLICY_QUALITY):
        rows = run.store.query("select setting, policy, auc from policy_quality order by all").rows()
        metadata |= {f"{setting}: AUC of {policy}": auc for setting, policy, auc in rows}
    if table in (t.LLM_RESPONSES, t.LLM_CALLS):
        metadata["spent in this run, USD"] = run.advisors.budget.spent
        metadata["booked in all, USD"] = run.journal.total_charged()
    return metadata


def contents(run: Run, relation: str) -> Metadata:
    """Give a table's or a view's row count and first rows."""
    first = run.store.query(f"select left(columns(*)::varchar, 80) from {relation} limit {PREVIEW_ROWS}")
    count = run.store.query(f"select count(*) from {relation}").item()
    return {"dagster/row_count": count, "preview": _preview(first)}


def columns(run: Run, relation: str) -> Metadata:
    """Give the columns of a view whose YAML does not list them."""
    described = run.store.query(f"select column_name, column_type from (describe {relation})").rows()
    return {
        "dagster/column_schema": dg.TableSchema([dg.TableColumn(n, kind.lower()) for n, kind in described])
    }


def of_file(file: Path) -> Metadata:
    return {"path": dg.MetadataValue.path(file), "bytes": file.stat().st_size}


def _preview(rows: pl.DataFrame) -> dg.MetadataValue[Any]:
    records = [dg.TableRecord(row) for row in rows.head(PREVIEW_ROWS).to_dicts()]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in rows.columns]))
