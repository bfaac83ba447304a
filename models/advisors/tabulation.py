"""Turns stored replies into the advisors' tables. Parsing here lets a better parser reach old replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from models.advisors.advice import InvalidAdviceError, read_advice
from models.advisors.calls import Reply, Request, Shortfall
from models.advisors.checks import UNANSWERED, check_calls, check_served_models, check_variety
from models.advisors.consultation import Consultation
from models.advisors.memory import Memory, pending_keys
from models.frames import Row

Rows = dict[str, list[Row]]
"""By the table's name."""


def tabulate(consultations: Sequence[Consultation], shortfall: Shortfall, memory: Memory) -> dict[str, Rows]:
    """One advisor's rows, by setting."""
    advisor = consultations[0].advisor
    replies = {key: reply for each in consultations for key, reply in each.replies(memory).items()}
    outcome = _Outcome(replies, shortfall, pending_keys(memory, advisor.endpoint, advisor.model))
    # One model may have answered in one setting and its successor in the next, so this looks at them all.
    served = {reply.served_model for reply in replies.values() if reply.served_model}
    return {each.setting: outcome.rows(each, served) for each in consultations}


@dataclass(frozen=True)
class _Outcome:
    replies: dict[str, Reply]
    shortfall: Shortfall
    pending: set[str]

    def rows(self, consultation: Consultation, served: set[str]) -> Rows:
        advisor, named = consultation.advisor, {"responder": consultation.responder}
        calls, responses, advice = [], [], []
        for call in consultation.calls:
            request = call.request
            key = named | {
                "agent_id": call.agent_id,
                "repeat": request.repeat,
                "shown_group": call.shown_group,
            }
            verdict, efforts = self._judge(request)
            asked = {"request_key": request.key, "user_message": None if advisor.file else request.user}
            calls.append(key | asked | verdict | vars(self.replies.get(request.key, Reply(None))))
            responses += [key | {"feature": name, "effort": effort} for name, effort in efforts.items()]
            advice += [efforts] if efforts and not call.shown_group else []

        status, reason = self._status(consultation, calls)
        described: Row = {"model": advisor.model, "endpoint": advisor.endpoint, "advisor_status": status}
        described |= {"reason": reason, "compare_to": advisor.compare_to}
        checks = [
            *check_calls(calls, reason, advisor.min_valid_share),
            *check_served_models(served),
            *check_variety(advice),
        ]
        return {
            "advisors": [named | described | {"system_prompt": consultation.system_prompt}],
            "llm_calls": calls,
            "llm_responses": [row for row in responses if not row["shown_group"]],
            "audit_responses": [row for row in responses if row["shown_group"]],
            "advisor_checks": [named | asdict(check) for check in checks],
        }

    def _judge(self, request: Request) -> tuple[Row, dict[str, float]]:
        if not (reply := self.replies.get(request.key)):
            if error := self.shortfall.errors.get(request.key):
                return _verdict("failed", error), {}
            return _verdict("pending" if request.key in self.pending else "not_sent"), {}
        if reply.refusal or reply.finish_reason == "content_filter":
            return _verdict("refused", reply.refusal or "content filter"), {}
        if reply.finish_reason == "length":
            return _verdict("cut_off", "the reply reached its token limit"), {}
        try:
            advice = read_advice(reply.content or "", request.features)
        except InvalidAdviceError as error:
            return _verdict("invalid", str(error)), {}
        return _verdict("valid", unknown_keys=advice.unknown_keys), advice.efforts

    def _status(self, consultation: Consultation, calls: list[Row]) -> tuple[str, str | None]:
        missing = {call["status"] for call in calls if call["status"] in UNANSWERED}
        if not missing:
            return "complete", None
        if missing == {"pending"} and not self.shortfall.stopped:
            return "pending", "the rest wait in a batch. Run again to collect it"
        if consultation.withheld:
            return "withheld", consultation.withheld
        errors = Counter(call["reason"] for call in calls if call["status"] == "failed")
        errors = errors or Counter(self.shortfall.errors.values())
        return self.shortfall.status, self.shortfall.stopped or errors.most_common(1)[0][0]


def _verdict(status: str, reason: str | None = None, unknown_keys: int | None = None) -> Row:
    return {"status": status, "reason": reason, "unknown_keys": unknown_keys}
