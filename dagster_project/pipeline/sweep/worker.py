"""A worker's part: the runner computes a cell in memory, and reads no file of the writer's."""

from contextlib import closing
from dataclasses import dataclass, field

import polars as pl
from threadpoolctl import threadpool_limits

from dagster_project.pipeline.remedy_step import RemedyPlan
from dagster_project.pipeline.runner import Runner
from dagster_project.pipeline.step import Parameters, code_digest
from dagster_project.pipeline.steps import ADVICE, STEPS
from dagster_project.pipeline.typed_tables import SettingTables
from models.frames import Frames
from models.impact.adoption import Adoption
from models.policy.user_model import UserModel
from models.progress import Progress
from models.responders.user_rule import UserRules
from models.study.sweep import Cell
from warehouse import tables as t
from warehouse.store import Store

CELL_TABLES = tuple(
    table
    for step in STEPS
    for table in step.writes
    if table not in (t.RECORD_VALUES, t.RECORD_GROUPS, t.FILE_CELLS)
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
    agents: int
    dataset: Frames
    advice: Frames | None
    """The tables that the advice step read and wrote in the study's own run."""

    model: UserModel | None
    code: str
    agent_ids: tuple[str, ...] = ()
    rules: UserRules = field(default_factory=UserRules)
    adoption: Adoption = field(default_factory=Adoption)
    remedies: RemedyPlan | None = None


@dataclass(frozen=True)
class _CellData:
    """The dataset, with the cell's conversions and causal features."""

    order: Order
    fingerprint = "as ordered"

    def load(self, tables: SettingTables) -> Frames:
        conversion = pl.col("feature").replace_strict(
            self.order.cell.conversions, default=pl.col("conversion"), return_dtype=pl.Float64
        )
        is_varied = pl.col("feature").is_in(list(self.order.cell.conversions))
        features = self.order.dataset[t.FEATURES.name].with_columns(
            conversion=conversion, is_conversion_stated=pl.col("is_conversion_stated") | is_varied
        )
        if (causal := self.order.cell.causal) is not None:
            is_causal = pl.when(role="modifiable").then(pl.col("feature").is_in(list(causal)))
            features = features.with_columns(is_causal=is_causal)
        return {**self.order.dataset, t.FEATURES.name: features}


@dataclass(frozen=True)
class _StoredAdvice:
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
    given = Parameters(
        _CellData(order),
        order.cell.seed,
        order.agents,
        order.model,
        _StoredAdvice(order.advice),
        order.agent_ids,
        order.rules,
        order.adoption,
        order.remedies,
    )
    # With one thread a sum is added up in one order, so every worker gives the same bits.
    with closing(Store()) as store, threadpool_limits(1):
        Runner(store, {name: given}, Progress()).run_all()
        return store.read(
            [table for table in CELL_TABLES if table.name not in order.dataset or table == t.FEATURES], name
        )
