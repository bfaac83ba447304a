"""One input's rows of a points card, and the points that they give each value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from models.errors import InputError, listing
from models.frames import Matrix
from models.gap_codes import likely_gap_codes
from models.people.columns import Columns
from models.policy.user import card_bins
from models.policy.user.card_bins import CardRow
from models.policy.user.user_file import FileColumn
from models.ranges import Interval, read_interval
from models.spelling import canonical, is_summary
from models.study.policy import PolicyKeys

READING_BY_TYPE = {"number": "numbers", "gaps_as_nan": "missing"}
MANY_VALUES = 12
"""A count with fewer may well stay in one bin."""


class CardInput:
    def __init__(
        self, policy: PolicyKeys, column: FileColumn, rows: Sequence[CardRow], neutral: float | None
    ) -> None:
        """Read the rows. A `special` one with the card's `neutral` points may never have been used."""
        self.name, self._column, self._policy = column.name, column, policy
        self._named: dict[str, float] = {}
        self._other = np.nan
        self._bins: list[tuple[Interval, CardRow]] = []
        self._gap_codes = column.feature["gap_codes"] or []
        self._known = set(map(canonical, [*column.written, *column.levels, *self._gap_codes]))
        for row in rows:
            self._add(row)
        self._bins.sort(key=lambda each: (each[0].low, each[0].high))
        for (one, row), (other, later) in combinations(self._bins, 2):
            if one.overlaps(other):
                raise InputError(
                    f"{later.place}: the bins {row.bin!r} and {later.bin!r} of {column.name!r} overlap. "
                    "Say which end belongs to each, as [0, 30) does, or list a gap code in `missing`."
                )
        special = [it for it in rows if canonical(it.bin) in card_bins.SPECIAL]
        self._uses_special = any(it.points != neutral if it.count is None else it.count for it in special)
        self._may_use_special = any(it.count != 0 for it in special)
        stated = [READING_BY_TYPE.get(word) for word in policy.types.get(column.name, ())]
        self._stated_reading = next(filter(None, [*stated, policy.gap_codes]), None)

        self._decimals = [len(it) for _, row in self._bins for it in re.findall(r"\d\.(\d+)", row.bin)]
        self.rounding = 0.5 * 10.0 ** -max(self._decimals, default=0)
        """How far a true edge may be from the printed one."""

    def read_codes_as(self, reading: str | None = None) -> None:
        """Choose which row a gap code gets, if it has none of its own."""
        self._by_spelling = self._of_spellings(reading or self._stated_reading)

    def readings(self, values: Columns, is_any_tried: bool = False) -> list[str]:
        """List the ways to read these people's gap codes that give different points, and are still open."""
        if self._stated_reading or (self._uses_special and not is_any_tried):
            return []
        spellings = np.unique(self._column.spellings(values))
        ways = [it for it in card_bins.READINGS if it != "special" or self._may_use_special or is_any_tried]
        return [*{self._of_spellings(way)[spellings].tobytes(): way for way in reversed(ways)}.values()]

    def doubts(self, values: Columns) -> Iterator[str]:
        """Describe the bins whose people another bin may have taken."""
        unmet = [it for it in sorted(self._named.keys() - self._known) if not card_bins.is_keyword(it)]
        if unmet and not np.isnan(self._other):
            yield f"the card's {listing(unmet)} of {self.name!r} is not in the data, and others get `other`"
        if self._column.levels:
            return
        numbers = self._column.values(values)
        numbers = numbers[~np.isnan(numbers)]
        has_codes = self._uses_special or (self._may_use_special and likely_gap_codes(numbers))
        if has_codes and not self._gap_codes:
            yield f"the card gives points to special codes of {self.name!r}, which lists none in `missing`"
        ranges = [it.holds(numbers).any() for it, _ in self._bins if it.low < it.high]
        if len(ranges) > 1 and sum(ranges) == 1 and len(np.unique(numbers)) > MANY_VALUES:
            yield (
                f"{self.name!r} runs from {numbers.min():g} to {numbers.max():g}, and only one of the card's "
                "ranges has any of that, so the two may be in different units (a cell of 30% is 0.3)"
            )
        # A tool prints every edge with as many decimals. They can mislead only on numbers that are as fine.
        is_printed = len(set(self._decimals)) == 1 and self._decimals[0] > 1
        is_fine = is_printed and (numbers.round(self._decimals[0] - 1) != numbers).any()
        if is_fine and (near := np.count_nonzero(self.across_edges(values))):
            yield (
                f"{near:,} rows lie within {self.rounding:g} of a printed edge of {self.name!r}, and may "
                "belong across it if the card rounds its edges"
            )

    def across_edges(self, values: Columns) -> Matrix:
        """Give the points that each person would gain across an edge that they lie within rounding of."""
        if self._column.levels:
            return np.zeros(len(values))
        numbers, reach = self._column.values(values), self.rounding * (1 + 1e-6)
        own, below, above = (self._of_numbers(numbers + by) for by in (0, -reach, reach))
        return np.nan_to_num(np.where(below != own, below, above) - own)

    def points(self, values: Columns) -> Matrix:
        """Look the points up. A move that ends in no bin gets the worse of the bins on either side."""
        points, numbers = self._stated(values), self._column.values(values)
        if (is_between := np.isnan(points)).any():
            if not self._bins or np.isnan(numbers[is_between]).any():
                self.require_bins(values)
            earned = np.array([row.points for _, row in self._bins])
            place = np.searchsorted([it.low for it, _ in self._bins], numbers[is_between])
            worst = np.minimum if self._policy.high_is_good else np.maximum
            points[is_between] = worst(earned.take(place - 1, mode="clip"), earned.take(place, mode="clip"))
        return points

    def require_bins(self, values: Columns) -> None:
        column, source = self._column, self._policy.points
        mapped = [it for codes in self._policy.special_codes.values() for it in codes]
        numbers = {canonical(f"{it:.15g}") for it in np.unique(column.values(values))} if mapped else set()
        if not column.levels and (unlisted := sorted(numbers & self._named.keys())):
            raise InputError(
                f"{source}: {self.name!r} holds the special code {unlisted[0]}. List it in `missing`."
            )
        if not len(lacking := values.take(np.isnan(self._stated(values)))):
            return
        cells = [
            f"{number:.15g}" if spelling < 0 else column.written[spelling].strip() or "an empty cell"
            for spelling, number in zip(column.spellings(lacking), column.values(lacking), strict=True)
        ]
        is_gap = np.isnan(column.values(lacking)).any()
        hint = (
            "a row for it, or for `missing`"
            if is_gap
            else "a bin, or if it marks a gap, list it in `missing`"
        )
        raise InputError(
            f"{source}: {self.name!r} has no bin for {listing(dict.fromkeys(cells))}. Add {hint}."
        )

    def _add(self, row: CardRow) -> None:
        name = canonical(row.bin)
        codes = {canonical(key): it for key, it in self._policy.special_codes.items()}
        if name in card_bins.OTHER:
            self._other = row.points
        if name in codes or name in self._known:
            for part in codes.get(name, [row.bin]):
                self._name(row, part)
        elif not is_summary(row.bin):
            for part in card_bins.listed(row.bin, self._column.feature["is_categorical"]):
                self._add_part(row, part)

    def _add_part(self, row: CardRow, part: str) -> None:
        is_known = canonical(part) in self._known
        interval = None if is_known else read_interval(part)
        if interval and interval.low <= interval.high:
            self._bins.append((interval, row))
        elif self._column.levels or is_known or card_bins.is_keyword(part):
            self._name(row, part)
            self._other = row.points if not is_known and canonical(part) in card_bins.OTHER else self._other
        elif re.search(r"\d", part):
            raise InputError(
                f"{row.place}: {row.bin!r} is no bin of numbers. Write one such as [0, 30), < 30, 30 to 59, "
                "60+, 7 or missing, with a point for decimals and no mark for thousands. If the data's cells "
                "have a percent sign, write 0.3 for 30%."
            )
        else:
            raise InputError(
                f"{row.place}: {row.bin!r} is no bin of numbers. If it names gap codes, write those in its "
                f'place, or say which with policy.special_codes = {{ "{part}" = [-9, -8] }}.'
            )

    def _name(self, row: CardRow, part: str) -> None:
        if self._named.setdefault(canonical(part), row.points) != row.points:
            raise InputError(f"{row.place}: {part!r} of {self.name!r} has other points in an earlier row.")

    def _stated(self, values: Columns) -> Matrix:
        """Give the points that the card states, and NaN where it states none."""
        spellings = self._column.spellings(values)
        points: Matrix = self._by_spelling[spellings]
        if self._column.levels:
            return points
        return np.where(spellings < 0, self._of_numbers(self._column.values(values)), points)

    def _of_numbers(self, numbers: Matrix, outside: float | None = None) -> Matrix:
        points = np.full(len(numbers), self._other if outside is None else outside)
        for interval, row in self._bins:
            points[interval.holds(numbers)] = row.points
        return points

    def _of_spellings(self, reading: str | None) -> Matrix:
        """Give the points for each of the column's spellings, and then NaN for none."""
        spellings = zip(self._column.written, self._column.meanings, strict=True)
        points = [
            self._of_gap(text, reading) if np.isnan(meaning) else self._of_level(text, int(meaning))
            for text, meaning in spellings
        ]
        return np.array([*points, np.nan], dtype=float)

    def _of_level(self, written: str, level: int) -> float:
        named = self._of_names([canonical(written)], [canonical(self._column.levels[level])])
        return _first([named, self._of_code(written), self._other])

    def _of_gap(self, written: str, reading: str | None) -> float:
        own, missing = self._of_names([canonical(written)]), self._of_names(card_bins.MISSING)
        if canonical(written) in card_bins.MISSING:
            return _first([own, missing])
        special = self._of_names(card_bins.SPECIAL) if self._may_use_special else np.nan
        ways = {"special": special, "missing": missing, "numbers": self._of_code(written)}
        return _first([own, ways.get(reading or "", np.nan), *ways.values()])

    def _of_code(self, written: str) -> float:
        """Give the points of the range that holds a cell's number, if it is one."""
        if not (number := read_interval(written)) or number.low != number.high:
            return np.nan
        return float(self._of_numbers(np.array([number.low]), np.nan)[0])

    def _of_names(self, *names: Iterable[str]) -> float:
        return _first(self._named.get(it, np.nan) for group in names for it in sorted(group))


def _first(points: Iterable[float]) -> float:
    return next((it for it in points if not np.isnan(it)), np.nan)
