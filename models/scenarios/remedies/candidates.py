"""Makes each remedy's policy, and gives it the threshold that keeps today's volume."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from models.frames import Mask, Vector
from models.people.columns import Columns
from models.people.moves import apply
from models.people.people import People
from models.policy.policy import Policy
from models.responders.game import Game
from models.responders.responder import Chooser, Responder
from models.responders.response import Response
from models.scenarios.adoption import MOST_PEOPLE
from models.scenarios.population import Population
from models.scenarios.remedies.refitting import Refitter
from models.scenarios.remedies.volume import Volume, scores_to_part
from models.study.impact import Verification

MOST_ROWS_TO_SEARCH = 2_000
"""Against a responder that searches a user's model, thresholds are set on so many training rows."""


@dataclass(frozen=True)
class Candidate:
    name: str
    game: Game
    """The policy that is deployed, which is the only one that people respond to."""

    round: int = 0
    is_refitted: bool = False
    folds: Sequence[Policy] = ()
    """For a model that may fit its own rows closely: for each fold of the training rows, a fit without it."""

    check_cost: float | None = None
    """If it verifies a lever, what that costs for each application."""


@dataclass(frozen=True)
class RemedyMaker:
    """Builds candidates against one responder, at one adoption."""

    whole: Population
    training: People
    """All who are not held out, labelled or not, since all of them are decided on."""

    typical: Mapping[str, float]
    """The value at which each input is held, if it is ignored."""

    responder: Responder
    share: float
    keeps_volume: bool = True
    """If not, every candidate keeps its threshold."""

    def verified(self, lever: str, keys: Verification) -> Candidate:
        game = replace(self.whole.game, verified={lever: keys.catch})
        return Candidate(f"verified:{lever}", game, check_cost=keys.cost)

    def ignored(self, name: str) -> Candidate:
        return Candidate(f"ignored:{name}", self._ignoring([name]))

    def causal_only(self, refit: Refitter) -> Candidate:
        game = self._ignoring([it.name for it in self.whole.game.levers.listed if not it.is_causal])
        people = self.training.labelled
        rows = _Rows(people, people.columns, self.whole.outcomes.labels(people), np.ones(len(people)))
        return self._refitted(Candidate("causal_only", game), refit, [rows])

    def retrained(self, refit: Refitter, rounds: int) -> Iterator[Candidate]:
        """Refit on the training rows as they respond to the round before, always from their own values."""
        last = Candidate("retrained", self.whole.game)
        for number in range(1, rounds + 1):
            rows = list(self._responded(replace(last.game, is_rough=True)))
            yield (last := self.at_volume(self._refitted(replace(last, round=number), refit, rows)))

    def at_volume(self, candidate: Candidate) -> Candidate:
        if not self.keeps_volume:
            return candidate
        game, people, (sample, wanted) = candidate.game, self.whole.people, self._sample
        volumes = [(self._volume(game, sample, candidate.folds), wanted)]
        if not self._is_searched:  # it would take as long again to break ties
            volumes.append((self._volume(game, people), self._volume_today(people)))

        def at(share_more: float) -> Game:
            aims = [(volume, today * (1 + share_more)) for volume, today in volumes]
            return replace(game, policy=game.policy.between(*scores_to_part(*aims[0], *aims[-1])))

        if not (self.responder.at_any_threshold and (game.caught * game.is_counted).any() and wanted):
            return replace(candidate, game=at(0))
        # Whoever moves only as far as they must has nothing to spare if they are caught, and fewer get in.
        first = at(0)
        counted, real = (
            self._volume(first, sample, (), choose).at(np.array([first.policy.threshold]))[0]
            for choose in (self.responder.at_any_threshold, self.responder.choose)
        )
        return replace(candidate, game=at((counted - real) / wanted))

    @cached_property
    def _sample(self) -> tuple[People, float]:
        """The training rows on which thresholds are set, and how many of them are accepted today."""
        most = MOST_ROWS_TO_SEARCH if self._is_searched else MOST_PEOPLE
        sample = self.training.first(most if self.responder.is_optimising else None)
        return sample, self._volume_today(sample)

    def _volume_today(self, people: People) -> float:
        return float(people.weights @ self.whole.game.policy.decide(people.columns).is_accepted)

    @property
    def _is_searched(self) -> bool:
        return self.responder.is_optimising and not self.whole.game.is_smooth

    def _volume(
        self, game: Game, people: People, folds: Sequence[Policy] = (), choose: Chooser | None = None
    ) -> Volume:
        """Score people before and after they respond.

        With `folds`, a person's own values are scored by the fit that never saw them. Where a move takes them
        is new to every fit, and was chosen for the deployed one, so that one scores it.
        """
        choose, adoption = (
            choose or self.responder.at_any_threshold or self.responder.choose,
            self.whole.adoption,
        )
        response = Response(game, game.movers(people.columns), choose(replace(game, is_rough=True), people))
        before = _out_of_fold(folds or [game.policy], people)
        is_moved = np.abs(response.after.values - response.before.values) > 0
        shares = adoption.share_of(people, self.share)
        scores, weights = [before], [1 - shares]
        for case, is_read in zip(
            response.cases, (game.is_heeded, game.is_heeded & game.is_sure), strict=False
        ):
            after = np.where(is_moved @ is_read, case.decision.standings, before)
            # Where only the rejected adopt, whoever is accepted at a threshold stays put.
            scores.append(np.maximum(before, after) if adoption.adopters == "rejected" else after)
            weights.append(shares * case.weights)
        return Volume(np.concatenate(scores), (np.array(weights) * people.weights).ravel())

    def _responded(self, game: Game) -> Iterator["_Rows"]:
        # Only the population needs to have money.
        whole, people = replace(self.whole, money=replace(self.whole.money, keys=None)), self.training
        is_adopter = whole.would_adopt(game, people)
        shares = np.where(is_adopter, whole.adoption.share_of(people, self.share), 0)
        yield _Rows(
            people,
            apply(game.movers(people.columns), game.is_counted),
            whole.outcomes.labels(people),
            1 - shares,
        )
        for adopters in islice(whole.responses(game, self.responder, people), 1):
            for case in adopters.response.cases:
                yield _Rows(
                    adopters.people, case.application, adopters.labels, shares[is_adopter] * case.weights
                )

    def _refitted(self, like: Candidate, refit: Refitter, parts: Sequence["_Rows"]) -> Candidate:
        columns = like.game.policy.seen(Columns.concat([it.columns for it in parts]))
        labels, weights = np.hstack([(it.labels, it.weights * it.people.weights) for it in parts])
        weights /= self.training.weights.mean()  # so that their unit does not change a model's penalty
        folds = np.concatenate([it.people.folds(refit.folds) for it in parts])

        def fitted(is_used: Mask) -> Policy:
            scorer = refit(columns.take(is_used), labels[is_used], weights[is_used])
            return replace(self.whole.game.policy, scorer=scorer, held=like.game.policy.held)

        others = (
            [fitted(folds != fold) for fold in range(refit.folds)]
            if refit.folds > 1 and self.keeps_volume
            else []
        )
        return replace(
            like, game=replace(like.game, policy=fitted(folds >= 0)), is_refitted=True, folds=others
        )

    def _ignoring(self, names: Sequence[str]) -> Game:
        """Hold every input that these feed. A lever that feeds no other, and no rule, is then of no use."""
        today, levers = self.whole.game, self.whole.game.levers
        fed = set().union(*map(levers.fed_by, names))
        policy = replace(today.policy, held={name: it for name, it in self.typical.items() if name in fed})
        return replace(today, policy=policy).only(
            np.array([not levers.fed_by(it) <= fed - policy.ruled for it in levers.names])
        )


@dataclass(frozen=True)
class _Rows:
    """People to fit on, as they are or after a move."""

    people: People
    columns: Columns
    labels: Vector
    weights: Vector


def _out_of_fold(folds: Sequence[Policy], people: People) -> Vector:
    scores, own = np.empty(len(people)), people.folds(len(folds))
    for fold, policy in enumerate(folds):
        scores[own == fold] = policy.decide(people.columns.take(own == fold)).standings
    return scores
