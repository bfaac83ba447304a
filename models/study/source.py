"""Where a setting's rows come from, how its files are written, and which rows count."""

import codecs
from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from models.errors import InputError, suggestion
from models.study.section import FileValue, FileValues, Section, Text, as_list

FIRST_CENSUS_YEAR = 2008
_STATES = """AL01 AK02 AZ04 AR05 CA06 CO08 CT09 DE10 DC11 FL12 GA13 HI15 ID16 IL17 IN18 IA19 KS20 KY21 LA22
    ME23 MD24 MA25 MI26 MN27 MS28 MO29 MT30 NE31 NV32 NH33 NJ34 NM35 NY36 NC37 ND38 OH39 OK40 OR41 PA42 RI44
    SC45 SD46 TN47 TX48 UT49 VT50 VA51 WA53 WV54 WI55 WY56 PR72"""
STATE_CODES = {entry[:2]: int(entry[2:]) for entry in _STATES.split()}
"""Each postal code's FIPS number, which is what a Census file holds."""

RowNumbers = Annotated[list[int], BeforeValidator(as_list)]


class Format(Section):
    """What a file cannot always say about itself."""

    decimal: Literal[".", ","] | None = None
    encoding: Text | None = None
    sheets: FileValues = []
    missing: FileValues | None = None
    ignore_rows: RowNumbers | dict[Text, RowNumbers] = []
    """With several tables, by the name of a file, a sheet or a folder."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "ascii")
        except LookupError:
            raise ValueError('should name an encoding, such as "windows-1251" or "shift_jis"') from None
        return encoding and codecs.lookup(encoding).name

    def ignored_in(self, place: str) -> list[int]:
        """List the rows to leave out of the table at this place."""
        if isinstance(self.ignore_rows, list):
            return self.ignore_rows
        return [row for name, rows in self.ignore_rows.items() if _named(name, place) for row in rows]

    def require_whose_rows(self, places: Sequence[str]) -> None:
        """Refuse row numbers that do not say which of these tables they are about."""
        if isinstance(self.ignore_rows, list):
            if len(places) > 1 and self.ignore_rows:
                raise InputError(
                    f"format.ignore_rows would leave those rows out of {len(places)} tables. Name their "
                    f'file, sheet or folder: {{ "{PurePath(places[0]).name}" = {self.ignore_rows} }}.'
                )
            return
        for name in self.ignore_rows:
            if len(found := {it for place in places if (it := _named(name, place))}) > 1:
                raise InputError(
                    f"format.ignore_rows: {name!r} could be {len(found)} places. Add its folder."
                )
            if not found:
                hint = suggestion(name, [PurePath(it).name for it in places])
                raise InputError(f"format.ignore_rows: {name!r} names no file, sheet or folder. {hint}")


def _named(name: str, place: str) -> PurePath | None:
    """Find the table at this place, or the nearest file or folder around it, whose path ends in this name."""
    parts, table = PurePath(name).parts, PurePath(place)
    return next((it for it in (table, *table.parents) if it.parts[-len(parts) :] == parts), None)


class Keep(Section):
    """A filter on rows. An `optional` one is skipped for a file that lacks its column."""

    above: float
    optional: bool = False
    or_missing: bool = False
    """Whether a gap passes, and is then treated as any other gap."""


class Substitute(Section):
    """Another column that says the same, with its values translated."""

    column: Text
    values: dict[str, FileValue] = {}


class Download(Section):
    url: Text
    member: Text | None = None
    sha256: Text | None = None


class Census(Section):
    """Says that the rows are American Community Survey person records, and perhaps which."""

    year: int | None = None
    states: Annotated[list[Text], BeforeValidator(as_list), Field(min_length=1)] | None = None

    @field_validator("year")
    @classmethod
    def _check_year(cls, year: int | None) -> int | None:
        if year is not None and year < FIRST_CENSUS_YEAR:
            raise ValueError(f"should be {FIRST_CENSUS_YEAR} or later. Before, SCHL had 16 codes and not 24")
        return year

    @field_validator("states")
    @classmethod
    def _check_states(cls, states: list[str] | None) -> list[str] | None:
        for state in states or ():
            if state.upper() not in STATE_CODES:
                raise ValueError(f"{state!r} is no state's postal code. {suggestion(state, STATE_CODES)}")
        return states and sorted({state.upper() for state in states})

    @property
    def is_chosen(self) -> bool:
        return bool(self.year or self.states)

    @property
    def downloads(self) -> tuple[Download, ...]:
        """The paper's year and state, unless others are chosen."""
        # The pandemic made the 2020 sample too uneven for the usual release.
        release = "experimental/2020/data/pums" if self.year == 2020 else f"data/pums/{self.year or 2018}"
        folder = f"https://www2.census.gov/programs-surveys/acs/{release}/1-Year"
        return tuple(Download(url=f"{folder}/csv_p{state.lower()}.zip") for state in self.states or ["CA"])
