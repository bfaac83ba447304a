"""Keeps frames on disk under a digest of all that they were made from, so that they are made once."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import polars as pl

from models.digests import digest
from models.frames import Frames


class Memo:
    def __init__(self, folder: Path | None = None, code: str = "") -> None:
        """Keep frames in `folder`, for as long as the `code`'s digest holds. Without one, keep nothing."""
        self._folder, self._code = folder, code
        self._used: set[str] = set()

    def get(self, key: str, make: Callable[[], Frames]) -> Frames:
        """Read the frames, or make them if they are missing or damaged."""
        if not self._folder:
            return make()
        path = self._folder / self.keep(key)
        with suppress(OSError, BadZipFile), ZipFile(path) as archive:
            return {name: pl.read_ipc(archive.read(name)) for name in archive.namelist()}
        frames = make()
        self._folder.mkdir(parents=True, exist_ok=True)
        with ZipFile(draft := path.with_suffix(".draft"), "w") as archive:
            for name, frame in frames.items():
                archive.writestr(name, frame.write_ipc(None, compression="zstd").getvalue())
        draft.replace(path)
        return frames

    def keep(self, key: str) -> str:
        """Have `forget_unused` spare an entry, and give the name of its file."""
        self._used.add(name := f"{digest(self._code, key)}.zip")
        return name

    def forget_unused(self) -> None:
        for path in self._folder.glob("*") if self._folder else ():
            if path.name not in self._used:
                path.unlink()
