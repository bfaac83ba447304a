"""Turns a setting's tables into the whole population, and into responders that can answer for all of it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from dagster_project.pipeline.typed_tables import SettingTables
from models.agents import training_records
from models.frames import Mask, Matrix, Row
from models.impact.adoption import Adoption
from models.impact.declined import Declined
from models.impact.outcomes import Moved, Outcomes, prior_logit
from models.policy.user_model import UserModel
from models.population import Population, split
from models.responders.game import Game
from models.responders.learned import FEWEST_ANSWERS, LearnedAdvice
from models.responders.published import published_responders
from models.responders.responder import ADVISOR, FUNCTION, LEARNED, Choice, PopulationResponder
from models.responders.theories import THEORIES, furthest_efforts, min_cost, utility_max
from models.responders.user_rule import UserRule, UserRules
from warehouse import tables as t


@dataclass(frozen=True)
class Advice:
    """How far one advisor's valid replies reach."""

    advisor: str
    learned: LearnedAdvice
    would_adopt: Mask
    """For each agent who has one."""

    covers_population: bool

    @property
    def name(self) -> str:
        return self.advisor if self.covers_population else f"{LEARNED}:{self.advisor}"

    @property
    def answers_needed(self) -> int:
        return 0 if self.covers_population else max(FEWEST_ANSWERS - int(self.would_adopt.sum()), 0)


@dataclass(frozen=True)
class Response:
    """What those who would adopt a responder, or one replicate of it, set out to do and where they end."""

    responder: str
    replicate: int
    adopters: Population
    choice: Choice
    moved: Moved

    def rows(self) -> pl.DataFrame:
        key = {"responder": pl.lit(self.responder), "replicate": pl.lit(self.replicate)}
        return self.adopters.people.select("record_number", **key, **self.moved.columns())


@dataclass(frozen=True)
class WholePopulation:
    tables: SettingTables
    """With possible moves."""

    model: UserModel | None
    seed: int
    agent_ids: tuple[str, ...]
    rules: UserRules
    adoption: Adoption

    @cached_property
    def game(self) -> Game:
        return self.tables.game(self.model)

    @cached_property
    def people(self) -> Population:
        held_out = split(self.tables[t.RECORDS], self.seed)[1]
        return self.tables.records(held_out.head(self.adoption.population))

    @cached_property
    def training(self) -> Population:
        return self.tables.records(self._training_records)

    @cached_property
    def is_accepted(self) -> Mask:
        return self.game.accepts(self.people)

    @cached_property
    def balanced_on(self) -> pl.Series | None:
        """The labels whose classes were weighted alike in training, if they were."""
        labels = self._training_records["is_favourable"].drop_nulls()
        return labels if self.tables.setting["is_balanced"] else None

    @cached_property
    def outcomes(self) -> Outcomes:
        prior = 0 if self.balanced_on is None else prior_logit(self.balanced_on)
        declined = Declined(self.game.scorer, lambda: self.tables.records(self.tables[t.RECORDS]))
        return Outcomes(self.tables.truth, prior, declined)

    @cached_property
    def advice(self) -> list[Advice]:
        return [self._advice_of(name) for name in self.tables[t.ADVISORS]["responder"]]

    @cached_property
    def responders(self) -> list[PopulationResponder]:
        computed = [*THEORIES, *published_responders(self.tables[t.PUBLISHED_EFFORTS])]
        found = [
            PopulationResponder(
                it.name,
                it.kind.responder_kind,
                partial(_computed, it.respond),
                is_optimising=it.respond in (min_cost, utility_max),
                at_any_threshold=partial(_computed, furthest_efforts) if it.respond is min_cost else None,
            )
            for it in computed
        ]
        found += [
            PopulationResponder(it.name, FUNCTION.responder_kind, partial(self._by_rule, it))
            for it in self.rules.rules
        ]
        for each in self.advice:
            if each.covers_population:
                found.append(PopulationResponder(each.name, ADVISOR.responder_kind, each.learned))
            elif not each.answers_needed:
                found.append(
                    PopulationResponder(each.name, LEARNED, each.learned, [*each.learned.replicates()])
                )
        return found

    def responses(self, game: Game, responder: PopulationResponder) -> Iterator[Response]:
        """Move those who would adopt under this policy, for the responder and then for each replicate."""
        adopters = self.people.take(is_adopter := self.adoption.would_adopt(game.accepts(self.people)))
        for number in range(1 + len(responder.replicates) if is_adopter.any() else 0):
            choice = responder.among(game, self.people, is_adopter, number)
            yield Response(
                responder.name, number, adopters, choice, self.outcomes.after(game, adopters, choice)
            )

    def shortage(self, advice: Advice) -> Row:
        """Say how many more answers an advisor needs, and how many agents would give them."""
        agents, needed = self.tables.agents, advice.answers_needed
        answered = agents.people["record_number"].is_in(
            advice.learned.asked.people["record_number"].implode()
        )
        asked = int(max(answered.arg_true(), default=-1)) + 1
        later = np.flatnonzero(self.adoption.would_adopt(self.game.accepts(agents))[asked:])
        share = self.adoption.would_adopt(self.is_accepted).mean()
        to_ask = None
        if 0 < needed <= len(later):
            to_ask = asked + int(later[needed - 1]) + 1
        elif needed and share:
            to_ask = len(answered) + math.ceil((needed - len(later)) / share)
        return {"answers": int(advice.would_adopt.sum()), "answers_needed": needed, "agents_to_ask": to_ask}

    @cached_property
    def _training_records(self) -> pl.DataFrame:
        return training_records(self.tables[t.RECORDS], self.seed, self.agent_ids)

    def _advice_of(self, advisor: str) -> Advice:
        rows = self.tables[t.LLM_RESPONSES].filter(responder=advisor)
        first = rows.filter(pl.col("repeat") == pl.col("repeat").min().over("agent_id"))
        replies = self.tables.responses(first, ["agent_id"])
        asked = self.tables.agents.take(replies.agents)
        adopters = self.people.people.filter(self.adoption.would_adopt(self.is_accepted))["record_number"]
        return Advice(
            advisor,
            LearnedAdvice(self.game, asked, replies.choice, self.seed, self.tables.starts),
            self.adoption.would_adopt(self.game.accepts(asked)),
            covers_population=bool(len(adopters))
            and adopters.is_in(asked.people["record_number"].implode()).all(),
        )

    def _by_rule(self, rule: UserRule, game: Game, people: Population) -> Choice:
        aims = rule.aims(game, people)
        return Choice(self.tables.towards(people.values, aims), aims)


def _computed(respond: Callable[[Game, Matrix], Matrix], game: Game, people: Population) -> Choice:
    return Choice.of_efforts(respond(game, game.scorer.seen(people)))
