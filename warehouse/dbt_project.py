"""Prepares the dbt project: a copy in the user's cache, completed from the table declarations and parsed."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import yaml
from filelock import FileLock

from models.digests import digest, folder_digest
from warehouse.home import Home, cache_folder
from warehouse.tables import TABLES

_PACKAGE = Path(__file__).parent
SOURCE = (
    _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
)  # a wheel, or a checkout
DBT = "import gc; gc.disable(); from dbt.cli.main import cli; cli()"


def layout() -> str:
    """A digest of everything that decides which views the warehouse has."""
    return digest(folder_digest(SOURCE), _generated_files(), version("dbt-core"), version("dbt-duckdb"))


def prepare() -> Path:
    """The completed project's folder, with its manifest in `target`."""
    # The user's settings for some other dbt project would reach every dbt that this process starts.
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    folder = cache_folder() / "dbt" / layout()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (ready := folder / "ready").exists():
            _copy(SOURCE, folder)
            for name, text in _generated_files().items():
                (folder / "models" / name).write_text(text, encoding="utf-8")
            command = [sys.executable, "-P", "-c", DBT, "parse", "--project-dir", ".", "--profiles-dir", "."]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"dbt could not parse its project:\n{done.stdout}{done.stderr}")
            ready.touch()
    return folder


def install(home: Home) -> Path:
    """A fresh copy beside the working file, where the profile looks for it.

    A profile that named the file's full path would differ for each home, and dbt would parse again.
    """
    return _copy(prepare(), home.private / "dbt")


def _copy(source: Path, destination: Path) -> Path:
    shutil.rmtree(destination, ignore_errors=True)
    for file in filter(Path.is_file, source.rglob("*")):  # `copytree` would keep a read-only folder so
        (copy := destination / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return destination


def _generated_files() -> dict[str, str]:
    """The tables as dbt sources, and each column's description as a doc block for the views to reuse."""
    sources = [
        {
            "name": table.name,
            "description": table.description,
            "columns": [
                {"name": column.name, "data_type": column.type, "description": column.description}
                for column in table.columns
            ],
        }
        for table in TABLES
    ]
    descriptions = {column.name: column.description for table in TABLES for column in table.columns}
    return {
        "sources.yml": yaml.safe_dump({"sources": [{"name": "tables", "schema": "main", "tables": sources}]}),
        "columns.md": "".join(
            f"{{% docs {name} %}}{text}{{% enddocs %}}\n" for name, text in descriptions.items()
        ),
    }
