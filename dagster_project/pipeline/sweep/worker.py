"""A worker's part: the runner computes a cell in memory, and reads no file of the writer's."""

from contextlib import closing
from dataclasses import dataclass, replace

from threadpoolctl import threadpool_limits

from dagster_project.pipeline.runner import Runner
from dagster_project.pipeline.step import Loaded, Parameters, code_digest
from dagster_project.pipeline.steps import ADVICE, STEPS
from dagster_project.pipeline.typed_tables import SettingTables
from models.frames import Frames
from models.progress import Progress
from models.study.sweep import Cell
from warehouse import tables as t
from warehouse.store import Store

CELL_TABLES = tuple(
    table
    for step in STEPS
    for table in step.writes
    if table not in (t.RECORD_VALUES, t.RECORD_GROUPS, t.FILE_CELLS, t.WITNESS_VALUES)
)
"""No view reads the records' values, and for each cell they would be most of the file."""

WHO_WAS_ADVISED = {
    t.SETTINGS: ("goal", "units"),
    t.AGENTS: ("agent_id", "group_value"),
    t.AGENT_VALUES: ("agent_id", "feature", "value"),
    t.FEATURES: ("feature", "role"),
}


@dataclass(frozen=True)
class Order:
    cell: Cell
    parameters: Parameters
    dataset: Frames
    code: str


@dataclass(frozen=True)
class StoredAdvice:
    """Published advice, if it was given to these very agents about these features. Nobody is asked."""

    stored: Frames | None
    fingerprint = "as ordered"

    def load(self, tables: SettingTables) -> Frames:
        if not self.stored or any(
            set(tables[table].select(columns).rows()) != set(self.stored[table.name].select(columns).rows())
            for table, columns in WHO_WAS_ADVISED.items()
        ):
            return {}
        return {table.name: self.stored[table.name] for table in ADVICE.writes}


def compute_cell(order: Order) -> Frames:
    if order.code != code_digest():
        raise RuntimeError("the worker has other versions of Counterplay or its numeric libraries")
    name = order.cell.base_setting
    given = replace(order.parameters, data=Loaded(order.dataset))
    # With one thread a sum is added up in one order, so every worker gives the same bits.
    with closing(Store()) as store, threadpool_limits(1):
        Runner(store, {name: given}, Progress()).run_all()
        return store.read([table for table in CELL_TABLES if table.name not in order.dataset], name)
