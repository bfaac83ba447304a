"""What holds for American Community Survey person records alone: their states, years and codes."""

from collections.abc import Mapping, Sequence

import polars as pl

from ingestion.cells import Column
from models.errors import InputError, listing
from models.study.source import FIRST_CENSUS_YEAR, STATE_CODES, Census

STATE_COLUMNS = ("ST", "STATE")
SERIAL = "SERIALNO"
SCHOOLING = "SCHL"
HIGHEST_OLD_CODE = 16
ENOUGH_TO_TELL = 100
"""Among this many people, someone has been to college, which in today's codes is above 16."""


def wanted_columns(census: Census | None) -> list[str]:
    return [*STATE_COLUMNS, SERIAL] if census and census.is_chosen else []


def check_codes(columns: Mapping[str, Column]) -> None:
    if not (column := columns.get(SCHOOLING)):
        return
    codes = column.numbers().drop_nulls()
    if len(codes) >= ENOUGH_TO_TELL and (codes <= HIGHEST_OLD_CODE).all():
        raise InputError(
            f"{column.table.place}: {SCHOOLING} never passes {HIGHEST_OLD_CODE}: its codes are from before "
            f"{FIRST_CENSUS_YEAR}, in which 16 is a doctorate and not high school. Use a later year."
        )


def check_states(census: Census, files: Sequence[Mapping[str, Column]]) -> None:
    """Refuse a state that was asked for and is in no file."""
    columns = [columns[name] for columns in files for name in STATE_COLUMNS if name in columns]
    present = {code for column in columns for code in column.numbers().unique()}
    if columns and (absent := [state for state in census.states or () if STATE_CODES[state] not in present]):
        raise InputError(f"{columns[0].table.place}: has no row from {listing(absent)}. See census.states.")


def filters(census: Census, columns: Mapping[str, Column], place: str) -> dict[str, pl.Series]:
    """Say which rows pass, by the reason for leaving out the others."""
    passing = {}
    if census.states:
        if not (column := next(filter(None, map(columns.get, STATE_COLUMNS)), None)):
            raise InputError(f"{place}: has no column ST, so census.states cannot be applied to it.")
        codes = [float(STATE_CODES[state]) for state in census.states]
        passing[f"the state is not {' or '.join(census.states)}"] = column.numbers().is_in(codes)
    if census.year:
        years = columns[SERIAL].cells.str.extract(r"^(20\d\d)\w{9}$") if SERIAL in columns else None
        if years is None or not years.count():
            raise InputError(
                f"{place}: no {SERIAL} gives its year, so census.year cannot be applied. Remove it."
            )
        passing[f"the year is not {census.year}"] = years == str(census.year)
    return passing
