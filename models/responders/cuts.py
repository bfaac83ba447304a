"""Finds the cuts of a policy, the values of a lever at which its score jumps, by asking it for scores.

The game's witnesses, each after a random move, are scored along a grid on each lever. Where a score changes
between two points, halving that interval either closes in on a cut, or shows the change to be smooth.
"""

from dataclasses import dataclass

import numpy as np

from models.frames import Matrix, Places
from models.people.moves import Movers
from models.responders.game import Game

WITNESS_CELLS, FEWEST_WITNESSES = 400, 16
"""With few levers, there is time for more witnesses."""

QUANTILES = np.linspace(0, 1, 48)
BEYOND = np.geomspace(0.1, 20, 8)
"""How far outside everyone's values the grid goes, in efforts."""

WIDTH = 1e-6
"""In efforts. A cut has been found once it lies in an interval this narrow."""

NOTICEABLE, SMOOTH_SHARE = 1e-9, 1 / 32
PASSES, ENOUGH_CUTS = 4, 600
"""A pass finds one cut in each interval, so further ones find those that lie close together."""


@dataclass(frozen=True)
class Cuts:
    numbers: Places
    """For each cut, its lever's number."""

    below: Matrix
    above: Matrix
    rise: Matrix
    """The mean log-odds that the witnesses gain by crossing it upwards, counting a loss as 0."""

    fall: Matrix
    is_partly_smooth: bool


def find_cuts(game: Game) -> Cuts:
    finder = _Finder(game, game.movers(game.witnesses))
    is_partly_smooth = finder.refine()
    for _ in range(PASSES - 1):
        if 0 < len(finder.intervals(are_narrow=True)) < ENOUGH_CUTS:
            finder.refine()
    starts = finder.intervals(are_narrow=True)
    jumps = finder.log_odds[starts + 1] - finder.log_odds[starts]
    rise, fall = (np.maximum(way * jumps, 0).mean(axis=1) for way in (1, -1))
    below, above = finder.points[starts], finder.points[starts + 1]
    return Cuts(finder.numbers[starts], below, above, rise, fall, is_partly_smooth)


class _Finder:
    """Holds the points so far, in order of lever and value, with every witness's log-odds at each."""

    def __init__(self, game: Game, movers: Movers) -> None:
        self._game, count = game, max(WITNESS_CELLS // game.is_movable.sum(), FEWEST_WITNESSES)
        people = movers.take(np.linspace(0, len(movers) - 1, count).astype(int))
        efforts = np.random.RandomState(0).normal(0, 0.7, people.values.shape)
        self._witnesses = people.after(game.allowed(people, efforts))
        self._is_whole = np.array([it.grain.is_stepped for it in game.levers])
        self._has_stops = np.array([bool(it.grain.stops) for it in game.levers])
        strides = np.array([it.stride for it in game.levers])
        self._widths = np.select([self._has_stops, self._is_whole], [np.inf, 1], WIDTH * strides)
        self.numbers, self.points, self.log_odds = np.empty(0, int), np.empty(0), np.empty((0, count))
        grids = {number: self._grid(movers, number) for number in np.flatnonzero(game.is_movable).tolist()}
        self._add(
            np.repeat(list(grids), list(map(len, grids.values()))), np.concatenate(list(grids.values()))
        )

    def intervals(self, are_narrow: bool) -> Places:
        """Find the points after which the score changes, within a narrow interval or a wide one."""
        changes = (np.diff(self.numbers) == 0) & (np.abs(np.diff(self.log_odds, axis=0)) > NOTICEABLE).any(
            axis=1
        )
        is_narrow = np.diff(self.points) <= self._widths[self.numbers[:-1]]
        return np.flatnonzero(changes & (is_narrow == are_narrow))

    def refine(self) -> bool:
        """Close in on each wide interval's largest jump, and say whether some lever is mostly smooth."""
        starts = self.intervals(are_narrow=False)
        numbers, ends = self.numbers[starts], np.stack([self.points[starts], self.points[starts + 1]])
        witnesses = np.abs(self.log_odds[starts + 1] - self.log_odds[starts]).argmax(axis=1)
        odds = np.stack([self.log_odds[starts, witnesses], self.log_odds[starts + 1, witnesses]])
        least, is_jump = SMOOTH_SHARE * np.abs(odds[1] - odds[0]), np.ones(len(starts), dtype=bool)

        def split(rows: Places, points: Matrix) -> None:
            found = self._probe(witnesses[rows], numbers[rows], points)
            side = 1 * (np.abs(found - odds[0, rows]) >= np.abs(odds[1, rows] - found))
            ends[side, rows], odds[side, rows] = points, found

        while len(rows := np.flatnonzero(is_jump & (ends[1] - ends[0] > self._widths[numbers]))):
            middle = ends[:, rows].mean(axis=0)
            middle = np.where(self._is_whole[numbers[rows]], np.floor(middle), middle)
            has_room = (ends[0, rows] < middle) & (middle < ends[1, rows])  # a float has only so many digits
            split(rows, middle)
            is_jump[rows] = has_room & (np.abs(odds[1, rows] - odds[0, rows]) > least[rows])
        # A card cuts at a round number, which a move may end on. So it matters which side that is on.
        edges, is_open = _roundest(*ends), is_jump & ~self._has_stops[numbers]
        if len(rows := np.flatnonzero(is_open & (ends[0] < edges) & (edges < ends[1]))):
            split(rows, edges[rows])
        self._add(np.tile(numbers[is_jump], 2), ends[:, is_jump].ravel())
        return bool((np.bincount(numbers, weights=np.where(is_jump, -1, 1)) > 0).any())

    def _grid(self, movers: Movers, number: int) -> Matrix:
        lever, known = movers.levers[number], movers.values[:, number]
        if stops := lever.grain.stops:
            return np.array(stops)
        if not len(known := known[~np.isnan(known)]):
            return known
        beyond = BEYOND * lever.stride
        grid = np.concatenate([known.min() - beyond, np.quantile(known, QUANTILES), known.max() + beyond])
        grid = grid.clip(lever.low, lever.high)
        return np.unique(grid.round() if self._is_whole[number] else grid)

    def _add(self, numbers: Places, points: Matrix) -> None:
        count = len(self._witnesses)
        found = self._probe(
            np.tile(np.arange(count), len(points)), numbers.repeat(count), points.repeat(count)
        )
        pairs = np.column_stack([np.r_[self.numbers, numbers], np.r_[self.points, points]])
        pairs, kept = np.unique(pairs, axis=0, return_index=True)
        self.numbers, self.points = pairs[:, 0].astype(int), pairs[:, 1]
        self.log_odds = np.vstack([self.log_odds, found.reshape(-1, count)])[kept]

    def _probe(self, witnesses: Places, numbers: Places, points: Matrix) -> Matrix:
        return self._game.log_odds_with(self._witnesses.take(witnesses), numbers, points)


def _roundest(lows: Matrix, highs: Matrix) -> Matrix:
    """Round the middle of each interval to digits that are too coarse to tell its ends apart."""
    digits = -np.ceil(np.log10(np.maximum(highs - lows, 1e-300))).astype(int)
    return np.array(list(map(round, ((lows + highs) / 2).tolist(), digits.tolist())), dtype=float)
