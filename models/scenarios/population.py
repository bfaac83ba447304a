"""The whole population, and the responders that can answer for all of it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.frames import Mask, Row, Vector
from models.outcomes.labels import Outcomes
from models.outcomes.money import Money
from models.people.people import People
from models.responders.game import Game
from models.responders.learned import LearnedAdvice, answers_lacking
from models.responders.responder import Choice, Responder, ResponderKind
from models.responders.response import Response
from models.responders.scores import AgentChoices
from models.scenarios.adoption import Adoption


@dataclass(frozen=True)
class Coverage:
    """How far one advisor's valid replies reach."""

    advisor: str
    learned: LearnedAdvice
    would_adopt: Mask
    """For each agent who has one."""

    is_whole: bool
    """Whether everyone who would adopt has one."""

    @property
    def name(self) -> str:
        return self.advisor if self.is_whole else f"{ResponderKind.LEARNED}:{self.advisor}"

    @property
    def needed_to_learn(self) -> int:
        return answers_lacking(int(self.would_adopt.sum()))

    @property
    def answers_needed(self) -> int:
        return 0 if self.is_whole else self.needed_to_learn

    @property
    def responder(self) -> Responder:
        if self.is_whole:
            return Responder(self.name, ResponderKind.ADVISOR, self.learned, advisor=self.advisor)
        replicates = list(self.learned.replicates())
        return Responder(self.name, ResponderKind.LEARNED, self.learned, replicates, advisor=self.advisor)


@dataclass(frozen=True)
class Adopters:
    """Some people after their response, with the labels to expect of them then, and their money."""

    people: People
    response: Response
    labels: Vector
    amounts: Mapping[str, Vector]

    def rows(self, **keys: object) -> pl.DataFrame:
        return self.people.records.select(
            "record_number",
            **{name: pl.lit(value) for name, value in keys.items()},
            score_after=self.response.decision.scores,
            is_accepted_after=self.response.decision.is_accepted,
            label_after=self.labels,
            **self.response.if_caught(),
            **self.amounts,
        )


@dataclass(frozen=True)
class Population:
    people: People
    game: Game
    """Today's, with possible moves."""

    outcomes: Outcomes
    money: Money
    adoption: Adoption
    computed: Sequence[Responder]
    agents: Callable[[], People]
    replies: Mapping[str, AgentChoices]
    """By advisor, each agent's first valid reply."""

    seed: int

    @cached_property
    def is_accepted(self) -> Mask:
        return self.game.policy.decide(self.people.columns).is_accepted

    @cached_property
    def advice(self) -> list[Coverage]:
        adopters, found = self.people.records.filter(self.would_adopt(self.game, self.people)), []
        for advisor, replies in self.replies.items():
            asked = self.agents().take(replies.agents)
            is_asked = adopters["record_number"].is_in(asked.records["record_number"].implode())
            learned = LearnedAdvice(self.game, asked, replies.choice, self.seed)
            found.append(
                Coverage(advisor, learned, self.would_adopt(self.game, asked), set(is_asked) == {True})
            )
        return found

    @cached_property
    def responders(self) -> list[Responder]:
        return [*self.computed, *(each.responder for each in self.advice if not each.answers_needed)]

    def would_adopt(self, game: Game, people: People) -> Mask:
        return self.adoption.would_adopt(game.policy.decide(people.columns).is_accepted)

    def respond(self, game: Game, people: People, choice: Choice) -> Adopters:
        response = Response(game, game.movers(people.columns), choice)
        amounts = self.money.amounts(people, response.as_they_are) if self.money.keys else {}
        return Adopters(people, response, self.outcomes.after(people, response.improved), amounts)

    def responses(self, game: Game, responder: Responder, people: People | None = None) -> Iterator[Adopters]:
        """Move those who would adopt under a policy, for the responder and then for each replicate."""
        people = self.people if people is None else people
        adopters = people.take(is_adopter := self.would_adopt(game, people))
        for number in range(1 + len(responder.replicates) if is_adopter.any() else 0):
            yield self.respond(game, adopters, responder.among(game, people, is_adopter, number))

    def shortage(self, advice: Coverage) -> Row:
        """Say how many more answers an advisor needs, and how many agents would give them."""
        needed, asked = (
            advice.answers_needed,
            max(self.replies[advice.advisor].agents.tolist(), default=-1) + 1,
        )
        later = np.flatnonzero(self.would_adopt(self.game, self.agents())[asked:])
        share, to_ask = self.adoption.would_adopt(self.is_accepted).mean(), None
        if 0 < needed <= len(later):
            to_ask = asked + int(later[needed - 1]) + 1
        elif needed and share:
            to_ask = len(self.agents()) + math.ceil((needed - len(later)) / share)
        return {"answers": int(advice.would_adopt.sum()), "answers_needed": needed, "agents_to_ask": to_ask}
