"""Reads, prepares and checks a setting's data, in that order."""

from dataclasses import dataclass

import polars as pl

from ingestion.dataset_tables import tabulate
from ingestion.derived import with_derived
from ingestion.expectations import check_columns, check_dataset
from ingestion.periods.dates import before_since
from ingestion.preparation import prepare
from ingestion.readers.table import RawTable
from ingestion.sources.data_source import Source
from ingestion.validation import Validation
from models.checks import Check, warning
from models.errors import InputError
from models.frames import Frames
from models.study.setting import Setting


@dataclass(frozen=True)
class Loaded:
    checks: list[Check]
    tables: Frames | None = None
    """Absent when a check failed."""


def load_dataset(source: Source, setting: Setting, suite: Validation | None = None) -> Loaded:
    suite = suite or Validation()
    try:
        tables, distinct = _without_copies(source.read(setting))
        columns = check_columns(tables, setting, suite)
        if not columns.passed:
            return Loaded([columns])
        tables = [table for it in tables if (table := before_since(it, setting)).height]
        dataset = with_derived(prepare(tables, setting, is_preselected=source.origin == "download"), setting)
    except InputError as error:
        return unreadable(error)

    notes = "".join(table.encoding_note for table in tables)
    readable = Check(
        "readable", True, f"{sum(table.height for table in tables):,} rows read{notes and '.'}{notes}"
    )
    del tables  # the files' text, which is larger than all that is made from it
    checks = [readable, columns, distinct, *check_dataset(dataset, setting, suite)]
    if any(check.blocks for check in checks):
        return Loaded(checks)
    return Loaded(
        checks, {**tabulate(dataset, setting, source.origin), "sources": pl.DataFrame(source.places)}
    )


def _without_copies(tables: list[RawTable]) -> tuple[list[RawTable], Check]:
    """Pass over a table that repeats an earlier one, as an archive does beside its own unpacked file."""
    kept: list[RawTable] = []
    copies = []
    for table in tables:
        if original := next((other for other in kept if _is_copy(table, other)), None):
            copies.append(f"{table.place} has the same rows as {original.place}, so they count once")
        else:
            kept.append(table)
    return kept, warning("distinct_files", not copies, "; ".join(copies) or "no file repeats another")


def _is_copy(table: RawTable, other: RawTable) -> bool:
    is_alike = table.height == other.height and table.columns.keys() == other.columns.keys()
    return is_alike and all(cells.equals(other.columns[name]) for name, cells in table.columns.items())


def unreadable(error: InputError) -> Loaded:
    return Loaded([Check("readable", False, str(error))])
