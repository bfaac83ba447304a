"""One run of a study: its options, its stores, and what it has to tell the user."""

import json
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from ingestion.downloading import Downloader
from models.advisors.budget import Budget
from models.advisors.pricing import price_of
from models.advisors.prompt import system_prompt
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
    budget: float | None = None
    batch: bool = False
    dry_run: bool = False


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
    budget: Budget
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
    _check(options, study)
    home = options.home
    with _exclusive(home, progress), closing(Journal(home.journal)) as journal:
        if home.published.exists():
            with open_published(home.published):
                pass  # a file that is refused must be refused before the cache is touched
        store = Store(home.working, dbt_project.layout())
        store.restore(home.published, study.settings)
        downloads = [download for setting in study.settings.values() for download in setting.downloads]
        downloader = Downloader(cache_folder() / "downloads", progress, downloads)
        budget = Budget(journal, options.budget, study.total_budget)
        run = Run(options, study, store, journal, downloader, budget, progress)
        # `api_key_env` is left out in case someone has put the key itself there.
        secret = {"advisors": {"__all__": {"api_key_env"}}}
        journal.start_run(version("counterplay"), study.model_dump_json(exclude=secret))
        try:
            yield run
        finally:
            journal.end_run("published" if run.is_published else "dry run" if options.dry_run else "failed")


def _check(options: Options, study: Study) -> None:
    """Find now the mistakes that would otherwise show only after minutes of work, or after spending."""
    if options.data and not options.data.is_dir():
        raise InputError(f"{options.data}: --data should be a folder, with a folder in it for each setting.")
    if options.budget is not None and not 0 <= options.budget < math.inf:
        raise InputError("--budget should be a number of US dollars, 0 or more.")
    if options.batch and not any(advisor.is_served for advisor in study.advisors.values()):
        raise InputError("--batch needs an advisor with an endpoint. Name one with --model.")
    is_capped = options.budget is not None or study.total_budget is not None
    for name, advisor in study.advisors.items():
        for setting in study.settings.values():
            system_prompt(setting, advisor.prompt)
        if is_capped and price_of(advisor) is None:
            raise InputError(
                f"A budget needs prices, and that of {name} is unknown. In the study file, under "
                f"[advisors.{json.dumps(name)}], set model and price = {{ input = …, output = … }} "
                "in USD per million tokens, or price = 0."
            )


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
