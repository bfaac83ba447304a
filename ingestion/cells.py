"""Gives a column of text its meaning. A gap becomes null, and anything unreadable is an error."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import polars as pl

from models.errors import InputError, listing

GAPS = ("", "na", "n/a", "nan", "null")
DRESSED_NUMBER = r"^[\p{Sc}(+\- ]*\d[\d.,' ]*[\p{Sc}%)]?$"


def canonical(text: str) -> str:
    """The spelling under which values are compared: `Yes` is `yes`, and `01` and `1.0` are `1`."""
    try:
        number = Decimal(text)
        if number.is_finite() and abs(number.adjusted()) < 25 and "_" not in text:
            return f"{(number + 0).normalize():f}"
    except InvalidOperation:
        pass
    return text.strip().casefold()


@dataclass(frozen=True)
class Column:
    place: str
    name: str
    cells: pl.Series

    def numbers(self) -> pl.Series:
        numbers = self._parsed()
        self.refuse(numbers.is_null() & ~self.gaps(also="none"), "which is not a number")
        return numbers

    def lookup(self, meanings: Mapping[str, object], dtype: type[pl.DataType]) -> pl.Series:
        """What each cell stands for, among a known set of values."""
        known = {canonical(value): meaning for value, meaning in meanings.items()}
        found = {cell: known.get(canonical(cell)) for cell in self.cells.drop_nulls().unique()}
        values = self.cells.replace_strict(found, default=None, return_dtype=dtype)
        self.refuse(values.is_null() & ~self.gaps(), f"which is none of {listing(meanings)}")
        return values

    def text(self) -> pl.Series:
        """Free text. Only an empty cell is a gap, since `NA` or `None` may name a category."""
        return self.cells.replace("", None)

    def gaps(self, also: str = "") -> pl.Series:
        """`None` is a gap among numbers only: as a label or a level it may be an answer."""
        return self.cells.str.to_lowercase().is_in([*GAPS, also]).fill_null(True)

    def looks_numeric(self) -> bool:
        """Whether any cell is a number, perhaps dressed with a currency sign, separators or a percent."""
        return self._parsed().is_not_null().any() or self.cells.str.contains(DRESSED_NUMBER).any()

    def refuse(self, is_wrong: pl.Series, why: str) -> None:
        if rows := is_wrong.arg_true().to_list():
            others = f" {len(rows) - 1:,} more rows are like it." if len(rows) > 1 else ""
            cell = listing([self.cells[rows[0]]])
            raise InputError(f"{self.place}: data row {rows[0] + 1}: {self.name!r} is {cell}, {why}.{others}")

    def _parsed(self) -> pl.Series:
        numbers = self.cells.cast(pl.Float64, strict=False)
        return numbers.set(~numbers.is_finite().fill_null(True), None)
