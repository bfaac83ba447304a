"""Decides where a setting's data comes from: the user's files, else a download, else a stand-in."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from ingestion.preparation import offered_columns, wanted_columns
from ingestion.readers.files import is_documentation, read_tables
from ingestion.readers.table import Query, RawTable
from ingestion.sources import stand_in
from ingestion.sources.downloads import Downloader, DownloadError
from models.digests import file_digest, file_stamp
from models.errors import InputError, RunError, listing
from models.study.setting import Setting
from models.study.source import Download


@dataclass(frozen=True)
class Source:
    origin: Literal["file", "download", "synthetic"]
    files: tuple[Path, ...]
    downloads: tuple[Download, ...] = ()
    """If it was downloaded, where each file is from."""

    why_synthetic: str = ""

    @cached_property
    def places(self) -> list[dict[str, str]]:
        """Where each file is from, and a digest of what it holds."""
        if self.origin == "synthetic":
            return [{"location": stand_in.PLACE, "sha256": file_digest(self.files[0])}]
        try:
            where = [download.url for download in self.downloads] or list(map(str, self.files))
            _ = self._stamps
            digests = map(file_digest, self.files)
            return [{"location": place, "sha256": sha} for place, sha in zip(where, digests, strict=True)]
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from error

    @cached_property
    def _stamps(self) -> list[tuple[int, ...]]:
        return list(map(file_stamp, self.files))

    def require_unchanged(self) -> None:
        """Refuse files that were written to since they were digested."""
        for path, stamp in zip(self.files, self._stamps, strict=True):
            if not path.exists() or file_stamp(path) != stamp:
                raise RunError(f"{path}: changed after the run had started. Run again.")

    def read(self, setting: Setting) -> list[RawTable]:
        if self.origin == "synthetic":
            return [stand_in.generate(self.files[0])]
        query = Query(wanted_columns(setting), setting.format)
        members = zip_longest(self.files, (download.member for download in self.downloads))
        tables = [table for path, member in members for table in read_tables(path, query, member)]
        if not setting.period:  # such files are read apart, so their index does this
            setting.format.require_whose_rows([table.place for table in tables])
        return tables


def find_source(name: str, setting: Setting, data: Path, downloader: Downloader, offline: bool) -> Source:
    if setting.data:
        if not (files := named_files(Path(setting.data))):
            raise InputError(
                f"{setting.data}: there is no such file, or folder with files. See settings.{name}.data."
            )
        return Source("file", files)
    if files := _files_in(data / name) or _files_in(data / (setting.like or name)):
        return Source("file", files)
    for mirror in setting.mirrors:
        if len(paths := tuple(filter(None, map(downloader.cached, mirror)))) == len(mirror):
            return Source("download", paths, mirror)

    failures = ["--offline downloads nothing"] if offline and setting.mirrors else []
    for mirror in [] if offline else setting.mirrors:
        try:
            return Source("download", tuple(_download(each, setting, downloader) for each in mirror), mirror)
        except DownloadError as error:
            failures.append(str(error))
    strays = [
        path.name for path in sorted(data.glob("*")) if path.is_file() and not is_documentation(path.name)
    ]
    misplaced = f" ({listing(strays, limit=3)} in {data} itself is in no setting's folder)" if strays else ""
    why = "; ".join([f"no files in {data / name}{misplaced}", *failures])
    if not setting.like or (setting.census and setting.census.is_chosen):
        raise InputError(f"{name}: no data: {why}. Name the file with `data` in the study.")
    return Source("synthetic", (stand_in.statistics_file(setting.like),), why_synthetic=why)


def _download(download: Download, setting: Setting, downloader: Downloader) -> Path:
    def verify(path: Path) -> None:
        for table in Source("download", (path,), (download,)).read(setting):
            if missing := set(setting.required_columns) - offered_columns(table, setting):
                raise InputError(f"{path}: no column {listing(sorted(missing))}")

    return downloader.cached(download) or downloader.fetch(download, verify)


def named_files(path: Path) -> tuple[Path, ...]:
    return (path,) if path.is_file() else _files_in(path)


def _files_in(folder: Path) -> tuple[Path, ...]:
    """List a folder's files. A broken link counts, so that it is reported and no stand-in is used."""
    if (folder.is_symlink() or folder.exists()) and not folder.is_dir():
        raise InputError(f"{folder}: should be a folder that holds the data files.")
    try:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from error
    entries = [entry for entry in entries if not is_documentation(entry.name)]
    return tuple(path for entry in entries for path in (_files_in(entry) if entry.is_dir() else (entry,)))
