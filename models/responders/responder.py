"""What every responder is, and what the views need to know about each kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from models.frames import Mask, Matrix, Row, Rows
from models.people.moves import Movers
from models.people.people import People
from models.responders.game import Game


class ResponderKind(StrEnum):
    THEORY = "theory"
    PUBLISHED = "published"
    ADVISOR = "llm"
    FUNCTION = "function"
    LEARNED = "learned"
    """It extends an advisor to people who were not asked, and has no agents."""

    OBSERVED = "observed"
    """What a monitored setting's returners really did."""

    @property
    def row(self) -> Row:
        """Its columns in the table `responders`."""
        of_advisors = dict.fromkeys(("has_repeats", "may_lack_agents", "has_calls"), self is self.ADVISOR)
        return {"responder_kind": self.value, "kind_number": [*ResponderKind].index(self) + 1} | of_advisors


@dataclass(frozen=True)
class Choice:
    """What people set out to do, with a row for each and a column for each lever."""

    efforts: Matrix
    """As chosen, before any bound."""

    aims: Matrix
    """The values that were named, and NaN where none was."""

    @classmethod
    def of_efforts(cls, efforts: Matrix) -> Self:
        return cls(efforts, np.broadcast_to(np.nan, efforts.shape))

    def take(self, rows: Rows) -> Self:
        return type(self)(self.efforts[rows], self.aims[rows])


Chooser = Callable[[Game, People], Choice]


def by_efforts(respond: Callable[[Game, Movers], Matrix]) -> Chooser:
    return lambda game, people: Choice.of_efforts(respond(game, game.movers(people.columns)))


@dataclass(frozen=True)
class Responder:
    """One who can answer for anyone, under any policy."""

    name: str
    kind: ResponderKind
    choose: Chooser
    replicates: Sequence[Chooser] = ()
    """If it is learned: what it would be, had other agents been asked."""

    is_optimising: bool = False
    at_any_threshold: Chooser | None = None
    """A shortcut for one that aims at the threshold: a move that gets in whoever can, at any threshold."""

    advisor: str | None = None
    """Whose replies it follows."""

    def among(self, game: Game, people: People, is_adopter: Mask, replicate: int = 0) -> Choice:
        """Choose for the adopters. A user's function sees the others too, as it may compare people."""
        choose = [self.choose, *self.replicates][replicate]
        if self.kind is not ResponderKind.FUNCTION:
            return choose(game, people.take(is_adopter))
        return choose(game, people).take(is_adopter)
