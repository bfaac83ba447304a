"""Hands out the cells that are not done, loads each as it comes back, and publishes the sweep's warehouse."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import groupby

import polars as pl

from dagster_project.pipeline.dataset_step import find_data, open_downloader
from dagster_project.pipeline.options import COMMAND_LINE, Options
from dagster_project.pipeline.plan import Plan, read_plan
from dagster_project.pipeline.run_record import record_failure, recording_refusal
from dagster_project.pipeline.step import Loaded, code_digest
from dagster_project.pipeline.steps import ADVICE, STEPS
from dagster_project.pipeline.sweep.asking import Asker, open_asker
from dagster_project.pipeline.sweep.pools import Pool, dask_pool, local_pool
from dagster_project.pipeline.sweep.worker import (
    CELL_TABLES,
    WHO_WAS_ADVISED,
    Order,
    StoredAdvice,
)
from models.checks import Check, as_results
from models.digests import digest
from models.errors import InputError, RunError
from models.frames import Frames, Row
from models.progress import Progress, Task
from models.study.advisor import is_loopback
from models.study.study_file import Study
from models.study.sweep import Cell
from warehouse.carry_over import carry_over
from warehouse.failures import describe_error, require_room
from warehouse.home import SweepHome
from warehouse.lock import exclusive
from warehouse.publish import replace_published
from warehouse.reader import reading
from warehouse.store import Store
from warehouse.tables import ADVISORS, DATASET_CHECKS, SWEEP_CELLS
from warehouse.upgrade import reading_todays_views


class WholeCell:
    """To the sweep's store, all the steps that a worker ran on a cell are one."""

    name, reads, writes = "cell", (), CELL_TABLES


CELL = WholeCell()


@dataclass
class Outcome:
    cells: list[Cell]
    reused: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """By the cell's name."""

    asker: Asker | None = None

    @property
    def is_published(self) -> bool:
        return len(self.failures) < len(self.cells)


def sweep(
    options: Options,
    progress: Progress,
    scheduler: str | None = None,
    workers: int | None = None,
    trigger: str = COMMAND_LINE,
) -> Outcome:
    with recording_refusal(options, trigger):
        plan = read_plan(options, trigger)
        _require_work(plan)
        with open_asker(plan, progress) if options.ask else nullcontext() as asker:
            outcome = _sweep(plan, progress, scheduler, workers, asker)
    if outcome.failures and not options.dry_run:
        observed = (
            f"{len(outcome.failures):,} cells failed, such as {': '.join(min(outcome.failures.items()))}"
        )
        record_failure(options, trigger, Check("sweep", False, observed))
    return outcome


def forget_cells(home: SweepHome, settings: Collection[str], progress: Progress) -> None:
    with exclusive(home, progress), _open_store(home, (), progress) as store:
        others = [row for row in published_cells(home) if row["base_setting"] not in settings]
        _publish(home, store, others, progress)


def _require_work(plan: Plan) -> None:
    options = plan.options
    if not plan.study.sweep:
        flag = ", or give --seeds 12" if plan.trigger == COMMAND_LINE else ""
        raise InputError(f"There is nothing to sweep. Add `sweep.seeds = 12` to the study{flag}.")
    is_about_asking = options.dry_run or options.batch or options.replay or options.budget is not None
    if (is_about_asking or options.overrides.models) and not options.ask:
        raise InputError("A sweep asks nobody without --ask, so those options need it.")


def _sweep(
    plan: Plan, progress: Progress, scheduler: str | None, workers: int | None, asker: Asker | None
) -> Outcome:
    study = plan.study
    assert study.sweep
    cells = [cell for name in study.settings for cell in study.sweep.cells(name, study.seed)]
    if scheduler:
        _require_permission([scheduler], study, cells)
    home, outcome = SweepHome(plan.options.home.folder), Outcome(cells, asker=asker)
    with exclusive(home, progress):
        earlier = published_cells(home)
        rows = [row for row in earlier if row["base_setting"] not in study.settings]  # these stay as they are
        replaced = {row["setting"] for row in earlier if row["base_setting"] in study.settings}
        real = {row["base_setting"] for row in earlier if row["data_origin"] in ("file", "download")}
        with _open_store(home, replaced | {cell.name for cell in cells}, progress) as store:
            if asker and plan.options.dry_run:
                with progress.task("Drawing each cell's agents", len(cells)) as task:
                    _Writer(plan, store, progress, task, outcome, real).foresee(asker)
                return outcome
            with (
                dask_pool(scheduler) if scheduler else local_pool(workers) as pool,
                progress.task("Computing cells", len(cells)) as task,
            ):
                _require_permission(pool.addresses, study, cells)
                _Writer(plan, store, progress, task, outcome, real).fill(pool)
            rows += [
                {"setting": cell.name, "failure": outcome.failures.get(cell.name)}
                | {"base_setting": cell.base_setting, "variant": cell.variant, "seed": cell.seed}
                for cell in cells
            ]
            if outcome.is_published:
                _publish(home, store, rows, progress)
    return outcome


@contextmanager
def _open_store(home: SweepHome, selected: Collection[str], progress: Progress) -> Iterator[Store]:
    require_room(home)
    with closing(Store(home.working)) as store:
        for name, reason in carry_over(home, store, selected).items():
            progress.announce(f"{name} cannot be carried over, and has to be swept again: {reason}")
        yield store


