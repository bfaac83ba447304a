"""Plans an advisor's conversations in one setting, as far as the replies that are stored allow.

Planning only reads. A reader's request or a later round's is in the plan once the reply before it is stored.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from models.advisors.audit import disguises
from models.advisors.calls import Reply, Request
from models.advisors.consultation import Call, Consultation
from models.advisors.free_text import as_heard
from models.advisors.messages import Messages, Profile
from models.advisors.prompt import profiles
from models.advisors.reply_store import ReplyStore
from models.advisors.rounds import Round, Turn
from models.advisors.told import Notice, notices
from models.advisors.verdicts import judge
from models.people.columns import Columns
from models.responders.learned import answers_lacking
from models.scenarios.adoption import Adoption
from models.spelling import plain
from models.study.advisor import Advisor

Collected = Mapping[tuple[str, int], str]
"""Advice gathered elsewhere for one setting: a reply's text, by agent id and repeat."""

LATER_QUESTION_BYTES = 1000
"""A later question is taken to be at most twice as long as the first, and this much more."""


@dataclass(frozen=True)
class Conversations:
    responder: str
    messages: Messages
    store: ReplyStore
    may_spend: bool = True
    collected: Collected | None = None

    @property
    def advisor(self) -> Advisor:
        return self.messages.advisor

    @property
    def setting(self) -> str:
        return self.messages.audience.name

    @cached_property
    def rounds(self) -> list[Round]:
        first = self._with_further(self._openings(range(self._agent_count)))
        rounds = [Round(self.messages.audience, self.advisor.vague_effort, first)]
        while len(rounds) < self.advisor.rounds:
            rounds.append(rounds[-1].then(self._hear(list(self._follow_ups(rounds[-1])))))
        return rounds

    @property
    def turns(self) -> list[Turn]:
        return [turn for each in self.rounds for turn in each.turns]

    @cached_property
    def awaited(self) -> set[str]:
        """The keys of the replies that are missing."""
        return {it.awaited.key for it in self.turns if it.awaited}

    @cached_property
    def consultations(self) -> list[Consultation]:
        """The advisor's calls and then, for free text, its reader's."""
        advisor, reader, turns = self.advisor, self.messages.reader, self.turns
        given = {it.call.request.key: it.reply for it in turns if it.reply and advisor.file}
        asking = Consultation(
            self.setting, self.responder, advisor, [it.call for it in turns], self._withheld(advisor), given
        )
        readings = [replace(it.call, request=it.reading) for it in turns if it.reading]
        reading = Consultation(self.setting, self.responder, reader, readings, self._withheld(reader))
        parts = [asking, replace(reading, is_reading=True)] if advisor.is_free_text else [asking]
        return [replace(it, later=partial(self._later, it.is_reading)) for it in parts]

    def afresh(self) -> Self:
        """Plan again, if any reply was missing."""
        return replace(self) if self.awaited else self

    def _openings(self, rows: Sequence[int], is_further: bool = False) -> list[Turn]:
        advisor, messages, audience = self.advisor, self.messages, self.messages.audience
        agents = audience.agents.take(np.array(rows, dtype=np.intp))
        described = profiles(audience.setting, agents, is_whole=bool(advisor.file))
        if self.collected is not None:
            places = {agent_id: place for place, agent_id in enumerate(agents.records["agent_id"])}
            return self._hear(
                [
                    Turn(
                        Call(name, messages.collected(name, own, repeat), repeat=repeat),
                        row,
                        own,
                        Reply(text),
                    )
                    for (name, repeat), text in self.collected.items()
                    if (row := places.get(name)) is not None and (own := described[row])
                ]
            )
        others = disguises(audience.setting, agents.features) if advisor.audit_groups else {}
        told: Sequence[Notice | None]
        told = [None] * len(rows) if messages.wording.told == "nothing" else self._notices(agents.columns)
        turns = []
        people = agents.records["agent_id", "group_name"].rows()
        for row, (agent_id, own_group), profile, notice in zip(rows, people, described, told, strict=True):
            askings: list[tuple[int, str | None, Profile]]
            askings = [(repeat, None, profile) for repeat in range(1, advisor.askings + 1)]
            askings += [(1, group, profile | changes) for group, changes in others.get(own_group, {}).items()]
            for repeat, group, shown in askings[: 1 if is_further else None]:
                request = messages.asking(row, shown, notice, repeat)
                turns.append(Turn(Call(agent_id, request, group, is_further, repeat), row, shown))
        return self._hear(turns)

    def _with_further(self, turns: list[Turn]) -> list[Turn]:
        """Have further rejected agents ask, until the advice can be carried to the population."""
        audience, waiting = self.messages.audience, self._further_rows
        would_adopt = Adoption.of(audience.setting).would_adopt
        while waiting:
            rows = {it.row for it in turns if (it.advice or it.awaited) and not it.call.shown_group}
            if not (needed := answers_lacking(int(would_adopt(audience.is_accepted[list(rows)]).sum()))):
                break
            turns, waiting = turns + self._openings(waiting[:needed], is_further=True), waiting[needed:]
        return turns

    def _follow_ups(self, last: Round) -> Iterator[Turn]:
        """Have whoever followed the last round's advice, and is still rejected, ask again."""
        if not any(last.advised):
            return
        setting, response = self.messages.audience.setting, last.response
        true = profiles(setting, replace(last.people, columns=response.as_they_are))
        stated = profiles(setting, replace(last.people, columns=response.as_stated))
        for place, notice in enumerate(self._notices(response.application)):
            if (turn := last.advised[place]) and turn.reply and not notice.is_accepted:
                levers = zip(response.game.levers, response.efforts[place], strict=True)
                lies = {
                    it.name: stated[place][it.column] for it, effort in levers if it.is_misreport and effort
                }
                profile, asked = _tidied(true[place] | lies), turn.call.request
                history = (
                    *asked.history,
                    asked.user,
                    as_heard(turn.reply.content or turn.reply.reasoning or ""),
                )
                request = self.messages.asking(turn.row, profile, notice, asked.repeat, history)
                yield Turn(replace(turn.call, request=request, round=turn.call.round + 1), turn.row, profile)

    def _hear(self, turns: list[Turn]) -> list[Turn]:
        """Add the replies that are stored, and for free text the readings."""
        replies = self.store.replies([it.call.request.key for it in turns if not it.reply])
        turns = [replace(it, reply=it.reply or replies.get(it.call.request.key)) for it in turns]
        if not self.advisor.is_free_text:
            return turns
        turns = [
            replace(it, reading=self.messages.reading(it.profile, as_heard(it.reply.content or "")))
            if it.reply and it.reply.content and judge(it.call.request, it.reply).advice
            else it
            for it in turns
        ]
        readings = self.store.replies([it.reading.key for it in turns if it.reading])
        return [replace(it, readers_reply=readings.get(it.reading.key)) if it.reading else it for it in turns]

    def _later(self, is_reading: bool, answer: str) -> Iterator[Request]:
        """List the most that can follow from missing replies, if each is this text and nobody gets in."""
        waiting = [it for it in self.turns if it.awaited]
        asked = {it.row for it in self.rounds[0].turns}
        rows = [it for it in self._further_rows if it not in asked]
        further = self._openings(rows, is_further=True) if rows and waiting else []
        yield from () if is_reading else (it.call.request for it in further)
        for turn in waiting + further:
            request, more = turn.call.request, self.advisor.rounds - turn.call.round
            if is_reading:
                yield from [self.messages.reading(turn.profile, answer)] * (more + (not turn.reading))
                continue
            again = (*request.history, request.user)[0] * 2 + " " * LATER_QUESTION_BYTES
            for _ in range(more):
                yield (
                    request := replace(request, history=(*request.history, request.user, answer), user=again)
                )

    def _notices(self, applications: Columns) -> Sequence[Notice]:
        audience = self.messages.audience
        training = audience.training() if self.messages.wording.told == "reasons" else None
        return notices(audience.game().policy, audience.setting, applications, training)

    @property
    def _agent_count(self) -> int:
        return len(self.messages.audience.agents.first(self.advisor.agents))

    @cached_property
    def _further_rows(self) -> list[int]:
        audience, first = self.messages.audience, self._agent_count
        if not (self.advisor.further_agents and any(audience.setting.adoption)):
            return []
        rejected = first + np.flatnonzero(~audience.is_accepted[first:])
        return list(rejected[: self.advisor.further_agents].tolist())

    def _withheld(self, advisor: Advisor) -> str | None:
        audience = self.messages.audience
        if advisor.is_remote and audience.data_origin == "synthetic" and not advisor.allow_synthetic:
            return "the agents are synthetic. To pay for that, set allow_synthetic = true on the advisor"
        if advisor.is_remote and not audience.setting.allow_remote:
            return "your data would leave this machine. To allow that, set allow_remote = true on the setting"
        if advisor.is_remote and not self.may_spend and not (advisor.price and advisor.price.is_free):
            return "nobody attends this run. To let it spend, set total_budget in the study"
        return None


def by_model(conversations: Sequence[Conversations]) -> list[Sequence[Consultation]]:
    """Gather one advisor's calls in every setting, and then its reader's."""
    return list(zip(*(each.consultations for each in conversations), strict=True))


def _tidied(profile: Profile) -> Profile:
    """Keep few enough digits that every machine words a moved value alike, and finds its stored reply."""
    return {name: plain(float(f"{it:.6g}")) if isinstance(it, float) else it for name, it in profile.items()}
