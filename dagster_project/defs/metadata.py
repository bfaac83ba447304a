"""What the Dagster UI shows of a dataset, a table, a view and a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl

from dagster_project.pipeline.changes import Refresh
from dagster_project.pipeline.run import Run
from warehouse import tables as t
from warehouse.report.latest_period import LatestPeriod, level_name
from warehouse.report.wording import in_own_units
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


def contents(run: Run, relation: str, order: str | None = None) -> Metadata:
    """Give a table's or a view's row count and first rows."""
    rows = f"from {relation} {f'order by {order}' if order else ''} limit {PREVIEW_ROWS}"
    first = run.store.query(f"select left(columns(*)::varchar, 80) from ({rows})")
    count = run.store.query(f"select count(*) from {relation}").item()
    return {"dagster/row_count": count, "preview": _preview(first)}


def columns(run: Run, relation: str) -> Metadata:
    """Give the columns of a view whose YAML does not list them."""
    described = run.store.query(f"select column_name, column_type from (describe {relation})").rows()
    return {
        "dagster/column_schema": dg.TableSchema([dg.TableColumn(n, kind.lower()) for n, kind in described])
    }


def of_latest_periods(periods: Mapping[str, LatestPeriod]) -> Metadata:
    """Give each finding in words, and as numbers that the UI plots from run to run."""
    shown: Metadata = {} if periods else {"finding": "No setting has a `period` with rows in it."}
    for name, latest in periods.items():
        shown |= {
            f"{name}: finding": f"{latest.label} in {latest.name}.",
            f"{name}: what to do": latest.action,
        }
        shown |= {f"{name}: z of {it['signal']}": it["z"] for it in latest.signals if it["z"] is not None}
        plotted = [it for it in latest.levels if it["is_lever"] or not it["feature"]]
        shown |= {f"{name}: {level_name(it)}": it["estimate"] for it in plotted}
    return shown


def of_publication(run: Run, refreshes: Mapping[str, Refresh]) -> Metadata:
    """Say what has changed, with each figure before and after, and as a number that the UI plots."""
    study = run.plan.options.study
    shown: Metadata = {"study": dg.MetadataValue.path(study.absolute()) if study else "the built-in one"}
    for name, refresh in refreshes.items():
        rows = [
            (figure, "–" if before is None else in_own_units(before), in_own_units(after))
            for figure, before, after in refresh.comparison
        ]
        shown[f"{name}: what changed"] = refresh.after.changes or "This is its first run."
        shown[f"{name}: before and after"] = _table(
            pl.DataFrame(rows, ["figure", "before", "after"], orient="row")
        )
    shown |= {
        f"{name}: {key}": it for name, each in refreshes.items() for key, it in each.after.figures.items()
    }
    return shown | of_file(run.home.published) | {"carried over": ", ".join(run.carried_over) or "none"}


def of_file(file: Path) -> Metadata:
    return {"path": dg.MetadataValue.path(file), "bytes": file.stat().st_size}


def _preview(rows: pl.DataFrame) -> dg.MetadataValue[Any]:
    return _table(rows.head(PREVIEW_ROWS))


def _table(rows: pl.DataFrame) -> dg.MetadataValue[Any]:
    records = [dg.TableRecord(row) for row in rows.to_dicts()]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in rows.columns]))
