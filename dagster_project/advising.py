"""The step that asks advisors, from planning their calls to writing their tables."""

from pathlib import Path

import polars as pl

from dagster_project.run import Run
from dagster_project.steps import ADVICE, fingerprint
from ingestion.collected import read_collected
from models.advisors.advice_checks import UNANSWERED
from models.advisors.advice_tables import Rows, tabulate
from models.advisors.consultation import Consultation, adopt, plan
from models.advisors.dispatcher import Dispatcher
from models.advisors.misses import note_questions
from models.checks import as_checks
from models.errors import InputError, listing
from models.frames import Frames
from warehouse.tables import ADVISOR_CHECKS, ADVISORS, LLM_CALLS


def plan_consultations(run: Run) -> dict[str, list[Consultation]]:
    """For each advisor, its calls in each setting."""
    settings = run.study.settings
    tables = {name: run.store.read(ADVICE.reads, name) for name in settings if run.study.advisors}
    return {
        responder: _adopt_file(run, responder, Path(advisor.file), tables)
        if advisor.file
        else [plan(responder, advisor, settings[name], tables[name], run.may_spend) for name in settings]
        for responder, advisor in run.study.advisors.items()
    }


def ask_advisors(run: Run) -> None:
    """Never skipped: the journal may have gained replies, and looking them up is cheap."""
    dispatcher = Dispatcher(run.journal, run.budget, run.progress, run.options.offline, run.options.batch)
    planned = plan_consultations(run).values()
    everything = [each for consultations in planned for each in consultations]
    for explanation in note_questions(everything, run.study, run.journal):
        run.progress.announce(explanation)
    answers = [tabulate(each, dispatcher.consult(each), run.journal) for each in planned]
    note_questions(everything, run.study, run.journal)
    is_audited = any(advisor.audit_groups for advisor in run.study.advisors.values())
    for name, setting in run.study.settings.items():
        _write(run, name, [by_setting[name] for by_setting in answers])
        if is_audited and not setting.group.in_prompt:
            run.progress.notice(f"{name}: advisors do not see the group, so there is nothing to audit.")

    named = {(advisor.endpoint, advisor.model) for advisor in run.study.advisors.values()}
    for _, model in sorted(run.journal.models_with_open_batches() - named):
        run.progress.notice(f"A batch for {model} is not collected yet. Name that advisor to collect it.")


def has_all_advice(run: Run) -> bool:
    """Whether the tables hold a reply to every call that the study has now."""
    if any(advisor.file for advisor in run.study.advisors.values()) or run.journal.models_with_open_batches():
        return False
    if not all(run.store.is_current(ADVICE, name, _fingerprint(run)) for name in run.study.settings):
        return False
    stored = {name: run.store.read([LLM_CALLS], name)[LLM_CALLS.name] for name in run.study.settings}
    for consultations in plan_consultations(run).values():
        for each in consultations:
            calls = stored[each.setting].filter(responder=each.responder)
            if set(calls["request_key"]) != each.requests.keys() or set(calls["status"]) & set(UNANSWERED):
                return False
    return True


def _fingerprint(run: Run) -> str:
    return fingerprint({name: advisor.model_dump() for name, advisor in run.study.advisors.items()})


def _write(run: Run, setting: str, answers: list[Rows]) -> None:
    before = run.store.read([ADVISORS], setting)[ADVISORS.name]
    for name in sorted(set(before["responder"]) - run.study.advisors.keys()):
        run.progress.notice(
            f"The advisor {name} is not in this run, so its rows are gone. "
            "Its replies are kept, and naming it again asks nothing again."
        )
    tables = {
        table.name: pl.DataFrame(
            [row for rows in answers for row in rows[table.name]], infer_schema_length=None
        )
        for table in ADVICE.writes
    }
    run.store.write(ADVICE, setting, _fingerprint(run), tables)
    for rows in answers:
        [advisor] = rows[ADVISORS.name]
        run.record(as_checks(rows[ADVISOR_CHECKS.name]), setting, advisor["responder"])
        run.has_incomplete_advisor |= advisor["advisor_status"] == "incomplete"


def _adopt_file(run: Run, responder: str, file: Path, tables: dict[str, Frames]) -> list[Consultation]:
    settings = run.study.settings
    advice = read_collected(file, settings)
    if others := sorted(advice.keys() - settings.keys()):
        run.progress.notice(
            f"{file.name} also has advice for {listing(others)}, which this run does not have."
        )
    for name in sorted(advice.keys() & settings.keys()):
        ids = {agent_id for agent_id, _ in advice[name]}
        strangers = sorted(ids - set(tables[name]["agents"]["agent_id"]))
        if len(strangers) == len(ids):
            raise InputError(
                f"{file}: none of its ids, such as {strangers[0]!r}, is an agent of {name}. "
                "Use the data and seed that the agents were exported with."
            )
        if strangers:
            run.progress.notice(
                f"{file.name}: not agents of {name}, so left out: {listing(strangers, limit=3)}."
            )
    advisor = run.study.advisors[responder]
    return [
        adopt(responder, advisor, settings[name], tables[name], advice.get(name, {})) for name in settings
    ]
