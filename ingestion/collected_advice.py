"""Reads advice that was gathered elsewhere, from people or another tool, into replies."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ingestion.cells import Column, columns_of
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query, RawTable
from models.advisors.calls import FormatName
from models.advisors.reply_format import FORMATS, advised_levers
from models.errors import InputError, listing, suggestion
from models.study.inputs import Input
from models.study.setting import Setting
from models.study.source import Format

KEYS = ("setting", "agent_id", "repeat")
COLUMNS = (*KEYS, "reply", "feature", "effort", "direction", "value")


@dataclass
class CollectedAdvice:
    replies: dict[str, dict[tuple[str, int], str]] = field(default_factory=dict)
    """By setting, then by agent id and repeat: the text of a reply."""

    has_values: bool = False
    """Whether the file gives new values, rather than efforts or whole replies."""


def read_collected(path: Path, settings: Mapping[str, Setting]) -> CollectedAdvice:
    """Read a file of advice. A row is a whole `reply`, one `feature`'s effort or value, or all new values."""
    advice, kinds = CollectedAdvice(), set()
    entries: dict[tuple[str, str, int], dict[str, Any]] = {}
    inputs = {spelling for setting in settings.values() for spelling in _input_names(setting)}
    for table in read_tables(path, Query({*COLUMNS, *inputs}, prose="reply")):
        kinds.add(kind := _kind(table, settings, inputs))
        for number, row in _rows(table, settings, kind).items():
            place = f"{table.place}: data row {number}"
            name, call = row["setting"], (row["agent_id"], int(row["repeat"]))
            given, setting = advice.replies.setdefault(name, {}), settings.get(name)
            is_repeated = call in given
            if kind == "reply":
                given[call] = row["reply"] or ""
            elif kind == "wide":
                names = _input_names(setting) if setting else {}
                given[call] = json.dumps({names[it]: row[it] for it in names if it in row})
            else:
                own, feature = (
                    entries.setdefault((name, *call), {}),
                    _feature(row["feature"], setting, kind, place),
                )
                is_repeated = feature in own
                own[feature] = (
                    row["value"] if kind == "value" else _entry(row["effort"], row.get("direction"))
                )
                given[call] = json.dumps(own)
            if is_repeated:
                raise InputError(f"{place}: an earlier row answers the same. Tell them apart with `repeat`.")
    advice.has_values = bool(kinds & {"value", "wide"})
    if advice.has_values and "effort" in kinds:
        raise InputError(f"{path}: holds both efforts and new values. Give each its own advisor.")
    return advice


def _input_names(setting: Setting) -> dict[str, str]:
    """Map each name that a file may give an input or the group to the name that a profile has for it."""
    names = {setting.group.column: setting.group.column} if setting.has_group else {}
    names |= {setting.column_of(name): name for name in setting.inputs}
    return names | {it: it for it in (*setting.inputs, *setting.levers)}


def _kind(table: RawTable, settings: Mapping[str, Setting], inputs: set[str]) -> str:
    kinds = [name for name in ("reply", "effort", "value") if name in table.columns]
    kinds = kinds if "feature" in table.columns else [it for it in kinds if it not in inputs]
    if len(kinds) > 1:
        raise InputError(f"{table.place}: has both `{kinds[0]}` and `{kinds[1]}`. Keep one of the two.")
    is_wide = "feature" not in table.columns and inputs & table.columns.keys()
    kind = kinds[0] if kinds else "wide" if is_wide else "effort"
    required = ["agent_id", *([] if kind in ("reply", "wide") else ["feature", kind])]
    required += ["setting"] if len(settings) > 1 else []
    if missing := [name for name in required if name not in table.columns]:
        raise InputError(
            f"{table.place}: no column {listing(missing)}. Collected advice has `setting`, `agent_id`, and "
            "either `reply`, or `feature` with `effort` or `value`, or each feature's new value in a column."
        )
    return kind


def _rows(table: RawTable, settings: Mapping[str, Setting], kind: str) -> dict[int, dict[str, Any]]:
    """Read the rows by their numbers, but for those that hold totals."""
    specs = {
        it: setting.levers.get(name) or setting.inputs.get(name)
        for setting in settings.values()
        for it, name in _input_names(setting).items()
    }
    is_sum = table.is_among(table.total_rows)
    for heads in (table.columns[it] for it in table.columns.keys() & {"agent_id", "feature"}):
        is_sum |= heads.str.contains(r"(?i)^(grand |sub ?-?)?totals?:?$") & ~heads.is_in([*specs])
    columns = columns_of(table, Format(), is_sum := is_sum.fill_null(False))
    cells = {name: column.text() for name, column in columns.items()}
    for name in columns.keys() & {"setting", "agent_id", "feature"}:
        columns[name].refuse(cells[name].is_null() & ~is_sum, "and may not be empty")
    for name in columns.keys() & {"repeat", *(["effort"] if kind == "effort" else [])}:
        cells[name] = columns[name].numbers()
    if "repeat" in cells:
        is_count = cells["repeat"].is_between(1, 2**31 - 1) & (cells["repeat"] % 1 == 0)
        columns["repeat"].refuse(~is_count.fill_null(False) & ~is_sum, "which is not a whole number from 1")
    if kind == "wide":
        cells |= {
            name: _values(columns[name], spec)
            for name, spec in specs.items()
            if name in columns.keys() - KEYS
        }
    if kind == "value":
        by_key = {name.casefold(): spec for name, spec in specs.items()}
        for name in cells["feature"].drop_nulls().unique():
            own = columns["value"].with_cells(columns["value"].cells.set(cells["feature"] != name, None))
            cells["value"] = _values(own, by_key.get(name.casefold())).zip_with(
                cells["feature"] == name, cells["value"]
            )
    usual = {"setting": next(iter(settings)), "repeat": 1}
    rows = enumerate(zip(is_sum, *cells.values(), strict=True), start=1)
    return {number: usual | dict(zip(cells, row, strict=True)) for number, (skips, *row) in rows if not skips}


def _values(column: Column, spec: Input | None) -> pl.Series:
    """Read one input's new values, with its numbers written plainly. A gap leaves the input alone."""
    column = column.with_gap_codes(spec.missing if spec else None)
    if column.looks_numeric and not (spec and (spec.levels or spec.categorical)):
        return column.numbers().cast(pl.String)
    return column.cells.set(column.gaps(), None)


def _feature(name: str, setting: Setting | None, kind: str, place: str) -> str:
    """Find the feature of this name. An unknown one is a mistake here, unlike in a model's reply."""
    if setting is None:
        return name
    names = (
        _input_names(setting)
        if kind == "value"
        else {it: it for it in advised_levers(setting, FORMATS[FormatName.EFFORTS])}
    )
    known = {spelling.casefold(): feature for spelling, feature in names.items()}
    if name.casefold() not in known:
        if kind == "effort" and name in setting.levers:
            raise InputError(f"{place}: {name!r} is categorical, so it takes a new `value` and no effort.")
        what = "an input" if kind == "value" else "a modifiable feature"
        raise InputError(f"{place}: {name!r} is not {what}. {suggestion(name, names)}")
    return known[name.casefold()]


def _entry(effort: float | None, direction: str | None) -> dict[str, Any]:
    """Write an effort as a model would. Without a direction it is signed, and a gap makes it invalid."""
    if direction or effort is None:
        return {"Direction": direction or "N/A", "Effort": effort}
    return {"Direction": "increase" if effort > 0 else "decrease" if effort else "N/A", "Effort": abs(effort)}
