"""What holds for American Community Survey person records alone: their states, years and codes."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from ingestion.cells import Column
from models.errors import InputError, listing
from models.study.source import FIRST_CENSUS_YEAR, STATE_CODES, Census

STATE_COLUMNS = ("ST", "STATE")
SERIAL = "SERIALNO"
SCHOOLING = "SCHL"
ADJUSTMENT, INCOMES = "ADJINC", ("PINCP", "PAP")
CODED = (SCHOOLING, "SEX", *STATE_COLUMNS)
HIGHEST_OLD_CODE = 16
ENOUGH_TO_TELL = 100
"""Among this many people, someone has been to college, which in today's codes is above 16."""


def wanted_columns(census: Census | None) -> list[str]:
    return [ADJUSTMENT, *([*STATE_COLUMNS, SERIAL] if census.is_chosen else [])] if census else []


def adjust_incomes(census: Census, files: Sequence[dict[str, Column]]) -> None:
    """Multiply incomes by ADJINC if they are in the dollars of several years. One year's stay as they are."""
    factors = [columns[ADJUSTMENT].numbers() for columns in files if ADJUSTMENT in columns]
    if census.year or len({factor for each in factors for factor in each.drop_nulls().unique()}) < 2:
        return
    for columns in files:
        if ADJUSTMENT not in columns:
            place = next(iter(columns.values())).table.place
            raise InputError(f"{place}: has no {ADJUSTMENT}, which incomes of several years need.")
        factor = columns[ADJUSTMENT].numbers()
        factor = (factor / 1e6).zip_with(factor > 10, factor)  # the Census implies six decimals
        for name in columns.keys() & INCOMES:
            adjusted = (columns[name].numbers() * factor).round().cast(pl.Int64).cast(pl.String)
            columns[name] = columns[name].with_cells(adjusted)


def check_codes(columns: Mapping[str, Column]) -> None:
    for name in CODED:
        if (column := columns.get(name)) and any(map(re.compile("[A-Za-z]{4}").search, column.values[:100])):
            raise InputError(
                f"{column.table.place}: {name} holds text labels, such as {column.values[0]!r}, and not the "
                "Census's numeric codes. Use the Bureau's own CSV, or export it again without recoding."
            )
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
