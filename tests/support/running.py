"""Ways to run the product: as a user does, or step by step without Dagster and dbt."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dagster_project import steps
from dagster_project.advising import ask_advisors
from dagster_project.ingesting import ingest
from dagster_project.options import Options
from dagster_project.refreshing import refresh
from dagster_project.run import open_run
from models.progress import Progress
from models.study.loading import Flags
from warehouse.connections import connect
from warehouse.home import Home

PROGRAM = str(Path(sys.executable).with_name("counterplay"))


def counterplay(*arguments, cwd=None, env=None):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)


def query(database, sql, *parameters):
    with connect(Path(database), read_only=True) as connection:
        return connection.sql(sql, params=list(parameters) or None).pl()


@dataclass
class Built:
    folder: Path
    process: subprocess.CompletedProcess

    @property
    def home(self):
        return Home(self.folder / "results")

    def query(self, sql, *parameters):
        return query(self.home.published, sql, *parameters)


class Recorder(Progress):
    def __init__(self, witness=None):
        super().__init__()
        self.tasks, self.announced, self._witness = [], [], witness

    def announce(self, message):
        self.announced.append((message, self._witness and self._witness()))

    def task(self, description, total=None):
        self.tasks.append((description, total))
        return super().task(description, total)


@contextmanager
def opened(data=None, options=None, trigger="command line", witness=None, **flags):
    """A run in the current folder."""
    chosen = Options(Home(Path("results")), data=data, flags=Flags(**flags), offline=True, **options or {})
    with open_run(chosen, Recorder(witness), trigger) as run:
        yield run


def table(run, name):
    return query(run.store.path, f"from {name} order by all")


def fill_tables(data=None, options=None, **flags):
    """Every step before dbt. The tables are then in `run.store.path`."""
    with opened(data, options, **flags) as run:
        for name in run.study.settings:
            assert all(check.passed for check in ingest(run, name)), list(map(str, run.failed_checks))
        for step in steps.STEPS[1:]:
            ask_advisors(run) if step == steps.ADVICE else refresh(run, step)
    return run
