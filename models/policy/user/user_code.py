"""Imports a user's Python modules afresh, so that no earlier run's version of one is used."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType, SimpleNamespace
from typing import Any

from models.study.policy import module_file

OWN_PACKAGES = {"counterplay", "dagster_project", "ingestion", "models", "warehouse"}

_searched: set[Path] = set()
_namesakes: list[str] = []
"""The user's modules from the last import that are named as our packages are."""


@contextmanager
def importing_from(folders: Sequence[Path]) -> Iterator[None]:
    """Look for modules in these folders first, and afterwards last, for what is imported only when called."""
    _searched.update(folders)
    for name in _user_modules():
        del sys.modules[name]
    added = list(map(str, folders))
    before, writes_bytecode = [entry for entry in sys.path if entry not in added], sys.dont_write_bytecode
    # Cached bytecode would hide an edit of the same length that is made within the second.
    sys.path[:], sys.dont_write_bytecode = added + before, True
    importlib.invalidate_caches()
    try:
        with _ours_set_aside(added):
            yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry not in added] + added
        sys.dont_write_bytecode = writes_bytecode


def has_user_modules() -> bool:
    """Say whether the last import used a module from a user's folder."""
    return bool(_namesakes or _user_modules())


@contextmanager
def _ours_set_aside(folders: list[str]) -> Iterator[None]:
    """Let a name such as `models` mean the user's package for a while, if they have one."""
    specs = (PathFinder.find_spec(name, folders) for name in OWN_PACKAGES)
    theirs = {it.name: it for it in specs if it and not _is_ours(it)}

    def take_out() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in [*sys.modules] if name.partition(".")[0] in theirs}

    # Without an `__init__.py`, theirs would lose to ours anywhere on the path.
    finder: Any = SimpleNamespace(find_spec=lambda name, *_: theirs.get(name))
    ours = take_out()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        _namesakes[:] = take_out()
        sys.modules.update(ours)


def _is_ours(spec: ModuleSpec) -> bool:
    return (
        spec.origin is not None
        and Path(spec.origin).resolve().parents[1] == Path(__file__).resolve().parents[2]
    )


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


def _user_modules() -> list[str]:
    """Name the modules that have been imported from a user's folder."""
    found, folders = [], tuple(map(str, _searched))
    for name, module in list(sys.modules.items()):
        top, file = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(folders) and top not in OWN_PACKAGES:
            places = tuple(f"{folder / top}{ending}" for folder in _searched for ending in (".py", "/"))
            if file.startswith(places):
                found.append(name)
    return found
