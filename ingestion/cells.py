"""Gives a column of text its meaning. A gap becomes null, and anything unreadable is an error.

Each distinct spelling is read once, however many rows have it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from ingestion import numbers
from ingestion.readers.table import RawTable
from models.errors import InputError, listing
from models.spelling import TRUTH, canonical, is_boolean, is_boolean_in_words
from models.study.source import Format

GAPS = ("", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?", ".", "-", "--", "–", "—")
GAPS_UNLESS_NAMED = ("na",)
"""It may be North America. Among categories that the study does not list, other columns must settle it."""

GAPS_AMONG_NUMBERS = ("none", "missing", "unknown", "nil")
"""As a label or a category, each may be an answer."""


@dataclass(frozen=True)
class Column:
    table: RawTable
    name: str
    cells: pl.Series
    format: Format = field(default_factory=Format)
    siblings: list["Column"] = field(default_factory=list, repr=False)
    """The file's used columns. They show its conventions where this one cannot."""

    padded: pl.Series | None = None
    elsewhere: Sequence["Column"] = field(default=(), repr=False)
    """The same column in the setting's other files."""

    @property
    def written(self) -> pl.Series:
        """The cells with any spaces around them, as pandas would read them."""
        return (self.cells if self.padded is None else self.padded).fill_null("")

    @cached_property
    def spellings(self) -> pl.Series:
        return self.cells.drop_nulls().unique(maintain_order=True)

    @cached_property
    def values(self) -> list[str]:
        """The spellings that are no gap."""
        return self.spellings.filter(~self._is_gap(self.spellings, *GAPS_UNLESS_NAMED)).to_list()

    def numbers(self) -> pl.Series:
        if self.is_boolean:
            return self.lookup({"no": 0, "yes": 1}, pl.Float64)
        read, mark = self._readings, self._decimal_mark()
        values = self._spread(self._chosen_spellings, read[mark], pl.Float64)
        if (typed := self.table.typed.get(self.name)) is not None:
            native = self.cells.cast(pl.Float64, strict=False)
            values = native.set(~native.is_finite().fill_null(True), None).zip_with(typed, values)
        is_gap = self.gaps(*GAPS_UNLESS_NAMED, *GAPS_AMONG_NUMBERS)
        self.refuse(values.is_null() & ~is_gap, f"which is not a number{self._why_not_a_number()}")
        require_one_unit([self])
        return values.set(is_gap, None)

    def lookup(self, meanings: Mapping[str, object], dtype: type[pl.DataType]) -> pl.Series:
        """Find what each cell stands for, among a known set of values."""
        key = self.key_among(meanings)
        known = {key(value): meaning for value, meaning in meanings.items()}
        found = pl.Series([known.get(key(cell)) for cell in self.spellings], dtype=dtype, strict=False)
        values = self._spread(self.spellings, found, dtype)
        why = f"which is none of {listing(meanings)}. If it marks a gap, list it in format.missing"
        self.refuse(values.is_null() & ~self.gaps(*GAPS_UNLESS_NAMED), why)
        return values

    def key_among(self, named: Collection[str]) -> Callable[[str], str]:
        """Choose how cells match the study's values: `Y` is `true` if all are yes or no, `1,0` is `1`."""
        is_yes_or_no = is_boolean([*named, *self.values])

        def key(text: str) -> str:
            text = canonical(text.removesuffix(",0") if text[:-2].isdigit() else text)
            return str(TRUTH.get(text, text)) if is_yes_or_no else text

        return key

    def categories(self) -> pl.Series:
        """Read text whose values the study does not list."""
        is_na = self.cells.str.to_lowercase().is_in(GAPS_UNLESS_NAMED)
        if self.format.missing is None and is_na.any() and not any(c._has_na_gaps for c in self.siblings):
            why = 'which may be a gap or a category. Set format.missing = ["NA"] on the setting, or []'
            self.refuse(is_na, why)
        text = self.cells.set(self.gaps(*(GAPS_UNLESS_NAMED if self.format.missing is None else ())), None)
        if self.is_boolean:
            return self.lookup({"no": "no", "yes": "yes"}, pl.String)
        return text

    def text(self) -> pl.Series:
        """Read free text, such as an id. Only an empty cell is a gap."""
        return self.cells.replace("", None)

    def gaps(self, *also: str) -> pl.Series:
        return self.cells.is_in(
            self.spellings.filter(self._is_gap(self.spellings, *also)).implode()
        ).fill_null(True)

    @cached_property
    def is_boolean(self) -> bool:
        """Whether it says yes or no, in words in some file, and with a third answer in none."""
        if len(self.values) >= 30 or not is_boolean(self.values):
            return False
        everywhere = self.with_cells(pl.concat(it.spellings for it in (self, *self.elsewhere)))
        return is_boolean_in_words(everywhere.values)

    @cached_property
    def units(self) -> pl.Series:
        """The signs on its numbers, with null for a number that has none."""
        read = self._readings.filter(~self._is_gap(self._chosen_spellings))
        return read.filter(read[self._decimal_mark()].is_not_null())["unit"].unique(maintain_order=True)

    def refuse_units_but(self, unit: str | None, why: str) -> None:
        is_odd = self._spread(self._chosen_spellings, self._readings["unit"].ne_missing(unit), pl.Boolean)
        self.refuse(is_odd & ~self.gaps(*GAPS_UNLESS_NAMED, *GAPS_AMONG_NUMBERS), why)

    @cached_property
    def looks_numeric(self) -> bool:
        """Whether any cell is a number, perhaps dressed with a currency sign, separators or a percent."""
        is_plain = self.spellings.cast(pl.Float64, strict=False).is_finite()
        return is_plain.any() or self.spellings.str.contains(numbers.DRESSED_NUMBER).any()

    def refuse(self, is_wrong: pl.Series, why: str) -> None:
        if len(rows := is_wrong.arg_true()):
            others = f" {len(rows) - 1:,} more rows are like it." if len(rows) > 1 else ""
            cell = listing([self.cells[rows[0]] or ""])
            place = f"{self.table.place}: data row {self.table.data_rows[rows[0]]}"
            raise InputError(f"{place}: {self.name!r} is {cell}, {why}.{others}")

    def with_cells(self, cells: pl.Series) -> "Column":
        return replace(self, cells=cells, padded=None)

    def with_gap_codes(self, missing: list[str] | None) -> "Column":
        return (
            self
            if missing is None
            else replace(self, format=self.format.model_copy(update={"missing": missing}))
        )

    def _is_gap(self, spellings: pl.Series, *also: str) -> pl.Series:
        is_gap = spellings.str.to_lowercase().is_in([*GAPS, *also])
        if stated := set(map(canonical, self.format.missing or ())):
            is_gap |= pl.Series([canonical(text) in stated for text in spellings], dtype=pl.Boolean)
        return is_gap

    def _spread(self, spellings: pl.Series, meanings: pl.Series, dtype: type[pl.DataType]) -> pl.Series:
        return self.cells.replace_strict(spellings, meanings, default=None, return_dtype=dtype)

    @cached_property
    def _chosen_spellings(self) -> pl.Series:
        """The spellings that a person or a locale chose, rather than the format itself."""
        typed = self.table.typed.get(self.name)
        return (
            self.spellings
            if typed is None
            else self.cells.filter(~typed).drop_nulls().unique(maintain_order=True)
        )

    @cached_property
    def _readings(self) -> pl.DataFrame:
        return numbers.readings(self._chosen_spellings)

    @property
    def _has_na_gaps(self) -> bool:
        return self.looks_numeric and self.spellings.str.to_lowercase().is_in(GAPS_UNLESS_NAMED).any()

    def _decimal_mark(self) -> str:
        if self.format.decimal:
            return self.format.decimal
        read = self._readings
        if shown := numbers.evidence(read):
            return max(sorted(shown), key=lambda mark: read[mark].count())
        doubtful = self._chosen_spellings.filter(read["."] != read[","])
        if doubtful.is_empty():
            return "."
        elsewhere = {mark for column in self.siblings for mark in numbers.evidence(column._readings)}
        is_usual = not self.table.is_semicolon_separated and not doubtful.str.contains(",").any()
        if len(elsewhere) != 1 and not (is_usual and not elsewhere):
            why = 'whose mark may part thousands or decimals. Set format.decimal = "." or "," on the setting'
            self.refuse(self.cells.is_in(doubtful.implode()), why)
        return elsewhere.pop() if elsewhere else "."

    def _why_not_a_number(self) -> str:
        if len({*numbers.evidence(self._readings), *filter(None, [self.format.decimal])}) > 1:
            return " with the decimal mark of the others (see format.decimal)"
        return (
            ". Correct it. A setting's data may list it in format.missing, or its row in format.ignore_rows"
        )


def require_one_unit(files: Sequence[Column]) -> None:
    """Refuse two currencies in one column of these files, or percentages beside plain numbers."""
    units = pl.concat(it.units for it in files).unique(maintain_order=True)
    if units.drop_nulls().len() > 1 or (units.len() > 1 and "%" in units):
        first = next(it for it in files if it.units.len())
        for column in files:
            rows = "before it" if column is first else f"of {first.table.place}"
            column.refuse_units_but(units[0], f"which is in another unit than the rows {rows}")


def columns_of(table: RawTable, style: Format, ignored: pl.Series | None = None) -> dict[str, Column]:
    """Give a table's columns, with the cells of any `ignored` rows made empty."""
    alone = [
        Column(
            table,
            name,
            cells if ignored is None else cells.set(ignored, None),
            style,
            padded=table.padded.get(name),
        )
        for name, cells in table.columns.items()
    ]
    # Copies, since columns that held each other would keep the file's text in memory after their use.
    return {column.name: replace(column, siblings=alone) for column in alone}
