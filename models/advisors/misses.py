"""Explains why stored replies no longer answer an advisor's questions, before they are paid for again."""

import json
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from models.advisors.calls import Request
from models.advisors.consultation import Consultation, unanswered
from models.advisors.reply_store import ReplyStore
from models.redaction import without_secrets
from models.study.input_tables import InputTables
from models.study.study_file import Study

CONTEXT_CHARACTERS = 30
KEYS_THAT_CHOOSE_AGENTS = (
    "id",
    "holdout",
    "agents_from",
    "data",
    "label",
    "keep",
    "gaps",
    "unlabelled",
    "format",
)


def note_questions(consultations: Iterable[Consultation], study: Study, store: ReplyStore) -> list[str]:
    """Remember what each advisor is asked, and explain where stored replies miss.

    There the earlier questions stay noted until the new ones are answered, so each run that pays says why.
    """
    explanations = []
    for each in consultations:
        if explanation := explain_misses(each, study, store):
            explanations.append(explanation)
        elif each.advisor.is_served and not each.withheld:
            store.keep_questions(each.title, each.setting, each.requests)
    return explanations


def explain_misses(consultation: Consultation, study: Study, store: ReplyStore) -> str | None:
    """Say what changed, if the advisor is about to be asked while replies from last time go unused."""
    if not consultation.advisor.is_served:
        return None
    last = store.last_questions(consultation.title, consultation.setting)
    unused = (
        [request for request in last.answered if request.key not in consultation.requests] if last else []
    )
    if not last or not unused or not (needed := unanswered([consultation], store)):
        return None
    changes = list(_changed_question(unused[0], needed[0]))
    old, new = ({request.user for request in each} for each in (unused, needed))
    if consultation.is_reading:
        changes = changes or ([] if new <= old else ["the answers that it reads changed"])
    elif not old <= new and (consultation.advisor.question or needed[0].system is None or needed[0].history):
        changes.append("its question changed, or the profiles or decisions in it")
    elif not old <= new and {it.partition("\n")[0] for it in old} <= {it.partition("\n")[0] for it in new}:
        changes.append("what it is told changed, with `told` or with the policy or a reach")
    elif not old <= new:
        changes += _changed_agents(last.study, json.loads(study.model_dump_json()), consultation.setting)
        changes = changes or [
            "the agents' profiles changed with the data, or with the columns that are shown"
        ]
    cause = "; ".join(changes) or "a key under `extra` changed"
    return (
        f"{consultation.title} has {len(unused):,} stored replies in {consultation.setting} that no "
        f"longer apply, and {len(needed):,} calls to make: {cause}. Undoing that brings the replies back."
    )


def _changed_question(old: Request, new: Request) -> Iterator[str]:
    def described(request: Request) -> dict[str, Any]:
        fields = {"base_url": request.endpoint, "model": request.model, "epoch": request.epoch}
        return without_secrets(request.parameters) | fields | {"response_format": None}

    yield from _differences(described(old), described(new))
    prompts = old.system or "", new.system or ""
    lines = zip_longest(*map(str.splitlines, prompts), fillvalue="")
    if old.system != new.system:
        before, after = next((pair for pair in lines if pair[0] != pair[1]), prompts)
        shared = next(place for place, (a, b) in enumerate(zip_longest(before, after)) if a != b)
        part = slice(max(shared - CONTEXT_CHARACTERS, 0), shared + CONTEXT_CHARACTERS)
        yield f"the prompt changed from {before[part]!r} to {after[part]!r}"


def _changed_agents(old: dict[str, Any], new: dict[str, Any], setting: str) -> Iterator[str]:
    def described(study: dict[str, Any]) -> dict[str, Any]:
        keys = study["settings"][setting]
        shown = {
            "group": keys.get("group"),
            "inputs": sorted(name for table in InputTables.model_fields for name in keys.get(table, ())),
        }
        return {"seed": study["seed"], **shown, **{key: keys.get(key) for key in KEYS_THAT_CHOOSE_AGENTS}}

    if setting in old.get("settings", {}):
        yield from _differences(described(old), described(new))


def _differences(old: dict[str, Any], new: dict[str, Any], place: str = "") -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _differences(before, after, f"{place}{name}.")
        elif before != after:
            shown = [
                "none" if each is None else json.dumps(each, ensure_ascii=False) for each in (before, after)
            ]
            yield f"{place}{name} changed from {shown[0]} to {shown[1]}"
