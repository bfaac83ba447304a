"""Gives each responder one colour and one shape, for the whole report."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

from models.frames import Row

COLOURS = {
    "theory": ("#000000", "#4d4d4d", "#808080", "#a6a6a6"),
    "published": ("#0072b2", "#e69f00", "#009e73"),
    "function": ("#117733", "#aa4499", "#6699cc"),
    "learned": ("#cc6677", "#88ccee", "#ee7733"),
    "llm": ("#882255", "#56b4e9", "#d55e00", "#332288", "#999933", "#cc79a7", "#44aa99", "#664400"),
}
"""Greys, and colours from the colour-blind-safe sets of Okabe and Ito and of Paul Tol.

No set keeps fifteen apart, so a chart also tells responders by a label or a shape.
"""

SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right")


@dataclass(frozen=True)
class Style:
    colour: str
    shape: str


Styles = dict[str, Style]
"""By responder, in the order that charts list them."""


def assign_styles(responders: Iterable[Row]) -> Styles:
    colours = {kind: cycle(palette) for kind, palette in COLOURS.items()}
    return {
        row["responder"]: Style(next(colours[row["responder_kind"]]), shape)
        for row, shape in zip(responders, cycle(SHAPES))
    }
