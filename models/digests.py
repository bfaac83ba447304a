"""Content digests, for fingerprints and for the keys of stored replies."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path


def digest(*parts: object) -> str:
    """Digest JSON values. Stored replies are found by this, so its result must never change."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_stamp(path: Path) -> tuple[int, ...]:
    """Give what any write to a file changes, even one that is undone."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def source_files(folder: Path, ignored: Collection[str] = ("__pycache__",)) -> list[Path]:
    """List a folder's files, relative to it, but for hidden ones and those in `ignored` folders."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [name for name in names if not any(part in ignored or part[0] == "." for part in name.parts)]


def folder_digest(folder: Path, ignored: Collection[str] = ("__pycache__",)) -> str:
    """Digest the names and contents of a folder of source files."""
    return digest({name.as_posix(): file_digest(folder / name) for name in source_files(folder, ignored)})
