"""Makes each remedy's policy, and gives it the threshold that keeps today's volume."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from models.frames import Mask, Matrix
from models.impact.adoption import MOST_PEOPLE_TO_SEARCH, Adoption
from models.impact.outcomes import Outcomes
from models.population import Population
from models.remedies.refitting import Refitter
from models.remedies.volume import Volume, nearest_threshold, searched_threshold
from models.responders.game import Game
from models.responders.responder import PopulationResponder


@dataclass(frozen=True)
class Candidate:
    name: str
    game: Game
    round: int = 0
    folds: Sequence[Game] = ()
    """For a model that may fit its own rows closely: for each fold of the training rows, a fit without it."""

    def at(self, threshold: float) -> "Candidate":
        first, *folds = (replace(it, scorer=it.scorer.at(threshold)) for it in (self.game, *self.folds))
        return replace(self, game=first, folds=folds)

    def on_training(self, training: Population) -> Iterator[tuple[Game, Population]]:
        for fold, game in enumerate(self.folds or [self.game]):
            yield game, training.take(_fold_of(training, len(self.folds) or 1) == fold)


@dataclass(frozen=True)
class Workshop:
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
        moves = self.today.moves
        names = [
            name for name, is_causal in zip(moves.modifiable, moves.is_causal, strict=True) if not is_causal
        ]
        game = self._holding(self.today, names, typical)
        people = self.training.take(self.training.people["is_favourable"].is_not_null().to_numpy())
        rows = _Rows(
            people, game.scorer.seen(people), self.outcomes.labels(people), np.ones(len(people.values))
        )
        return self._refitted(Candidate("causal_only", game), refit, [rows])

    def retrained(self, refit: Refitter, rounds: int) -> Iterator[Candidate]:
        """Refit on the training rows as they respond to the round before, always from their own values."""
        last = Candidate("retrained", self.today)
        for number in range(1, rounds + 1):
            rows = [
                it for game, people in last.on_training(self.training) for it in self._responded(game, people)
            ]
            yield (last := self.at_volume(self._refitted(replace(last, round=number), refit, rows)))

    def at_volume(self, candidate: Candidate) -> Candidate:
        sample, wanted = self._sample

        def volume(tried: Candidate) -> Volume:
            return Volume.join([self._volume(game, people) for game, people in tried.on_training(sample)])

        if self.responder.knows_threshold:
            volume_at = cache(lambda threshold: volume(candidate.at(threshold)).at(np.array([threshold]))[0])
            scores = candidate.game.scorer(candidate.game.scorer.seen(sample))
            return candidate.at(searched_threshold(volume_at, wanted, scores))
        held_out = self._volume(candidate.game, self.population), self._accepted_today(self.population)
        return candidate.at(nearest_threshold(volume(candidate), wanted, *held_out))

    @cached_property
    def _sample(self) -> tuple[Population, int]:
        """The training rows on which thresholds are set, and how many of them are accepted today."""
        is_searched = self.responder.is_optimising and not self.today.has_formula
        sample = self.training.first(MOST_PEOPLE_TO_SEARCH if is_searched else None)
        return sample, self._accepted_today(sample)

    def _accepted_today(self, people: Population) -> int:
        return int(self.today.accepts(people).sum())

    def _volume(self, game: Game, people: Population) -> Volume:
        before, shares = game.scorer(game.scorer.seen(people)), self.adoption.share_of(people, self.share)
        after = self.outcomes.after(game, people, self.responder.choose(game, people)).scores
        if self.adoption.adopters == "rejected":  # whoever is accepted at a threshold stays put
            after = np.maximum(before, after)
        return Volume(np.concatenate([before, after]), np.concatenate([1 - shares, shares]))

    def _responded(self, game: Game, people: Population) -> Iterator["_Rows"]:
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

        def fitted(is_used: Mask) -> Game:
            scorer = refit(*(each[is_used] for each in rows))
            return replace(like.game, scorer=scorer.holding(like.game.scorer.held))

        others = [fitted(folds != fold) for fold in range(refit.folds)] if refit.folds > 1 else []
        return replace(like, game=fitted(folds >= 0), folds=others)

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


def _fold_of(people: Population, folds: int) -> Matrix:
    return people.people["record_number"].to_numpy() % folds
