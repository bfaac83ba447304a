"""Cuts an answer into phrases, and finds the amounts that a phrase names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from models.advisors.reading import Amount
from models.spelling import plain

SENTENCE_END = re.compile(r"\s*\n\s*|(?<=[.!?;。])(?<!^\d\.)\s+|(?<=[.!?]\*\*)\s+", re.MULTILINE)
HEADING = re.compile(r"^(#.*|\*\*[^*\d.]*\*\*:?|[^.!?\d\n]{,40}:)$", re.MULTILINE)
BULLET = re.compile(r"^(\d+[.)]|[-*•])\s+")
CLAUSE_END = re.compile(r"(?<=,)\s+|\s+(?=and\s)")
SHORTEST_PHRASE = 4
"""In words. A shorter clause stays with its neighbour."""

COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
SCALES = {"": 1, "k": 1000, "thousand": 1000, "million": 1_000_000}
NUMBER = re.compile(
    rf"""
    (?P<before>\b(?:by|another|extra|additional|add)\ (?:about\ |around\ |at\ least\ )?)?
    (?P<written>[$€£]?
        (?: (?P<grouped>[1-9]\d{{0,2}}(?:[,.]\d{{3}}){{1,4}}(?!\d|\ ?%|\ percent))
            | (?P<digits>\d{{1,15}}(?:[.,]\d+)?) | \b(?P<count>{"|".join(COUNTS)})\b )
        (?: (?P<scale>k|\ thousand|\ million)\b )?
    )
    (?P<percent>\ ?%|\ percent|(?=[-–][\d.]+\ ?%))?
    (?: (?P<after>\ (?:more|extra|additional|fewer|less)\b) | (?P<compound>-[a-z]) )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
LARGEST_FRACTION = 2
"""Up to this value a feature is taken for a fraction, whose target of 30% is 0.3."""


@dataclass(frozen=True)
class NamedAmount:
    words: str
    kind: Amount
    amount: float | str | None


NO_AMOUNT = NamedAmount("", Amount.NONE, None)


def phrases(answer: str) -> Iterator[str]:
    """Cut a text into clauses. Of a whole sentence, the model labels the first move and forgets the rest."""
    for sentence in filter(None, SENTENCE_END.split(HEADING.sub("", answer))):
        first, *clauses = CLAUSE_END.split(BULLET.sub("", sentence))
        parts = [first]
        for clause in clauses:
            is_short = min(len(it.split()) for it in (parts[-1], clause)) < SHORTEST_PHRASE
            parts.append(f"{parts.pop()} {clause}" if is_short else clause)
        yield from parts


def amounts(phrase: str, value: object) -> list[NamedAmount]:
    """List the amounts that a phrase may give to a feature of this value.

    The model tends to pass a number over, so it may do that only where the number is spelt out.
    """
    is_fraction = isinstance(value, int | float) and abs(value) <= LARGEST_FRACTION
    named, is_certain = [], False
    for found in NUMBER.finditer(phrase):
        number, is_percent = _number(found), found["percent"] is not None
        written, is_change = found["written"] + ("%" if is_percent else ""), found["before"] or found["after"]
        if found["count"] and isinstance(value, float) and is_fraction:
            continue  # it counts something else
        is_certain |= bool(is_change or not (found["count"] or found["compound"]))
        named.append(
            NamedAmount(f" by {written}", Amount.PERCENT if is_percent else Amount.DIFFERENCE, number)
        )
        if not is_change:
            target = number / 100 if is_percent and is_fraction else number
            named.append(NamedAmount(f" to {written}", Amount.TARGET, target))
    return named if is_certain else [NO_AMOUNT, *named]


def _number(found: re.Match[str]) -> float:
    scale = SCALES[(found["scale"] or "").strip().lower()]
    if found["count"]:
        return COUNTS.index(found["count"].lower()) * scale
    digits = found["digits"].replace(",", ".") if found["digits"] else re.sub(r"\D", "", found["grouped"])
    return plain(float(digits) * scale)
