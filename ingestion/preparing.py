"""Turns raw tables into a setting's dataset: filters rows, reads values, and drops rows with gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ingestion.cells import Column, canonical
from ingestion.reading import RawTable
from models.errors import InputError, listing
from models.study.setting import Fixed, Group, Label, Setting

MOST_CATEGORIES = 200


@dataclass(frozen=True)
class Dataset:
    rows: pl.DataFrame
    """Kept rows: `file`, `data_row`, `is_favourable`, `group_name`, `group_value`, and perhaps `id`."""

    inputs: dict[str, pl.Series]
    """For the same rows, each input by name: numbers, or text for a category."""

    dropped: pl.DataFrame
    """`file`, `data_row`, `reason`, and `is_filtered`, which is false for a gap."""

    reference_group: str


def wanted_columns(setting: Setting) -> set[str]:
    return {
        *setting.required_columns,
        *setting.keep,
        *(other.column for other in setting.substitutes.values()),
    }


def offered_columns(table: RawTable, setting: Setting) -> set[str]:
    """The setting's columns that a table has, itself or through a substitute."""
    substituted = {name for name, other in setting.substitutes.items() if other.column in table.columns}
    return {*table.columns, *substituted}


def prepare(tables: Sequence[RawTable], setting: Setting) -> Dataset:
    files = [_columns(table, setting) for table in tables]
    categorical = {
        name
        for name, spec in setting.fixed.items()
        if _is_categorical(spec, [columns[setting.column_of(name)] for columns in files])
    }
    _check_label(setting.label, [columns[setting.label.column] for columns in files])
    rows = pl.concat(_read_rows(columns, setting, categorical) for columns in files)

    kept = rows.filter(pl.col("reason").is_null())
    inputs = {name: kept[f"input_{number}"] for number, name in enumerate(setting.inputs)}
    for name in categorical:
        inputs[name] = _unify(inputs[name], name, tables[0].place)
    reference = setting.group.reference or setting.group.declared[0]
    if not setting.group.declared:
        names = _unify(kept["group_name"], setting.group.column, tables[0].place, [reference])
        kept = kept.with_columns(group_name=names, group_value=names)
    if setting.id:
        _check_ids(kept, setting.id)
    return Dataset(
        rows=kept.select(
            "file", "data_row", "is_favourable", "group_name", "group_value", *(["id"] if setting.id else [])
        ),
        inputs=inputs,
        dropped=rows.drop_nulls("reason").select("file", "data_row", "reason", "is_filtered"),
        reference_group=reference,
    )


def _columns(table: RawTable, setting: Setting) -> dict[str, Column]:
    columns = {name: Column(table.place, name, cells) for name, cells in table.columns.items()}
    for name, other in setting.substitutes.items():
        if name not in columns and (column := columns.get(other.column)):
            cells = column.lookup(other.values, pl.String) if other.values else column.cells
            columns[name] = Column(table.place, other.column, cells)
    return columns


def _read_rows(columns: dict[str, Column], setting: Setting, categorical: set[str]) -> pl.DataFrame:
    """Every row of one file, with the reason for dropping it, if there is one."""
    label, group = columns[setting.label.column], columns[setting.group.column]
    is_flag = _is_flag(label, setting.label)
    # Users' names stay out of the frame, where polars would take some of them for patterns.
    values = {"is_favourable": _labels(label, setting.label, is_flag), **_groups(group, setting.group)}
    sources = {"is_favourable": label.name, "group_name": group.name}
    for number, (name, spec) in enumerate(setting.inputs.items()):
        column = columns[setting.column_of(name)]
        if spec.levels:
            read = column.lookup({level: rank for rank, level in enumerate(spec.levels)}, pl.Float64)
        else:
            read = column.text() if name in categorical else column.numbers()
        values[f"input_{number}"], sources[f"input_{number}"] = read, column.name
    if setting.id:
        values["id"], sources["id"] = columns[setting.id].text(), setting.id

    filters = [
        pl.when(~(columns[name].numbers() > rule.above).fill_null(False)).then(
            pl.lit(f"{name} is not above {rule.above:.15g}")
        )
        for name, rule in sorted(setting.keep.items())
        if name in columns and not (is_flag and name == setting.label.column)
    ]
    gaps = [
        pl.when(pl.col(key).is_null()).then(pl.lit(f"{name} is missing")) for key, name in sources.items()
    ]
    return (
        pl.DataFrame(values)
        .with_row_index("data_row", offset=1)
        .with_columns(
            file=pl.lit(label.place),
            reason=pl.coalesce(*filters, *gaps),
            is_filtered=pl.coalesce(*filters, pl.lit(None, pl.String)).is_not_null(),
        )
    )


