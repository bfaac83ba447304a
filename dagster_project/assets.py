"""The Python assets: one for each dataset, one for each table made from them, and the published file."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import dagster as dg

from dagster_project import steps
from dagster_project.advising import ask_advisors
from dagster_project.ingesting import ingest
from dagster_project.metadata import check_results, check_specs, column_schema, contents, file_metadata
from dagster_project.publishing import publish
from dagster_project.refreshing import refresh
from dagster_project.run import Run
from ingestion import expectations
from models import agents, drift, policy_checks
from models.advisors import advice_checks as advisor_checks
from models.study.loading import builtin_settings
from warehouse import tables as t
from warehouse.schema import Table
from warehouse.store import Step

USER_DATASETS = dg.AssetKey("user_datasets")
PUBLISHED = dg.AssetKey("published_warehouse")
REPORT = dg.AssetKey("report")

Results = Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]


def dataset_key(setting: str) -> dg.AssetKey:
    return dg.AssetKey(f"{setting}_dataset") if setting in builtin_settings() else USER_DATASETS


DATASET_KEYS = [*map(dataset_key, builtin_settings()), USER_DATASETS]


def writers_of(tables: Iterable[str]) -> list[dg.AssetKey]:
    """The assets that fill these tables. Every dataset asset has rows in each table of the dataset step."""
    keys = {table.name: [dg.AssetKey(table.name)] for step in steps.STEPS for table in step.writes}
    keys |= {table.name: DATASET_KEYS for table in steps.DATASET.writes}
    return list(dict.fromkeys(key for table in tables for key in keys.get(table, [])))


def dataset_asset(key: dg.AssetKey) -> dg.AssetsDefinition:
    whose = "your own settings" if key == USER_DATASETS else key.path[0].removesuffix("_dataset")
    checks = check_specs(key, expectations.CHECKS, blocking=True)

    @dg.asset(
        key=key,
        group_name="ingestion",
        description=f"The prepared and checked records of {whose}.",
        kinds={"polars", "duckdb"},
        metadata=column_schema(t.RECORDS),
        check_specs=checks,
        output_required=False,
    )
    def dataset(run: dg.ResourceParam[Run]) -> Results:
        names = [name for name in run.study.settings if dataset_key(name) == key]
        outcomes = [check for name in names for check in ingest(run, name)]
        if not any(check.blocks for check in outcomes):
            metadata = contents(run, t.RECORDS.name, names)
            for name in names:
                tables = run.store.read([t.SETTINGS, t.SOURCES], name)
                origin, files = (
                    tables[t.SETTINGS.name]["data_origin"].item(),
                    tables[t.SOURCES.name]["location"],
                )
                metadata[f"{name}: source"] = f"{origin}: {', '.join(files)}"
                metadata[f"{name}: Data Docs"] = dg.MetadataValue.path(run.options.home.data_docs(name))
            yield dg.MaterializeResult(metadata=metadata)
        yield from check_results(checks, run, names)

    return dataset


def table_assets(
    step: Step,
    group: str,
    warnings: Mapping[str, str] | None = None,
    blocking: Mapping[str, str] | None = None,
) -> dg.AssetsDefinition:
    """The step's checks are shown on its first table."""
    upstream = writers_of(table.name for table in step.reads)
    specs = [
        dg.AssetSpec(
            table.name,
            deps=upstream,
            group_name=group,
            description=table.description,
            kinds={"python", "duckdb"},
            metadata=column_schema(table),
        )
        for table in step.writes
    ]
    key = specs[0].key
    checks = [*check_specs(key, warnings or {}), *check_specs(key, blocking or {}, blocking=True)]

    @dg.multi_asset(name=step.name, specs=specs, check_specs=checks)
    def tables(run: dg.ResourceParam[Run]) -> Results:
        if isinstance(step, steps.Computed):
            refresh(run, step)
        else:
            ask_advisors(run)
        for table in step.writes:
            metadata = contents(run, table.name) | _headlines(run, table)
            yield dg.MaterializeResult(asset_key=table.name, metadata=metadata)
        yield from check_results(checks, run, run.study.settings)

    return tables


def published_asset(views: Iterable[dg.AssetKey]) -> dg.AssetsDefinition:
    warnings = check_specs(PUBLISHED, drift.CHECKS)

    @dg.asset(
        key=PUBLISHED, deps=list(views), group_name="publishing", kinds={"duckdb"}, check_specs=warnings
    )
    def published_warehouse(run: dg.ResourceParam[Run]) -> Results:
        """The file that users query. It is replaced whole, and only when every error-level check passes."""
        publish(run)
        yield dg.MaterializeResult(metadata=file_metadata(run.options.home.published))
        yield from check_results(warnings, run, run.study.settings)

    return published_warehouse


@dg.asset(key=REPORT, deps=[PUBLISHED], group_name="publishing", kinds={"html"})
def report(run: dg.ResourceParam[Run]) -> dg.MaterializeResult[Any]:
    """The findings, figures and tables, in one file that holds aggregates only."""
    from warehouse.report.page import write_page

    with run.progress.task("Writing the report"):
        write_page(run.options.home)
    return dg.MaterializeResult(metadata=file_metadata(run.options.home.report))


def python_assets() -> list[dg.AssetsDefinition]:
    return [
        *map(dataset_asset, DATASET_KEYS),
        table_assets(steps.PAPER, "ingestion"),
        table_assets(steps.POLICIES, "policies", policy_checks.CHECKS, policy_checks.BLOCKING),
        table_assets(steps.AGENTS, "policies", agents.CHECKS),
        table_assets(steps.THEORY, "responses"),
        table_assets(steps.REACH, "responses"),
        table_assets(steps.ADVICE, "responses", advisor_checks.CHECKS),
        table_assets(steps.SCORES, "responses"),
    ]


def _headlines(run: Run, table: Table) -> dict[str, Any]:
    """Figures that the UI plots from run to run."""
    if table in (t.POLICY_PARAMETERS, t.POLICY_QUALITY):
        rows = run.store.query("select setting, policy, auc from policy_quality order by all").rows()
        return {f"{setting}: AUC of {policy}": auc for setting, policy, auc in rows}
    if table in (t.LLM_RESPONSES, t.LLM_CALLS):
        return {"spent in this run, USD": run.budget.spent, "booked in all, USD": run.journal.total_charged()}
    return {}
