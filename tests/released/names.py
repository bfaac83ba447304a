"""Lists the names that a release promises to keep. `python -m tests.released.names` prints today's."""

import inspect
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import typer
from pydantic import BaseModel

import counterplay
from counterplay.api.functions import _RunOptions
from counterplay.cli.app import app
from dagster_project.defs.location import definitions
from dagster_project.defs.ui_session import UiSession
from dagster_project.pipeline.options import Options
from models.study.study_file import Study
from warehouse import dbt_project
from warehouse.home import Home
from warehouse.tables import TABLES

REMOVED = ("robust_threshold", "used_efforts", "drift_checks", "feature_drift", "metric_drift")


def keys_of(kind, place=""):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield f"{place}{name}"
            yield from keys_of(field.annotation, f"{place}{name}.")
    for inner in get_args(kind):
        yield from keys_of(inner, place)


def dagster_names(folder, environment):
    (home := Home(folder)).create()
    environment.update(UiSession(Options(home)).as_environment())
    repository = definitions().get_repository_def()
    graph = repository.asset_graph
    return {
        "assets": [key.to_user_string() for key in graph.get_all_asset_keys()],
        "checks": [key.to_user_string() for key in graph.asset_check_keys],
        "jobs": [name for name in repository.job_names if not name.startswith("__")],
        "automation": [each.name for each in (*repository.schedule_defs, *repository.sensor_defs)],
    }


def python_names():
    """List what the package exports, with each function's arguments and each class's members."""
    members = [name for name in vars(counterplay.Results) if not name.startswith("_")]
    functions = counterplay.run, counterplay.open, counterplay.Results.sql, counterplay.Results.chart
    found = {
        "python": counterplay.__all__,
        "python Results": members,
        "python run's options": _RunOptions.__annotations__,
    }
    found["python Estimate"] = counterplay.Estimate.__annotations__
    return found | {f"python {it.__qualname__}": inspect.signature(it).parameters for it in functions}


def names(folder, environment=os.environ):
    """Give each kind's names as one text, for the commands' flags and the relations' columns by owner."""
    commands = typer.main.get_command(app).commands
    relations = {table.name: [c.name for c in table.columns] for table in TABLES if table.schema == "main"}
    nodes = dbt_project.prepare().nodes()
    relations |= {node["name"]: list(node["columns"]) for node in nodes if node.get("columns")}
    found = {f"counterplay {name}": [o for p in it.params for o in p.opts] for name, it in commands.items()}
    found |= {"study": keys_of(Study)} | dagster_names(folder, environment)
    found |= python_names()
    found |= {f"main.{name}": columns for name, columns in relations.items()}
    return {owner: " ".join(sorted(set(each))) for owner, each in sorted(found.items())}


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print(json.dumps(names(Path(temporary)), indent=0))
