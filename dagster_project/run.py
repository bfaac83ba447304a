"""One run of a study: its options, its stores, and what it has to tell the user."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from ingestion.downloading import Downloader
from models.checks import Check
from models.errors import InputError
from models.progress import Progress
from models.study.loading import Flags, Study, load_study
from warehouse import dbt_project
from warehouse.connections import open_published
from warehouse.home import Home, cache_folder
from warehouse.journal import Journal
from warehouse.store import Store

DEFAULT_STUDY = Path("counterplay.toml")
DEFAULT_DATA = Path("data")

NO_TELEMETRY = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Options:
    home: Home
    study: Path | None = None
    data: Path | None = None
    flags: Flags = field(default_factory=Flags)
    offline: bool = False
    real_data: bool = False


@dataclass(frozen=True)
class Finding:
    """A check, and what it was about."""

    check: Check
    setting: str | None
    responder: str | None

    def __str__(self) -> str:
        about = ", ".join(filter(None, [self.setting, self.responder])) or "views"
        return f"{about}: check {self.check.check_name} failed: {self.check.observed}"


@dataclass
class Run:
    options: Options
    study: Study
    store: Store
    journal: Journal
    downloader: Downloader
    progress: Progress
    failed_checks: list[Finding] = field(default_factory=list)
    errors: list[BaseException] = field(default_factory=list)
    has_incomplete_advisor: bool = False
    is_published: bool = False

    def record(
        self, checks: Iterable[Check], setting: str | None = None, responder: str | None = None
    ) -> None:
        checks = list(checks)
        self.journal.record_checks(checks, setting, responder)
        self.failed_checks += [Finding(check, setting, responder) for check in checks if not check.passed]


@contextmanager
def open_run(options: Options, progress: Progress) -> Iterator[Run]:
    """Check the options, take the home for this run alone, and open its stores."""
    os.environ.update(NO_TELEMETRY)
    study = load_study(options.study or (DEFAULT_STUDY if DEFAULT_STUDY.exists() else None), options.flags)
    if options.data and not options.data.is_dir():
        raise InputError(f"{options.data}: --data should be a folder, with a folder in it for each setting.")
    home = options.home
    with _exclusive(home, progress), closing(Journal(home.journal)) as journal:
        if home.published.exists():
            with open_published(home.published):
                pass  # a file that is refused must be refused before the cache is touched
        store = Store(home.working, dbt_project.layout())
        store.restore(home.published, study.settings)
        downloads = [download for setting in study.settings.values() for download in setting.downloads]
        downloader = Downloader(cache_folder() / "downloads", progress, downloads)
        run = Run(options, study, store, journal, downloader, progress)
        # `api_key_env` is left out in case someone has put the key itself there.
        secret = {"advisors": {"__all__": {"api_key_env"}}}
        journal.start_run(version("counterplay"), study.model_dump_json(exclude=secret))
        try:
            yield run
        finally:
            journal.end_run("published" if run.is_published else "not published")


@contextmanager
def _exclusive(home: Home, progress: Progress) -> Iterator[None]:
    try:
        home.private.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{home.folder}: cannot be used as --home: {error.strerror}.") from error
    lock = FileLock(home.private / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with progress.task(f"Waiting for another run in {home.folder}"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
