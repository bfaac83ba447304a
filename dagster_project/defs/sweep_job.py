"""The sweep as a Dagster job. Its asset cannot be materialised, so materialising everything starts none."""

import shlex

import dagster as dg

from dagster_project.defs import metadata
from dagster_project.defs.resources import LoggedProgress
from dagster_project.pipeline.options import UI, Options
from dagster_project.pipeline.sweep.writer import sweep
from warehouse.home import SweepHome

SWEEP_WAREHOUSE = dg.AssetSpec(
    "sweep_warehouse",
    description="The results of the job `sweep`, in a warehouse of their own. Query it with "
    '`counterplay sql --sweep "from sweep_spread"`, or open `sweep.duckdb` read-only.',
    group_name="publishing",
    kinds={"duckdb"},
)


class Where(dg.Config):
    scheduler: str | None = None
    workers: int | None = None


def sweep_job(options: Options) -> dg.JobDefinition:
    @dg.op(description="Give `scheduler` to run the cells on Dask.")
    def compute_cells(context: dg.OpExecutionContext, config: Where) -> None:
        outcome = sweep(options, LoggedProgress(context.log), config.scheduler, config.workers, UI)
        if outcome.is_published:
            home = SweepHome(options.home.folder)
            query = f'counterplay sql --sweep "from sweep_spread" --home {shlex.quote(str(home.folder))}'
            shown = metadata.of_file(home.published) | {"cells": len(outcome.cells), "query it with": query}
            context.log_event(dg.AssetMaterialization(SWEEP_WAREHOUSE.key, metadata=shown))
        if outcome.failures:
            raise dg.Failure(f"{len(outcome.failures):,} cells failed.", dict(outcome.failures))

    @dg.job(name="sweep", executor_def=dg.in_process_executor)
    def job() -> None:
        """Repeat the study over the seeds, conversions and data in its `sweep` table."""
        compute_cells()

    return job
