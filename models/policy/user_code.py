"""Imports a user's Python modules afresh, so that no earlier run's version of one is used."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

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


def user_modules() -> list[str]:
    """Name the modules that have been imported from a user's folder."""
    found = []
    for name, module in list(sys.modules.items()):
        top, file = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        places = tuple(f"{folder / top}{ending}" for folder in _searched for ending in (".py", "/"))
        if isinstance(file, str) and file.startswith(places) and top not in OWN_PACKAGES:
            found.append(name)
    return found
