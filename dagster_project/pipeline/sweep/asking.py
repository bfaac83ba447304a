"""Has each cell's own agents ask the advisors. The writer does it, since only it has the journal."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from dagster_project.pipeline.advice_step import Advisors
from dagster_project.pipeline.plan import Plan, read_wordings
from dagster_project.pipeline.run import reconcile
from dagster_project.pipeline.runner import Runner
from dagster_project.pipeline.step import Loaded
from dagster_project.pipeline.steps import ADVICE, upstream
from dagster_project.pipeline.sweep.worker import Order
from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.budget import Budget
from models.advisors.forecast import Forecast, forecasts
from models.digests import digest
from models.errors import RunError
from models.progress import Progress
from warehouse.journal.database import Journal
from warehouse.journal.recovery import open_journal, published_payments
from warehouse.lock import exclusive
from warehouse.store import Store
from warehouse.tables import ADVISORS


@dataclass(frozen=True)
class Asker:
    plan: Plan
    journal: Journal
    progress: Progress
    budget: Budget
    expected: list[Forecast] = field(default_factory=list)
    """In a dry run, what each advisor and reader would be asked in each cell."""

    def fingerprint(self, setting: str) -> str:
        """Digest all that a cell's advice depends on, beside its agents and its policy."""
        plan = self.plan
        return digest(
            {name: [it.model_dump(), it.endpoint] for name, it in plan.study.advisors.items()},
            [repr(plan.wordings[name, setting]) for name in plan.study.asked_advisors],
            [repr(it.replies.get(setting)) for it in plan.collected.values()],
        )

    def advise(self, order: Order) -> Order:
        """Give an order its advice. One that lacks a reply fails, and the next sweep asks for the rest."""
        with self._advisors(order) as (advisors, store):
            advisors.fetch()
            name = order.cell.base_setting
            advice = advisors.feed(name).load(SettingTables(store.read(ADVICE.reads, name)))
        for row in advice[ADVISORS.name].rows(named=True) if advice else ():
            if row["advisor_status"] != "complete":
                raise RunError(f"{row['responder']} is {row['advisor_status']}: {row['reason']}")
        return replace(order, parameters=replace(order.parameters, advice=Loaded(advice)))

    def foresee(self, order: Order) -> None:
        counted = {request.key for it in self.expected for request in it.needed}
        with self._advisors(order) as (advisors, _):
            self.expected.extend(forecasts(advisors.conversations, self.plan.options.batch, counted))

    @contextmanager
    def _advisors(self, order: Order) -> Iterator[tuple[Advisors, Store]]:
        """Draw the cell's agents just as its worker will, on one thread."""
        name, given = order.cell.base_setting, replace(order.parameters, data=Loaded(order.dataset))
        study = self.plan.study.model_copy(update={"settings": {name: given.setting}, "seed": given.seed})
        plan = replace(self.plan, study=study, wordings=read_wordings(study, self.plan.templates))
        with closing(Store()) as store:
            with threadpool_limits(1):
                Runner(store, {name: given}, Progress()).run_all(upstream(ADVICE))
            yield Advisors(plan, store, self.journal, self.progress, self.budget), store


@contextmanager
def open_asker(plan: Plan, progress: Progress) -> Iterator[Asker]:
    """Take the home as a run does, so that nothing is paid for twice and one budget holds."""
    with exclusive(home := plan.options.home, progress):
        payments = published_payments(home)
        with closing(open_journal(home)) as journal:
            reconcile(journal, payments, plan, progress)
            yield Asker(
                plan, journal, progress, Budget(journal, plan.options.budget, plan.study.total_budget)
            )
