"""Finds the efforts that take an input just past a cut, where levers reach that input through a formula.

A policy's cuts are alike for everyone in its inputs. A tree has some so close together that no scan would
land between them, so they are found there, and each person's way to them is worked out from the formulas.
"""

import numpy as np

from models.frames import Matrix, Places, Vector
from models.people.grain import Grain
from models.people.levers import Lever
from models.people.moves import Levers, Movers, apply
from models.responders.cuts import find_cuts
from models.responders.game import Game

FEW_VALUES = 20
"""A scan finds every value of such an input, and a model may have no answer between them."""

CUTS_A_PERSON, HALVINGS = 48, 16


class Crossings:
    def __init__(self, game: Game) -> None:
        """Find the cuts, by a game in which the inputs that levers feed are levers themselves."""
        fed = [game.levers.fed_by(game.levers.names[it]) for block in game.blocks for it in block]
        levers = [it for name in sorted(set().union(*fed)) if (it := _as_lever(name, game.witnesses[name]))]
        self._game, self._inputs = game, [it.name for it in levers]
        self._cuts = find_cuts(Game(game.policy, Levers(levers, np.inf), game.witnesses)) if levers else None

    def efforts(self, movers: Movers, block: list[int], ends: Matrix) -> Matrix:
        """Give efforts by person, cut and lever of the block. `ends` are the ends of each person's rays."""
        if self._cuts is None:
            return ends[:, :0]
        people, cuts = np.arange(len(movers))[:, None], self._cuts
        starts = self._values(movers)[:, None, cuts.numbers]
        rays = np.zeros((*ends.shape[:2], len(movers.levers)))
        rays[:, :, block] = ends
        reached = self._values(
            movers.take(people.repeat(ends.shape[1])).after(rays.reshape(-1, rays.shape[2]))
        )
        is_up = starts < cuts.above
        targets = np.where(is_up, cuts.above, cuts.below)
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = (targets - starts) / (reached.reshape(*ends.shape[:2], -1)[:, :, cuts.numbers] - starts)
        lengths = np.linalg.norm(ends, axis=2, keepdims=True)
        needed = np.where((shares > 0) & (shares <= 1), shares, np.inf) * np.where(lengths > 0, lengths, 1)
        promise = np.where(is_up[:, 0], cuts.rise, cuts.fall) / (needed.min(axis=1) + 1 / 4)
        top = np.argsort(-promise, axis=1, kind="stable")[:, :CUTS_A_PERSON]

        efforts = np.zeros((*top.shape, len(block)))
        rows, places = np.nonzero(promise[people, top] > 0)
        chosen = top[rows, places]
        efforts[rows, places] = self._just_past(
            movers.take(rows),
            rays[rows, needed.argmin(axis=1)[rows, chosen]],
            cuts.numbers[chosen],
            targets[rows, 0, chosen],
            np.where(is_up[rows, 0, chosen], 1, -1),
        )[:, block]
        return efforts

    def _just_past(self, movers: Movers, ends: Matrix, inputs: Places, aims: Vector, ways: Places) -> Matrix:
        """Shorten each effort by halves, for as long as its input gets to its aim."""
        shares = np.ones(len(ends))
        for step in 0.5 ** np.arange(1, HALVINGS + 1) if len(ends) else ():
            values = self._values(movers.after(ends * (shares - step)[:, None]))[np.arange(len(ends)), inputs]
            shares -= step * (ways * (values - aims) >= 0)
        return ends * shares[:, None]

    def _values(self, movers: Movers) -> Matrix:
        columns = apply(movers, self._game.is_counted)
        return np.column_stack([columns[name] for name in self._inputs])


def _as_lever(name: str, values: Vector) -> Lever | None:
    seen = np.unique(values[np.isfinite(values)])
    if len(seen) <= FEW_VALUES:
        return None
    grain = Grain(is_stepped=bool((seen == seen.round()).all()))
    return Lever(
        name=name, column=name, is_causal=False, grain=grain, low=seen[0], high=seen[-1], unit=seen.std()
    )
