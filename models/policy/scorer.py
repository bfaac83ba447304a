"""A scorer is a policy `f`: it gives each person a score from 0 to 1, and accepts from a threshold."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from typing import Self

import numpy as np

from models.frames import Mask, Matrix
from models.policy.network import Network, logistic
from models.policy.scaling import Scaling
from models.population import Population
from models.study.policy import Policy

TIE = 1e-12
"""A score this near to the threshold is on it. Whole points often are, but for rounding."""


class Scorer(ABC):
    """Takes values in the features' own units, with a column for each feature in the order of their names."""

    def __init__(self, policy: Policy | None, scaling: Scaling, keeps_gaps: bool) -> None:
        """Set up a scorer for a user's policy, or without one for the fitted policy."""
        self.policy, self._scaling, self._keeps_gaps = policy, scaling, keeps_gaps
        self.threshold = policy.cut if policy else 0.5

        self.step = policy.step if policy else 1.0
        """The effort over which a slope is measured, where there is no formula for it."""

        self.held: Mapping[int, float] = {}
        """By column, the value that it takes everyone to have."""

    @abstractmethod
    def __call__(self, values: Matrix) -> Matrix: ...

    @abstractmethod
    def own_scores(self, values: Matrix) -> Matrix:
        """Score in the policy's own units, which may be points, or the chance of the bad outcome."""

    def seen(self, people: Population) -> Matrix:
        """Give the values that a move starts from. A gap that is kept is NaN."""
        values = people.values if self._keeps_gaps else self._scaling.fill(people.values)
        if self.held:
            values = values.copy()
            values[:, list(self.held)] = list(self.held.values())
        return values

    def holding(self, held: Mapping[int, float]) -> Self:
        other = copy(self)
        other.held = held
        return other

    def at(self, threshold: float) -> Self:
        other = copy(self)
        other.threshold = threshold
        return other

    def accepts(self, scores: Matrix) -> Mask:
        return scores >= self.threshold - TIE

    @property
    def is_in_points(self) -> bool:
        return bool(self.policy and self.policy.points_to_double_odds)

    @property
    def own_threshold(self) -> float:
        """The threshold in the policy's own units."""
        return round(self._to_own(self.threshold), 6 if self.is_in_points else 12)

    @property
    def rule(self) -> str:
        """Who is accepted, in the policy's own terms and with all the threshold's digits."""
        is_of_good = not self.policy or self.policy.high_is_good
        name = "points" if self.is_in_points else "score" if is_of_good else "risk"
        return (
            f"{name} {'≥' if is_of_good else '≤'} {np.format_float_positional(self.own_threshold, trim='-')}"
        )

    def between(self, rejected: float, accepted: float) -> Self:
        """Set a threshold that parts two scores: the present one, or else one with few digits."""
        own = self._to_own(accepted)
        rounded = [
            way(own * 10**digits) / 10**digits for digits in range(13) for way in (math.floor, math.ceil)
        ]
        for threshold in (self.threshold, *self.restate(np.array(rounded)).tolist()):
            if rejected < threshold - TIE <= accepted:
                return self.at(threshold)
        return self.at(accepted)

    def _to_own(self, score: float) -> float:
        policy = self.policy
        own = score if not policy or policy.high_is_good else 1 - score
        if not (policy and policy.points_to_double_odds):
            return own
        own = min(max(own, TIE), 1 - TIE)
        return policy.threshold + math.log2(own / (1 - own)) * policy.points_to_double_odds

    def restate(self, own_scores: Matrix) -> Matrix:
        """Turn the policy's own scores into `f`."""
        policy, scores = self.policy, own_scores
        if policy and policy.points_to_double_odds:
            scores = logistic((scores - policy.threshold) * math.log(2) / policy.points_to_double_odds)
        return scores if not policy or policy.high_is_good else 1 - scores

    @property
    def unit(self) -> str:
        if self.is_in_points:
            return "points"
        is_of_good = not self.policy or self.policy.high_is_good
        return f"probability of the {'favourable' if is_of_good else 'unfavourable'} outcome"


class LinearScorer(Scorer):
    """A logistic regression, which is the fitted policy or a user's coefficients."""

    def __init__(self, network: Network, policy: Policy | None, scaling: Scaling, keeps_gaps: bool) -> None:
        super().__init__(policy, scaling, keeps_gaps)
        self._network = network

    def __call__(self, values: Matrix) -> Matrix:
        return logistic(self.logit(values))

    def own_scores(self, values: Matrix) -> Matrix:
        policy = self.policy
        logit = self.logit(values) * (-1 if policy and not policy.high_is_good else 1)
        if policy and policy.points_to_double_odds:
            return policy.threshold + logit * policy.points_to_double_odds / math.log(2)
        return logistic(logit)

    def seen(self, people: Population) -> Matrix:
        """Cap the values too, unless the policy is the user's, which was not fitted on capped ones."""
        values = super().seen(people)
        return values if self.policy else self._scaling.cap(values)

    def with_network(self, network: Network) -> "LinearScorer":
        return LinearScorer(network, self.policy, self._scaling, self._keeps_gaps)

    def logit(self, values: Matrix) -> Matrix:
        filled = self._scaling.fill(values) if self._keeps_gaps else values
        return self._network.logit(self._scaling.standardise(filled))

    def coefficients(self, features: list[str]) -> Matrix:
        """Give the logits that one of its own units adds, for each of these numeric features."""
        inputs = self._scaling.inputs
        weights = self._network.layers[0][1:, 0] / inputs["deviation"].to_numpy()
        by_name = dict(zip(inputs["feature"], weights, strict=True))
        return np.array([by_name.get(name, 0) for name in features])


class UserScorer(Scorer):
    """A user's model, function or points card, which sees each cell as their file spells it.

    Its values have a second set of columns, with the number of each cell's spelling. No move changes those.
    """

    policy: Policy

    def __call__(self, values: Matrix) -> Matrix:
        return self.restate(self.own_scores(values)) if len(values) else np.empty(0)

    def seen(self, people: Population) -> Matrix:
        assert people.spellings is not None
        return np.hstack([super().seen(people), people.spellings])
