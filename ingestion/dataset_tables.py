"""Lays a prepared dataset out as the warehouse's long tables, in an order that the files' cannot change."""

import numpy as np
import polars as pl

from ingestion.file_cells import number_spellings
from ingestion.preparation import Dataset
from models.frames import Frames, Row, Vector, stack, to_long
from models.people.split import hashes_of, identities
from models.study.input_tables import Role
from models.study.inputs import Feature
from models.study.setting import GROUP, Setting


def tabulate(dataset: Dataset, setting: Setting, origin: str) -> Frames:
    rows, own = dataset.rows, {*setting.inputs} - {*setting.derived}
    # Adding a formula or a reach leaves a row's identity as it is, and so who is asked.
    used = {f"input {name}": values for name, values in dataset.inputs.items() if name in own}
    used |= {"label": rows["is_favourable"], "group": rows["group_value"]}
    if setting.gaps == "keep" and setting.policy:  # rows that differ in their gap codes alone are not equal
        used |= {
            f"gap {name}": dataset.written[name].set(it.is_not_null(), None)
            for name, it in dataset.inputs.items()
            if name in own
        }
    if not setting.id:  # equal rows are told apart by their order, which must not decide who gets which
        used |= {name: rows[name] for name in ("sample_weight", "person") if name in rows.columns}
    identity = identities({"id": rows["id"]} if setting.id else used)
    order = np.argsort(identity)

    inputs = {name: pl.Series(numbered(dataset, name), nan_to_null=True) for name in (*dataset.inputs, GROUP)}
    values = np.column_stack(list(inputs.values()))

    records = rows.select(pl.exclude("file", "data_row", "id")).with_columns(as_text(rows["group_value"]))
    records = records.with_columns(
        record_id=rows["id"] if setting.id else ids_of(identity), identity=identity
    )
    if setting.person:
        records = records.with_columns(person_identity=hashes_of(rows["person"]))
    records = records[order].with_row_index("record_number", offset=1)
    summary = {
        "data_origin": origin,
        "rows_read": rows.height + dataset.dropped.height,
        "reference_group": dataset.reference_group,
    }
    tables = {
        "data_summaries": pl.DataFrame([summary]),
        "data_columns": pl.DataFrame(describe_columns(dataset, setting), infer_schema_length=None),
        "records": records,
        "record_values": to_long(records.select("record_number"), list(inputs), value=values[order]),
        "record_groups": stack(
            records.select("record_number", attribute=pl.lit(name), group_name=f"other_group_{number}")
            for number, name in enumerate(setting.other_groups)
        ),
        "omissions": dataset.dropped,
    }
    if setting.money:
        tables["record_places"] = rows["file", "data_row"][order].with_row_index("record_number", offset=1)
    if dataset.file_columns is not None:
        # A group that is cut from a number is handed over as that number, however the file dresses it.
        has_cells = setting.has_group and setting.group.above is None
        written = dataset.written | ({} if has_cells else {GROUP: as_text(rows["group_value"])})
        ordered = [{name: each[name].gather(order) for name in inputs} for each in (written, inputs)]
        numbers, spellings = number_spellings(ordered[0], ordered[1], set(dataset.levels))
        by_record = np.column_stack([each.cast(pl.Float64) for each in numbers]).ravel()
        spelt = pl.Series("spelling_number", by_record, nan_to_null=True).cast(pl.Int32)
        tables |= {**spellings, "file_columns": dataset.file_columns}
        tables["record_values"] = tables["record_values"].with_columns(spelt)
    return tables


def ids_of(identity: np.typing.NDArray[np.uint64]) -> pl.Series:
    """Write identities in hexadecimal, after a letter that keeps a spreadsheet from seeing a number."""
    return "r" + pl.Series(identity.astype(">u8").view("V8").tolist(), dtype=pl.Binary).bin.encode("hex")


def as_text(values: pl.Series) -> pl.Series:
    return values if values.dtype == pl.String else values.cast(pl.String).str.strip_suffix(".0")


def numbered(dataset: Dataset, name: str) -> Vector:
    """Give a column's values, with a text as its place among the levels, and NaN for a gap."""
    column = dataset.rows["group_name"] if name == GROUP else dataset.inputs[name]
    if column.dtype == pl.String:
        column = column.cast(pl.Enum(dataset.levels[name])).to_physical()
    return column.cast(pl.Float64).to_numpy()


def describe_columns(dataset: Dataset, setting: Setting) -> list[Row]:
    specs, seen, rows = setting.columns, set(setting.model_inputs), []
    for name, values in (dataset.inputs | {GROUP: dataset.rows["group_name"]}).items():
        spec, levels = specs.get(name), dataset.levels.get(name)
        is_ordered = bool(levels) and values.dtype != pl.String
        row = {
            "feature": name,
            "role": (setting.role_of(name) if spec else Role.GROUP).value,
            "source_column": setting.column_of(name) if spec else setting.group.column,
            "is_in_model": name in seen if spec else setting.group.in_model,
            "is_categorical": values.dtype == pl.String,
            "levels": levels,
            "spellings": dataset.spellings.get(name),
            "gap_codes": (spec.missing if spec and spec.missing is not None else setting.format.missing)
            or None,
            "decimals": dataset.decimals.get(name),
            "is_integer": spec.integer or is_ordered if isinstance(spec, Feature) else None,
        }
        rows.append(row)
    return rows
