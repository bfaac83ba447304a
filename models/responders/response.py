"""People after a choice. Agents, the population, training rows and weak spots all respond through this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.frames import Matrix, Vector, to_long
from models.people.columns import Columns
from models.people.moves import Movers, apply
from models.policy.policy import Decision
from models.responders.game import Game
from models.responders.responder import Choice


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
    def causal_decision(self) -> Decision:
        """What the policy would decide, had only the causal moves been made."""
        return self.game.policy.decide(apply(self.after, self.game.levers.is_causal))

    @property
    def improved(self) -> Columns:
        """People as the truth sees them. What the policy ignores or verifies still moves there."""
        after = self.after if self.scored_efforts is self.efforts else self.before.after(self.efforts)
        return apply(after, self.game.levers.is_causal)

    def moves(self, keys: pl.DataFrame) -> pl.DataFrame:
        """Lay out a row for each of `keys` and each lever. One that stays put keeps its own value."""
        levers, people = self.game.levers, self.before.people
        own: Vector = np.column_stack([people[name] for name in levers.names])
        ends = np.where(np.abs(self.after.values - self.before.values) > 0, self.after.values, own)
        return to_long(
            keys, levers.names, effort=levers.charged(self.efforts), value_before=own, value_after=ends
        )
