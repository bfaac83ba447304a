"""Opens a run: freezes its plan, takes the home for it alone, and joins its stores to the runner."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from dagster_project.pipeline.advice_step import Advisors
from dagster_project.pipeline.bundle import check_against_bundle
from dagster_project.pipeline.options import COMMAND_LINE, UNATTENDED, Options
from dagster_project.pipeline.plan import Plan, read_plan
from dagster_project.pipeline.run_record import RunRecord, recording, recording_refusal
from dagster_project.pipeline.runner import Runner
from dagster_project.pipeline.step import AnyStep, code_digest
from dagster_project.pipeline.steps import ADVICE, DATASET, upstream
from dagster_project.pipeline.trainer import Trainer
from models.errors import InputError
from models.progress import Progress
from warehouse.carry_over import carry_over
from warehouse.failures import require_room
from warehouse.home import DEFAULT_STUDY, Home
from warehouse.journal.database import Journal
from warehouse.journal.history import History
from warehouse.journal.recovery import (
    Payments,
    book_lost_payments,
    open_journal,
    published_payments,
)
from warehouse.lock import exclusive
from warehouse.migrations import adopt_questions
from warehouse.store import Store

NO_TELEMETRY = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Run:
    plan: Plan
    store: Store
    journal: Journal
    record: RunRecord
    advisors: Advisors
    runner: Runner
    progress: Progress

    @property
    def home(self) -> Home:
        return self.plan.options.home

    @property
    def carried_over(self) -> list[str]:
        """The published settings that this run leaves as they are."""
        return sorted(self.store.settings() - self.plan.study.settings.keys())

    def carry_out(self, step: AnyStep) -> None:
        """Run a step. The advice step only reads the journal, so its missing replies are asked for first."""
        if step is ADVICE:
            self.runner.require_current(upstream(step))
            self.advisors.ask()
        self.runner.run(step)


@contextmanager
def open_run(
    options: Options,
    progress: Progress,
    trigger: str = COMMAND_LINE,
    run_id: str | None = None,
    plan: Plan | None = None,
) -> Iterator[Run]:
    """Open a run of the study that the options name, or of a plan that needs no study file."""
    os.environ.update(NO_TELEMETRY)
    home = options.home
    with ExitStack() as stack:
        with recording_refusal(options, trigger, run_id):
            frozen = plan or read_plan(options, trigger)
            if stack.enter_context(exclusive(home, progress)):  # files may have changed during the wait
                frozen = plan or read_plan(options, trigger)
            require_room(home)
            payments = published_payments(home)  # this refuses a newer file before anything is touched
            journal = stack.enter_context(closing(open_journal(home, run_id)))
            reconcile(journal, payments, frozen, progress)
        record = stack.enter_context(recording(journal, frozen, payments.run_id))
        frozen = frozen.with_data(progress)
        if options.replay:
            check_against_bundle(frozen, progress)
        store = stack.enter_context(closing(Store(home.working)))
        _carry_over(store, frozen.study.settings, record.history, home, progress)
        trainer = stack.enter_context(closing(Trainer(home.trained_models, code_digest(), len(frozen.data))))
        yield _assemble(frozen, store, journal, record, trainer, progress)


def _assemble(
    plan: Plan, store: Store, journal: Journal, record: RunRecord, trainer: Trainer, progress: Progress
) -> Run:
    advisors, settings = Advisors(plan, store, journal, progress), {}
    for name, data in plan.data.items():
        given = plan.parameters(name, data, advisors.feed(name))
        settings[name] = replace(given, trainer=trainer, monitored=data.monitored)
        if not data.has_docs:
            store.expire(DATASET, name)
    runner = Runner(store, settings, progress, record.add)
    return Run(plan, store, journal, record, advisors, runner, progress)


def reconcile(journal: Journal, payments: Payments, plan: Plan, progress: Progress) -> None:
    """Refuse a run that would pay again unattended, or that would mistake a lost study for none."""
    home, is_unattended = plan.options.home, plan.trigger in UNATTENDED
    adopt_questions(journal, home, payments.run_id)
    if book_lost_payments(journal, payments):
        loss = f"{home.journal} was deleted, or replaced by an older copy: {payments}"
        if is_unattended:
            raise InputError(f"{loss}. Copy it back from a backup, or use `counterplay run` to pay again.")
        progress.announce(
            f"{loss}. Replies that it lacks are paid for again, and that spending still counts against "
            "total_budget. To avoid this, stop now and copy it back from a backup."
        )
    has_no_study = plan.trigger != COMMAND_LINE and not plan.options.study
    if has_no_study and History(journal).last_study_file() == str(DEFAULT_STUDY):
        raise InputError(
            f"{DEFAULT_STUDY} made the results in {home.folder}, and is gone. Put it back, or name it with "
            "--study. To run the built-in study here, use `counterplay run`."
        )


def _carry_over(
    store: Store, selected: Collection[str], history: History, home: Home, progress: Progress
) -> None:
    lost = {
        name: f"its tables do not fit this version's ({reason}). The old file is kept as {home.previous}"
        for name, reason in carry_over(home, store, selected).items()
    }
    if not home.published.exists():
        lost = dict.fromkeys(history.published_settings(), f"{home.published} is gone")
    for name in sorted(lost.keys() - selected):
        progress.announce(f"{name} cannot be carried over, and has to be run again: {lost[name]}.")
