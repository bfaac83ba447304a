"""What every responder is, and what the views need to know about each kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from models.frames import Mask, Matrix
from models.population import Population
from models.responders.game import Game


@dataclass(frozen=True)
class Kind:
    """The columns of the `responders` table."""

    responder_kind: str
    kind_number: int
    has_repeats: bool = False
    may_lack_agents: bool = False
    has_calls: bool = False


THEORY = Kind("theory", 1)
PUBLISHED = Kind("published", 2)
ADVISOR = Kind("llm", 3, has_repeats=True, may_lack_agents=True, has_calls=True)
FUNCTION = Kind("function", 4)
LEARNED = "learned"
"""The kind of a responder that extends an advisor, and the prefix of its name. It has no agents."""


@dataclass(frozen=True)
class Responder:
    """One who can answer for any agent at once. An advisor cannot, and its efforts come from its replies."""

    name: str
    kind: Kind
    respond: Callable[[Game, Matrix], Matrix]
    """Gives an effort for each row of values and each modifiable feature."""


@dataclass(frozen=True)
class Choice:
    """What people set out to do, with a column for each modifiable feature."""

    efforts: Matrix
    """As chosen, before any bound."""

    aims: Matrix
    """The values that were named, and NaN where none was."""

    @classmethod
    def of_efforts(cls, efforts: Matrix) -> Self:
        return cls(efforts, np.broadcast_to(np.nan, efforts.shape))


Chooser = Callable[[Game, Population], Choice]


@dataclass(frozen=True)
class PopulationResponder:
    """A responder of any kind, as it answers for people who need not be agents, under any policy."""

    name: str
    kind: str
    choose: Chooser
    replicates: Sequence[Chooser] = ()
    """If it is learned: what it would be, had other agents been asked."""

    is_optimising: bool = False
    at_any_threshold: Chooser | None = None
    """If its moves depend on the threshold: other moves, which get the same people in at every one."""

    def among(self, game: Game, people: Population, is_adopter: Mask, replicate: int = 0) -> Choice:
        """Choose for the adopters. A user's function sees the others too, as it may compare people."""
        choose = [self.choose, *self.replicates][replicate]
        if self.kind != FUNCTION.responder_kind:
            return choose(game, people.take(is_adopter))
        everyones = choose(game, people)
        return Choice(everyones.efforts[is_adopter], everyones.aims[is_adopter])
