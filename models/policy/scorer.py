"""A scorer is the `f` of a policy: it gives each application a score from 0 to 1, where higher is better."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from models.frames import Vector
from models.people.columns import Columns
from models.policy.network import Network, logistic
from models.policy.scaling import Scaling
from models.study.policy import PolicyKeys

NEAREST_TO_SURE = 1e-12


class Scorer(ABC):
    def __init__(self, keys: PolicyKeys | None, scaling: Scaling) -> None:
        """Set up a scorer for a user's policy, or without `keys` for the fitted one."""
        self.keys, self._scaling = keys, scaling
        self.high_is_good = not keys or keys.high_is_good
        self.is_in_points = bool(keys and keys.points_to_double_odds)
        self.is_in_log_odds = bool(keys and keys.is_in_log_odds)
        self.is_probability = not (self.is_in_points or self.is_in_log_odds)

        self.step = keys.step if keys else 1.0
        """The effort over which a slope is measured, where there is no formula for it."""

    @abstractmethod
    def __call__(self, columns: Columns) -> Vector: ...

    @abstractmethod
    def own_scores(self, columns: Columns) -> Vector:
        """Score in the policy's own units, which may be points, or the chance of the bad outcome."""

    def takes_new_text(self, feature: str) -> bool:
        """Say whether it can be handed a text in this input that the stress test's rows do not have."""
        return False

    def to_own(self, score: float) -> float:
        own = score if self.high_is_good else 1 - score
        if not self.keys or self.is_probability:
            return own
        own = min(max(own, NEAREST_TO_SURE), 1 - NEAREST_TO_SURE)
        if not (doubling := self.keys.points_to_double_odds):
            return math.log(own / (1 - own))
        return self.keys.threshold + math.log2(own / (1 - own)) * doubling

    def restate(self, own_scores: Vector) -> Vector:
        """Turn the policy's own scores into `f`."""
        keys, scores = self.keys, own_scores
        if keys and keys.points_to_double_odds:
            scores = logistic((scores - keys.threshold) * math.log(2) / keys.points_to_double_odds)
        scores = logistic(scores) if self.is_in_log_odds else scores
        return scores if self.high_is_good else 1 - scores

    def opposite(self, own_scores: Vector) -> Vector:
        """Give the same scores for the other outcome. Points have none."""
        return 1 - own_scores if self.is_probability else -own_scores if self.is_in_log_odds else own_scores

    @property
    def unit(self) -> str:
        outcome = "favourable" if self.high_is_good else "unfavourable"
        measure = "log-odds" if self.is_in_log_odds else "probability"
        return "points" if self.is_in_points else f"{measure} of the {outcome} outcome"


class LinearScorer(Scorer):
    """A logistic regression, which is the fitted policy or a user's coefficients."""

    def __init__(self, network: Network, keys: PolicyKeys | None, scaling: Scaling) -> None:
        super().__init__(keys, scaling)
        self._network = network

    def __call__(self, columns: Columns) -> Vector:
        return logistic(self.logit(columns))

    def own_scores(self, columns: Columns) -> Vector:
        logit = self.logit(columns) * (1 if self.high_is_good else -1)
        if self.keys and self.keys.points_to_double_odds:
            return self.keys.threshold + logit * self.keys.points_to_double_odds / math.log(2)
        return logit if self.is_in_log_odds else logistic(logit)

    def logit(self, columns: Columns) -> Vector:
        """Give the log-odds. A user's coefficients were not fitted on capped values, and see none."""
        return self._network.logit(self._scaling.standardise(columns, is_capped=not self.keys))

    @property
    def has_caps(self) -> bool:
        return not self.keys and bool(self._scaling.inputs["cap"].count())

    def coefficients(self) -> dict[str, float]:
        """Give the logits that one of its own units adds, for each numeric input."""
        inputs = self._scaling.inputs
        return dict(
            zip(
                inputs["feature"],
                self._network.layers[0][1:, 0] / inputs["deviation"].to_numpy(),
                strict=True,
            )
        )


@dataclass(frozen=True)
class Usage:
    """What trying a user's policy has shown of how they use it."""

    forms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By feature, how it takes the column."""

    trees: int | None = None


class UserScorer(Scorer):
    """A user's model, function or points card, which sees each cell as their file spells it."""

    keys: PolicyKeys

    def __init__(self, keys: PolicyKeys, usage: Usage, scaling: Scaling, keeps_gaps: bool) -> None:
        super().__init__(keys, scaling)
        self._keeps_gaps = keeps_gaps
        self.use(usage)

    def use(self, usage: Usage) -> None:
        self.usage = usage

    @abstractmethod
    def questions(self, values: Columns) -> list[str]:
        """Ask what neither its file nor the study says, and these people's scores depend on."""

    def __call__(self, columns: Columns) -> Vector:
        return self.restate(self.own_scores(columns)) if len(columns) else np.empty(0)

    def filled(self, columns: Columns) -> Columns:
        return columns if self._keeps_gaps else self._scaling.fill(columns)
