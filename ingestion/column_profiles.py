"""Looks at each column of a user's file and guesses what it is for. The guesses go into a draft study."""

import re
from dataclasses import dataclass
from typing import Literal

import polars as pl

from ingestion.cells import Column
from models.errors import InputError
from models.spelling import canonical

MOST_CATEGORIES = 30
MOST_GROUPS = 8

ID_WORDS = {"id", "number", "no", "ref", "reference", "key", "uuid", "index"}
USUAL_GAP_CODES = {99, 999, 9999, 99999, 999999, 9999999}

ContentKind = Literal["number", "boolean", "category", "other"]


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    kind: ContentKind
    values: list[str]
    """Its different values, commonest first."""

    gap_share: float
    is_unique: bool
    numbers: pl.Series | None = None
    fault: str | None = None
    """Why a column that looks like numbers cannot be read as it stands."""

    @property
    def words(self) -> set[str]:
        return words_in(self.name)

    @property
    def is_whole(self) -> bool:
        return self.numbers is not None and (self.numbers % 1 == 0).all()

    @property
    def gap_codes(self) -> list[int]:
        """Values that look like codes: a few whole negatives apart from the rest, or a far 999."""
        if self.numbers is None:
            return []
        values = self.numbers.unique().sort()
        below, rest = values.filter(values < 0), values.filter(values >= 0)
        if len(rest) < 3:
            return []
        is_apart = (
            0 < len(below) <= 3 and (below % 1 == 0).all() and below.to_list() not in ([-2, -1], [-3, -2, -1])
        )
        top = [rest[-1]] if rest[-1] in USUAL_GAP_CODES and rest[-1] > 2 * rest[-2] else []
        return [int(code) for code in (*(below if is_apart else ()), *top)]


def words_in(text: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)}


def profile(column: Column) -> Profile:
    known = column.cells.filter(~column.gaps("na")).alias("cell")
    counted = sorted(known.value_counts().rows(), key=lambda row: (-row[1], row[0]))
    key = column.key_among([]) if column.is_boolean else canonical
    values: dict[str, str] = {}
    for text, _ in counted:
        values.setdefault(key(text), text)
    facts = list(values.values()), 1 - len(known) / len(column.cells), len(counted) == len(column.cells)
    if column.is_boolean:
        return Profile(column.name, "boolean", *facts)
    if column.looks_numeric and not known.str.contains(r"^0\d+$").any():
        try:
            return Profile(column.name, "number", *facts, numbers=column.numbers().drop_nulls())
        except InputError as error:
            fault = str(error).removeprefix(f"{column.table.place}: ")
            if (
                known.str.contains(r"^\W*\d[\d\W]*$").sum() > len(known) / 2
                and not known.str.contains(r"\d[-/:]\d").any()
            ):
                return Profile(column.name, "number", *facts, fault=fault)
    return Profile(column.name, "category" if len(values) <= MOST_CATEGORIES else "other", *facts)


def is_identifier(found: Profile) -> bool:
    """Say whether it is a row number, a name or a key, which no policy should learn from."""
    if not found.is_unique:
        return False
    if found.numbers is None:
        return found.kind == "other"
    steps = found.numbers.diff().drop_nulls()
    return found.is_whole and (bool(found.words & ID_WORDS) or (steps == 1).all() or "unnamed" in found.words)
