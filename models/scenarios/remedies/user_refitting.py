"""Refits a copy of a user's model, after proving that the copy learns what the model did."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn import config_context

from models.errors import InputError, first_line
from models.frames import Mask, Matrix
from models.people.columns import Columns
from models.people.people import People
from models.policy.scorer import Scorer
from models.policy.user.libraries.unfitted import takes_weights_throughout, unfitted
from models.policy.user.model_scorer import ModelScorer
from models.scenarios.remedies.refitting import Refitter

FOLDS = 3
LEAST_AGREEMENT = 0.8
"""As a rank correlation. A fit on the same rows reaches it, and a smooth one on another sample does too."""

DOUBT = 1e-4
"""The weight of each row's wrong label in the proof. A part that ignores weights sees only noise."""

ROWS_TO_COMPARE = 5000


def refit_user_model(today: ModelScorer, training: People, held_out: People) -> Refitter:
    """Find how to refit a saved model: with weights, or else on rows drawn by weight. Raises why not."""
    if (
        not hasattr(today.model, "fit")
        or not hasattr(today.model, "get_params")
        or today.keys.kind == "catboost"
    ):
        raise InputError("its file holds no recipe for fitting it. Save the classifier with skops or joblib")
    if today.is_in_points or today.keys.base_margin or len(today.predictor.classes) != 2:
        raise InputError(
            "only a model that gives the probability of one of two classes by itself is refitted"
        )
    labelled = training.labelled
    samples = [it.first(ROWS_TO_COMPARE).columns for it in (labelled, held_out)]
    with suppress(InputError):  # the weights may be all that is wrong
        if takes_weights_throughout(_unfitted(today)):
            return _proved(Refitter(_Copy(today, has_weights=True), FOLDS), today, labelled, samples)
    drawing = Refitter(_Copy(today, has_weights=False), FOLDS, draws_rows=True)
    return _proved(drawing, today, labelled, samples)


def _unfitted(today: ModelScorer) -> Any:
    try:
        return unfitted(today.model)
    except Exception as error:  # it is the user's code
        raise InputError(f"it cannot be copied: {first_line(error)}") from error


@dataclass(frozen=True)
class _Copy:
    today: ModelScorer
    has_weights: bool

    def __call__(self, values: Columns, is_favourable: Mask, weights: Matrix) -> Scorer:
        # The classes keep their names, by which the estimator's own class weights know them.
        today = self.today
        is_scored = is_favourable == today.keys.high_is_good
        places = np.where(is_scored, today.scored_class, 1 - today.scored_class)
        rows, labels = today.rows(today.filled(values)), np.asarray(today.predictor.classes)[places]
        try:
            with warnings.catch_warnings(action="ignore"):
                return today.with_model(self._fitted(today.as_framed(rows), labels, weights))
        except Exception as error:  # it is the user's code
            raise InputError(f"a copy cannot be fitted: {first_line(error).rstrip('.')}") from error

    def _fitted(self, rows: Any, labels: Any, weights: Matrix) -> Any:
        if not self.has_weights:
            return unfitted(self.today.model).fit(rows, labels)
        with config_context(enable_metadata_routing=True):
            return unfitted(self.today.model, is_weighted=True).fit(rows, labels, sample_weight=weights)


def _proved(refit: Refitter, today: Scorer, people: People, samples: list[Columns]) -> Refitter:
    """Refit on the unmoved rows, and then with the weights on the wrong labels."""
    labels = np.abs(people.records["is_favourable"].to_numpy() - DOUBT)
    weights, own = people.weights / people.weights.mean(), [today(it) for it in samples]

    def agreement(labels: Matrix) -> float:
        """Take the better sample, since either model may know one of them by heart."""
        copy = refit(people.columns, labels, weights)
        found = [0.0]
        for columns, scores in zip(samples, own, strict=True):
            # The held-out rows may have a category that the copy never saw, and scores may be constant.
            with suppress(InputError), warnings.catch_warnings(action="ignore"):
                found.append(spearmanr(copy(columns), scores).statistic)
        return float(np.nan_to_num(found).max())

    if (reached := agreement(labels)) < LEAST_AGREEMENT:
        raise InputError(
            f"a copy that is fitted on the unmoved training rows is not your model: their scores have a rank "
            f"correlation of {reached:.2f}, and {LEAST_AGREEMENT} is needed. Was yours fitted on other rows, "
            "or with arguments to `fit`?"
        )
    if agreement(1 - labels) >= LEAST_AGREEMENT:
        raise InputError("a copy gives the same scores whatever labels it is fitted on, so it learns nothing")
    return refit
