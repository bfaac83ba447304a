"""Scores with a binned points card: each input's bin earns points, and the score is their sum."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from models.errors import InputError, listing, suggestion
from models.frames import Matrix
from models.people.columns import Columns
from models.policy.scaling import Scaling
from models.policy.scorer import UserScorer
from models.policy.user import card_bins
from models.policy.user.card_bins import CardRow, Interval
from models.policy.user.user_file import FileColumn, UserFile
from models.spelling import canonical, column_key
from models.study.policy import PolicyKeys


class PointsScorer(UserScorer):
    def __init__(
        self, policy: PolicyKeys, card: Sequence[CardRow], file: UserFile, scaling: Scaling, keeps_gaps: bool
    ) -> None:
        super().__init__(policy, scaling, keeps_gaps)
        self._base = 0.0
        by_input: dict[str, tuple[FileColumn, list[CardRow]]] = {}
        for row in card:
            if column := next((it for it in file.columns if it.name == row.input), None) or file.find(
                row.input
            ):
                by_input.setdefault(column.feature["feature"], (column, []))[1].append(row)
            elif column_key(row.input) in card_bins.BASE:
                self._base += row.points
            else:
                names = [it.name for it in file.columns]
                raise InputError(
                    f"{row.place}: {row.input!r} is not an input. {suggestion(row.input, names)}"
                )
        self._inputs = [_Input(policy, column, rows) for column, rows in by_input.values()]

    def own_scores(self, values: Columns) -> Matrix:
        values = self.filled(values)
        return sum((each.points(values) for each in self._inputs), np.full(len(values), self._base))

    @property
    def doubts(self) -> list[str]:
        return [doubt for each in self._inputs for doubt in each.doubts]

    def require_bins(self, values: Columns) -> None:
        """Refuse a card that has no bin for one of these unmoved values."""
        for each in self._inputs:
            each.require_bins(values)


class _Input:
    """One input's rows of the card."""

    def __init__(self, policy: PolicyKeys, column: FileColumn, rows: Sequence[CardRow]) -> None:
        self._column, self._source = column, policy.points
        self._worst = np.minimum if policy.high_is_good else np.maximum
        self._named: dict[str, float] = {}
        self._bins: list[tuple[Interval, CardRow]] = []
        self._known = spellings = set(map(canonical, [*column.written, *column.levels, *self._gap_codes]))
        for row in rows:
            for part in (
                [row.bin]
                if canonical(row.bin) in spellings
                else card_bins.listed(row.bin, column.feature["is_categorical"])
            ):
                self._add(row, part, is_spelling=canonical(part) in spellings)
        self._bins.sort(key=lambda each: (each[0].low, each[0].high))
        for (one, row), (other, later) in combinations(self._bins, 2):
            if one.overlaps(other):
                raise InputError(
                    f"{later.place}: the bins {row.bin!r} and {later.bin!r} of {column.name!r} overlap. "
                    "Say which end belongs to each, as [0, 30) does, or list a gap code in `missing`."
                )
        by_spelling = map(self._of_spelling, column.written, column.meanings)
        self._by_spelling = np.array([*by_spelling, np.nan], dtype=float)

    @property
    def _gap_codes(self) -> list[str]:
        return self._column.feature["gap_codes"] or []

    @property
    def doubts(self) -> Iterator[str]:
        """Describe the bins that hold nobody, where another bin may have taken their people."""
        name, strays = self._column.name, sorted(self._named.keys() - self._known)
        if self._named.keys() & card_bins.OTHER and (
            unmet := [it for it in strays if not card_bins.is_keyword(it)]
        ):
            yield f"the card's {listing(unmet)} of {name!r} is not in the data, and the rest gets `other`"
        if any(self._named.get(it) for it in card_bins.SPECIAL) and not self._gap_codes:
            yield f"the card gives points to special codes of {name!r}, which has none"

    def points(self, values: Columns) -> Matrix:
        """Look the points up. A move that ends in no bin gets the worse of the bins on either side."""
        points, numbers = self._stated(values), self._column.values(values)
        if (is_between := np.isnan(points)).any():
            if not self._bins or np.isnan(numbers[is_between]).any():
                self.require_bins(values)
            earned = np.array([row.points for _, row in self._bins])
            place = np.searchsorted([it.low for it, _ in self._bins], numbers[is_between])
            points[is_between] = self._worst(
                earned.take(place - 1, mode="clip"), earned.take(place, mode="clip")
            )
        return points

    def require_bins(self, values: Columns) -> None:
        column = self._column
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
            f"{self._source}: {column.name!r} has no bin for {listing(dict.fromkeys(cells))}. Add {hint}."
        )

    def _add(self, row: CardRow, part: str, is_spelling: bool) -> None:
        interval = None if is_spelling else card_bins.read_interval(part)
        if interval and interval.low <= interval.high:
            self._bins.append((interval, row))
        elif not (self._column.levels or is_spelling or card_bins.is_keyword(part)):
            raise InputError(
                f"{row.place}: {row.bin!r} is no bin of numbers. Write one such as [0, 30), < 30, 30 to 59, "
                "60+, 7 or missing, with a point for decimals and no mark for thousands."
            )
        elif self._named.setdefault(canonical(part), row.points) != row.points:
            raise InputError(
                f"{row.place}: {part!r} of {self._column.name!r} has other points in an earlier row."
            )

    def _stated(self, values: Columns) -> Matrix:
        """Give the points that the card states, and NaN where it states none."""
        spellings = self._column.spellings(values)
        points: Matrix = self._by_spelling[spellings]
        if self._column.levels:
            return points
        return np.where(spellings < 0, self._of_numbers(self._column.values(values)), points)

    def _of_numbers(self, numbers: Matrix) -> Matrix:
        points = np.full(len(numbers), self._first(card_bins.OTHER))
        for interval, row in self._bins:
            points[interval.holds(numbers)] = row.points
        return points

    def _of_spelling(self, written: str, meaning: float) -> float:
        """Find the points for a text or a gap. A gap code is in no interval, however low that reaches."""
        if np.isnan(meaning):
            is_code = canonical(written) not in card_bins.MISSING
            return self._first([canonical(written)], card_bins.SPECIAL if is_code else (), card_bins.MISSING)
        points = self._first([canonical(written), canonical(self._column.levels[int(meaning)])])
        number = card_bins.read_interval(written)
        if np.isnan(points) and number and number.low == number.high:
            return float(self._of_numbers(np.array([number.low]))[0])
        return self._first(card_bins.OTHER) if np.isnan(points) else points

    def _first(self, *names: Sequence[str] | set[str]) -> float:
        return next((self._named[it] for group in names for it in sorted(group) if it in self._named), np.nan)
