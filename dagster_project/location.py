"""The code location that `counterplay ui` gives Dagster. Each run there opens the study afresh."""

import os
from collections.abc import Iterator

import dagster as dg

from dagster_project.automation import refresh_on_change, scheduled_refresh
from dagster_project.definitions import build_definitions, close_killed_runs
from dagster_project.metadata import LoggedProgress
from dagster_project.options import VARIABLE, Options
from dagster_project.run import UNATTENDED, Run, open_run
from dagster_project.sweep.job import sweep_job


@dg.definitions
def definitions() -> dg.Definitions:
    options = Options.from_json(os.environ[VARIABLE])

    @dg.resource(description="The study, and the home's stores, which one run holds at a time.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.log and context.instance  # noqa: PT018
        tags = context.run.tags
        trigger = next((kind for kind in UNATTENDED if f"dagster/{kind}_name" in tags), "ui")
        with open_run(options, LoggedProgress(context.log), trigger, context.run.run_id) as opened:
            close_killed_runs(context.instance, opened)
            yield opened

    automation = dg.Definitions(
        jobs=[sweep_job(options)],
        schedules=[scheduled_refresh(options)],
        sensors=[refresh_on_change(options)],
    )
    return dg.Definitions.merge(build_definitions(run), automation)
