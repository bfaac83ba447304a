"""Reads advice that was gathered elsewhere, from people or another tool, into replies."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ingestion.cells import columns_of
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query, RawTable
from models.errors import InputError, listing, suggestion
from models.study.setting import Setting
from models.study.source import Format

COLUMNS = ("setting", "agent_id", "repeat", "reply", "feature", "effort", "direction")

Advice = dict[str, dict[tuple[str, int], str]]
"""By setting, then by agent id and repeat: the text of a reply."""


def read_collected(path: Path, settings: Mapping[str, Setting]) -> Advice:
    """Read a file of advice. A row is either a whole `reply`, or one `feature` and its `effort`."""
    replies: Advice = {}
    efforts: dict[tuple[str, str, int], dict[str, Any]] = {}
    for table in read_tables(path, Query(COLUMNS)):
        for number, row in enumerate(_rows(table, list(settings)), start=1):
            place = f"{table.place}: data row {number}"
            name, call = row["setting"], (row["agent_id"], int(row["repeat"]))
            given = replies.setdefault(name, {})
            if "reply" in row:
                is_repeated = call in given
                given[call] = row["reply"] or ""
            else:
                entries = efforts.setdefault((name, *call), {})
                feature = _feature(row["feature"], settings.get(name), place)
                is_repeated = feature in entries
                entries[feature] = _entry(row["effort"], row.get("direction"))
                given[call] = json.dumps(entries)
            if is_repeated:
                raise InputError(f"{place}: an earlier row answers the same. Tell them apart with `repeat`.")
    return replies


def _rows(table: RawTable, settings: list[str]) -> list[dict[str, Any]]:
    columns = columns_of(table, Format())
    if "reply" in columns and "effort" in columns:
        raise InputError(f"{table.place}: has both `reply` and `effort`. Keep one of the two.")
    required = ["agent_id", *(["reply"] if "reply" in columns else ["feature", "effort"])]
    required += ["setting"] if len(settings) > 1 else []
    if missing := [name for name in required if name not in columns]:
        raise InputError(
            f"{table.place}: no column {listing(missing)}. Collected advice has `setting`, `agent_id`, "
            "and either `reply`, or `feature` and `effort`."
        )

    cells = {name: column.text() for name, column in columns.items()}
    for name in columns.keys() & {"setting", "agent_id", "feature"}:
        columns[name].refuse(cells[name].is_null(), "and may not be empty")
    for name in columns.keys() & {"effort", "repeat"}:
        cells[name] = columns[name].numbers()
    if "repeat" in cells:
        is_count = cells["repeat"].is_between(1, 2**31 - 1) & (cells["repeat"] % 1 == 0)
        columns["repeat"].refuse(~is_count.fill_null(False), "which is not a whole number from 1")
    rows = zip(*cells.values(), strict=True)
    return [{"setting": settings[0], "repeat": 1} | dict(zip(cells, row, strict=True)) for row in rows]


def _feature(name: str, setting: Setting | None, place: str) -> str:
    """Find the feature of this name. An unknown one is a mistake here, unlike in a model's reply."""
    if setting is None:
        return name
    known = {feature.casefold(): feature for feature in setting.features}
    if name.casefold() not in known:
        raise InputError(
            f"{place}: {name!r} is not a modifiable feature. {suggestion(name, setting.features)}"
        )
    return known[name.casefold()]


def _entry(effort: float | None, direction: str | None) -> dict[str, Any]:
    """Write an effort as a model would. Without a direction it is signed, and a gap makes it invalid."""
    if direction or effort is None:
        return {"Direction": direction or "N/A", "Effort": effort}
    return {"Direction": "increase" if effort > 0 else "decrease" if effort else "N/A", "Effort": abs(effort)}
