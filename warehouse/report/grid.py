"""Lays a table out for reading: a band for each setting, numbers as text, and a mark on those in doubt."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from models.frames import Row
from warehouse.report.content import Flag, Table
from warehouse.report.wording import figure

IN_THE_BAND = ("setting", "data_origin")
SIDES = ("paper", "ours")


@dataclass(frozen=True)
class Entry:
    text: str
    is_number: bool
    flags: list[Flag]


@dataclass(frozen=True)
class Band:
    setting: str | None
    flags: list[Flag]
    rows: list[list[Entry]]


@dataclass(frozen=True)
class Grid:
    header: list[Entry]
    bands: list[Band]


def lay_out(table: Table, responders: Collection[str]) -> Grid:
    rows, is_banded = table.answer.rows, table.flags is not None
    columns = [name for name in table.answer.result.columns if not (is_banded and name in IN_THE_BAND)]
    titles = {f"{name}_{side}": f"{name}\n{side}" for name in responders for side in SIDES}
    titles |= {name: name for name in responders}
    header = [
        Entry(
            titles.get(name, name.replace("_", " ")).replace("published:", "published:\n"),
            not any(isinstance(row[name], str) for row in rows),
            [],
        )
        for name in columns
    ]
    bands = []
    for setting, part in groupby(rows, key=lambda row: row["setting"] if is_banded else None):
        flags = [flag for flag in table.flags or () if flag.setting == setting]
        cells = [[_cell(row, name, flags) for name in columns] for row in part]
        bands.append(Band(setting, [flag for flag in flags if not flag.responder], cells))
    return Grid(header, bands)


def _cell(row: Row, column: str, flags: list[Flag]) -> Entry:
    value, responder = row[column], row.get("responder") or column.removesuffix("_ours")
    own = [flag for flag in flags if flag.responder == responder and isinstance(value, float)]
    return Entry(_text(value), not isinstance(value, str), own)


def _text(value: Any) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case float():
            return figure(value)
        case int():
            return f"{value:,}"
    return str(value)
