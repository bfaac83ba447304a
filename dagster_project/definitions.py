"""Assembles the asset graph, and materialises it for one run."""

import os
import traceback
from contextlib import redirect_stdout
from typing import Any

import dagster as dg
import yaml

from dagster_project.assets import DATASET_KEYS, REPORT, dataset_key, published_asset, python_assets, report
from dagster_project.run import Run
from dagster_project.views import view_assets
from warehouse.home import Home
from warehouse.tables import AGENTS

JOB = "refresh"

INSTANCE: dict[str, Any] = {
    "telemetry": {"enabled": False},
    # The default takes over the process's output, where the progress is drawn.
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    },
}


@dg.failure_hook(required_resource_keys={"run"})
def keep_error(context: dg.HookContext) -> None:
    context.resources.run.errors.append(context.op_exception)


def build_definitions(run: dg.ResourceDefinition) -> dg.Definitions:
    views = view_assets()
    return dg.Definitions(
        assets=[*python_assets(), views, published_asset(views.keys), report],
        jobs=[dg.define_asset_job(JOB, description="Bring the warehouse up to date.", hooks={keep_error})],
        resources={"run": run},
        executor=dg.in_process_executor,
    )


def materialise(run: Run) -> bool:
    """Run the job for the study's settings, and say whether it succeeded. If not, `run` has the reasons."""
    with run.progress.task("Preparing the pipeline"):
        definitions = build_definitions(dg.ResourceDefinition.hardcoded_resource(run))
        job = definitions.resolve_job_def(JOB)
        goal = AGENTS.name if run.options.dry_run else REPORT
        unselected = set(DATASET_KEYS) - set(map(dataset_key, run.study.settings))
        selection = dg.AssetSelection.assets(goal).upstream().required_multi_asset_neighbors()
        keys = selection.resolve(definitions.resolve_asset_graph()) - unselected
        instance = open_instance(run.options.home)
        close_killed_runs(instance, run)
    with instance, run.options.home.log.open("w", encoding="utf-8") as log, redirect_stdout(log):
        result = job.execute_in_process(
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            asset_selection=list(keys),
            run_id=run.journal.run_id,
            raise_on_error=False,
        )
        for error in run.errors:
            traceback.print_exception(error, file=log)
    if result.dagster_run.status == dg.DagsterRunStatus.CANCELED or _was_interrupted(result):
        raise KeyboardInterrupt
    return result.success


def _was_interrupted(result: dg.ExecuteInProcessResult) -> bool:
    """Dagster turns Ctrl-C into the failure of a step or of the run."""
    errors = [getattr(event.event_specific_data, "error", None) for event in result.all_events]
    return any(error and "Interrupt" in (error.cls_name or "") for error in errors)


def open_instance(home: Home) -> dg.DagsterInstance:
    draft = home.dagster / f"dagster.{os.getpid()}"  # the UI's processes may be reading the real one
    draft.write_text(yaml.safe_dump(INSTANCE), encoding="utf-8")
    draft.replace(home.dagster / "dagster.yaml")
    return dg.DagsterInstance.from_config(str(home.dagster))


def close_killed_runs(instance: dg.DagsterInstance, run: Run) -> None:
    """Dagster would show them as running for ever, and count them against its queue."""
    for killed in map(instance.get_run_by_id, run.killed_runs):
        if killed and not killed.is_finished:
            instance.report_run_failed(killed, "The run was killed.")
