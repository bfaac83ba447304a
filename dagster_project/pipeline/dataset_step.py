"""Feeds the dataset step: finds a setting's data, and loads the very bytes that were found."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from dagster_project.pipeline.options import Options
from dagster_project.pipeline.step import MonitoredData, code_digest
from dagster_project.pipeline.typed_tables import SettingTables
from ingestion.dataset import load_dataset, unreadable
from ingestion.periods.index import DatedFiles
from ingestion.sources.data_source import Source, find_source
from ingestion.sources.downloads import Downloader
from ingestion.validation import Validation
from models.digests import digest
from models.errors import InputError
from models.frames import Frames
from models.memo import Memo
from models.progress import Progress
from models.study.setting import Setting
from models.study.study_file import Study
from warehouse.home import Home, cache_folder
from warehouse.reader import reading
from warehouse.tables import DATASET_CHECKS


@dataclass(frozen=True)
class DataFiles:
    setting: Setting
    source: Source | InputError
    """The error says why there is none. It is reported as a failed check."""

    fingerprint: str
    docs: Path | None = None
    """Where Great Expectations' Data Docs go."""

    size: int = 0
    """Of its files, in bytes."""

    monitored: MonitoredData | None = None
    """If the setting has a `period`, all its files. The source then has only those with earlier rows."""

    @property
    def has_docs(self) -> bool:
        """Whether the Data Docs are there, and are about this data."""
        return not self.docs or (self.docs / self.fingerprint).exists()

    def load(self, tables: SettingTables | None = None) -> Frames:
        """Read, prepare and check the data. If a check fails, the checks are all that it gives."""
        if isinstance(self.source, InputError):
            loaded = unreadable(self.source)
        else:
            loaded = load_dataset(self.source, self.setting, suite := Validation())
            self.source.require_unchanged()
            if self.docs:
                suite.write_docs(self.docs)
                (self.docs / self.fingerprint).touch()
        return {**(loaded.tables or {}), DATASET_CHECKS.name: pl.DataFrame(loaded.checks)}


def open_downloader(study: Study, progress: Progress) -> Downloader:
    downloads = [mirror[0] for setting in study.settings.values() for mirror in setting.mirrors]
    return Downloader(cache_folder() / "downloads", progress, downloads)


def find_data(
    name: str,
    setting: Setting,
    options: Options,
    downloader: Downloader,
    home: Home | None = None,
    was_real: bool = False,
) -> DataFiles:
    """Find and digest a setting's files. A stand-in never replaces published data, or what `was_real`.

    A run that holds a `home` keeps Data Docs and periods there.
    """
    docs, periods = (home.data_docs(name).parent, home.periods(name)) if home else (None, None)
    monitored = None
    if not any(feature.causal for feature in setting.features.values()):
        downloader.progress.notice(f"{name}: no feature has causal = true, so qualification cannot improve.")
    try:
        source = find_source(name, setting, options.data_folder, downloader, options.offline)
        if source.origin == "synthetic":
            _allow_stand_in(name, source.why_synthetic, options, was_real)
            downloader.progress.notice(f"{name} uses a synthetic stand-in: {source.why_synthetic}.")
        if setting.period:
            files = DatedFiles.index(source, setting, Memo(periods and periods / "files", code_digest()))
            monitored = MonitoredData(files, periods and periods / "spans")
            source = Source("file", files.stress_test_files)
        elif periods:
            shutil.rmtree(periods, ignore_errors=True)
        fingerprint = digest(setting.as_loaded, source.origin, source.places)
    except InputError as error:
        return DataFiles(setting, error, digest(str(error)))
    size = sum(file.stat().st_size for file in source.files)
    return DataFiles(setting, source, fingerprint, docs, size, monitored)


def _allow_stand_in(name: str, why: str, options: Options, was_real: bool) -> None:
    if options.real_data:
        raise InputError(f"--real-data refuses a stand-in, and there is no real data: {why}.")
    if options.home.published.exists():
        with reading(options.home) as reader:
            was_real |= reader.origins().get(name, "synthetic") != "synthetic"
    if was_real:
        raise InputError(
            f"the warehouse holds real data, which a stand-in never replaces, and now there is none: {why}. "
            f"Give --data, use another --home, or `counterplay forget {name}`."
        )
