"""Infers the outcomes of people without a label, who in a lender's file are the declined.

The labelled are those whom a policy liked, so a model of all the inputs flatters the others. The trend of
the outcome with the policy's own score carries further past the threshold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.frames import Matrix
from models.people.people import People
from models.policy.network import log_odds
from models.policy.scorer import Scorer

FEWEST_HELD_OUT_OF_A_LABEL = 50
SUREST_SCORE = 1e-4
"""A score of 0 or 1, which a forest may give, would rule the regression."""


@dataclass(frozen=True)
class Declined:
    scorer: Scorer
    """Today's policy."""

    everyone: Callable[[], People]

    def logit(self, people: People) -> Matrix:
        """Give the log-odds of the favourable outcome."""
        intercept, slope = self._trend
        return intercept + slope * self._log_odds(people)

    @cached_property
    def _trend(self) -> tuple[float, float]:
        """Regress the label on the policy's log-odds. A lower score is never taken for a better outcome."""
        from sklearn.linear_model import LogisticRegression  # scikit-learn is slow to import

        people = self._fair_rows(self.everyone().labelled)
        labels, odds = people.records["is_favourable"].to_numpy(), self._log_odds(people)
        weights = people.weights / people.weights.mean()
        model = LogisticRegression(C=1e4, solver="newton-cholesky").fit(odds[:, None], labels, weights)
        if (slope := float(model.coef_[0, 0])) <= 0:
            return float(log_odds(np.array(np.average(labels, weights=weights)))), 0
        return float(model.intercept_[0]), slope

    def _fair_rows(self, labelled: People) -> People:
        """Leave out the rows that a user's model may know by heart, if the `holdout` leaves enough."""
        if not (self.scorer.keys and self.scorer.keys.kind not in ("scorecard", "points")):
            return labelled
        unseen = labelled.take(labelled.records["is_held_out"].fill_null(False).to_numpy())
        favourable = int(unseen.records["is_favourable"].sum())
        return unseen if min(favourable, len(unseen) - favourable) >= FEWEST_HELD_OUT_OF_A_LABEL else labelled

    def _log_odds(self, people: People) -> Matrix:
        return log_odds(self.scorer(people.columns).clip(SUREST_SCORE, 1 - SUREST_SCORE))
