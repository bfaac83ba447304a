"""Says where a move takes each person, and what outcome to expect of them there."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Mask, Matrix
from models.policy.network import logistic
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
    prior_logit: float = 0
    """What makes a probability of an `h` that was trained with balanced classes."""

    def labels(self, people: Population) -> Matrix:
        """Give each label as 0 or 1, or the chance of a 1 where there is none."""
        known = people.people["is_favourable"].cast(pl.Float64).to_numpy()
        return np.where(np.isnan(known), self._chance(self.truth.seen(people)), known)

    def after(self, game: Game, people: Population, choice: Choice) -> Moved:
        moves, start = game.moves, game.scorer.seen(people)
        values = moves.apply(start, game.counted(as_scored(game, start, choice)))
        scores = game.scorer(values)
        # What the policy ignores or verifies still moves in truth, and from the person's own value.
        own, judged = game.scorer.holding({}).seen(people), self.truth.seen(people)
        improved = as_judged(moves, judged, own, moves.usable(own, choice.efforts) * moves.is_causal)
        labels = move_labels(self.labels(people), self._chance(judged), self._chance(improved))
        return Moved(values, scores, game.scorer.accepts(scores), labels)

    def _chance(self, values: Matrix) -> Matrix:
        chance = logistic(self.truth.logit(values) + self.prior_logit)
        return chance.clip(NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)


def prior_logit(labels: pl.Series) -> float:
    favourable = int(labels.sum())
    return math.log(favourable / (len(labels) - favourable))


def move_labels(labels: Matrix, before: Matrix, after: Matrix) -> Matrix:
    """Move labels whose chance goes from `before` to `after`. Nobody who improves is the worse for it."""
    gained = labels + (1 - labels) * (after - before) / (1 - before)
    return np.where(after >= before, gained, labels * after / before)
