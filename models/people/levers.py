"""The kinds of lever. Each knows its bounds, its steps and its cost, and which columns it sets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from models.errors import InputError, suggestion
from models.frames import Mask, Row, Vector
from models.people.columns import Columns
from models.people.grain import Grain
from models.spelling import canonical
from models.study.inputs import Feature


@dataclass(frozen=True, kw_only=True)
class Lever:
    """A number, or a level in an order. One unit of effort moves it by a set distance."""

    name: str
    is_causal: bool
    is_cut: bool
    """Whether only the possible part of a move is made."""

    grain: Grain = field(default_factory=Grain)
    conversion: float = 1
    unit: float = 1
    """What the conversion counts: the column's deviation, or 1 in raw units."""

    low: float = -np.inf
    high: float = np.inf
    least_effort: float = -np.inf
    most_effort: float = np.inf
    step_effort: float | None = None
    """The most that one step may take, if the study does not say what effort buys."""

    fill: float = np.nan
    cap: float = np.inf
    """What a move starts from in place of a gap, and in place of a higher value."""

    switches: Sequence[int] = ()
    """The values that it can jump to, if it has no order to move along."""

    @property
    def stride(self) -> float:
        return self.conversion * self.unit

    def strides(self, people: Columns, starts: Vector) -> tuple[Vector | float, Vector | float]:
        """Say how far one unit of effort takes each person down, and how far up."""
        if not (self.step_effort and self.grain.has_steps):
            return self.stride, self.stride
        step = np.maximum(self.grain.step_from(starts, -1), self.grain.step_from(starts, 1))
        strides = np.fmax(self.stride, step / self.step_effort)
        return strides, strides

    def bars(self, starts: Vector, efforts: Vector) -> Mask:
        """Find the efforts that go a way in which it cannot move."""
        return ((efforts < 0) & (self.least_effort == 0)) | ((efforts > 0) & (self.most_effort == 0))

    def charged(self, efforts: Vector) -> Vector:
        return efforts

    def columns_at(self, values: Vector, people: Columns) -> dict[str, Vector]:
        """Give the columns that it sets, when it stands at these values."""
        return {self.name: values}


@dataclass(frozen=True, kw_only=True)
class Category(Lever):
    """Moves by a switch. Its "effort" is the number of places to the new category, until it is `charged`."""

    switch_effort: float

    def bars(self, starts: Vector, efforts: Vector) -> Mask:
        return np.asarray((efforts != 0) & ~np.isin(starts + efforts, self.switches) & ~np.isnan(starts))

    def charged(self, efforts: Vector) -> Vector:
        return np.where(np.abs(efforts) > 0, self.switch_effort, efforts)


@dataclass(frozen=True)
class Terms:
    """What a setting assumes of all its levers."""

    is_feasible: bool
    effort_limit: float
    is_in_raw_units: bool
    keeps_gaps: bool


def make_lever(name: str, keys: Feature, column: Row, seen_in: Grain | None, terms: Terms) -> Lever:
    """Make a lever from its keys in the study, what the data shows of its column, and a model's steps."""
    alike: dict[str, Any] = {"name": name, "is_causal": keys.causal}
    alike["fill"] = np.nan if terms.keeps_gaps else column["fill"]
    if keys.categorical:
        switches = [column["levels"].index(it) for it in destinations(name, keys, column["levels"])]
        return Category(**alike, is_cut=True, switches=switches, switch_effort=keys.switch_effort)
    low, high = (0, len(column["levels"]) - 1) if column["levels"] else keys.bounds
    return Lever(
        **alike,
        is_cut=terms.is_feasible,
        grain=_grain(column, seen_in, terms.is_feasible),
        conversion=keys.conversion or 1,
        unit=1 if terms.is_in_raw_units else column["deviation"],
        low=_first(low, column["least"], -np.inf),
        high=_first(high, column["greatest"], np.inf),
        least_effort=0 if keys.direction == "up" else -np.inf,
        most_effort=0 if keys.direction == "down" else np.inf,
        step_effort=terms.effort_limit if terms.is_feasible and not keys.conversion else None,
        cap=_first(column["cap"], np.inf),
    )


def destinations(name: str, keys: Feature, levels: list[str]) -> list[str]:
    """List the categories that can be switched to."""
    by_key = {canonical(level): level for level in levels}
    for wanted in keys.to:
        if canonical(wanted) not in by_key:
            raise InputError(f"features.{name}.to: the data has no {wanted!r}. {suggestion(wanted, levels)}")
    return sorted({by_key[canonical(wanted)] for wanted in keys.to}) or levels


def _first(*choices: float | None) -> float:
    return next(float(it) for it in choices if it is not None)


def _grain(column: Row, of_model: Grain | None, is_feasible: bool) -> Grain:
    """Find a column's steps. Those of the data hold only for possible moves, and a model's always do."""
    if is_feasible and not (of_model and of_model.stops):
        is_whole, values = column["is_integer"] or column["is_whole"], column["distinct_values"]
        # A count with few values can still reach a bound that the study sets beyond them.
        is_count = is_whole and bool(values) and (np.diff(values) == 1).all()
        if values and not (is_count or column["levels"]):
            return Grain(stops=values)
        if is_whole:
            return Grain(is_stepped=True)
    return of_model or Grain()
