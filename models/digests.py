"""Content digests, for fingerprints and for the keys of stored replies."""

import hashlib
import json
from pathlib import Path


def digest(*parts: object) -> str:
    """Digest JSON values. Stored replies are found by this, so its result must never change."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    """Digest the names and contents of a folder of source files."""
    files = [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return digest({path.relative_to(folder).as_posix(): file_digest(path) for path in files})
