"""Reads the bins of a points card, as people and scorecard tools write them."""

import re
from dataclasses import dataclass

from models.ranges import read_interval
from models.spelling import canonical

BASE = {"", "base", "basepoints", "basescore", "intercept", "constant"}
"""Names for the points that everyone gets, as `column_key` reduces them."""

MISSING = {"missing", "gap", "na", "n/a", "nan", "null", "blank", ""}
SPECIAL = {"special", "special codes"}
OTHER = {"other", "others", "else", "all other", "otherwise"}

READINGS = ("special", "missing", "numbers")
"""The rows that a gap code may get if it has none of its own, as `policy.gap_codes` names them."""

_AROUND_AN_ARRAY = re.compile(r"^<\w+>\s*|\s*\n(Length: |Categories \().*", re.DOTALL)
"""What pandas prints around the values, which optbinning saves as a bin's name."""

_CODE = r"(?:-?\d+(?:\.\d*)?|True|False|nan)"


@dataclass(frozen=True)
class CardRow:
    input: str
    bin: str
    points: float
    place: str
    count: float | None = None
    """How many training rows it held, if the card says so."""


def listed(text: str, is_category: bool = False) -> list[str]:
    """Split `rent, own`, `['rent' 'own']`, `[1,5)%,%missing` or `[1 ~ 5),nan` into what it lists.

    Categories have no order, so for them `[0, 3]` lists two codes.
    """
    text = _AROUND_AN_ARRAY.sub("", text)
    if is_category and re.fullmatch(rf"\[?\s*{_CODE}([\s,]+{_CODE})*\s*\]?", text):
        return re.findall(_CODE, text)
    if read_interval(text):
        return [text]
    if "%,%" in text:
        return text.split("%,%")
    if text.endswith(",nan"):
        return [*listed(text.removesuffix(",nan"), is_category), "nan"]
    if "[" in text and (quoted := re.findall(r"'([^']*)'|\"([^\"]*)\"", text)):
        return ["".join(either) for either in quoted]
    # Among numbers, a comma before a digit may mark thousands, so it splits nothing and the bin is refused.
    marks = r"[;|,]" if is_category else r"[;|]|,(?!\d)|(?<!\d),"
    return [part.strip() for part in re.split(marks, text.strip("[]{}"))]


def is_keyword(text: str) -> bool:
    return canonical(text) in MISSING | SPECIAL | OTHER
