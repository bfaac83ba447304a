"""Ways to run the product: as a user does, or through the runner without Dagster and dbt."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from dagster_project.pipeline.options import Options
from dagster_project.pipeline.run import open_run
from dagster_project.pipeline.steps import SCORES, STEPS, upstream
from models.progress import Progress
from models.study.study_file import Overrides
from tests.support.warm_start import run_warm
from warehouse import dbt_project, view_status
from warehouse.connections import connect
from warehouse.home import Home
from warehouse.publish import replace_published
from warehouse.store import Store

PROGRAM = str(Path(sys.executable).with_name("counterplay"))
SHARED_MODELS = "TESTS_SHARED_MODELS"
"""This variable names the folder in which tests share models, so that equal rows are trained on once."""


def counterplay(*arguments, cwd=None, env=None):
    command = [PROGRAM, *map(str, arguments)]
    return run_warm(command, Path(cwd or ".").absolute(), os.environ | (env or {}))


def children_with(word, pid=None):
    """The child processes with this word in their command. One that ends meanwhile has no command."""
    children = psutil.Process(pid).children()
    listed = (it for it in psutil.process_iter(["cmdline"]) if it in children)
    return {it for it in listed if word in str(it.info["cmdline"])}


def query(database, sql, *parameters):
    with connect(Path(database), read_only=True) as connection:
        return connection.sql(sql, params=list(parameters) or None).pl()


@contextmanager
def kept_open(*databases):
    """Hold files open for many queries, each of which would spend longer opening one than reading it."""
    with ExitStack() as stack:
        for database in databases:
            stack.enter_context(connect(Path(database), read_only=True))
        yield


@dataclass
class Built:
    folder: Path
    process: subprocess.CompletedProcess

    @property
    def home(self):
        return Home(self.folder / "results")

    def query(self, sql, *parameters):
        return query(self.home.published, sql, *parameters)

    def rows(self, sql, *parameters):
        """The same for a test that would pass if there were none."""
        found = self.query(sql, *parameters)
        assert found.height, sql
        return found.rows(named=True)


class Recorder(Progress):
    """`witness` is called at each announcement, and `on_task` with each task's description."""

    def __init__(self, witness=None, on_task=None):
        super().__init__()
        self.tasks, self.announced, self._witness, self._on_task = [], [], witness, on_task

    def announce(self, message):
        self.announced.append((message, self._witness and self._witness()))

    def task(self, description, total=None, is_in_bytes=False):
        self.tasks.append((description, total))
        if self._on_task:
            self._on_task(description)
        return super().task(description, total)


@contextmanager
def opened(
    data=None,
    options=None,
    trigger="command line",
    witness=None,
    on_task=None,
    home="results",
    shares_models=True,
    **keys,
):
    """A run in the current folder."""
    chosen = Options(Home(Path(home)), data=data, overrides=Overrides(**keys), offline=True, **options or {})
    if shares_models and not os.path.lexists(models := chosen.home.trained_models):
        models.parent.mkdir(parents=True, exist_ok=True)
        models.symlink_to(os.environ[SHARED_MODELS])
    with open_run(chosen, Recorder(witness, on_task), trigger) as run:
        yield run


def table(run, name):
    return query(run.store.path, f"from {name} order by all")


def run_steps(run, chosen=STEPS):
    for step in chosen:
        run.carry_out(step)
        run.runner.run_all([step])  # this raises a failed check


def fill_tables(data=None, options=None, **keys):
    """Every step before dbt. The tables are then in `run.store.path`."""
    with opened(data, options, **keys) as run:
        run_steps(run)
    return run


def fill_up_to(last, data=None, options=None, **keys):
    """One step and those that it rests on. Under a user's model or an advisor, the others take longest."""
    with opened(data, options, **keys) as run:
        run_steps(run, (*upstream(last), last))
    return run


fill_scores = partial(fill_up_to, SCORES)


def publish_without_views(home):
    """Put the working file in the published one's place, for tests of what reads that."""
    with closing(Store(home.working)) as store:
        view_status.record(store, dbt_project.layout(), [])
        replace_published(home, store)
