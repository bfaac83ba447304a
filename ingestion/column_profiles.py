"""Looks at each column of a user's file and guesses what it is for. The guesses go into a draft study."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from ingestion.cells import Column
from models.errors import InputError
from models.spelling import TRUTH, canonical

MOST_CATEGORIES = 30
MOST_GROUPS = 8

ID_WORDS = {"id", "number", "no", "ref", "reference", "key", "uuid", "index"}
GOOD_WORDS = {
    "accept",
    "accepted",
    "admit",
    "admitted",
    "approve",
    "approved",
    "eligible",
    "employed",
    "good",
}
GOOD_WORDS |= {"granted", "hire", "hired", "paid", "pass", "passed", "repaid", "selected", "success"}
BAD_WORDS = {"bad", "declined", "default", "defaulted", "delinquent", "denied", "fail", "failed", "fraud"}
BAD_WORDS |= {"charged", "dropout", "reject", "rejected", "serious"}
LABEL_WORDS = {"class", "decision", "label", "outcome", "result", "status", "target", "y"}
GROUP_WORDS = ("group", "race", "ethnicity", "sex", "gender", "age", "nationality", "religion")

Kind = Literal["number", "boolean", "category", "other"]


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    kind: Kind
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


def guess_label(profiles: Sequence[Profile]) -> Profile | None:
    def likelihood(found: Profile) -> int:
        said = set().union(*map(words_in, found.values))
        is_named = bool(found.words & (LABEL_WORDS | GOOD_WORDS | BAD_WORDS))
        return 2 * is_named + 2 * bool(said & (GOOD_WORDS | BAD_WORDS)) - bool(found.words & {*GROUP_WORDS})

    binary = [found for found in profiles if len(found.values) == 2]
    several = [found for found in profiles if 2 < len(found.values) <= MOST_GROUPS and likelihood(found) > 0]
    return max(reversed([*several, *binary]), key=likelihood, default=None)


def guess_favourable(label: Profile) -> str:
    def goodness(value: str) -> int:
        said = words_in(value)
        stated = bool(said & GOOD_WORDS) - bool(said & BAD_WORDS)
        is_yes = TRUTH.get(canonical(value), False)
        return (-stated if "not" in said else stated) or int(is_yes != bool(label.words & BAD_WORDS))

    return max(label.values, key=goodness)


def guess_group(profiles: Sequence[Profile]) -> Profile | None:
    few = [found for found in profiles if 2 <= len(found.values) <= MOST_GROUPS]
    ages = [found for found in profiles if found.numbers is not None and "age" in found.words]
    named = (found for word in GROUP_WORDS for found in (*few, *ages) if word in found.words)
    texts = [found for found in few if found.kind == "category"]
    numbers = [found for found in profiles if found.numbers is not None]
    return next(named, None) or next(iter([*texts, *few, *numbers]), None)


def is_identifier(found: Profile) -> bool:
    """Say whether it is a row number, a name or a key, which no policy should learn from."""
    if not found.is_unique:
        return False
    if found.numbers is None:
        return found.kind == "other"
    steps = found.numbers.diff().drop_nulls()
    return found.is_whole and (bool(found.words & ID_WORDS) or (steps == 1).all() or "unnamed" in found.words)
