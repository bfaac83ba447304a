"""Assembles the asset graph, and materialises it for a run that is open already."""

import traceback
from collections.abc import Collection
from contextlib import redirect_stdout

import dagster as dg

from dagster_project.defs.assets import (
    DATASET_KEYS,
    LATEST_PERIOD,
    REPORT,
    dataset_key,
    latest_period,
    published_asset,
    python_assets,
    report,
)
from dagster_project.defs.dbt_assets import view_assets
from dagster_project.defs.instance import close_killed_runs, open_instance
from dagster_project.pipeline.run import Run
from models.errors import RunError
from warehouse.tables import AGENTS

JOB = "refresh"


def build_definitions(run: dg.ResourceDefinition) -> dg.Definitions:
    tables, views = python_assets(), view_assets()
    read = {dep.asset_key for each in (*tables, views) for spec in each.specs for dep in spec.deps}
    unread = [key for each in tables for key in each.keys - read]
    return dg.Definitions(
        assets=[
            *tables,
            views,
            latest_period,
            published_asset([*views.keys, *unread, LATEST_PERIOD]),
            report,
        ],
        jobs=[dg.define_asset_job(JOB, description="Bring the warehouse up to date.")],
        resources={"run": run},
        executor=dg.in_process_executor,
    )


def materialise(run: Run, assets: Collection[str] | None = None) -> bool:
    """Run the job, or some of its assets, and say whether it succeeded. If not, the run's record says why."""
    with run.progress.task("Preparing the pipeline"):
        definitions = build_definitions(dg.ResourceDefinition.hardcoded_resource(run))
        job = definitions.resolve_job_def(JOB)
        goal = dg.AssetSelection.assets(AGENTS.name if run.plan.options.dry_run else REPORT).upstream()
        selection = dg.AssetSelection.assets(*assets) if assets else goal
        unselected = set(DATASET_KEYS) - set(map(dataset_key, run.plan.study.settings))
        keys = selection.resolve(definitions.resolve_asset_graph()) - unselected
    with (
        open_instance(run.home) as instance,
        run.home.log.open("w", encoding="utf-8") as log,
        redirect_stdout(log),
    ):
        close_killed_runs(instance, run.record.killed_runs)
        result = job.execute_in_process(
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            asset_selection=list(keys),
            run_id=run.journal.run_id,
            raise_on_error=False,
        )
        for error in run.record.errors:
            traceback.print_exception(error, file=log)
    errors = list(filter(None, (getattr(it.event_specific_data, "error", None) for it in result.all_events)))
    # Dagster turns Ctrl-C into the failure of a step or of the run.
    if result.dagster_run.status == dg.DagsterRunStatus.CANCELED or any(
        "Interrupt" in (each.cls_name or "") for each in errors
    ):
        raise KeyboardInterrupt
    if errors and not (run.record.errors or run.record.blocking_checks):  # Dagster's own
        run.record.errors.append(RunError(errors[0].message.strip()))
    return result.success