def _is_categorical(spec: Fixed, columns: list[Column]) -> bool:
    if spec.categorical is not None or spec.bounds != (None, None):
        return bool(spec.categorical)
    if not any(column.looks_numeric() for column in columns):
        return True
    for column in columns:
        try:
            column.numbers()
        except InputError as error:
            raise InputError(f"{error} If it holds categories, set categorical = true on it.") from error
        is_code = column.cells.str.contains(r"^0\d+$")
        column.refuse(is_code, "which looks like a code. Set categorical = true or false on it")
    return False


def _is_flag(column: Column, label: Label) -> bool:
    if label.flag_above is None or label.above is None:
        return False
    if not np.isin(column.numbers().drop_nulls().unique(), (0, 1)).all():
        return False
    if label.above != label.flag_above:
        raise InputError(
            f"{column.place}: {column.name!r} says only whether the amount is above "
            f"{label.flag_above:,.15g}, and the study asks about {label.above:,.15g}. "
            "Use a file that has the amounts."
        )
    return True


def _check_label(label: Label, columns: list[Column]) -> None:
    """A third spelling is a typing error as often as an outcome, so the study must say which it is."""
    if label.above is not None or label.unfavourable:
        return
    found = {canonical(cell) for column in columns for cell in column.cells.filter(~column.gaps()).unique()}
    if len(found - {canonical(value) for value in label.favourable}) > 1:
        raise InputError(
            f"{columns[0].place}: the label {label.column!r} holds {listing(sorted(found))}, and the study "
            f"calls {listing(label.favourable)} favourable. Correct the values or `favourable`, "
            "or list the other outcomes in `unfavourable`."
        )


def _labels(column: Column, label: Label, is_flag: bool) -> pl.Series:
    if label.above is not None:
        return column.numbers() > (0 if is_flag else label.above)
    others = label.unfavourable or column.cells.filter(~column.gaps()).unique().to_list()
    favourable = {canonical(value) for value in label.favourable}
    meanings = {value: canonical(value) in favourable for value in (*label.favourable, *others)}
    return column.lookup(meanings, pl.Boolean)


def _groups(column: Column, group: Group) -> dict[str, pl.Series]:
    if group.above is not None:
        numbers = column.numbers()
        lower, upper = group.declared
        names = (numbers > group.above).replace_strict({False: lower, True: upper}, return_dtype=pl.String)
        return {"group_name": names, "group_value": numbers}
    by_name = {name: name for name in group.declared}
    names = column.lookup(by_name | group.names, pl.String) if group.names else column.text()
    return {"group_name": names, "group_value": names}


def _unify(categories: pl.Series, name: str, place: str, preferred: Sequence[str] = ()) -> pl.Series:
    """Spell each category one way: as the study does, else as most rows do."""
    spellings = [
        text for _, text in sorted((-count, text) for text, count in categories.value_counts().rows())
    ]
    chosen = {canonical(text): text for text in preferred}
    mapping = {text: chosen.setdefault(canonical(text), text) for text in spellings}
    if len(chosen) > MOST_CATEGORIES:
        raise InputError(
            f"{place}: {name!r} has {len(chosen):,} different values, and the most is {MOST_CATEGORIES}. "
            "Merge some, or leave the column out."
        )
    return categories.replace(mapping) if mapping else categories


def _check_ids(kept: pl.DataFrame, column: str) -> None:
    repeated = kept.filter(~pl.col("id").is_first_distinct())
    if repeated.height:
        file, row, value = repeated.select("file", "data_row", "id").row(0)
        raise InputError(f"{file}: data row {row}: the id {column!r} is {value!r}, as in an earlier row.")
