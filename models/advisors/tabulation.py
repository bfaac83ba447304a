"""Turns stored replies into the advisors' tables. Parsing here lets a better parser reach old replies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from models.advisors.advice import InvalidAdviceError, read_advice
from models.advisors.calls import Reply, ReplyStore, Request, Shortfall
from models.advisors.consultation import Consultation
from models.checks import Check
from models.frames import Frames

Row = dict[str, Any]


def tabulate(
    consultations: Sequence[Consultation], shortfalls: Mapping[str, Shortfall], store: ReplyStore
) -> Frames:
    """The tables of one setting, from its consultation with each advisor."""
    tables: dict[str, list[Row]] = {
        "advisors": [],
        "llm_calls": [],
        "llm_responses": [],
        "advisor_checks": [],
    }
    for consultation in consultations:
        shortfall = shortfalls[consultation.responder]
        replies = store.replies([request.key for _, request in consultation.calls])
        statuses: Counter[str] = Counter()
        for agent_id, request in consultation.calls:
            key = {"responder": consultation.responder, "agent_id": agent_id, "repeat": request.repeat}
            reply = replies.get(request.key)
            outcome, efforts = _judge(reply, request) if reply else (_missing(request, shortfall), {})
            statuses[outcome["status"]] += 1
            call = key | {"request_key": request.key} | outcome | asdict(reply or Reply(None))
            tables["llm_calls"].append(call)
            tables["llm_responses"] += [key | {"feature": name, "effort": e} for name, e in efforts.items()]

        advisor = _describe(consultation, shortfall, statuses)
        tables["advisors"].append(advisor)
        tables["advisor_checks"] += [
            {"responder": consultation.responder} | asdict(check) for check in _checks(advisor, statuses)
        ]
    return {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items()}


def _judge(reply: Reply, request: Request) -> tuple[Row, dict[str, float]]:
    if reply.refusal or reply.finish_reason == "content_filter":
        return _outcome("refused", reply.refusal or "content filter"), {}
    if reply.finish_reason == "length":
        return _outcome("cut_off", "the reply reached its token limit"), {}
    try:
        advice = read_advice(reply.content or "", request.features)
    except InvalidAdviceError as error:
        return _outcome("invalid", str(error)), {}
    return _outcome("valid", unknown_keys=advice.unknown_keys), advice.efforts


def _missing(request: Request, shortfall: Shortfall) -> Row:
    error = shortfall.errors.get(request.key)
    return _outcome("failed", error) if error else _outcome("not_sent")


def _outcome(status: str, reason: str | None = None, unknown_keys: int | None = None) -> Row:
    return {"status": status, "reason": reason, "unknown_keys": unknown_keys}


def _describe(consultation: Consultation, shortfall: Shortfall, statuses: Counter[str]) -> Row:
    if not statuses["failed"] + statuses["not_sent"]:
        status, reason = "complete", None
    elif consultation.withheld:
        status, reason = "withheld", consultation.withheld
    else:
        status = shortfall.status
        reason = shortfall.stopped or Counter(shortfall.errors.values()).most_common(1)[0][0]
    advisor = consultation.advisor
    return {
        "responder": consultation.responder,
        "model": advisor.model,
        "endpoint": advisor.endpoint,
        "advisor_status": status,
        "reason": reason,
    }


def _checks(advisor: Row, statuses: Counter[str]) -> list[Check]:
    answered = statuses.total() - statuses["failed"] - statuses["not_sent"]
    observed = f"{answered:,} of {statuses.total():,} calls have a reply"
    observed += f": {advisor['reason']}" if advisor["reason"] else ""
    return [Check("advisor_complete", advisor["advisor_status"] == "complete", observed, "warning")]
