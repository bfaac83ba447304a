"""People after a choice. Agents, the population, training rows and weak spots all respond through this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from models.frames import Matrix, Vector, to_long
from models.people.columns import Columns
from models.people.moves import Movers, apply
from models.policy.policy import Decision
from models.responders.game import Game
from models.responders.responder import Choice


@dataclass(frozen=True)
class Case:
    """One way in which applications are read, and how likely that is for each person."""

    application: Columns
    decision: Decision
    weights: Vector


@dataclass(frozen=True)
class Response:
    game: Game
    before: Movers
    choice: Choice

    @cached_property
    def efforts(self) -> Matrix:
        """The efforts that are made, and paid for."""
        return self.before.usable(self.choice.efforts)

    @cached_property
    def scored_efforts(self) -> Matrix:
        """The same as the policy sees them. A user's own sees no caps, so it gets an aim as it was named."""
        is_named = np.isfinite(self.game.levers.caps) & ~np.isnan(self.choice.aims)
        if not (self.game.policy.scorer.keys and is_named.any()):
            return self.efforts
        return self.before.usable(np.where(is_named, self.before.towards(self.choice.aims), self.efforts))

    @cached_property
    def after(self) -> Movers:
        return self.before.after(self.scored_efforts)

    @cached_property
    def application(self) -> Columns:
        return apply(self.after, self.game.is_counted)

    @cached_property
    def decision(self) -> Decision:
        return self.game.policy.decide(self.application)

    @cached_property
    def cases(self) -> list[Case]:
        """The application as it is sent and, if moves can be caught, as it is read once they are."""
        game, is_moved = self.game, self.efforts != 0
        if game.levers.is_real.all() and (game.is_sure == game.is_counted).all():
            return [Case(self.application, self.decision, np.ones(len(is_moved)))]
        passed = np.prod(1 - is_moved * game.caught * game.is_counted, axis=1)
        true = apply(self.after, game.is_sure)
        return [
            Case(self.application, self.decision, passed),
            Case(true, game.policy.decide(true), 1 - passed),
        ]

    @property
    def scores(self) -> Vector:
        """Each person's expected score."""
        return self.expected(lambda case: case.decision.scores)

    @property
    def acceptance(self) -> Vector:
        return self.expected(lambda case: case.decision.is_accepted.astype(float))

    def expected(self, figure: Callable[[Case], Vector]) -> Vector:
        return np.asarray(sum(case.weights * figure(case) for case in self.cases))

    def if_caught(self) -> dict[str, Any]:
        """Give the columns that say what becomes of whoever is caught. If nobody can be, there are none."""
        return {
            name: values
            for case in self.cases[1:]
            for name, values in (
                ("caught_share", case.weights),
                ("score_if_true", case.decision.scores),
                ("is_accepted_if_true", case.decision.is_accepted),
            )
        }

    @cached_property
    def causal_decision(self) -> Decision:
        """What the policy would decide, had only the causal moves been made."""
        return self.game.policy.decide(apply(self.after, self.game.levers.is_causal))

    @property
    def improved(self) -> Columns:
        """People as the truth sees them. What the policy ignores or verifies still moves there."""
        after = self.after if self.scored_efforts is self.efforts else self.before.after(self.efforts)
        return apply(after, self.game.levers.is_causal)

    @property
    def as_they_are(self) -> Columns:
        """People after every move but the misreports, which is what money goes by."""
        own, ends = self._own, self._ends
        is_cut = (own > self.before.values) & (ends != own)  # by a cap, from which the move started
        ends = np.where(is_cut, own + ends - self.before.values, ends)
        return apply(self.after.at(ends), self.game.levers.is_real)

    @property
    def as_stated(self) -> Columns:
        """What people say of themselves, whether or not they are believed."""
        return apply(self.after, np.ones(len(self.game.levers), dtype=bool))

    @property
    def _own(self) -> Matrix:
        people = self.before.people
        return np.column_stack([people[lever.column] for lever in self.game.levers])

    @property
    def _ends(self) -> Matrix:
        """Where each lever ends. One that stays put keeps its own value, uncapped and unfilled."""
        return np.where(np.abs(self.after.values - self.before.values) > 0, self.after.values, self._own)

    def moves(self, keys: pl.DataFrame) -> pl.DataFrame:
        """Lay out a row for each of `keys` and each lever."""
        levers, own, ends = self.game.levers, self._own, self._ends
        if not levers.is_real.all():  # a misreport goes from the true value, after any real move
            true, stated = apply(self.after, levers.is_real), self.as_stated
            for number in np.flatnonzero(~levers.is_real).tolist():
                own[:, number], ends[:, number] = true[levers[number].column], stated[levers[number].column]
        return to_long(
            keys, levers.names, effort=levers.charged(self.efforts), value_before=own, value_after=ends
        )
