"""The Python assets: one for each dataset, one for each table made from them, and the published file."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import dagster as dg

from dagster_project.defs import metadata
from dagster_project.defs.checks import check_results, check_specs
from dagster_project.pipeline import steps
from dagster_project.pipeline.publication import (
    latest_periods,
    publish,
    publish_first_results,
    signal_checks,
    write_report,
)
from dagster_project.pipeline.run import Run
from dagster_project.pipeline.runner import RUN_IT_ALL
from dagster_project.pipeline.step import AnyStep
from ingestion import expectations
from models.advisors import advice_checks
from models.errors import RunError
from models.people import agents
from models.policy import policy_checks
from models.scenarios import impact_checks
from models.scenarios.remedies import remedy_checks
from models.study.study_file import builtin_settings
from warehouse import tables as t
from warehouse import view_status
from warehouse.report import latest_period as signals

USER_DATASETS = dg.AssetKey("user_datasets")
RECORDS = dg.AssetKey(t.RECORDS.name)
PUBLISHED = dg.AssetKey("published_warehouse")
LATEST_PERIOD = dg.AssetKey("latest_period")
HISTORY_VIEWS = ("runs", "metric_history")
REPORT = dg.AssetKey("report")

Results = Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]


def dataset_key(setting: str) -> dg.AssetKey:
    return dg.AssetKey(f"{setting}_dataset") if setting in builtin_settings() else USER_DATASETS


DATASET_KEYS = [*map(dataset_key, builtin_settings()), USER_DATASETS]


def writers_of(tables: Iterable[str]) -> list[dg.AssetKey]:
    """Find the assets that fill these tables. `records` stands for all those of the dataset step."""
    keys = {table.name: dg.AssetKey(table.name) for step in steps.STEPS for table in step.writes}
    keys |= {table.name: RECORDS for table in steps.DATASET.writes}
    return list(dict.fromkeys(keys[table] for table in tables if table in keys))


def dataset_assets() -> dg.AssetsDefinition:
    """Define the datasets, of which one outside the study is skipped.

    Dagster would skip whatever depends on it too, so the later assets depend on `records`.
    """
    checks = [spec for key in DATASET_KEYS for spec in check_specs(key, expectations.CHECKS, blocking=True)]
    alike: dict[str, Any] = {"group_name": "ingestion", "kinds": {"polars", "duckdb"}, "skippable": True}
    specs = [
        dg.AssetSpec(key, description=f"The prepared and checked records of {_whose(key)}.", **alike)
        for key in DATASET_KEYS
    ]
    about: dict[str, Any] = {
        "description": t.RECORDS.description,
        "metadata": metadata.column_schema(t.RECORDS),
    }
    specs.append(dg.AssetSpec(RECORDS, deps=DATASET_KEYS, **about, **alike))

    @dg.multi_asset(specs=specs, check_specs=checks, can_subset=True, op_tags={"dagster/priority": 1})
    def datasets(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Results:
        selected = context.selected_asset_keys
        with run.record.watching():
            # The largest data goes first, since its models then train while the rest loads.
            for key in dict.fromkeys([*map(dataset_key, run.plan.largest_first), *DATASET_KEYS]):
                names = [name for name in run.plan.study.settings if dataset_key(name) == key]
                if names and key in selected | {
                    check.asset_key for check in context.selected_asset_check_keys
                }:
                    results = run.runner.run(steps.DATASET, names)
                    if key in selected and not any(result.check.blocks for result in results):
                        yield dg.MaterializeResult(asset_key=key, metadata=metadata.of_dataset(run, names))
                    yield from check_results(context, key, results)
            if RECORDS in selected and not run.record.blocking_checks:
                run.runner.require_current([steps.DATASET])
                yield dg.MaterializeResult(asset_key=RECORDS, metadata=metadata.of_table(run, t.RECORDS))

    return datasets


def table_assets(
    step: AnyStep,
    group: str,
    checks: Mapping[str, str] | None = None,
) -> dg.AssetsDefinition:
    """Define an asset for each table of a step. The step's checks are shown on the first."""
    specs = [
        dg.AssetSpec(
            table.name,
            deps=writers_of(table.name for table in step.reads),
            group_name=group,
            description=table.description,
            kinds={"python", "duckdb"},
            metadata=metadata.column_schema(table),
        )
        for table in step.writes
    ]
    key = specs[0].key

    @dg.multi_asset(name=step.name, specs=specs, check_specs=check_specs(key, checks or {}), can_subset=True)
    def tables(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Results:
        with run.record.watching():
            if context.selected_asset_keys:
                if step is steps.ADVICE and REPORT in (context.run.asset_selection or [REPORT]):
                    publish_first_results(run)
                run.carry_out(step)
            else:  # looking at the checks must not ask an advisor
                run.runner.require_current([*steps.upstream(step), step])
            for table in step.writes:
                if dg.AssetKey(table.name) in context.selected_asset_keys:
                    yield dg.MaterializeResult(asset_key=table.name, metadata=metadata.of_table(run, table))
            yield from check_results(context, key, run.runner.checks(step))
            run.runner.require_current([step])  # an error-level check ends the run here

    return tables


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            LATEST_PERIOD,
            deps=["periods", "gaming_signals", "returner_outcomes"],
            description="Whether people have begun to game a monitored setting. Its checks say what the "
            "latest period shows, and one that fails stays so until a later period passes it.",
            group_name="monitoring",
        )
    ],
    check_specs=check_specs(LATEST_PERIOD, signals.CHECKS),
    can_subset=True,
)
def latest_period(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Results:
    with run.record.watching():
        run.runner.require_current()
        if reason := view_status.obstacle(run.store):
            raise RunError(f"No period is judged, since {reason}. {RUN_IT_ALL}")
        periods = latest_periods(run)
    run.record.add(results := signal_checks(periods))
    if context.selected_asset_keys:
        yield dg.MaterializeResult(asset_key=LATEST_PERIOD, metadata=metadata.of_latest_periods(periods))
    yield from check_results(context, LATEST_PERIOD, results)


def published_asset(upstream: Iterable[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(key=PUBLISHED, deps=list(upstream), group_name="publishing", kinds={"duckdb"})
    def published_warehouse(
        context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]
    ) -> dg.MaterializeResult[Any]:
        """The file that users query.

        It is replaced whole, and only when every step is current for the study and every error-level check
        has passed.
        """
        with run.record.watching():
            refreshes = publish(run)
        for name in HISTORY_VIEWS:  # they got this run's rows only now
            context.log_event(
                dg.AssetMaterialization(name, metadata=metadata.contents(run, name, "run_number desc"))
            )
        return dg.MaterializeResult(metadata=metadata.of_publication(run, refreshes))

    return published_warehouse


@dg.asset(key=REPORT, deps=[PUBLISHED], group_name="publishing", kinds={"html"})
def report(run: dg.ResourceParam[Run]) -> dg.MaterializeResult[Any]:
    """The findings, figures and tables, in one file that holds aggregates only."""
    with run.record.watching():
        write_report(run)
    return dg.MaterializeResult(metadata=metadata.of_file(run.home.report))


def python_assets() -> list[dg.AssetsDefinition]:
    return [
        dataset_assets(),
        table_assets(steps.ASSUMPTIONS, "ingestion"),
        table_assets(steps.POLICIES, "policies", policy_checks.CHECKS),
        table_assets(steps.AGENTS, "policies", agents.CHECKS),
        table_assets(steps.THEORY, "responses"),
        table_assets(steps.LEAST_EFFORTS, "responses"),
        table_assets(steps.ADVICE, "responses", advice_checks.CHECKS),
        table_assets(steps.RESPONDERS, "responses"),
        table_assets(steps.SCORES, "responses"),
        table_assets(steps.IMPACT, "impact", impact_checks.CHECKS),
        table_assets(steps.REMEDIES, "impact", remedy_checks.CHECKS),
        table_assets(steps.PERIODS, "monitoring", expectations.PERIOD_CHECKS),
    ]


def _whose(key: dg.AssetKey) -> str:
    return "your own settings" if key == USER_DATASETS else key.path[0].removesuffix("_dataset")
