"""Makes each remedy's policy, and gives it the threshold that keeps today's volume."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.frames import Mask, Matrix
from models.impact.adoption import MOST_PEOPLE, Adoption
from models.impact.outcomes import Outcomes, moved_values
from models.policy.scorer import Scorer
from models.population import Population
from models.remedies.refitting import Refitter
from models.remedies.volume import Volume, scores_to_part
from models.responders.game import Game
from models.responders.responder import PopulationResponder

MOST_ROWS_TO_SEARCH = 2_000
"""Against a responder that searches a user's model, thresholds are set on so many training rows."""


@dataclass(frozen=True)
class Candidate:
    name: str
    game: Game
    """The policy that is deployed, which is the only one that people respond to."""

    round: int = 0
    folds: Sequence[Scorer] = ()
    """For a model that may fit its own rows closely: for each fold of the training rows, a fit without it."""


@dataclass(frozen=True)
class RemedyMaker:
    """Builds candidates against one responder, at one adoption."""

    today: Game
    outcomes: Outcomes
    training: Population
    """All who are not held out, labelled or not, since all of them are decided on."""

    population: Population
    responder: PopulationResponder
    adoption: Adoption
    share: float

    def verified(self, feature: str) -> Candidate:
        return Candidate(f"verified:{feature}", self.today.without([feature]))

    def ignored(self, name: str, typical: Mapping[str, float]) -> Candidate:
        return Candidate(f"ignored:{name}", self._holding(self.today, [name], typical))

    def causal_only(self, refit: Refitter, typical: Mapping[str, float]) -> Candidate:
        game = self._holding(self.today, self.today.moves.non_causal, typical)
        people = self.training.labelled
        rows = _Rows(
            people, game.scorer.seen(people), self.outcomes.labels(people), np.ones(len(people.values))
        )
        return self._refitted(Candidate("causal_only", game), refit, [rows])

    def retrained(self, refit: Refitter, rounds: int) -> Iterator[Candidate]:
        """Refit on the training rows as they respond to the round before, always from their own values."""
        last = Candidate("retrained", self.today)
        for number in range(1, rounds + 1):
            rows = list(self._responded(replace(last.game, is_rough=True)))
            yield (last := self.at_volume(self._refitted(replace(last, round=number), refit, rows)))

    def at_volume(self, candidate: Candidate) -> Candidate:
        game, (sample, wanted) = candidate.game, self._sample
        training = self._volume(game, sample, candidate.folds), wanted
        if self._is_searched:  # it would take as long again to break ties
            scores = scores_to_part(*training, *training)
        else:
            scores = scores_to_part(
                *training, self._volume(game, self.population), self._accepted_today(self.population)
            )
        return replace(candidate, game=replace(game, scorer=game.scorer.between(*scores)))

    @cached_property
    def _sample(self) -> tuple[Population, int]:
        """The training rows on which thresholds are set, and how many of them are accepted today."""
        most = MOST_ROWS_TO_SEARCH if self._is_searched else MOST_PEOPLE
        sample = self.training.first(most if self.responder.is_optimising else None)
        return sample, self._accepted_today(sample)

    @property
    def _is_searched(self) -> bool:
        return self.responder.is_optimising and not self.today.is_linear

    def _accepted_today(self, people: Population) -> int:
        return int(self.today.accepts(people).sum())

    def _volume(self, game: Game, people: Population, folds: Sequence[Scorer] = ()) -> Volume:
        """Score people before and after they respond.

        With `folds`, a person's own values are scored by the fit that never saw them. Where a move takes them
        is new to every fit, and was chosen for the deployed one, so that one scores it.
        """
        choose = self.responder.at_any_threshold or self.responder.choose
        start, end = (
            game.scorer.seen(people),
            moved_values(game, people, choose(replace(game, is_rough=True), people)),
        )
        before = _out_of_fold(folds, people, start) if folds else game.scorer(start)
        after = np.where((np.abs(end - start) > 0).any(axis=1), game.scorer(end), before)
        if self.adoption.adopters == "rejected":  # whoever is accepted at a threshold stays put
            after = np.maximum(before, after)
        shares = self.adoption.share_of(people, self.share)
        return Volume(np.concatenate([before, after]), np.concatenate([1 - shares, shares]))

    def _responded(self, game: Game) -> Iterator["_Rows"]:
        people = self.training
        values = game.scorer.seen(people)
        is_adopter: Mask = self.adoption.would_adopt(game.scorer.accepts(game.scorer(values)))
        shares = self.adoption.share_of(people, self.share) * is_adopter
        yield _Rows(people, values, self.outcomes.labels(people), 1 - shares)
        if is_adopter.any():
            adopters = people.take(is_adopter)
            moved = self.outcomes.after(game, adopters, self.responder.among(game, people, is_adopter))
            yield _Rows(adopters, moved.values, moved.labels, shares[is_adopter])

    def _refitted(self, like: Candidate, refit: Refitter, parts: Sequence["_Rows"]) -> Candidate:
        rows = [
            np.concatenate([getattr(it, name) for it in parts]) for name in ("values", "labels", "weights")
        ]
        folds = np.concatenate([_fold_of(it.people, refit.folds) for it in parts])

        def fitted(is_used: Mask) -> Scorer:
            return refit(*(each[is_used] for each in rows)).holding(like.game.scorer.held)

        others = [fitted(folds != fold) for fold in range(refit.folds)] if refit.folds > 1 else []
        return replace(like, game=replace(like.game, scorer=fitted(folds >= 0)), folds=others)

    def _holding(self, game: Game, names: Sequence[str], typical: Mapping[str, float]) -> Game:
        held = {self.training.names.index(name): typical[name] for name in names}
        return replace(game, scorer=game.scorer.holding(held)).without(names)


@dataclass(frozen=True)
class _Rows:
    """People to fit on, as they are or after a move."""

    people: Population
    values: Matrix
    labels: Matrix
    weights: Matrix


def _out_of_fold(folds: Sequence[Scorer], people: Population, values: Matrix) -> Matrix:
    scores, own = np.empty(len(values)), _fold_of(people, len(folds))
    for fold, scorer in enumerate(folds):
        scores[own == fold] = scorer(values[own == fold])
    return scores


def _fold_of(people: Population, folds: int) -> Matrix:
    return people.people["record_number"].to_numpy() % folds
