"""Advice comes in two parts: asking fills the journal, and the advice step reads the journal into tables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import polars as pl

from dagster_project.pipeline.plan import Plan
from dagster_project.pipeline.steps import ADVICE, AGENTS
from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.advice_tables import Answers, gather_answers
from models.advisors.audience import Audience
from models.advisors.budget import Budget
from models.advisors.calls import Failures
from models.advisors.consultation import Consultation, unanswered
from models.advisors.conversations import Conversations, by_model
from models.advisors.dispatcher import Dispatcher
from models.advisors.embedded.model_cache import ModelCache
from models.advisors.messages import Messages
from models.advisors.misses import note_questions
from models.advisors.reply_format import format_of
from models.digests import digest
from models.errors import InputError, RunError, listing
from models.frames import Frames, stack
from models.people.agents import training_records
from models.people.people import People
from models.progress import Progress
from models.responders.game import Game
from models.study.advisor import AIMS, Advisor
from models.study.setting import Setting
from warehouse.home import cache_folder
from warehouse.journal.database import Journal
from warehouse.store import Store
from warehouse.tables import ADVISORS, RECORDS, UNLISTED_MISREPORTS, WITNESS_VALUES


@dataclass(frozen=True)
class JournalledAdvice:
    """Feeds the advice step with what the journal holds for one setting."""

    setting: Setting
    read: Callable[[], list[Answers]]

    @property
    def fingerprint(self) -> str:
        return digest([answers.fingerprint for answers in self.read()])

    def load(self, tables: SettingTables) -> Frames:
        if not (advisors := [answers.tables() for answers in self.read()]):
            return {}
        frames = {it.name: stack(own[it.name] for own in advisors if it.name in own) for it in ADVICE.writes}
        advised = {
            name
            for rows in frames.values()
            for name in rows.get_column("feature", default=pl.Series()).unique()
        }
        possible = tables.with_every_misreport(self.setting)[UNLISTED_MISREPORTS]
        return frames | {UNLISTED_MISREPORTS.name: possible.filter(pl.col("feature").is_in([*advised]))}


class Advisors:
    """A run's advisors. Nothing here is used until the runner has found every setting's agents current."""

    def __init__(
        self, plan: Plan, store: Store, journal: Journal, progress: Progress, budget: Budget | None = None
    ) -> None:
        self._plan, self._store, self._journal, self._progress = plan, store, journal, progress
        self.budget = budget or Budget(journal, plan.options.budget, plan.study.total_budget)
        self._model_cache = ModelCache(cache_folder() / "models", plan.options.offline)
        self._planned: dict[str, list[Conversations]] = {}
        self._answers: list[Answers] | None = None

    @property
    def conversations(self) -> list[list[Conversations]]:
        """For each advisor, its conversations in each setting."""
        for responder in self._plan.study.asked_advisors.keys() - self._planned.keys():
            self._planned[responder] = self._first_plan(responder)
        return [self._planned[responder] for responder in self._plan.study.asked_advisors]

    @property
    def have_answered(self) -> bool:
        """Whether there is nothing left to ask or to collect."""
        is_waiting = self._journal.models_with_open_batches()
        return not is_waiting and not any(answers.conversations.awaited for answers in self._all_answers())

    @property
    def need_embedded_model(self) -> bool:
        """Whether an embedded model is about to be asked, which takes minutes."""
        return not self._plan.options.replay and any(
            each[0].advisor.embedded
            and unanswered(each, self._journal)
            and not self._model_cache.obstacle(each[0].advisor.model)
            for conversations in self.conversations
            for each in by_model(conversations)
        )

    def postpone(self) -> None:
        """Have every missing reply count as pending, until `ask`."""
        self._answers = None
        waiting = Failures(stopped="they have not been asked yet. Run again to ask them", status="pending")
        for responder in self._plan.study.asked_advisors:
            self._journal.keep_failures(responder, waiting)

    @property
    def consultations(self) -> list[Consultation]:
        """The calls of every advisor and reader, by setting."""
        return [it for own in self.conversations for each in own for it in each.consultations]

    def feed(self, name: str) -> JournalledAdvice:
        return JournalledAdvice(
            self._plan.study.settings[name],
            lambda: [it for it in self._all_answers() if it.conversations.setting == name],
        )

    def ask(self) -> None:
        """Get the missing replies. Say first why any that are stored no longer serve."""
        for explanation in self._note_questions():
            self._progress.announce(explanation)
        self.fetch()
        self._note_questions()
        self._note_the_unnamed()

    def fetch(self) -> None:
        """Get the missing replies, for all settings at once and under one budget."""
        options, journal = self._plan.options, self._journal
        if options.replay:
            self._require_every_reply()
            return
        self._answers = None
        dispatcher = Dispatcher(journal, self.budget, self._progress, self._model_cache, options.batch)
        for conversations in self.conversations:
            self._planned[responder := conversations[0].responder], failures = dispatcher.converse(
                conversations
            )
            journal.keep_failures(responder, failures)

    def _require_every_reply(self) -> None:
        lacking = [
            f"{len(it.awaited):,} of {it.responder} in {it.setting}"
            for own in self.conversations
            for it in own
            if it.awaited
        ]
        if lacking:
            raise RunError(
                f"--replay asks nobody, and {self._plan.options.home.journal} lacks replies: "
                f"{', '.join(lacking)}. Use the study and data that made it, or run without --replay."
            )

    def _note_questions(self) -> list[str]:
        return note_questions(self.consultations, self._plan.study, self._journal)

    def _all_answers(self) -> list[Answers]:
        if self._answers is None:
            self._answers = [it for each in self.conversations for it in gather_answers(each, self._journal)]
        return self._answers

    @cached_property
    def _audiences(self) -> list[Audience]:
        return list(map(self._audience, self._plan.study.settings))

    def _audience(self, name: str) -> Audience:
        plan, setting = self._plan, self._plan.study.settings[name]

        def tables() -> SettingTables:
            frames = self._store.read([*ADVICE.reads, *AGENTS.reads, WITNESS_VALUES], name)
            return SettingTables(frames).with_every_misreport(setting)

        def game() -> Game:
            return tables().game(plan.models.get(name))

        def training() -> People:
            return (own := tables()).records(
                training_records(own[RECORDS], plan.study.seed, plan.agent_ids[name])
            )

        few = SettingTables(self._store.read(ADVICE.reads, name)).with_every_misreport(setting)
        grains = [lever.grain for lever in replace(few, only_possible_moves=True).levers]
        origin = few.setting["data_origin"]
        return Audience(name, setting, origin, few.agents, few.levers, grains, cache(game), cache(training))

    def _first_plan(self, responder: str) -> list[Conversations]:
        """Plan an advisor's conversations. An embedded model that has no reply here may be replaced."""
        plan, advisor = self._plan, self._plan.study.advisors[responder]
        reader = plan.study.advisors[advisor.reader or responder]
        for each in self._audiences:
            if advisor.audit_groups and not each.setting.group.in_prompt:
                self._progress.notice(
                    f"{each.name}: advisors do not see the group, so there is nothing to audit."
                )
        if advisor.file:
            self._check_collected(Path(advisor.file), responder)
        wanted = self._conversations(responder, advisor, reader)
        has_replies = any(turn.reply for each in wanted for turn in each.turns)
        if (
            not (advisor.embedded and advisor.fallback)
            or has_replies
            or not (other := self._model_cache.fallback())
        ):
            return wanted
        if not (obstacle := self._model_cache.obstacle(advisor.model)):
            return wanted
        self._progress.announce(f"{advisor.model} could not be had ({obstacle}), so {responder} is {other}.")
        instead = advisor.model_copy(update={"model": other})
        return self._conversations(responder, instead, instead if reader is advisor else reader)

    def _conversations(self, responder: str, advisor: Advisor, reader: Advisor) -> list[Conversations]:
        plan, collected = self._plan, self._plan.collected.get(responder)
        form = format_of(AIMS if collected and collected.has_values else advisor.prompt)
        return [
            Conversations(
                responder,
                Messages(each, advisor, reader, plan.wordings[responder, each.name], form),
                self._journal,
                plan.may_spend,
                collected.replies.get(each.name, {}) if collected else None,
            )
            for each in self._audiences
        ]

    def _check_collected(self, file: Path, responder: str) -> None:
        advice = self._plan.collected[responder].replies
        if others := sorted(advice.keys() - self._plan.study.settings.keys()):
            self._progress.notice(
                f"{file.name} also has advice for {listing(others)}, which this run does not have."
            )
        for each in self._audiences:
            self._check_ids(file, {agent_id for agent_id, _ in advice.get(each.name, {})}, each)

    def _check_ids(self, file: Path, ids: set[str], audience: Audience) -> None:
        if not (strangers := sorted(ids - set(audience.agents.records["agent_id"]))):
            return
        if len(strangers) == len(ids):
            raise InputError(
                f"{file}: none of its ids, such as {strangers[0]!r}, is an agent of {audience.name}. "
                "Name them in the setting's agent_ids, or use the data and seed that they were exported with."
            )
        self._progress.notice(
            f"{file.name}: not agents of {audience.name}, so left out: {listing(strangers, limit=3)}."
        )

    def _note_the_unnamed(self) -> None:
        study = self._plan.study
        before = {
            name
            for each in study.settings
            for name in self._store.query(ADVISORS.selection(), each)["responder"]
        }
        for name in sorted(before - study.asked_advisors.keys()):
            self._progress.notice(
                f"The advisor {name} is not in this run, so its rows are gone. "
                "Its replies are kept, and naming it again asks nothing again."
            )
        named = {(advisor.endpoint, advisor.model) for advisor in study.advisors.values()}
        for _, model in sorted(self._journal.models_with_open_batches() - named):
            self._progress.notice(
                f"A batch for {model} is not collected yet. Name that advisor to collect it."
            )
