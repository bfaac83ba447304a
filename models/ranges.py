"""Reads a range of numbers as people and scorecard tools write it."""

import math
import re
from dataclasses import dataclass

import numpy as np

from models.frames import Mask, Matrix

_NUMBER = r"([+-]?(?:inf(?:inity)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))"
_SIGNS = {"≤": "<=", "≥": ">=", "−": "-", "–": " to ", "—": " to ", "∞": "inf", "~": ","}
_NAME = r"[a-z_]\w*"


@dataclass(frozen=True)
class Interval:
    low: float = -math.inf
    high: float = math.inf
    has_low: bool = True
    has_high: bool = True

    def holds(self, numbers: Matrix) -> Mask:
        is_above = numbers >= self.low if self.has_low else numbers > self.low
        return is_above & (numbers <= self.high if self.has_high else numbers < self.high)

    def overlaps(self, other: "Interval") -> bool:
        low, high = max(self.low, other.low), min(self.high, other.high)
        edge = np.array([low])
        return low < high or (low == high and bool((self.holds(edge) & other.holds(edge)).all()))


def read_interval(text: str) -> Interval | None:
    """Read `[1, 5)`, `< 5`, `1 <= x < 5`, `1-4`, `1 to 4`, `5+` or `5`."""
    text = re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], text.strip().lower())
    text = re.sub(r"\bhigh$", "inf", re.sub(r"^low\b", "-inf", text))  # as SAS writes open ends
    if (
        len(sides := re.split(r"&|\band\b", text)) == 2
        and (low := read_interval(sides[0]))
        and (high := read_interval(sides[1]))
    ):
        return (
            Interval(low.low, high.high, low.has_low, high.has_high)
            if low.high == -high.low == math.inf
            else None
        )
    if found := re.fullmatch(rf"([\[(\]])\s*{_NUMBER}\s*[,;]\s*{_NUMBER}\s*([\])\[])", text):
        return Interval(float(found[2]), float(found[3]), found[1] == "[", found[4] == "]")
    if found := re.fullmatch(rf"{_NUMBER}\s*<(=?)\s*{_NAME}\s*<(=?)\s*{_NUMBER}", text):
        return Interval(float(found[1]), float(found[4]), bool(found[2]), bool(found[3]))
    if found := re.fullmatch(rf"(?:{_NAME})?\s*([<>])(=?)\s*{_NUMBER}", text):
        edge, is_closed = float(found[3]), bool(found[2])
        return (
            Interval(high=edge, has_high=is_closed) if found[1] == "<" else Interval(edge, has_low=is_closed)
        )
    if found := re.fullmatch(rf"{_NUMBER}\s*(?:-|to|\.\.)\s*(<?)\s*{_NUMBER}", text):
        return Interval(float(found[1]), float(found[3]), has_high=not found[2])
    if found := re.fullmatch(rf"{_NUMBER}\s*(\+|or more|and over)?", text):
        return Interval(float(found[1]), math.inf if found[2] else float(found[1]))
    return None
