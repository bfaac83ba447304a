"""A scorer is a policy `f`: it gives each person a score from 0 to 1, and accepts from a threshold."""

from abc import ABC, abstractmethod

import numpy as np

from models.frames import Mask, Matrix
from models.policy.network import Network
from models.policy.scaling import Scaling

TIE = 1e-12
"""A score this near to the threshold is on it. Whole points often are, but for rounding."""


class Scorer(ABC):
    """Takes values in the features' own units, with a column for each feature in the order of their names."""

    threshold: float

    step: float = 1.0
    """The effort over which a slope is measured, where there is no formula for it."""

    @abstractmethod
    def __call__(self, values: Matrix) -> Matrix: ...

    @abstractmethod
    def seen(self, stored: Matrix) -> Matrix:
        """Turn stored values, which may have gaps, into those that a move starts from."""

    def accepts(self, scores: Matrix) -> Mask:
        return scores >= self.threshold - TIE


class LinearScorer(Scorer):
    """A logistic regression, which is the fitted policy or a user's scorecard."""

    def __init__(self, network: Network, scaling: Scaling, threshold: float, is_capped: bool) -> None:
        self._network, self._scaling, self._is_capped = network, scaling, is_capped
        self.threshold = threshold

    def __call__(self, values: Matrix) -> Matrix:
        return self._network(self._scaling.standardise(values))

    def seen(self, stored: Matrix) -> Matrix:
        values = self._scaling.fill(stored)
        return self._scaling.cap(values) if self._is_capped else values

    def logit(self, values: Matrix) -> Matrix:
        return self._network.logit(self._scaling.standardise(values))

    def coefficients(self, features: list[str]) -> Matrix:
        """Give the logits that one of its own units adds, for each of these numeric features."""
        inputs = self._scaling.inputs
        weights = self._network.layers[0][1:, 0] / inputs["deviation"].to_numpy()
        by_name = dict(zip(inputs["feature"], weights, strict=True))
        return np.array([by_name[name] for name in features])
