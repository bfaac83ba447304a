"""Lays a prepared dataset out as the warehouse's long tables, in an order that the files' cannot change."""

from typing import Any

import numpy as np
import polars as pl

from ingestion.file_cells import number_spellings
from ingestion.preparation import Dataset
from models.frames import Frames, stack, to_long
from models.people.split import identities
from models.study.inputs import Feature
from models.study.setting import GROUP, Setting


def tabulate(dataset: Dataset, setting: Setting, origin: str) -> Frames:
    rows, inputs = dataset.rows, dataset.inputs | {GROUP: dataset.rows["group_name"]}
    used = {f"input {name}": values for name, values in dataset.inputs.items()}
    used |= {"label": rows["is_favourable"], "group": rows["group_value"]}
    if setting.gaps == "keep" and setting.policy:  # rows that differ in their gap codes alone are not equal
        used |= {
            f"gap {name}": dataset.written[name].set(it.is_not_null(), None)
            for name, it in dataset.inputs.items()
        }
    identity = identities({"id": rows["id"]} if setting.id else used)
    order = np.argsort(identity)

    features = [_describe(name, column, setting, dataset) for name, column in inputs.items()]
    for name, column in inputs.items():
        if column.dtype == pl.String:
            inputs[name] = column.cast(pl.Enum(dataset.levels[name])).to_physical()
    values = np.column_stack([column.cast(pl.Float64) for column in inputs.values()])

    records = rows.select(pl.exclude("file", "data_row", "id")).with_columns(_as_text(rows["group_value"]))
    records = records.with_columns(record_id=rows["id"] if setting.id else _ids(identity), identity=identity)
    records = records[order].with_row_index("record_number", offset=1)
    summary = {
        "data_origin": origin,
        "rows_read": rows.height + dataset.dropped.height,
        "reference_group": dataset.reference_group,
    }
    tables = {
        "data_summaries": pl.DataFrame([summary]),
        "data_columns": pl.DataFrame(features, infer_schema_length=None),
        "records": records,
        "record_values": to_long(records.select("record_number"), list(inputs), value=values[order]),
        "record_groups": stack(
            records.select("record_number", attribute=pl.lit(name), group_name=f"other_group_{number}")
            for number, name in enumerate(setting.other_groups)
        ),
        "omissions": dataset.dropped,
    }
    if dataset.file_columns is not None:
        # A group that is cut from a number is handed over as that number, however the file dresses it.
        has_cells = setting.has_group and setting.group.above is None
        written = dataset.written | ({} if has_cells else {GROUP: _as_text(rows["group_value"])})
        ordered = [{name: each[name].gather(order) for name in inputs} for each in (written, inputs)]
        numbers, spellings = number_spellings(ordered[0], ordered[1], set(dataset.levels))
        by_record = np.column_stack([each.cast(pl.Float64) for each in numbers]).ravel()
        spelt = pl.Series("spelling_number", by_record, nan_to_null=True).cast(pl.Int32)
        tables |= {**spellings, "file_columns": dataset.file_columns}
        tables["record_values"] = tables["record_values"].with_columns(spelt)
    return tables


def _ids(identity: np.typing.NDArray[np.uint64]) -> pl.Series:
    """Write identities in hexadecimal, after a letter that keeps a spreadsheet from seeing a number."""
    return "r" + pl.Series(identity.astype(">u8").view("V8").tolist(), dtype=pl.Binary).bin.encode("hex")


def _as_text(values: pl.Series) -> pl.Series:
    return values if values.dtype == pl.String else values.cast(pl.String).str.strip_suffix(".0")


def _describe(name: str, values: pl.Series, setting: Setting, dataset: Dataset) -> dict[str, Any]:
    spec, levels = setting.inputs.get(name), dataset.levels.get(name)
    moves = spec if isinstance(spec, Feature) else None
    return {
        "feature": name,
        "role": "modifiable" if moves else "fixed" if spec else "group",
        "source_column": setting.column_of(name) if spec else setting.group.column,
        "is_in_model": bool(spec) or setting.group.in_model,
        "is_categorical": values.dtype == pl.String,
        "levels": levels,
        "spellings": dataset.spellings.get(name),
        "gap_codes": (spec.missing if spec and spec.missing is not None else setting.format.missing) or None,
        "is_integer": moves and (moves.integer or (bool(levels) and values.dtype != pl.String)),
    }
