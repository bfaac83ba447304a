"""Decides where a setting's data comes from: the user's files, else a download, else a stand-in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ingestion import stand_in
from ingestion.downloading import Downloader, DownloadError
from ingestion.preparing import offered_columns, wanted_columns
from ingestion.reading import RawTable, is_documentation, read_tables
from models.digests import file_digest
from models.errors import InputError, listing
from models.study.setting import Download, Setting


@dataclass(frozen=True)
class Source:
    origin: Literal["file", "download", "synthetic"]
    files: tuple[Path, ...]
    download: Download | None = None
    why_synthetic: str = ""

    def describe(self) -> list[dict[str, str]]:
        """Where each file is from, and a digest of what it holds."""
        if self.origin == "synthetic":
            return [{"location": stand_in.PLACE, "sha256": file_digest(self.files[0])}]
        try:
            url = self.download and self.download.url
            return [{"location": url or str(path), "sha256": file_digest(path)} for path in self.files]
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from error

    def read(self, setting: Setting) -> list[RawTable]:
        if self.origin == "synthetic":
            return [stand_in.generate(self.files[0])]
        member = self.download.member if self.download else None
        return [table for path in self.files for table in read_tables(path, wanted_columns(setting), member)]


def find_source(name: str, setting: Setting, data: Path, downloader: Downloader, offline: bool) -> Source:
    if setting.data:
        return Source("file", _named_files(Path(setting.data), name))
    if files := _files_in(data / name):
        return Source("file", files)
    for download in setting.downloads:
        if path := downloader.cached(download):
            return Source("download", (path,), download)

    failures = ["--offline downloads nothing"] if offline and setting.downloads else []
    for download in [] if offline else setting.downloads:
        try:
            return _download(download, setting, downloader)
        except DownloadError as error:
            failures.append(str(error))
    strays = [
        path.name for path in sorted(data.glob("*")) if path.is_file() and not is_documentation(path.name)
    ]
    misplaced = f" ({listing(strays, limit=3)} in {data} itself is in no setting's folder)" if strays else ""
    why = "; ".join([f"no files in {data / name}{misplaced}", *failures])
    if not (statistics := stand_in.statistics_file(name)).is_file():
        raise InputError(f"{name}: no data: {why}. Name the file with `data` in the study.")
    return Source("synthetic", (statistics,), why_synthetic=why)


def _download(download: Download, setting: Setting, downloader: Downloader) -> Source:
    def verify(path: Path) -> None:
        for table in Source("download", (path,), download).read(setting):
            if missing := set(setting.required_columns) - offered_columns(table, setting):
                raise InputError(f"{path}: no column {listing(sorted(missing))}")

    return Source("download", (downloader.fetch(download, verify),), download)


def _named_files(path: Path, name: str) -> tuple[Path, ...]:
    files = (path,) if path.is_file() else _files_in(path)
    if not files:
        raise InputError(f"{path}: there is no such file, or folder with files. See settings.{name}.data.")
    return files


def _files_in(folder: Path) -> tuple[Path, ...]:
    """A broken link counts as a file, so that it is reported and no stand-in takes its place."""
    if (folder.is_symlink() or folder.exists()) and not folder.is_dir():
        raise InputError(f"{folder}: should be a folder that holds the data files.")
    try:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from error
    entries = [entry for entry in entries if not is_documentation(entry.name)]
    return tuple(path for entry in entries for path in (_files_in(entry) if entry.is_dir() else (entry,)))
