"""Lays a prepared dataset out as the warehouse's long tables, in an order that the files' cannot change."""

from typing import Any

import numpy as np
import polars as pl

from ingestion.preparing import Dataset
from models.frames import Frames, to_long
from models.population import identities
from models.study.setting import GROUP, Feature, Setting


def tabulate(dataset: Dataset, setting: Setting, origin: str) -> Frames:
    rows, inputs = dataset.rows, dataset.inputs | {GROUP: dataset.rows["group_name"]}
    used = {f"input {name}": values for name, values in dataset.inputs.items()}
    used |= {"label": rows["is_favourable"], "group": rows["group_value"]}
    identity = identities({"id": rows["id"]} if setting.id else used)
    order = np.argsort(identity)

    categories = {
        name: sorted(values.unique()) for name, values in inputs.items() if values.dtype == pl.String
    }
    categories[GROUP].sort(key=lambda name: name != dataset.reference_group)
    for name, levels in categories.items():
        inputs[name] = inputs[name].cast(pl.Enum(levels)).to_physical()
    values = np.column_stack([column.cast(pl.Float64) for column in inputs.values()])

    # The letter keeps a spreadsheet from taking an id for a number.
    ids = rows["id"] if setting.id else pl.Series([f"r{bits:016x}" for bits in identity.tolist()])
    records = rows.select("is_favourable", "group_name", _as_text(rows["group_value"]))
    records = records.with_columns(record_id=ids, identity=identity)[order]
    records = records.with_row_index("record_number", offset=1)
    summary = {
        "goal": setting.goal,
        "data_origin": origin,
        "rows_read": rows.height + dataset.dropped.height,
        "reference_group": dataset.reference_group,
        "units": setting.units,
        "is_balanced": setting.balanced,
        "is_capped": setting.capped,
    }
    features = [_describe(name, setting, categories.get(name)) for name in inputs]
    return {
        "settings": pl.DataFrame([summary]),
        "features": pl.DataFrame(features, infer_schema_length=None),
        "records": records,
        "record_values": to_long(records.select("record_number"), list(inputs), values[order], "value"),
        "dropped_rows": dataset.dropped,
    }


def _as_text(values: pl.Series) -> pl.Series:
    return values if values.dtype == pl.String else values.cast(pl.String).str.strip_suffix(".0")


def _describe(name: str, setting: Setting, categories: list[str] | None) -> dict[str, Any]:
    spec = setting.inputs.get(name)
    low, high = spec.bounds if spec else (None, None)
    moves = spec if isinstance(spec, Feature) else None
    return {
        "feature": name,
        "role": "modifiable" if moves else "fixed" if spec else "group",
        "description": spec.description if spec else f"the group, by {setting.group.column}",
        "is_categorical": categories is not None,
        "levels": categories or (spec and spec.levels),
        "min_value": None if low is None else float(low),
        "max_value": None if high is None else float(high),
        "conversion": moves and moves.conversion,
        "is_causal": moves and moves.causal,
        "direction": moves and moves.direction,
    }
