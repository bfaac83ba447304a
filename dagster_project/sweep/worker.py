"""What a worker does with a cell: the run's own steps, on frames. It reads no file of the writer's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from threadpoolctl import threadpool_limits

from dagster_project.steps import ADVICE, STEPS, Computed, fingerprint
from models.frames import Frames
from models.study.policy import Policy
from models.study.sweep import Cell
from warehouse.tables import RECORD_VALUES

CELL_TABLES = tuple(table for step in STEPS for table in step.writes if table != RECORD_VALUES)
"""No view reads the records' values, and for each cell they would be most of the file."""


@dataclass(frozen=True)
class Order:
    cell: Cell
    agents: int
    dataset: Frames
    advice: Frames | None
    """The tables that the advice step read and wrote in the study's own run."""

    policy: Policy | None
    policy_file: bytes | None
    code: str


def compute_cell(order: Order) -> Frames:
    if order.code != fingerprint():
        raise RuntimeError("the worker has other versions of Counterplay or its numeric libraries")
    conversion = pl.col("feature").replace_strict(
        order.cell.conversions, default=pl.col("conversion"), return_dtype=pl.Float64
    )
    tables = dict(order.dataset)
    tables["features"] = tables["features"].with_columns(conversion=conversion)
    keys = {"seed": order.cell.seed, "agents": order.agents}
    # With one thread a sum is added up in one order, so every worker gives the same bits.
    with _policy_here(order) as own, threadpool_limits(1):
        for step in STEPS:
            if isinstance(step, Computed):
                tables |= step.function(tables, own, *(keys[key] for key in step.keys))
            elif step == ADVICE:
                tables |= _advice_for(tables, order.advice)
    if order.policy and order.policy.file:
        tables["decision_rules"] = tables["decision_rules"].with_columns(source=pl.lit(order.policy.file))
    return {table.name: tables[table.name] for table in CELL_TABLES if table.name not in order.dataset} | {
        "features": tables["features"]
    }


def _advice_for(tables: Frames, stored: Frames | None) -> Frames:
    """Stored advice, if it was given to these very agents about these features. Nobody is asked."""
    if stored and _who(tables) == _who(stored):
        return {table.name: stored[table.name] for table in ADVICE.writes}
    return {table.name: pl.DataFrame() for table in ADVICE.writes}


def _who(tables: Frames) -> list[set[tuple[object, ...]]]:
    columns = {
        "settings": ("goal", "units"),
        "agents": ("agent_id", "group_value"),
        "agent_values": ("agent_id", "feature", "value"),
        "features": ("feature", "role"),
    }
    return [set(tables[name].select(chosen).rows()) for name, chosen in columns.items()]


@contextmanager
def _policy_here(order: Order) -> Iterator[Policy | None]:
    """The policy, with its file written to this machine unless it is here already."""
    policy, content = order.policy, order.policy_file
    if policy and policy.function:  # a worker may have outlived an earlier version of it
        sys.modules.pop(policy.function.split(":")[0], None)
    if (
        not policy
        or content is None
        or (policy.files[0].is_file() and policy.files[0].read_bytes() == content)
    ):
        yield policy
        return
    with TemporaryDirectory() as folder:
        place = {"file": str(Path(folder, Path(policy.file).name))} if policy.file else {"folder": folder}
        copy = policy.model_copy(update=place)
        copy.files[0].parent.mkdir(parents=True, exist_ok=True)
        copy.files[0].write_bytes(content)
        yield copy
