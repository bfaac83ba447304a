"""Assembles the asset graph, and materialises it for one run."""

import traceback
from contextlib import redirect_stdout
from typing import Any

import dagster as dg
import yaml

from dagster_project.assets import DATASET_KEYS, dataset_key, published_asset, python_assets
from dagster_project.run import Run
from dagster_project.views import view_assets
from warehouse.home import Home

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
        assets=[*python_assets(), views, published_asset(views.keys)],
        jobs=[dg.define_asset_job(JOB, description="Bring the warehouse up to date.", hooks={keep_error})],
        resources={"run": run},
        executor=dg.in_process_executor,
    )


def materialise(run: Run) -> None:
    """Run the job for the study's settings. What went wrong, if anything, is left on `run`."""
    with run.progress.task("Preparing the pipeline"):
        definitions = build_definitions(dg.ResourceDefinition.hardcoded_resource(run))
        job = definitions.resolve_job_def(JOB)
        unselected = set(DATASET_KEYS) - set(map(dataset_key, run.study.settings))
        instance = open_instance(run.options.home)
    with instance, run.options.home.log.open("w", encoding="utf-8") as log, redirect_stdout(log):
        job.execute_in_process(
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            asset_selection=[key for key in definitions.resolve_all_asset_keys() if key not in unselected],
            run_id=run.journal.run_id,
            raise_on_error=False,
        )
        for error in run.errors:
            traceback.print_exception(error, file=log)


def open_instance(home: Home) -> dg.DagsterInstance:
    folder = home.private / "dagster"
    folder.mkdir(exist_ok=True)
    (folder / "dagster.yaml").write_text(yaml.safe_dump(INSTANCE), encoding="utf-8")
    return dg.DagsterInstance.from_config(str(folder))
