"""The code location that `counterplay ui` gives Dagster. Each run there opens the study afresh."""

import os

import dagster as dg

from dagster_project.defs.automation import refresh_on_change, scheduled_refresh
from dagster_project.defs.definitions import build_definitions
from dagster_project.defs.resources import run_resource
from dagster_project.defs.sweep_job import SWEEP_WAREHOUSE, sweep_job
from dagster_project.defs.ui_session import UiSession


@dg.definitions
def definitions() -> dg.Definitions:
    session = UiSession.from_environment()
    os.chdir(session.folder)
    automation = dg.Definitions(
        assets=[SWEEP_WAREHOUSE],
        jobs=[sweep_job(session.options)],
        schedules=[scheduled_refresh(session.options)],
        sensors=[refresh_on_change(session)],
    )
    return dg.Definitions.merge(build_definitions(run_resource(session.options)), automation)
