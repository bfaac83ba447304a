"""Imports a user's Python modules afresh, so that no earlier run's version of one is used."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

OWN_PACKAGES = {"counterplay", "dagster_project", "ingestion", "models", "warehouse"}

_searched: set[Path] = set()


@contextmanager
def importing_from(folders: Sequence[Path]) -> Iterator[None]:
    """Look for modules in these folders first, and afterwards last, for what is imported only when called."""
    _searched.update(folders)
    for name in user_modules():
        del sys.modules[name]
    added = list(map(str, folders))
    before, writes_bytecode = [entry for entry in sys.path if entry not in added], sys.dont_write_bytecode
    # Cached bytecode would hide an edit of the same length that is made within the second.
    sys.path[:], sys.dont_write_bytecode = added + before, True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry not in added] + added
        sys.dont_write_bytecode = writes_bytecode


def module_file(function: str, folder: Path) -> Path:
    """Say where the module of `module:function` would be, if it is not installed."""
    return folder.joinpath(*function.partition(":")[0].split(".")).with_suffix(".py")


def import_function(function: str, folder: Path, content: bytes | None) -> Any:
    """Import `module:function`. On a sweep's worker that lacks the module, its frozen `content` stands in."""
    file, (module, name) = module_file(function, folder), function.split(":")
    with TemporaryDirectory() as temporary:
        folders = [folder.absolute()]
        if content is not None and not (file.is_file() and file.read_bytes() == content):
            (copy := module_file(function, Path(temporary))).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            folders.insert(0, Path(temporary))
        with importing_from(folders):
            return getattr(importlib.import_module(module), name)


def user_modules() -> list[str]:
    """Name the modules that have been imported from a user's folder."""
    found = []
    for name, module in list(sys.modules.items()):
        top, file = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        places = tuple(f"{folder / top}{ending}" for folder in _searched for ending in (".py", "/"))
        if isinstance(file, str) and file.startswith(places) and top not in OWN_PACKAGES:
            found.append(name)
    return found
