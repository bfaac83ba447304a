"""Looks at each column of a user's file, and says what it holds."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
import polars as pl

from ingestion.cells import Column
from models.errors import InputError
from models.frames import Mask, Vector
from models.gap_codes import likely_gap_codes
from models.ranges import read_interval
from models.spelling import canonical

MANY_CATEGORIES = 30
MOST_GROUPS = 8
MOST_RANGES = 60
MOST_WORDS_AMONG_RANGES = 2

ID_WORDS = {"id", "number", "no", "ref", "reference", "key", "uuid", "index"}

ContentKind = Literal["number", "boolean", "levels", "category", "other"]


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    kind: ContentKind
    values: list[str]
    """Its different values, commonest first."""

    is_unique: bool
    cells: pl.Series
    """Null where there is a gap."""

    numbers: Vector | None = None
    """For each row its number, or the place of its level. A gap or a gap code is NaN."""

    levels: list[str] = field(default_factory=list)
    gap_codes: list[int] | list[str] = field(default_factory=list)
    fault: str | None = None
    """Why a column that looks like numbers cannot be read as it stands."""

    @property
    def words(self) -> set[str]:
        return words_in(self.name)

    @property
    def is_gap(self) -> Mask:
        return self.cells.is_null().to_numpy() if self.numbers is None else np.isnan(self.numbers)

    @property
    def gap_share(self) -> float:
        return float(self.is_gap.mean())

    @cached_property
    def known(self) -> Vector:
        """Its numbers, without the gaps."""
        return np.empty(0) if self.numbers is None else self.numbers[~self.is_gap]

    @property
    def is_whole(self) -> bool:
        return self.kind == "number" and bool(len(self.known) and (self.known % 1 == 0).all())


def words_in(text: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)}


def profile(column: Column) -> Profile:
    cells = column.cells.set(column.gaps("na"), None).alias("cell")
    counted = sorted(cells.drop_nulls().value_counts().rows(), key=lambda row: (-row[1], row[0]))
    key = column.key_among([]) if column.is_boolean else canonical
    values: dict[str, str] = {}
    for text, _ in counted:
        values.setdefault(key(text), text)
    kind: ContentKind = "category" if len(values) <= MANY_CATEGORIES else "other"
    found = Profile(column.name, kind, list(values.values()), len(counted) == len(cells), cells)
    if column.is_boolean:
        return replace(found, kind="boolean", numbers=column.numbers().to_numpy())
    if column.looks_numeric and not cells.str.contains(r"^0\d+$").any():
        try:
            numbers = column.numbers().to_numpy()
        except InputError as error:
            return _as_ranges(found) or _as_faulty(found, str(error).removeprefix(f"{column.table.place}: "))
        codes = likely_gap_codes(numbers[~np.isnan(numbers)])
        numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        return replace(found, kind="number", numbers=numbers, gap_codes=codes)
    return _as_ranges(found) or found


def is_identifier(found: Profile) -> bool:
    """Say whether it is a row number, a name or a key, which no policy should learn from."""
    if not found.is_unique:
        return False
    if found.numbers is None:
        return found.kind == "other"
    is_counting = bool((np.diff(found.known) == 1).all())
    return found.is_whole and (is_counting or bool(found.words & {*ID_WORDS, "unnamed"}))


def _as_faulty(found: Profile, fault: str) -> Profile:
    known = found.cells.drop_nulls()
    is_mostly_numbers = known.str.contains(r"^\W*\d[\d\W]*$").sum() > len(known) / 2
    is_dated = known.str.contains(r"\d[-/:]\d|\d\.\d+\.\d{4}$").any()
    return replace(found, kind="number", fault=fault) if is_mostly_numbers and not is_dated else found


def _as_ranges(found: Profile) -> Profile | None:
    """Put texts such as `<25`, `20%-<30%` and `10+ years` in order. A word or a code among them is a gap."""
    if len(found.values) > MOST_RANGES:
        return None
    bare = {text: re.sub(r"[%$€£]|,(?=\d{3})|(?<=[\d+]) ?[a-z]+$", "", text) for text in found.values}
    ranges = {text: it for text in bare if (it := read_interval(bare[text])) and it.low <= it.high}
    wide = [it for it in ranges.values() if it.low < it.high]
    codes = [text for text, it in ranges.items() if it.low == it.high and any(map(it.overlaps, wide))]
    words = [text for text in found.values if text not in ranges]
    levels = sorted(ranges.keys() - codes, key=lambda text: (ranges[text].low, ranges[text].high))
    is_in_order = all(ranges[one].high <= ranges[other].low for one, other in pairwise(levels))
    has_units = all(re.search("[a-z]", text) for text in levels)
    if len(levels) < 2 or not is_in_order or not (wide or has_units) or len(words) > MOST_WORDS_AMONG_RANGES:
        return None
    places = {canonical(text): place for place, text in enumerate(levels)}
    by_cell = {text: places.get(canonical(text)) for text in found.cells.drop_nulls().unique()}
    numbers = found.cells.replace_strict(by_cell, default=None, return_dtype=pl.Float64).to_numpy()
    return replace(found, kind="levels", numbers=numbers, levels=levels, gap_codes=[*words, *codes])
