"""The two signs of gaming. Each says which cell an application is counted in, and what is tested of those."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, Protocol

import numpy as np

from models.frames import Mask, Places, Vector
from models.monitoring.applications import Applications
from models.monitoring.contrast import Contrast, Tally
from models.monitoring.percentiles import BINS, NO_BIN, Percentiles
from models.policy.policy import Decision
from models.responders.response import Response

OUTSIDE = -1
WINDOW, MOST_OF_A_SIDE = 25, 0.75
"""Bunching is looked for within so many percentiles of the threshold, but not in a side's outer tail."""

NEARNESS_EDGES, WAIT_EDGES = (NO_BIN + 1, -30, -15, -7, -3), (31, 92, 184)
"""Returners are compared with those who fell short by as many percentiles, and waited as many days."""


class Signal(Protocol):
    name: ClassVar[str]

    @property
    def contrast(self) -> Contrast: ...

    def cells(self, period: Applications, rows: Places, decision: Decision) -> Places:
        """Give the cell of each of these rows if it is decided so, or `OUTSIDE`."""


@dataclass(frozen=True)
class Bunching:
    """A step or a pile at the threshold in the density of scores."""

    name: ClassVar[str] = "bunching"
    percentiles: Percentiles
    shares: Vector
    """The baseline's, in each of `BINS`."""

    @property
    def contrast(self) -> Contrast:
        # On the normal scale a shift or a stretch of the scores is a parabola, and leaves no false step.
        middles = (np.cumsum(self.shares) - self.shares / 2)[self._window - BINS[0]].clip(0.001, 0.999)
        place = np.array([NormalDist().inv_cdf(it) for it in middles])
        signs = {"step": 1.0 * (self._window >= 0), "pile": 1.0 * (self._window == 0)}
        return Contrast(np.column_stack([place**0, place, place**2]), signs)

    def cells(self, period: Applications, rows: Places, decision: Decision) -> Places:
        bins = self.percentiles.bins(decision)
        return np.where(np.isin(bins, self._window), bins - self._window[0], OUTSIDE)

    @property
    def _window(self) -> Places:
        sides = 100 * MOST_OF_A_SIDE * np.array([self.shares[BINS < 0].sum(), self.shares[BINS >= 0].sum()])
        below, above = np.ceil(sides.round(6)).clip(1, WINDOW).astype(int)
        return np.arange(-below, above)


@dataclass(frozen=True)
class Returners:
    """More of the rejected get in when they apply again."""

    name: ClassVar[str] = "returners"
    percentiles: Percentiles

    @property
    def contrast(self) -> Contrast:
        strata = (len(NEARNESS_EDGES) + 1) * (len(WAIT_EDGES) + 1)
        return Contrast(np.eye(strata).repeat(2, axis=0), {"step": np.tile([0.0, 1.0], strata)})

    def cells(self, period: Applications, rows: Places, decision: Decision) -> Places:
        nearness = np.digitize(self.percentiles.bins(period.previous_decision), NEARNESS_EDGES)
        strata = np.full(len(period.people), OUTSIDE)
        strata[period.returners] = nearness * (len(WAIT_EDGES) + 1) + np.digitize(period.waits, WAIT_EDGES)
        return np.where(strata[rows] == OUTSIDE, OUTSIDE, 2 * strata[rows] + decision.is_accepted)


@dataclass(frozen=True)
class Planting:
    """What each responder would have had a sample of a period's would-be adopters do."""

    rows: Places
    factor: float
    """How many times its own weight each of them stands for."""

    responses: Mapping[str, Response]


def is_counted(signal: Signal, period: Applications) -> Mask:
    return np.asarray(signal.cells(period, np.arange(len(period.people)), period.decision) != OUTSIDE)


def tally(signal: Signal, period: Applications, planting: Planting) -> Tally:
    weights, counted, size = period.people.weights, is_counted(signal, period), len(signal.contrast.smooth)
    weights = weights * period.people.worth(counted) / (weights[counted].sum() or 1)

    def count(rows: Places, decision: Decision, chances: Vector | float = 1) -> Vector:
        cells = signal.cells(period, rows, decision)
        is_inside = cells != OUTSIDE
        return np.bincount(cells[is_inside], (weights[rows] * chances)[is_inside], size).astype(float)

    before = count(planting.rows, period.decision.take(planting.rows))
    changes = {
        name: planting.factor
        * (sum(count(planting.rows, it.decision, it.weights) for it in response.cases) - before)
        for name, response in planting.responses.items()
    }
    return Tally(count(np.arange(len(weights)), period.decision), changes)
