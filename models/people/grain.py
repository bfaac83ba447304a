"""The steps in which a feature moves: any fraction, whole numbers, or a few known values."""

from dataclasses import dataclass

import numpy as np

from models.frames import Vector

ROUNDING = 1e-9
"""A move this near to a whole step or to a bound has reached it."""

DIGITS = 12
"""A move to 0.3 arrives there but for rounding, which a tree's cut or a bin's edge would notice."""


@dataclass(frozen=True)
class Grain:
    """How finely one feature moves, in the data or for a user's model. A move ends on a step it paid for."""

    is_stepped: bool = False
    """Whether it moves only by whole numbers."""

    stops: list[float] | None = None
    """In order, the only values that it takes, if it takes only some."""

    is_rounded: bool = False
    """Whether a move ends on `DIGITS` digits. A linear policy needs no such care."""

    @property
    def has_steps(self) -> bool:
        return self.is_stepped or bool(self.stops)

    @property
    def widest_step(self) -> float:
        return float(max(np.diff(self.stops or [0, 1]), default=0))

    def reached(self, start: Vector, end: Vector) -> Vector:
        """Find the last step on the way from each start to its end."""
        if self.stops:
            below, above = self._stops_around(end, counts_own=True)
            last = np.where(end > start, np.maximum(below, start), np.minimum(above, start))
            # Someone who starts beyond the outermost stop may not get as far as that.
            return np.where(np.abs(last - start) <= np.abs(end - start) + 2 * ROUNDING, last, start)
        if self.is_stepped:
            steps: Vector = np.trunc(end - start + np.sign(end - start) * ROUNDING)
            return start + steps
        if not self.is_rounded:
            return end
        size = np.maximum(np.maximum(np.abs(start), np.abs(end)), 1e-200)
        scale = 10 ** np.clip(DIGITS - np.ceil(np.log10(size)), 0, None)
        return np.where(end == start, start, np.round(end * scale) / scale)

    def step_from(self, start: Vector, way: Vector | int) -> Vector:
        """Measure the next step up where `way` is 1, and down where it is -1. It is 0 past the last one."""
        if not self.stops:
            return np.ones_like(start)
        below, above = self._stops_around(start, counts_own=False)
        return np.asarray(np.fmax(np.where(np.greater(way, 0), above - start, start - below), 0))

    def covering(self, start: Vector, end: Vector) -> Vector:
        """Find the first step that gets from each start as far as its end."""
        if not self.has_steps:
            return end
        last, way = self.reached(start, end), np.sign(end - start)
        return np.where(way * (end - last) > ROUNDING, last + way * self.step_from(last, way), last)

    def neighbours(self, start: Vector, distance: Vector | float) -> tuple[Vector, Vector]:
        """Find a value below each and one above, about this far off, that the model can tell from it."""
        if not self.stops:
            distance = np.maximum(np.round(distance), 1) if self.is_stepped else distance
            return start - distance, start + distance
        stops = np.array(self.stops)
        count = np.maximum(np.round(distance / np.diff(stops).mean()), 1).astype(int) if len(stops) > 1 else 0
        place = np.searchsorted(stops, start)
        return stops.take(place - count, mode="clip"), stops.take(place + count, mode="clip")

    def _stops_around(self, values: Vector, counts_own: bool) -> tuple[Vector, Vector]:
        """Find the nearest stop under each value, and over it. One that it stands on may count as both."""
        stops = np.array(self.stops)
        first = np.searchsorted(stops, values - ROUNDING)
        last = np.searchsorted(stops, values + ROUNDING, "right") - 1
        below, above = (last, first) if counts_own else (first - 1, last + 1)
        return stops.take(below, mode="clip"), stops.take(above, mode="clip")
