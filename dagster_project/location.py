"""The code location that `counterplay ui` gives Dagster. Each run there opens the study afresh."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from logging import Logger

import dagster as dg

from dagster_project.automation import refresh_on_change, scheduled_refresh
from dagster_project.definitions import build_definitions, close_killed_runs
from dagster_project.options import VARIABLE, Options
from dagster_project.run import Run, open_run, record_refusal
from models.errors import InputError
from models.progress import Progress, Task


class LoggedProgress(Progress):
    def __init__(self, log: Logger) -> None:
        super().__init__()
        self._log = log

    def notice(self, message: str) -> None:
        self._log.warning(message)

    @contextmanager
    def task(self, description: str, total: int | None = None) -> Iterator[Task]:
        self._log.info(description)
        yield Task()


@dg.definitions
def definitions() -> dg.Definitions:
    options = Options.from_json(os.environ[VARIABLE])

    @dg.resource(description="The study, and the home's stores, which one run holds at a time.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.log and context.instance  # noqa: PT018
        tags = context.run.tags
        trigger = next((kind for kind in ("schedule", "sensor") if f"dagster/{kind}_name" in tags), "ui")
        try:
            options.checked_study()
        except InputError as error:
            record_refusal(options.home, trigger, error)
            raise
        with open_run(options, LoggedProgress(context.log), trigger, context.run.run_id) as opened:
            close_killed_runs(context.instance, opened)
            yield opened

    automation = dg.Definitions(schedules=[scheduled_refresh(options)], sensors=[refresh_on_change(options)])
    return dg.Definitions.merge(build_definitions(run), automation)
