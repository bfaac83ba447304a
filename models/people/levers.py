"""The kinds of lever, and `make_lever`, which picks one from a study's keys.

A lever knows its bounds, steps, reach and cost, and which columns it sets. Responders only ask it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from models.errors import InputError, suggestion
from models.frames import Mask, Row, Vector
from models.people.columns import Columns
from models.people.formulas import BoundFormula
from models.people.grain import Grain
from models.spelling import canonical
from models.study.inputs import Distance, Feature, share_of

Stride = Vector | float


@dataclass(frozen=True, kw_only=True)
class Lever:
    """A number, or a level in an order. One unit of effort moves it by a set distance."""

    name: str
    column: str
    is_causal: bool
    is_misreport: bool = False
    is_listed: bool = True
    """If not, it is a misreport that only advisors know of."""

    caught: float = 0
    """The share of moves in it that today's process finds."""

    is_cut: bool = True
    """Whether only the possible part of a move is made."""

    grain: Grain = field(default_factory=Grain)
    conversion: float = 1
    unit: float = 1
    """What the conversion counts: the column's deviation, or 1 in raw units."""

    low: float = -np.inf
    high: float = np.inf
    least_effort: float = -np.inf
    most_effort: float = np.inf
    """The limits on where it can end, and on its effort. They are alike for all people."""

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

    @property
    def has_reach(self) -> bool:
        """Whether its own limits on effort hold it back, in place of the setting's `effort_limit`."""
        return bool(np.isfinite([self.least_effort, self.most_effort]).all())

    @property
    def columns(self) -> list[str]:
        """All that `columns_at` sets."""
        return [self.column]

    def strides(self, people: Columns, starts: Vector) -> tuple[Stride, Stride]:
        """Say how far one unit of effort takes each person down, and how far up."""
        if not (self.step_effort and self.grain.has_steps):
            return self.stride, self.stride
        step = np.maximum(self.grain.step_from(starts, -1), self.grain.step_from(starts, 1))
        strides = np.fmax(self.stride, step / self.step_effort)
        return strides, strides

    def stretched(self, factor: float) -> Self:
        """Have an effort go this many times as far."""
        step_effort = self.step_effort and self.step_effort / factor
        return replace(self, conversion=self.conversion * factor, step_effort=step_effort)

    def bars(self, starts: Vector, efforts: Vector) -> Mask:
        """Find the efforts that go a way in which it cannot move."""
        return ((efforts < 0) & (self.least_effort == 0)) | ((efforts > 0) & (self.most_effort == 0))

    def charged(self, efforts: Vector) -> Vector:
        return efforts

    def columns_at(self, values: Vector, people: Columns) -> dict[str, Vector]:
        """Give the columns that it sets, when it stands at these values."""
        return {self.column: values}

    def carried(self, start: Vector, end: Vector, onto: Vector) -> Vector:
        """Make a move from other values. A misreport is made on top of the real move in its column."""
        stated = np.clip(onto + end - start, np.minimum(self.low, onto), np.maximum(self.high, onto))
        return np.where(onto == start, end, np.where(end == start, onto, self.grain.reached(onto, stated)))


@dataclass(frozen=True, kw_only=True)
class WithinReach(Lever):
    """Moves by a share of how far each person can go, which is the effort."""

    reaches: Sequence[Callable[[Columns], Stride]]
    """Down, and up."""

    def strides(self, people: Columns, starts: Vector) -> tuple[Stride, Stride]:
        down, up = (np.fmax(reach(people), 0) * self.conversion for reach in self.reaches)
        return down, up


@dataclass(frozen=True, kw_only=True)
class Category(Lever):
    """Moves by a switch. Its "effort" is the number of places to the new category, until it is `charged`."""

    switch_effort: float

    def stretched(self, factor: float) -> Self:
        return replace(self, switch_effort=self.switch_effort / factor)

    def bars(self, starts: Vector, efforts: Vector) -> Mask:
        return np.asarray((efforts != 0) & ~np.isin(starts + efforts, self.switches) & ~np.isnan(starts))

    def charged(self, efforts: Vector) -> Vector:
        return np.where(np.abs(efforts) > 0, self.switch_effort, efforts)

    def carried(self, start: Vector, end: Vector, onto: Vector) -> Vector:
        return np.where(end == start, onto, end)


