"""Fits the setting's kind of model again, on rows whose labels may be expectations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.frames import Mask, Matrix
from models.people.columns import Columns
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.policy.scorer import LinearScorer, Scorer


@dataclass(frozen=True)
class Refitter:
    fit: Callable[[Columns, Mask, Matrix], Scorer]
    """Takes values, whether each row is favourable, and weights."""

    folds: int = 1
    """A model that may fit its own rows closely has its threshold set on scores from the other folds."""

    draws_rows: bool = False
    """Whether rows are drawn by their weight, for a model that cannot be given weights."""

    def __call__(self, values: Columns, labels: Matrix, weights: Matrix) -> Scorer:
        """Enter each row twice: as favourable with its label's share of its weight, and as unfavourable."""
        doubled = np.concatenate([weights * labels, weights * (1 - labels)])
        if self.draws_rows:  # at even steps, so a row of whole weight is drawn just so often
            counts = np.diff(np.floor(doubled.cumsum() + 0.5), prepend=0).astype(int)
            rows = np.repeat(np.arange(len(doubled)), counts)
        else:
            rows = np.flatnonzero(doubled > 0)
        rows = rows[np.argsort(rows % len(values), kind="stable")]
        return self.fit(values.take(rows % len(values)), rows < len(values), doubled[rows])


def refit_regression(scaling: Scaling, prior: float) -> Refitter:
    """Refit the policy that Counterplay fitted. Its class weights leave out the `prior` share."""

    def fit(values: Columns, is_favourable: Mask, weights: Matrix) -> Scorer:
        model = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        weights = weights * 0.5 / np.where(is_favourable, prior, 1 - prior)
        model.fit(scaling.standardise(values), is_favourable, sample_weight=weights)
        return LinearScorer(Network([np.vstack([model.intercept_, model.coef_.T])]), None, scaling)

    return Refitter(fit)
