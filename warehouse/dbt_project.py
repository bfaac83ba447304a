"""Keeps a parsed copy of the dbt project in the user's cache, since its own folder may be read-only."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from models.digests import digest, folder_digest, source_files
from models.errors import InputError
from warehouse.home import cache_folder

_PACKAGE = Path(__file__).parent
SOURCE = (
    _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
)  # a wheel, or a checkout
OUTPUTS = ("target", "logs")
IN_A_COPY = ("--project-dir", ".", "--profiles-dir", ".", "--target", "copy")
DBT = "import gc; gc.disable(); from dbt.cli.main import cli; cli()"


@dataclass(frozen=True)
class ParsedProject:
    folder: Path
    layout: str

    @property
    def manifest(self) -> Path:
        return self.folder / "target" / "manifest.json"

    def nodes(self) -> list[dict[str, Any]]:
        """Describe each model, seed and data test."""
        return list(json.loads(self.manifest.read_bytes())["nodes"].values())

    def copy_to(self, destination: Path) -> Path:
        """Make a fresh copy, for dbt to write into."""
        return _copy(self.folder, destination, ignored=["logs"])


def layout() -> str:
    """Digest everything that decides which views the warehouse has."""
    return digest(folder_digest(SOURCE, OUTPUTS), version("dbt-core"), version("dbt-duckdb"))


def prepare() -> ParsedProject:
    """Parse the project, unless an undamaged copy of it is cached."""
    # The user's settings for some other dbt project would reach every dbt that this process starts.
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    folder = cache_folder() / "dbt" / (current := layout())[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        seal = folder / ".digest"
        if not seal.exists() or seal.read_bytes() != folder_digest(folder).encode():
            _copy(SOURCE, folder, OUTPUTS)
            command = [sys.executable, "-P", "-c", DBT, "--quiet", "parse", *IN_A_COPY]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise InputError(f"{SOURCE}: dbt could not parse it:\n{done.stdout}{done.stderr}".strip())
            seal.write_text(folder_digest(folder))
    return ParsedProject(folder, current)


def _copy(source: Path, destination: Path, ignored: Collection[str]) -> Path:
    shutil.rmtree(destination, ignore_errors=True)
    for name in source_files(source, ignored):  # `copytree` would keep a read-only folder so
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, destination / name)
    return destination
