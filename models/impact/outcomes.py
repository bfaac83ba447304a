"""Says where a move takes each person, and what outcome to expect of them there."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Mask, Matrix
from models.impact.declined import Declined
from models.policy.network import log_odds, logistic
from models.policy.truth import Truth
from models.population import Population
from models.responders.game import Game
from models.responders.responder import Choice
from models.scores import as_judged, as_scored

NEAREST_TO_CERTAIN = 1e-6


@dataclass(frozen=True)
class Moved:
    """People after their moves."""

    values: Matrix
    """As the policy sees them."""

    scores: Matrix
    is_accepted: Mask
    labels: Matrix
    """The expected ones, from 0 for the unfavourable outcome to 1."""

    def columns(self) -> dict[str, Matrix | Mask]:
        return {"score_after": self.scores, "is_accepted_after": self.is_accepted, "label_after": self.labels}


@dataclass(frozen=True)
class Outcomes:
    """Starts from the real labels, and moves them as far as the truth `h` moves."""

    truth: Truth
    prior_logit: float
    """What makes a probability of an `h` that was trained with balanced classes."""

    declined: Declined

    def labels(self, people: Population) -> Matrix:
        """Give each label as 0 or 1, or the chance of a 1 where there is none."""
        labels = people.people["is_favourable"].cast(pl.Float64).to_numpy().copy()
        if (is_unknown := np.isnan(labels)).any():
            labels[is_unknown] = _chance(self.declined.logit(people.take(is_unknown)))
        return labels

    def after(self, game: Game, people: Population, choice: Choice) -> Moved:
        moves, values = game.moves, moved_values(game, people, choice)
        scores = game.scorer(values)
        # What the policy ignores or verifies still moves in truth, and from the person's own value.
        own, judged = game.scorer.holding({}).seen(people), self.truth.seen(people)
        improved = as_judged(moves, judged, own, moves.usable(own, choice.efforts) * moves.is_causal)
        labels, before = self.labels(people), self.truth.logit(judged)
        start = np.where(people.is_labelled, before + self.prior_logit, log_odds(labels))
        end = start + self.truth.logit(improved) - before
        return Moved(
            values, scores, game.scorer.accepts(scores), move_labels(labels, _chance(start), _chance(end))
        )


def moved_values(game: Game, people: Population, choice: Choice) -> Matrix:
    """Give the values that the policy sees after each person's move."""
    start = game.scorer.seen(people)
    return game.moves.apply(start, game.counted(as_scored(game, start, choice)))


def _chance(logits: Matrix) -> Matrix:
    return logistic(logits).clip(NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)


def prior_logit(labels: pl.Series) -> float:
    favourable = int(labels.sum())
    return math.log(favourable / (len(labels) - favourable))


def move_labels(labels: Matrix, before: Matrix, after: Matrix) -> Matrix:
    """Move labels whose chance goes from `before` to `after`. Nobody who improves is the worse for it."""
    gained = labels + (1 - labels) * (after - before) / (1 - before)
    return np.where(after >= before, gained, labels * after / before)
