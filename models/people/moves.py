"""How effort moves levers, and `apply`, which is the only function that changes a person.

A matrix here has a row for each person and a column for each lever. A lever whose value is a gap never moves.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from models.frames import Mask, Matrix, Places, Rows, Vector
from models.people.columns import Columns
from models.people.formulas import DerivedInputs
from models.people.grain import ROUNDING
from models.people.levers import Lever


class Levers(list[Lever]):
    """All that the people of one setting can move, with the misreports last."""

    def __init__(
        self, levers: Iterable[Lever], effort_limit: float, derived: DerivedInputs | None = None
    ) -> None:
        super().__init__(levers)
        self.effort_limit, self.derived = effort_limit, derived or DerivedInputs()
        self.names = [lever.name for lever in self]
        self.is_causal: Mask = np.array([lever.is_causal for lever in self])
        self.is_ordered: Mask = np.array([not lever.switches for lever in self])
        self.is_real: Mask = np.array([not lever.is_misreport for lever in self])
        self.is_listed: Mask = np.array([lever.is_listed for lever in self])
        self.has_reach: Mask = np.array([lever.has_reach for lever in self])
        self.caps: Vector = np.array([lever.cap for lever in self])

    @property
    def listed(self) -> "Levers":
        return Levers((lever for lever in self if lever.is_listed), self.effort_limit, self.derived)

    def charged(self, efforts: Matrix) -> Matrix:
        """Give the efforts that are paid for."""
        if self.is_ordered.all():
            return efforts
        return np.column_stack([lever.charged(own) for lever, own in zip(self, efforts.T, strict=True)])

    def length(self, efforts: Matrix) -> Vector:
        return np.asarray(np.linalg.norm(self.charged(efforts), axis=1))

    def is_within_limit(self, efforts: Matrix) -> Mask:
        """Say whose efforts keep to `effort_limit`, which holds for the levers that have no reach."""
        return self.length(efforts * ~self.has_reach) <= self.effort_limit + ROUNDING

    def changed(self, change: Callable[[Lever], Lever]) -> "Levers":
        return Levers(map(change, self), self.effort_limit, self.derived)

    def fed_by(self, name: str) -> set[str]:
        """Name the columns that a lever or an input sets, and all that follow from those."""
        return self.derived.fed_by(self[self.names.index(name)].columns if name in self.names else [name])

    def movers(self, people: Columns, are_capped: bool) -> "Movers":
        starts = np.column_stack(
            [np.where(np.isnan(people[it.column]), it.fill, people[it.column]) for it in self]
        )
        starts = np.minimum(starts, self.caps) if are_capped else starts
        pairs = [lever.strides(people, own) for lever, own in zip(self, starts.T, strict=True)]
        down, up = (
            np.column_stack(np.broadcast_arrays(*it)).astype(float) for it in zip(*pairs, strict=True)
        )
        origin = _Origin(people, starts, up if np.array_equal(down, up) else down, up)
        return Movers(self, origin, np.arange(len(starts)), starts)

    def efforts_to(self, people: Columns, aims: Matrix, otherwise: Matrix | float = 0) -> Matrix:
        """Find the effort that takes people from their values to their aims. With caps, both are capped."""
        movers, is_unnamed = self.movers(people, are_capped=True), np.isnan(aims)
        aims = np.minimum(aims, self.caps)
        if not self.is_real.all():  # a misreport is only what goes beyond the real move
            efforts = np.where(is_unnamed, otherwise, movers.towards(aims))
            real = movers.true_values(efforts)
            for number in np.flatnonzero(~self.is_real).tolist():
                true, starts, aim = real[:, number], movers.values[:, number], aims[:, number]
                beyond = aim - (true - starts) if self.is_ordered[number] else aim
                aims[:, number] = np.where(aim == true, np.nan, beyond)
        return np.where(is_unnamed, otherwise, movers.towards(aims))


@dataclass(frozen=True)
class _Origin:
    """People before any move. Strides that are the same for everyone have one row."""

    people: Columns
    starts: Matrix
    down: Matrix
    up: Matrix


@dataclass(frozen=True)
class Movers:
    """People, and where their levers now stand. A search lists one person many times, with other moves."""

    levers: Levers
    origin: _Origin
    rows: Places
    values: Matrix

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def people(self) -> Columns:
        return self.origin.people.take(self.rows)

    @property
    def starts(self) -> Matrix:
        return self.origin.starts[self.rows]

    def take(self, rows: Rows) -> Self:
        return replace(self, rows=self.rows[rows], values=self.values[rows])

    def at(self, values: Matrix) -> Self:
        return replace(self, values=values)

    def strides(self, ways: Matrix | int) -> Matrix:
        """Give how far a unit of effort moves each lever: down where `ways` is negative, and else up."""
        down, up = self._strides
        return up if down is up else np.where(np.less(ways, 0), down, up)

    def after(self, efforts: Matrix) -> Self:
        """Move each lever by its effort, or to the last whole step before that."""
        starts = np.asfortranarray(self.values)  # so that each lever lies together in memory
        ends = np.asfortranarray(starts + efforts * self.strides(efforts))
        for number, lever in enumerate(self.levers):
            ends[:, number] = lever.grain.reached(starts[:, number], ends[:, number])
        return self.at(ends)

    def towards(self, aims: Matrix) -> Matrix:
        """Find the effort that reaches each aim. It is 0 where there is none."""
        distances = np.nan_to_num(aims - self.values)
        return _share(distances, self.strides(distances), beyond=np.sign(distances))

    def usable(self, efforts: Matrix, within_bounds: bool = False) -> Matrix:
        """Give the effort that is really made. `within_bounds` cuts it even where moves are free."""
        usable = np.where(np.isnan(self.values), 0, efforts).copy(order="F")
        for number, lever in enumerate(self.levers):
            own = usable[:, number]
            if lever.is_cut:
                own[lever.bars(self.values[:, number], own)] = 0
                own = own.clip(lever.least_effort, lever.most_effort)
            if lever.is_cut or within_bounds:
                usable[:, number] = self._trimmed(number, own.clip(*self._room(number))) + 0.0
        return usable

    def true_values(self, efforts: Matrix) -> Matrix:
        """Give each lever's column as it really is after these efforts, which is without any misreport."""
        real = apply(self.after(self.usable(efforts)), self.levers.is_real)
        return np.column_stack([real[lever.column] for lever in self.levers])

    def is_out_of_range(self, efforts: Matrix) -> Mask:
        least, most = np.transpose([self._room(number) for number in range(len(self.levers))], (1, 2, 0))
        return np.asarray(((efforts < least - ROUNDING) | (efforts > most + ROUNDING)).any(axis=1))

    def is_wrong_way(self, efforts: Matrix) -> Mask:
        each = zip(self.levers, self.values.T, efforts.T, strict=True)
        return np.asarray(np.any([lever.bars(starts, own) for lever, starts, own in each], axis=0))

    @cached_property
    def _strides(self) -> tuple[Matrix, Matrix]:
        def own(strides: Matrix) -> Matrix:
            return np.broadcast_to(strides, self.values.shape) if len(strides) == 1 else strides[self.rows]

        up = own(self.origin.up)
        return up if self.origin.down is self.origin.up else own(self.origin.down), up

    def _room(self, number: int) -> tuple[Vector, Vector]:
        """Find the efforts that meet a lever's bounds. Whoever is beyond one already goes no further."""
        lever, starts, (down, up) = self.levers[number], self.values[:, number], self._strides
        below, above = np.fmin(lever.low - starts, 0), np.fmax(lever.high - starts, 0)
        return _share(below, down[:, number]), _share(above, up[:, number])

    def _trimmed(self, number: int, efforts: Vector) -> Vector:
        """Drop the part of each effort that goes beyond its last whole step, and so buys nothing."""
        grain, starts, (down, up) = self.levers[number].grain, self.values[:, number], self._strides
        if not grain.has_steps:
            return efforts
        strides = np.where(efforts < 0, down[:, number], up[:, number])
        return _share(np.nan_to_num(grain.reached(starts, starts + efforts * strides) - starts), strides)


def apply(movers: Movers, counted: Mask) -> Columns:
    """Give people's columns after their moves in the `counted` levers, with the derived inputs following.

    The policy counts every lever that it does not verify, and the truth only the causal ones. The person as
    they are has made every move but the misreports.
    """
    people, starts, excess = movers.people, movers.starts, {}
    changes: dict[str, Vector] = {}
    for number, lever in enumerate(movers.levers):
        start = starts[:, number]
        end = movers.values[:, number] if counted[number] else start
        if lever.column in changes:
            end = lever.carried(start, end, changes[lever.column])
        changes |= lever.columns_at(end, people)
        if lever.cap < np.inf:
            excess[lever.column] = np.fmax(start - lever.cap, 0)
    return replace(movers.levers.derived.follow(people, people.replacing(changes)), excess=excess)


def _share(distances: Matrix, strides: Matrix, beyond: Matrix | float = 0) -> Matrix:
    """Count strides. A reach may be none, and then the count is `beyond`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(strides > 0, distances / strides, beyond)
