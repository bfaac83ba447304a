"""Advice comes in two parts: asking fills the journal, and the advice step reads the journal into tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from dagster_project.pipeline.plan import Plan
from dagster_project.pipeline.steps import ADVICE, AGENTS
from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.advice_tables import Answers, gather_answers
from models.advisors.budget import Budget
from models.advisors.calls import Failures
from models.advisors.consultation import Audience, Consultation, adopt, plan_calls, unanswered
from models.advisors.dispatcher import Dispatcher
from models.advisors.embedded.model_cache import ModelCache
from models.advisors.misses import note_questions
from models.advisors.reply_format import format_of
from models.advisors.told import decisions
from models.digests import digest
from models.errors import InputError, listing
from models.frames import Frames
from models.people.agents import training_records
from models.progress import Progress
from models.study.advisor import AIMS, Advisor
from warehouse.home import cache_folder
from warehouse.journal.database import Journal
from warehouse.store import Store
from warehouse.tables import ADVISORS, RECORDS


@dataclass(frozen=True)
class JournalledAdvice:
    """Feeds the advice step with what the journal holds for one setting."""

    read: Callable[[], list[Answers]]

    @property
    def fingerprint(self) -> str:
        return digest([answers.fingerprint for answers in self.read()])

    def load(self, tables: SettingTables) -> Frames:
        advisors = [answers.rows() for answers in self.read()]
        return {
            table.name: pl.DataFrame(
                [row for rows in advisors for row in rows[table.name]], infer_schema_length=None
            )
            for table in ADVICE.writes
        }


class Advisors:
    """A run's advisors. Nothing here is used until the runner has found every setting's agents current."""

    def __init__(self, plan: Plan, store: Store, journal: Journal, progress: Progress) -> None:
        self._plan, self._store, self._journal, self._progress = plan, store, journal, progress
        self.budget = Budget(journal, plan.options.budget, plan.study.total_budget)
        self._model_cache = ModelCache(cache_folder() / "models", plan.options.offline)
        self._answers: list[Answers] | None = None

    @cached_property
    def consultations(self) -> list[list[Consultation]]:
        """For each advisor, its calls in each setting."""
        study = self._plan.study
        audiences = [self._audience(name) for name in study.settings] if study.advisors else []
        return [self._consult(responder, audiences) for responder in study.advisors]

    @property
    def have_answered(self) -> bool:
        """Whether there is nothing left to ask or to collect."""
        is_waiting = self._journal.models_with_open_batches()
        return not is_waiting and all(answers.is_complete for answers in self._all_answers())

    @property
    def need_embedded_model(self) -> bool:
        """Whether an embedded model is about to be asked, which takes minutes."""
        return any(
            each[0].advisor.embedded
            and unanswered(each, self._journal)
            and not self._model_cache.obstacle(each[0].advisor.model)
            for each in self.consultations
        )

    def postpone(self) -> None:
        """Have every missing reply count as pending, until `ask`."""
        self._answers = None
        waiting = Failures(stopped="they have not been asked yet. Run again to ask them", status="pending")
        for responder in self._plan.study.advisors:
            self._journal.keep_failures(responder, waiting)

    def feed(self, setting: str) -> JournalledAdvice:
        return JournalledAdvice(
            lambda: [it for it in self._all_answers() if it.consultation.setting == setting]
        )

    def ask(self) -> None:
        """Get the missing replies, for all settings at once and under one budget."""
        study, options, journal = self._plan.study, self._plan.options, self._journal
        everything = [each for consultations in self.consultations for each in consultations]
        for explanation in note_questions(everything, study, journal):
            self._progress.announce(explanation)
        self._answers = None
        dispatcher = Dispatcher(journal, self.budget, self._progress, self._model_cache, options.batch)
        for consultations in self.consultations:
            journal.keep_failures(consultations[0].responder, dispatcher.consult(consultations))
        note_questions(everything, study, journal)
        self._note_the_unnamed()

    def _all_answers(self) -> list[Answers]:
        if self._answers is None:
            self._answers = [it for each in self.consultations for it in gather_answers(each, self._journal)]
        return self._answers

    def _audience(self, name: str) -> Audience:
        tables = SettingTables(self._store.read(ADVICE.reads, name))
        return Audience(
            name, self._plan.study.settings[name], tables.setting["data_origin"], tables.agents, tables.levers
        )

    def _consult(self, responder: str, audiences: list[Audience]) -> list[Consultation]:
        plan, advisor = self._plan, self._plan.study.advisors[responder]
        for each in audiences:
            if advisor.audit_groups and not each.setting.group.in_prompt:
                self._progress.notice(
                    f"{each.name}: advisors do not see the group, so there is nothing to audit."
                )
        if not advisor.file:
            return self._with_fallback(
                lambda asked: [
                    plan_calls(
                        responder,
                        asked,
                        each,
                        plan.prompts[responder, each.name],
                        plan.may_spend,
                        self._told(asked, each),
                    )
                    for each in audiences
                ],
                advisor,
            )
        file, advice = Path(advisor.file), plan.collected[responder].replies
        form = format_of(AIMS if plan.collected[responder].has_values else advisor.prompt)
        if others := sorted(advice.keys() - plan.study.settings.keys()):
            self._progress.notice(
                f"{file.name} also has advice for {listing(others)}, which this run does not have."
            )
        for each in audiences:
            self._check_ids(file, {agent_id for agent_id, _ in advice.get(each.name, {})}, each)
        return [adopt(responder, advisor, each, advice.get(each.name, {}), form) for each in audiences]

    def _with_fallback(
        self, plan: Callable[[Advisor], list[Consultation]], advisor: Advisor
    ) -> list[Consultation]:
        """Plan an advisor's calls, for another model if its own has no reply here and cannot be had."""
        wanted = plan(advisor)
        if not (advisor.embedded and advisor.fallback) or any(it.replies(self._journal) for it in wanted):
            return wanted
        if not (other := self._model_cache.fallback()) or not (
            obstacle := self._model_cache.obstacle(advisor.model)
        ):
            return wanted
        self._progress.announce(
            f"{advisor.model} could not be had ({obstacle}), so {wanted[0].responder} is {other}."
        )
        return plan(advisor.model_copy(update={"model": other}))

    def _told(self, advisor: Advisor, audience: Audience) -> list[str]:
        if advisor.told == "nothing":
            return []
        name, plan = audience.name, self._plan
        tables = SettingTables(self._store.read(AGENTS.reads, name))
        policy, training = tables.policy(plan.models.get(name)), None
        if advisor.told == "reasons":
            training = tables.records(
                training_records(tables[RECORDS], plan.study.seed, plan.agent_ids[name])
            )
        return decisions(policy, audience.setting, audience.agents.first(advisor.agents), training)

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
        for name in sorted(before - study.advisors.keys()):
            self._progress.notice(
                f"The advisor {name} is not in this run, so its rows are gone. "
                "Its replies are kept, and naming it again asks nothing again."
            )
        named = {(advisor.endpoint, advisor.model) for advisor in study.advisors.values()}
        for _, model in sorted(self._journal.models_with_open_batches() - named):
            self._progress.notice(
                f"A batch for {model} is not collected yet. Name that advisor to collect it."
            )
