"""Pickles, and scikit-learn's wrappers around the model that gives the scores."""

import bz2
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from contextlib import suppress
from importlib.metadata import version
from typing import Any

SAVED_VERSION = re.compile(rb"_sklearn_version.{1,200}?(\d+\.\d+)(\.\d+)?", re.DOTALL)


def load_pickle(content: bytes) -> Any:
    import joblib

    with warnings.catch_warnings(action="ignore"):  # `other_version` says it once
        return joblib.load(io.BytesIO(content))


def other_version(content: bytes) -> str | None:
    """Name both versions, if a pickle or a skops file was saved by another release of scikit-learn."""
    for unpack in (_members, zlib.decompress, gzip.decompress, bz2.decompress, lzma.decompress, bytes):
        with suppress(OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, ValueError, EOFError):
            found, ours = SAVED_VERSION.search(unpack(content)), version("scikit-learn")
            if not found or ours.startswith(f"{found[1].decode()}."):
                return None
            theirs = (found[1] + (found[2] or b"")).decode()
            return f"It was saved with scikit-learn {theirs}, and this is {ours}"
    return None


def last_step(model: Any) -> Any:
    """Find the model at the end of any searches and pipelines."""
    inner = model.steps[-1][1] if hasattr(model, "steps") else getattr(model, "best_estimator_", model)
    return model if inner is model else last_step(inner)


def _members(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(
            _members(it) if it.startswith(b"PK") else it for it in map(archive.read, archive.namelist())
        )
