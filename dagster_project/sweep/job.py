"""The sweep as a Dagster job. It is no asset, so that materialising everything never starts one."""

import dagster as dg

from dagster_project.metadata import LoggedProgress, file_metadata
from dagster_project.options import Options
from dagster_project.sweep.writer import sweep
from warehouse.home import SweepHome


class Where(dg.Config):
    scheduler: str | None = None
    workers: int | None = None


def sweep_job(options: Options) -> dg.JobDefinition:
    @dg.op(description="Give `scheduler` to run the cells on Dask.")
    def compute_cells(context: dg.OpExecutionContext, config: Where) -> None:
        outcome = sweep(options, LoggedProgress(context.log), config.scheduler, config.workers)
        if outcome.is_published:
            metadata = file_metadata(SweepHome(options.home.folder).published) | {"cells": len(outcome.cells)}
            context.log_event(dg.AssetMaterialization("sweep_warehouse", metadata=metadata))
        if outcome.failures:
            raise dg.Failure(f"{len(outcome.failures):,} cells failed.", dict(outcome.failures))

    @dg.job(name="sweep", executor_def=dg.in_process_executor)
    def job() -> None:
        """Repeat the study over the seeds, conversions and data in its `sweep` table."""
        compute_cells()

    return job