def published_cells(home: SweepHome) -> list[Row]:
    if not home.published.exists():
        return []
    with reading(home) as reader:
        query = "select sweep_cells.*, data_origin from sweep_cells left join settings using (setting)"
        return reader.query(query).records()


def _require_permission(addresses: Iterable[str], study: Study, cells: Sequence[Cell]) -> None:
    if all(is_loopback(each if "://" in each else f"tcp://{each}") for each in addresses):
        return
    for cell in cells:
        if not cell.with_its_data(study.settings[cell.base_setting]).allow_remote:
            raise InputError(
                f"The data of {cell.base_setting} would leave this machine for the cluster. To allow that, "
                "give the setting its own `data`, and set allow_remote = true on it."
            )


@dataclass
class _Writer:
    plan: Plan
    store: Store
    progress: Progress
    task: Task
    outcome: Outcome
    real: set[str]
    """The settings whose published cells are on real data."""

    _wanted: dict[str, str] = field(default_factory=dict)
    """The fingerprint that each cell is to have."""

    _with_advice: set[str] = field(default_factory=set)

    def fill(self, pool: Pool) -> None:
        for order, future in pool.carry_out(self._advised(self._orders())):
            name = order.cell.name
            try:
                tables = {**order.dataset, **future.result()}
            except Exception as error:  # whatever it was, the other cells go on
                self._fail(order.cell, error)
            else:
                self.store.write(CELL, name, self._wanted[name], [tables])
                self.task.advance()
        advised = self.store.count(ADVISORS)
        for name in sorted(
            self._with_advice - {c.base_setting for c in self.outcome.cells if c.name in advised}
        ):
            self.progress.notice(f"{name}: no cell has the last run's agents, so its advice is left out.")

    def foresee(self, asker: Asker) -> None:
        for order in self._orders():
            asker.foresee(order)
            self.task.advance()

    def _advised(self, orders: Iterable[Order]) -> Iterator[Order]:
        for order in orders:
            try:
                yield self.outcome.asker.advise(order) if self.outcome.asker else order
            except (InputError, RunError) as error:
                self._fail(order.cell, error)

    def _orders(self) -> Iterator[Order]:
        """Yield an order for each cell that is still to do. Each source is read and checked once."""
        plan = self.plan
        downloader = open_downloader(plan.study, self.progress)
        for (name, _), same_data in groupby(self.outcome.cells, lambda cell: (cell.base_setting, cell.data)):
            alike = list(same_data)
            setting, advice = alike[0].with_its_data(plan.study.settings[name]), self._stored_advice(name)
            data = find_data(name, setting, plan.options, downloader, was_real=name in self.real)
            base = replace(plan.parameters(name, data, StoredAdvice(advice)), seed=0)  # a cell has its own
            asked = self.outcome.asker.fingerprint(name) if self.outcome.asker else _digest(advice)
            shared = [step.fingerprint(base) for step in STEPS], asked
            if not (cells := self._still_to_do(alike, shared)):
                continue
            dataset = data.load()
            results = as_results(dataset[DATASET_CHECKS.name].to_dicts(), name)
            failed = "; ".join(str(result) for result in results if result.check.blocks)
            for cell in cells:
                if failed:
                    self._fail(cell, InputError(failed))
                else:
                    varied = replace(base, setting=cell.vary(setting), seed=cell.seed, data=Loaded({}))
                    yield Order(cell, varied, dataset, code_digest())

    def _still_to_do(self, cells: list[Cell], *shared: object) -> list[Cell]:
        for cell in cells:
            self._wanted[cell.name] = digest(shared, cell.fingerprint)
        stale = [
            cell for cell in cells if not self.store.is_current(CELL, cell.name, self._wanted[cell.name])
        ]
        self.outcome.reused += len(cells) - len(stale)
        self.task.advance(len(cells) - len(stale))
        return stale

    def _stored_advice(self, setting: str) -> Frames | None:
        options = self.plan.options
        if options.ask or options.overrides.no_llm or not options.home.published.exists():
            return None
        with reading(options.home) as reader:
            if reader.frames([ADVISORS], setting)[ADVISORS.name].is_empty():
                return None
        self._with_advice.add(setting)
        with reading_todays_views(options.home) as reader:
            return reader.frames((*WHO_WAS_ADVISED, *ADVICE.writes), setting)

    def _fail(self, cell: Cell, error: Exception) -> None:
        self.outcome.failures[cell.name] = describe_error(error).removeprefix(f"{cell.base_setting}: ")
        self.task.advance()


def _digest(tables: Frames | None) -> str:
    return digest({name: rows.write_json() for name, rows in (tables or {}).items()})


def _publish(home: SweepHome, store: Store, cells: list[Row], progress: Progress) -> None:
    """Publish these rows of `sweep_cells`, and remove any other cell."""
    with progress.task("Building and testing the views"):
        from warehouse.dbt_runner import build_views  # dbt is slow to import

        stored = store.settings()
        cells = [row for row in cells if row["failure"] or row["setting"] in stored]
        store.remove(stored - {row["setting"] for row in cells if not row["failure"]})
        store.load({SWEEP_CELLS: pl.DataFrame(cells, infer_schema_length=None)})
        if failures := build_views(home, store).failures:
            raise RunError(f"The views' tests failed, so the sweep is not published: {'; '.join(failures)}")
    with progress.task("Publishing"):
        replace_published(home, store)
