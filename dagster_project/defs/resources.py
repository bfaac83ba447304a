"""The one resource, `run`. Its plan, warehouse and journal are opened and closed under one lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import Logger

import dagster as dg

from dagster_project.defs.instance import close_killed_runs
from dagster_project.pipeline.options import UI, UNATTENDED, Options
from dagster_project.pipeline.run import Run, open_run
from models.progress import Progress, Task


class LoggedProgress(Progress):
    def __init__(self, log: Logger) -> None:
        super().__init__()
        self._log = log

    def notice(self, message: str) -> None:
        self._log.warning(message)

    def tell(self, message: str) -> None:
        self._log.info(message)

    @contextmanager
    def task(self, description: str, total: int | None = None, is_in_bytes: bool = False) -> Iterator[Task]:
        self._log.info(description)
        yield Task()


def run_resource(options: Options) -> dg.ResourceDefinition:
    @dg.resource(description="The study as it is when the run starts, and the home, which it holds alone.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.log and context.instance  # noqa: PT018
        # A person's re-execution inherits the tags of the run that it repeats.
        tags = {} if context.run.parent_run_id else context.run.tags
        trigger = next((kind for kind in UNATTENDED if f"dagster/{kind}_name" in tags), UI)
        with open_run(options, LoggedProgress(context.log), trigger, context.run.run_id) as opened:
            close_killed_runs(context.instance, opened.record.killed_runs)
            yield opened

    return run
