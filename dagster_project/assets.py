"""The Python assets: one for each dataset, one for each table made from them, and the published file."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import dagster as dg

from dagster_project import steps
from dagster_project.advising import ask_advisors
from dagster_project.run import Run
from ingestion.expectations import CHECKS
from models.study.loading import builtin_settings
from warehouse.schema import Table
from warehouse.store import Step
from warehouse.tables import RECORDS

USER_DATASETS = dg.AssetKey("user_datasets")
PUBLISHED = dg.AssetKey("published_warehouse")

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

    @dg.asset(
        key=key,
        group_name="ingestion",
        description=f"The prepared and checked records of {whose}.",
        kinds={"polars", "duckdb"},
        check_specs=[
            dg.AssetCheckSpec(n, asset=key, description=d, blocking=True) for n, d in CHECKS.items()
        ],
        output_required=False,
    )
    def dataset(run: dg.ResourceParam[Run]) -> Results:
        names = [name for name in run.study.settings if dataset_key(name) == key]
        outcomes = {name: {check.check_name: check for check in steps.ingest(run, name)} for name in names}
        if not any(check.blocks for checks in outcomes.values() for check in checks.values()):
            counts = run.store.count(RECORDS)
            yield dg.MaterializeResult(metadata={"dagster/row_count": sum(counts[name] for name in names)})
        for check_name in CHECKS:
            found = {name: checks.get(check_name) for name, checks in outcomes.items()}
            yield dg.AssetCheckResult(
                check_name=check_name,
                passed=all(check is not None and check.passed for check in found.values()),
                metadata={
                    name: c.observed if c else "not run: another check failed" for name, c in found.items()
                },
            )

    return dataset


def table_assets(step: Step, group: str, refresh: Callable[[Run], None]) -> dg.AssetsDefinition:
    upstream = writers_of(table.name for table in step.reads)
    specs = [
        dg.AssetSpec(
            table.name,
            deps=upstream,
            group_name=group,
            description=table.description,
            kinds={"python", "duckdb"},
            metadata={"dagster/column_schema": _column_schema(table)},
        )
        for table in step.writes
    ]

    @dg.multi_asset(name=step.name, specs=specs)
    def tables(run: dg.ResourceParam[Run]) -> Results:
        refresh(run)
        for table in step.writes:
            rows = sum(run.store.count(table).values())
            yield dg.MaterializeResult(asset_key=table.name, metadata={"dagster/row_count": rows})

    return tables


def published_asset(views: Iterable[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(key=PUBLISHED, deps=list(views), group_name="publishing", kinds={"duckdb"})
    def published_warehouse(run: dg.ResourceParam[Run]) -> dg.MaterializeResult[Any]:
        """The file that users query. It is replaced whole, and only when every error-level check passes."""
        steps.publish(run)
        file = run.options.home.published
        return dg.MaterializeResult(
            metadata={"path": dg.MetadataValue.path(file), "bytes": file.stat().st_size}
        )

    return published_warehouse


def python_assets() -> list[dg.AssetsDefinition]:
    return [
        *map(dataset_asset, DATASET_KEYS),
        table_assets(steps.POLICIES, "policies", steps.fit_policies),
        table_assets(steps.AGENTS, "policies", steps.draw_agents),
        table_assets(steps.THEORY, "responses", steps.respond_in_theory),
        table_assets(steps.ADVICE, "responses", ask_advisors),
        table_assets(steps.SCORES, "responses", steps.score),
    ]


def _column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(c.name, c.type, c.description) for c in table.columns])
