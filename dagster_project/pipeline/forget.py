"""Removes settings from the published warehouses. Their replies and their history stay."""

import shutil
from collections.abc import Collection

from dagster_project.pipeline.options import COMMAND_LINE, Options
from dagster_project.pipeline.plan import Plan
from dagster_project.pipeline.publication import publish_without_dagster
from dagster_project.pipeline.run import open_run
from dagster_project.pipeline.sweep.writer import forget_cells, published_cells
from models.errors import InputError, suggestion
from models.progress import Progress
from models.study.study_file import Study
from warehouse.home import Home, SweepHome
from warehouse.reader import reading


def forget(home: Home, settings: Collection[str], progress: Progress) -> None:
    swept = {row["base_setting"] for row in published_cells(SweepHome(home.folder))}
    published: Collection[str] = ()
    if home.published.exists() or not swept:
        with reading(home) as reader:
            published = reader.origins()
    for name in settings:
        if name not in (known := sorted({*published, *swept})):
            hint = suggestion(name, known) if known else "It has none."
            raise InputError(f"{home.folder}: has no setting {name!r}. {hint}")

    if any(name in published for name in settings):
        nothing = Plan(Options(home), COMMAND_LINE, Study(settings={}))
        with open_run(nothing.options, progress, plan=nothing) as run:
            run.store.remove(settings)
            publish_without_dagster(run)
            for name in settings:
                shutil.rmtree(home.periods(name), ignore_errors=True)
    if swept & set(settings):
        forget_cells(SweepHome(home.folder), settings, progress)
