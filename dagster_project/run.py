"""One run of a study: its stores, and what it has to tell the user."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version

from filelock import FileLock, Timeout

from dagster_project.options import Options
from ingestion.downloading import Downloader
from models.advisors.budget import Budget
from models.checks import Check
from models.errors import InputError
from models.progress import Progress
from models.study.loading import Study
from warehouse import dbt_project
from warehouse.history import History
from warehouse.home import Home, cache_folder
from warehouse.journal import Journal
from warehouse.querying import reading
from warehouse.store import Store

NO_TELEMETRY = {"DAGSTER_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
PACKAGES = ("counterplay", "dagster", "dbt-core", "duckdb", "numpy", "polars", "scikit-learn", "scipy")
UNATTENDED = ("schedule", "sensor")


@dataclass(frozen=True)
class Finding:
    """A check, and what it was about."""

    check: Check
    setting: str | None
    responder: str | None

    @property
    def subject(self) -> str:
        return ", ".join(filter(None, [self.setting, self.responder])) or "all settings"

    def __str__(self) -> str:
        return f"{self.subject}: check {self.check.check_name} failed: {self.check.observed}"


@dataclass
class Run:
    options: Options
    trigger: str
    study: Study
    store: Store
    journal: Journal
    history: History
    downloader: Downloader
    budget: Budget
    progress: Progress
    killed_runs: list[str]
    findings: list[Finding] = field(default_factory=list)
    errors: list[BaseException] = field(default_factory=list)
    has_incomplete_advisor: bool = False
    is_published: bool = False

    @property
    def failed_checks(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.check.passed]

    @property
    def may_spend(self) -> bool:
        """With nobody there to stop it, a run spends only under the study's `total_budget`."""
        return self.trigger not in UNATTENDED or self.study.total_budget is not None

    @property
    def outcome(self) -> str:
        if self.is_published:
            return "published"
        return "dry run" if self.options.dry_run else "failed" if self.errors else "not published"

    def record(
        self, checks: Iterable[Check], setting: str | None = None, responder: str | None = None
    ) -> None:
        checks = list(checks)
        self.history.record_checks(checks, setting, responder)
        self.findings += [Finding(check, setting, responder) for check in checks]


@contextmanager
def open_run(
    options: Options, progress: Progress, trigger: str = "command line", run_id: str | None = None
) -> Iterator[Run]:
    """Take the home for this run alone, and open its stores."""
    os.environ.update(NO_TELEMETRY)
    study, home = options.checked_study(), options.home
    with _exclusive(home, progress) as has_waited:
        study = options.checked_study() if has_waited else study
        last_published = _last_published(home)  # this refuses a newer file before anything is touched
        with closing(Journal(home.journal, run_id)) as journal, closing(_open_store(home, study)) as store:
            history = History(journal)
            for earlier in (killed := history.unended()):
                history.end("published" if earlier == last_published else "killed", earlier)
            # `api_key_env` is left out in case someone has put the key itself there.
            written = study.model_dump_json(exclude={"advisors": {"__all__": {"api_key_env"}}})
            history.start(trigger, written, {package: version(package) for package in PACKAGES})

            downloads = [mirror[0] for setting in study.settings.values() for mirror in setting.mirrors]
            downloader = Downloader(cache_folder() / "downloads", progress, downloads)
            budget = Budget(journal, options.budget, study.total_budget)
            run = Run(options, trigger, study, store, journal, history, downloader, budget, progress, killed)
            try:
                yield run
            except Exception as error:
                run.errors.append(error)
                raise
            finally:
                history.end(run.outcome)


def record_refusal(home: Home, trigger: str, error: InputError) -> None:
    """Journal a run that could not start, where nobody may have seen it, so that `check` says so."""
    with closing(Journal(home.journal)) as journal:
        history = History(journal)
        history.start(trigger, study="null", versions={})
        history.record_checks([Check("study", False, str(error))], None, None)
        history.end("failed")


def _last_published(home: Home) -> str | None:
    if not home.published.exists():
        return None
    with reading(home) as reader:
        run_id: str | None = reader.query("select arg_max(run_id, run_number) from published_runs").rows[0][0]
    return run_id


def _open_store(home: Home, study: Study) -> Store:
    store = Store(home.working, dbt_project.layout())
    store.restore(home.published, study.settings)
    return store


@contextmanager
def _exclusive(home: Home, progress: Progress) -> Iterator[bool]:
    """Gives whether it had to wait. The system frees the lock of a run that is killed."""
    home.create()
    lock, has_waited = FileLock(home.private / "run.lock"), False
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with progress.task(f"Waiting for another run in {home.folder}"):
            lock.acquire()
        has_waited = True
    try:
        yield has_waited
    finally:
        lock.release()
