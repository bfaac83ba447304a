"""A setting's policy `f` and its truth `h`, as functions of an agent's values and efforts."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from models.frames import Frames, Matrix
from models.moves import Flags, Moves
from models.network import Network, capped, filled, standardise
from models.population import agent_values, feature_names
from models.study.policy import Policy

TIE = 1e-12
"""A score this near to the threshold is on it. Whole points often are, but for rounding."""


class Policies:
    """Values are in the features' own units, in the order of their names, with any gap filled."""

    def __init__(self, tables: Frames, own: Policy | None = None) -> None:
        self._tables, self._own = tables, own
        self._features, self._scaling = feature_names(tables), tables["policy_scaling"].sort("input_number")
        self._networks = {name: Network.from_frame(tables["policy_parameters"], name) for name in "fh"}
        self.moves = Moves(tables)
        self.threshold = own.cut if own else 0.5
        self.is_linear = own is None or own.kind == "scorecard"
        self.is_feasible: bool = tables["settings"]["is_feasible"].item()
        self.effort_limit: float = tables["settings"]["effort_limit"].item()

    @cached_property
    def agents(self) -> Matrix:
        return self.seen(agent_values(self._tables))

    def seen(self, values: Matrix) -> Matrix:
        """Stored values as `f` sees them. A user's own policy was not fitted on capped values."""
        values = filled(values, self._features, self._scaling)
        return values if self._own else capped(values, self._features, self._scaling)

    def f(self, values: Matrix, efforts: Matrix | None = None) -> Matrix:
        values = values if efforts is None else self.moves.apply(values, efforts)
        return self._networks["f"](self._inputs(values)) if self.is_linear else self._model(values)

    def h(self, values: Matrix, efforts: Matrix | None = None) -> Matrix:
        values = capped(values, self._features, self._scaling)
        return self._networks["h"](
            self._inputs(values if efforts is None else self.moves.apply(values, efforts))
        )

    def logit(self, values: Matrix) -> Matrix:
        """Of a linear `f`."""
        return self._networks["f"].logit(self._inputs(values))

    def accepts(self, scores: Matrix) -> Flags:
        return scores >= self.threshold - TIE

    def usable(self, values: Matrix, efforts: Matrix) -> Matrix:
        """The effort that is really made, and charged."""
        return self.moves.project(values, efforts) if self.is_feasible else efforts

    def slope(self, values: Matrix, nearness: float = 1) -> Matrix:
        """`w ⊙ g`: what a unit of effort on each feature gains each agent.

        For a linear `f` it is in logits, which point where `f`'s own gradient does and cannot underflow.
        For any other it is measured over the policy's step, divided by `nearness`.
        """
        if not self.is_linear:
            return self._finite_slope(values, nearness)
        weights = self._networks["f"].layers[0][1:, 0] / self._scaling["deviation"].to_numpy()
        by_name = dict(zip(self._scaling["feature"], weights, strict=True))
        slope = np.array([by_name[name] for name in self.moves.modifiable]) * self.moves.stride
        return np.tile(slope, (len(values), 1))

    def _finite_slope(self, values: Matrix, nearness: float) -> Matrix:
        """A central difference within the bounds, over a step that a tree's flat pieces do not hide."""
        moves, slopes = self.moves, []
        steps = moves.stride * (self._own.step if self._own else 1) / nearness
        steps = np.where(moves.is_integer, np.maximum(steps.round(), 1), steps)
        for number, column in enumerate(moves.columns):
            below, above = values.copy(), values.copy()
            below[:, column] = np.maximum(values[:, column] - steps[number], moves.low[number])
            above[:, column] = np.minimum(values[:, column] + steps[number], moves.high[number])
            span = (above[:, column] - below[:, column]) / moves.stride[number]
            slopes.append((self.f(above) - self.f(below)) / span)
        return np.column_stack(slopes)

    def _inputs(self, values: Matrix) -> Matrix:
        return standardise(values, self._features, self._scaling)

    @cached_property
    def _model(self) -> Callable[[Matrix], Matrix]:
        from models.own.model import Model  # pandas and scikit-learn are slow to import

        assert self._own
        return Model(self._own, self._tables["features"])
