"""One run of a study: its stores, and what it has to tell the user."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import dagster_project
import warehouse
from dagster_project.options import Options
from ingestion.downloading import Downloader
from models.advisors.budget import Budget
from models.checks import Check, as_checks, subject
from models.digests import digest, folder_digest
from models.errors import InputError
from models.progress import Progress
from models.study.loading import Study
from warehouse.home import Home, cache_folder
from warehouse.journal.database import Journal
from warehouse.journal.history import History
from warehouse.journal.recovery import (
    Payments,
    adopt_questions,
    book_lost_payments,
    open_journal,
    published_payments,
)
from warehouse.opening import exclusive, open_store
from warehouse.schema import Table
from warehouse.store import Store

NO_TELEMETRY = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
PACKAGES = ("counterplay", "dagster", "dbt-core", "duckdb", "numpy", "polars", "scikit-learn", "scipy")
COMMAND_LINE, UNATTENDED = "command line", ("schedule", "sensor")


@dataclass(frozen=True)
class Finding:
    """A check, and what it was about."""

    check: Check
    setting: str | None
    responder: str | None

    @property
    def subject(self) -> str:
        return subject(self.setting, self.responder)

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
    is_repeat: bool
    """Whether the run before this one had the same study and versions, and made the published file."""

    findings: list[Finding] = field(default_factory=list)
    errors: list[BaseException] = field(default_factory=list)
    has_incomplete_advisor: bool = False
    is_published: bool = False
    is_unchanged: bool = False

    @property
    def failed_checks(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.check.passed]

    @property
    def may_spend(self) -> bool:
        """With nobody there to stop it, a run spends only under the study's `total_budget`."""
        return self.trigger not in UNATTENDED or self.study.total_budget is not None

    @property
    def outcome(self) -> str:
        if self.is_published or self.is_unchanged:
            return "published" if self.is_published else "unchanged"
        return "dry run" if self.options.dry_run else "failed" if self.errors else "not published"

    def stored_checks(self, table: Table, setting: str) -> list[Check]:
        return as_checks(self.store.read([table], setting)[table.name].to_dicts())

    def stand_by_the_last(self) -> None:
        """End as the run before did, whose checks still hold."""
        self.is_unchanged = True
        for row in self.history.checks_of(self.history.previous_run()):
            self.record(as_checks([row]), row["setting"], row["responder"])

    def record(
        self, checks: Iterable[Check], setting: str | None = None, responder: str | None = None
    ) -> None:
        checks = list(checks)
        self.history.record_checks(checks, setting, responder)
        self.findings += [Finding(check, setting, responder) for check in checks]


@contextmanager
def open_run(
    options: Options, progress: Progress, trigger: str = COMMAND_LINE, run_id: str | None = None
) -> Iterator[Run]:
    """Take the home for this run alone, and open its stores."""
    os.environ.update(NO_TELEMETRY)
    study, home = _checked_study(options, trigger), options.home
    with exclusive(home, progress) as has_waited:
        study = _checked_study(options, trigger) if has_waited else study
        payments = published_payments(home)  # this refuses a newer file before anything is touched
        last_published = payments.run_id
        with (
            closing(open_journal(home, run_id)) as journal,
            closing(open_store(home, study.settings)) as store,
        ):
            history = History(journal)
            adopt_questions(journal, home, last_published)
            if book_lost_payments(journal, payments):
                _report_lost_journal(home, payments, trigger, progress)
            for earlier in (killed := history.unended()):
                history.end("published" if earlier == last_published else "killed", earlier)
            # `api_key_env` is left out in case someone has put the key itself there.
            written = study.model_dump_json(exclude={"advisors": {"__all__": {"api_key_env"}}})
            history.start(trigger, written, _versions())

            downloader = open_downloader(study, progress)
            budget = Budget(journal, options.budget, study.total_budget)
            is_repeat = history.repeats(last_published)
            run = Run(
                options,
                trigger,
                study,
                store,
                journal,
                history,
                downloader,
                budget,
                progress,
                killed,
                is_repeat,
            )
            try:
                yield run
            except Exception as error:
                run.errors.append(error)
                raise
            finally:
                history.end(run.outcome)


def open_downloader(study: Study, progress: Progress) -> Downloader:
    downloads = [mirror[0] for setting in study.settings.values() for mirror in setting.mirrors]
    return Downloader(cache_folder() / "downloads", progress, downloads)


def _checked_study(options: Options, trigger: str) -> Study:
    try:
        return options.checked_study()
    except InputError as error:
        if trigger != COMMAND_LINE:
            _record_refusal(options.home, trigger, error)
        raise


def _record_refusal(home: Home, trigger: str, error: InputError) -> None:
    """Journal a run that could not start, where nobody may have seen it, so that `check` says so."""
    with closing(open_journal(home)) as journal:
        history = History(journal)
        history.start(trigger, study="null", versions={})
        history.record_checks([Check("study", False, str(error))], None, None)
        history.end("failed")


def _report_lost_journal(home: Home, payments: Payments, trigger: str, progress: Progress) -> None:
    loss = f"{home.journal} was deleted, or replaced by an older copy: {payments}"
    if trigger in UNATTENDED:
        error = InputError(f"{loss}. Copy it back from a backup, or use `counterplay run` to pay again.")
        _record_refusal(home, trigger, error)
        raise error
    progress.announce(
        f"{loss}. Replies that it lacks are paid for again, and that spending still counts against "
        "total_budget. To avoid this, stop now and copy it back from a backup."
    )


def _versions() -> dict[str, str]:
    """In a checkout the source changes while its version stays the same."""
    source = digest([folder_digest(Path(package.__path__[0])) for package in (dagster_project, warehouse)])
    return {package: version(package) for package in PACKAGES} | {"source": source[:12]}
