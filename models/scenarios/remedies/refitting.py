"""Fits the setting's kind of model again, on rows whose labels may be expectations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from models.errors import InputError, first_line
from models.frames import Mask, Matrix
from models.people.columns import Columns
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.policy.scorer import LinearScorer, Scorer
from models.policy.user.model_scorer import ModelScorer

FOLDS = 3


@dataclass(frozen=True)
class Refitter:
    fit: Callable[[Columns, Mask, Matrix], Scorer]
    """Takes values, whether each row is favourable, and weights."""

    folds: int = 1
    """A model that may fit its own rows closely has its threshold set on scores from the other folds."""

    def __call__(self, values: Columns, labels: Matrix, weights: Matrix) -> Scorer:
        """Enter each row twice: as favourable with its label's share of its weight, and as unfavourable."""
        doubled = np.concatenate([weights * labels, weights * (1 - labels)])
        rows = np.flatnonzero(doubled > 0)
        return self.fit(values.take(rows % len(values)), rows < len(values), doubled[rows])


def find_refitter(scorer: Scorer, scaling: Scaling, prior: float) -> Refitter | None:
    """Find how to refit today's policy, if it can be. Its class weights leave out the `prior` share."""
    if isinstance(scorer, LinearScorer) and not scorer.keys:
        return _regression(scaling, prior)
    if isinstance(scorer, ModelScorer) and not scorer.is_in_points and not scorer.is_function:
        return _clone_of(scorer)
    return None


def _regression(scaling: Scaling, prior: float) -> Refitter:
    def fit(values: Columns, is_favourable: Mask, weights: Matrix) -> Scorer:
        model = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        weights = weights * 0.5 / np.where(is_favourable, prior, 1 - prior)
        model.fit(scaling.standardise(values), is_favourable, sample_weight=weights)
        return LinearScorer(Network([np.vstack([model.intercept_, model.coef_.T])]), None, scaling)

    return Refitter(fit)


def _clone_of(today: ModelScorer) -> Refitter | None:
    estimator = getattr(today.model, "best_estimator_", today.model)
    path, last = "", estimator
    while isinstance(last, Pipeline):
        path, last = f"{path}{last.steps[-1][0]}__", last.steps[-1][1]
    takes_weights = isinstance(last, BaseEstimator) and has_fit_parameter(last, "sample_weight")
    if not takes_weights or len(getattr(estimator, "classes_", ())) != 2:
        return None

    def fit(values: Columns, is_favourable: Mask, weights: Matrix) -> Scorer:
        # The classes keep their names, by which the estimator's own class weights know them.
        is_scored = is_favourable == today.keys.high_is_good
        labels = np.asarray(estimator.classes_)[
            np.where(is_scored, today.scored_class, 1 - today.scored_class)
        ]
        try:
            model = _seeded(clone(estimator)).fit(
                today.as_framed(today.rows(today.filled(values))), labels, **{f"{path}sample_weight": weights}
            )
        except Exception as error:  # it is the user's code
            raise InputError(f"{today.source}: cannot be fitted: {first_line(error)}") from error
        return today.with_model(model)

    return Refitter(fit, FOLDS)


def _seeded(estimator: Any) -> Any:
    unset = [key for key, it in estimator.get_params().items() if key.endswith("random_state") and it is None]
    return estimator.set_params(**dict.fromkeys(unset, 0))