@dataclass(frozen=True, kw_only=True)
class Indicators(Category):
    """A category that the file holds as columns of 0 and 1."""

    indicators: Mapping[str, int]
    """For each of those columns, the category at which it is 1."""

    @property
    def columns(self) -> list[str]:
        return [self.column, *self.indicators]

    def columns_at(self, values: Vector, people: Columns) -> dict[str, Vector]:
        flags = {
            name: np.where(np.isnan(values), people[name], values == it)
            for name, it in self.indicators.items()
        }
        return {self.column: values} | flags


@dataclass(frozen=True)
class Terms:
    """What holds for all of a setting's levers."""

    is_feasible: bool
    effort_limit: float
    is_in_raw_units: bool
    keeps_gaps: bool
    columns: Mapping[str, Row]
    """By name, each row of `data_columns`, with its row of `policy_scaling` if it has one."""

    linked: Sequence[str] = ()
    """The columns that a formula or rule reads, or that can be misreported. They move from real values."""


def make_lever(name: str, column_name: str, keys: Feature, seen_in: Grain | None, terms: Terms) -> Lever:
    """Make a lever from its keys in the study. `seen_in` are the steps in which a user's model sees it."""
    column, is_real_valued = terms.columns[column_name], keys.reach or column_name in terms.linked
    alike: dict[str, Any] = {"name": name, "column": column_name, "is_causal": keys.causal}
    alike |= {"is_misreport": name != column_name, "caught": getattr(keys, "caught", 0)}
    if not is_real_valued:
        alike["fill"] = np.nan if terms.keeps_gaps else column.get("fill", np.nan)
        alike["cap"] = _first(column.get("cap"), np.inf)
    levels = column["levels"]
    if keys.categorical:
        alike["switches"] = [levels.index(it) for it in destinations(name, keys, levels)]
        alike["switch_effort"] = keys.switch_effort
        flags = {
            it: levels.index(level) if level in levels else -1 for level, it in keys.indicators.items() if it
        }
        return Indicators(**alike, indicators=flags) if flags else Category(**alike)

    low, high = (0, len(levels) - 1) if levels else keys.bounds
    alike["low"], alike["high"] = (
        _first(low, column["least"], -np.inf),
        _first(high, column["greatest"], np.inf),
    )
    takes_fractions = keys.integer is False and not levels
    alike["grain"] = _grain(column, seen_in, bool(terms.is_feasible or keys.reach) and not takes_fractions)
    alike["unit"] = 1 if terms.is_in_raw_units else column["deviation"]
    if reach := keys.reach:
        reaches = [_reach(it, name, column_name, terms) for it in (reach.down, reach.up)]
        return WithinReach(
            **alike, reaches=reaches, least_effort=-bool(reach.down), most_effort=+bool(reach.up)
        )
    return Lever(
        **alike,
        is_cut=terms.is_feasible,
        conversion=keys.conversion or 1,
        least_effort=0 if keys.direction == "up" else -np.inf,
        most_effort=0 if keys.direction == "down" else np.inf,
        step_effort=terms.effort_limit if terms.is_feasible and not keys.conversion else None,
    )


def destinations(name: str, keys: Feature, levels: list[str]) -> list[str]:
    """List the categories that can be switched to."""
    by_key = {canonical(level): level for level in levels}
    for wanted in keys.to:
        if canonical(wanted) not in by_key:
            raise InputError(f"features.{name}.to: the data has no {wanted!r}. {suggestion(wanted, levels)}")
    return sorted({by_key[canonical(wanted)] for wanted in keys.to}) or levels


def _reach(distance: Distance, name: str, column: str, terms: Terms) -> Callable[[Columns], Stride]:
    if not isinstance(distance, str):
        return lambda _: distance
    if share := share_of(distance):
        return lambda people: share * np.abs(people[column])
    formula = BoundFormula(f"the reach of {name!r}", distance, terms.columns)
    return lambda people: formula(people, people)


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
