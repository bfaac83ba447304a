"""Writes a run into the journal: its start, its checks, its errors and how it ended."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import dagster_project
import warehouse
from dagster_project.pipeline.options import COMMAND_LINE, Options
from dagster_project.pipeline.plan import Plan
from dagster_project.pipeline.step import code_digest
from models.checks import Check, CheckResult
from models.digests import digest, folder_digest
from models.errors import InputError
from warehouse import dbt_project
from warehouse.connections import STORE_ERRORS
from warehouse.failures import describe_error
from warehouse.journal.database import Journal
from warehouse.journal.history import History
from warehouse.journal.recovery import open_journal

PACKAGES = ("counterplay", "dagster", "dbt-core", "duckdb", "numpy", "polars", "scikit-learn", "scipy")


@dataclass
class RunRecord:
    history: History
    last_published: str | None
    """The run that made the published file as this one found it."""

    killed_runs: list[str]
    results: dict[tuple[str | None, str | None, str], CheckResult] = field(default_factory=dict)
    errors: list[BaseException] = field(default_factory=list)
    outcome: str | None = None
    """`published`, `unchanged` or `dry run`. Without one, the errors and checks say how it ended."""

    is_partial: bool = False
    """Whether what it has published still lacks the advice that it set out to get."""

    @property
    def failed_checks(self) -> list[CheckResult]:
        return [result for result in self.results.values() if not result.check.passed]

    @property
    def blocking_checks(self) -> list[CheckResult]:
        return [result for result in self.results.values() if result.check.blocks]

    def add(self, results: Iterable[CheckResult]) -> None:
        """Journal those of these checks that are new in this run, or have changed since."""
        keyed = {(each.setting, each.responder, each.check.check_name): each for each in results}
        self.history.record_checks(each for key, each in keyed.items() if self.results.get(key) != each)
        self.results |= keyed

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note any error on its way out, since Dagster ends a run without passing it on."""
        try:
            yield
        except GeneratorExit:
            raise
        except BaseException as error:
            if error not in self.errors:
                self.errors.append(error)
            raise

    def end(self) -> None:
        failures = [error for error in self.errors if isinstance(error, Exception)]
        if failures and not self.blocking_checks:
            self.add([CheckResult(Check("run", False, describe_error(failures[0])))])
        ending = "failed" if self.blocking_checks else "interrupted" if self.errors else "not published"
        self.history.end(self.outcome or ending)


@contextmanager
def recording(journal: Journal, plan: Plan, last_published: str | None) -> Iterator[RunRecord]:
    history = History(journal)
    for earlier in (killed := history.unended()):
        history.end("published" if earlier == last_published else "killed", earlier)
    # `api_key_env` is left out in case someone has put the key itself there.
    study = plan.study.model_dump_json(exclude={"advisors": {"__all__": {"api_key_env"}}})
    history.start(plan.trigger, study, versions(), str(plan.options.study or ""))
    record = RunRecord(history, last_published, killed, outcome="dry run" if plan.options.dry_run else None)
    try:
        with record.watching():
            yield record
    finally:
        record.end()


@contextmanager
def recording_refusal(options: Options, trigger: str, run_id: str | None = None) -> Iterator[None]:
    """Journal a run that cannot start, so that `check` says so. A mistyped first command leaves no home."""
    try:
        yield
    except Exception as error:
        if not options.dry_run and (trigger != COMMAND_LINE or options.home.journal.exists()):
            record_failure(options, trigger, Check("study", False, describe_error(error)), run_id)
        raise


def record_failure(options: Options, trigger: str, check: Check, run_id: str | None = None) -> None:
    """Journal a run that consists of one failed check, unless the journal itself is the trouble."""
    with suppress(InputError, *STORE_ERRORS), closing(open_journal(options.home, run_id)) as journal:
        history = History(journal)
        history.start(trigger, study="null", versions={})
        history.record_checks([CheckResult(check)])
        history.end("failed")


def versions() -> dict[str, str]:
    """List the versions in use. In a checkout the source changes while its version stays the same."""
    folders = [folder_digest(Path(package.__path__[0])) for package in (dagster_project, warehouse)]
    source = digest(folders, code_digest(), dbt_project.layout())
    return {package: version(package) for package in PACKAGES} | {"source": source[:12]}
