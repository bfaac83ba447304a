"""Hands out the cells that are not done, loads each as it comes back, and publishes the sweep's warehouse."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby

import polars as pl

from dagster_project.ingesting import choose_source, data_fingerprint
from dagster_project.options import Options
from dagster_project.run import open_downloader
from dagster_project.steps import ADVICE, fingerprint, policy_version
from dagster_project.sweep.pools import Pool, dask_pool, local_pool
from dagster_project.sweep.worker import CELL_TABLES, Order
from ingestion.loading import load_dataset
from models.checks import Check, as_checks
from models.digests import digest
from models.errors import InputError, RunError
from models.frames import Frames, Row
from models.progress import Progress, Task
from models.study.advisor import is_loopback
from models.study.loading import Study
from models.study.sweep import Cell
from warehouse.home import SweepHome
from warehouse.opening import exclusive, open_store
from warehouse.publishing import publish
from warehouse.querying import reading
from warehouse.store import Step, Store
from warehouse.tables import ADVISORS, SWEEP_CELLS

CELL = Step("cell", (), CELL_TABLES)


@dataclass
class Outcome:
    cells: list[Cell]
    reused: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """By the cell's name."""

    @property
    def is_published(self) -> bool:
        return len(self.failures) < len(self.cells)


def sweep(
    options: Options, progress: Progress, scheduler: str | None = None, workers: int | None = None
) -> Outcome:
    study = options.checked_study()
    if not study.sweep:
        raise InputError(
            "There is nothing to sweep. Give --seeds 12, or add `sweep.seeds = 12` to the study."
        )
    cells = [cell for name in study.settings for cell in study.sweep.cells(name, study.seed)]
    if scheduler:
        _require_permission([scheduler], study, cells)
    home, outcome = SweepHome(options.home.folder), Outcome(cells)
    with exclusive(home, progress):
        earlier = _published_cells(home)
        others = [row for row in earlier if row["base_setting"] not in study.settings]
        replaced = {row["setting"] for row in earlier if row["base_setting"] in study.settings}
        real = {row["base_setting"] for row in earlier if row["data_origin"] in ("file", "download")}
        with closing(open_store(home, replaced | {cell.name for cell in cells})) as store:
            with (
                dask_pool(scheduler) if scheduler else local_pool(workers) as pool,
                progress.task("Computing cells", len(cells)) as task,
            ):
                _require_permission(pool.addresses, study, cells)
                _Writer(options, study, store, progress, task, outcome, real).fill(pool)
            if outcome.is_published:
                _publish(home, store, outcome, others, progress)
    return outcome


def _published_cells(home: SweepHome) -> list[Row]:
    if not home.published.exists():
        return []
    with reading(home) as reader:
        query = "select sweep_cells.*, data_origin from sweep_cells left join settings using (setting)"
        return reader.query(query).records()


def _require_permission(addresses: Iterable[str], study: Study, cells: Sequence[Cell]) -> None:
    if all(is_loopback(each if "://" in each else f"tcp://{each}") for each in addresses):
        return
    for cell in cells:
        setting = study.settings[cell.base_setting]
        # A built-in setting allows it for its public data, and that does not cover the files in a sweep.
        if not setting.allow_remote or (cell.data and setting.like and not setting.data):
            raise InputError(
                f"--scheduler: the data of {cell.base_setting} would leave this machine. To allow that, "
                "give the setting its own `data`, and set allow_remote = true on it."
            )


@dataclass
class _Writer:
    options: Options
    study: Study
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
        for order, future in pool.carry_out(self._orders()):
            name = order.cell.name
            try:
                tables = {**order.dataset, **future.result()}
                _require(as_checks(tables["policy_checks"].to_dicts()))
            except Exception as error:  # whatever it was, the other cells go on
                self._fail(order.cell, error)
            else:
                self.store.write(CELL, name, self._wanted[name], tables)
                self.task.advance()
        advised = self.store.count(ADVISORS)
        for name in sorted(
            self._with_advice - {c.base_setting for c in self.outcome.cells if c.name in advised}
        ):
            self.progress.notice(f"{name}: no cell has the last run's agents, so its advice is left out.")

    def _orders(self) -> Iterator[Order]:
        """Each source is read and checked once, and only if one of its cells is still to do."""
        downloader = open_downloader(self.study, self.progress)
        for (name, data), alike in groupby(self.outcome.cells, lambda cell: (cell.base_setting, cell.data)):
            setting, cells = self.study.settings[name], list(alike)
            setting = setting.model_copy(update={"data": data}) if data else setting
            policy, advice = setting.policy, self._stored_advice(name)
            files = [path for path in (policy.files if policy else []) if path.is_file()]
            try:
                source = choose_source(name, setting, self.options, downloader, name in self.real)
                shared = data_fingerprint(setting, source), policy_version(policy), _digest(advice)
                if not (cells := self._still_to_do(cells, shared)):
                    continue
                loaded = load_dataset(source, setting)
                _require(loaded.checks)
            except InputError as error:
                for cell in cells:
                    self._fail(cell, error)
                continue
            assert loaded.tables
            content = files[0].read_bytes() if files else None
            for cell in cells:
                yield Order(cell, self.study.agents, loaded.tables, advice, policy, content, fingerprint())

    def _still_to_do(self, cells: list[Cell], *shared: object) -> list[Cell]:
        for cell in cells:
            self._wanted[cell.name] = fingerprint(shared, vars(cell), self.study.agents)
        stale = [
            cell for cell in cells if not self.store.is_current(CELL, cell.name, self._wanted[cell.name])
        ]
        self.outcome.reused += len(cells) - len(stale)
        self.task.advance(len(cells) - len(stale))
        return stale

    def _stored_advice(self, setting: str) -> Frames | None:
        if self.options.flags.no_llm or not self.options.home.published.exists():
            return None
        with reading(self.options.home) as reader:
            if reader.frames([ADVISORS], setting)[ADVISORS.name].is_empty():
                return None
            self._with_advice.add(setting)
            return reader.frames(ADVICE.reads + ADVICE.writes, setting)

    def _fail(self, cell: Cell, error: Exception) -> None:
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        self.outcome.failures[cell.name] = reason
        self.task.advance()


def _require(checks: Sequence[Check]) -> None:
    if failed := [f"check {check.check_name} failed: {check.observed}" for check in checks if check.blocks]:
        raise InputError("; ".join(failed))


def _digest(tables: Frames | None) -> str:
    return digest({name: rows.write_json() for name, rows in (tables or {}).items()})


def _publish(home: SweepHome, store: Store, outcome: Outcome, others: list[Row], progress: Progress) -> None:
    """`others` are the cells of settings that this sweep did not select. They stay as they are."""
    with progress.task("Building and testing the views"):
        from warehouse.views import build_views  # dbt is slow to import

        rows = others + [
            {"setting": cell.name, "failure": outcome.failures.get(cell.name)}
            | {"base_setting": cell.base_setting, "variant": cell.variant, "seed": cell.seed}
            for cell in outcome.cells
        ]
        store.keep_only({row["setting"] for row in rows if row["failure"] is None})
        store.load({SWEEP_CELLS: pl.DataFrame(rows, infer_schema_length=None)})
        if failures := build_views(home, store, []).failures:
            raise RunError(f"The views' tests failed, so the sweep is not published: {'; '.join(failures)}")
    with progress.task("Publishing"):
        publish(home)
