"""Turns stored replies into the advisors' tables. Parsing here lets a better parser reach old replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from models.advisors.advice_checks import UNANSWERED, check_calls, check_served_models, check_variety
from models.advisors.calls import Failures, Reply, Request
from models.advisors.consultation import Consultation
from models.advisors.reply_store import ReplyStore, batched_keys
from models.advisors.verdicts import Verdict, judge
from models.digests import digest
from models.frames import Row

Rows = dict[str, list[Row]]
"""By the table's name."""


def gather_answers(consultations: Sequence[Consultation], store: ReplyStore) -> list["Answers"]:
    """Read from the journal what has become of one advisor's calls in each setting."""
    responder, advisor = consultations[0].responder, consultations[0].advisor
    replies = [each.replies(store) for each in consultations]
    queued = store.queued([key for each in consultations for key in each.requests])
    pending = batched_keys(store, advisor.endpoint, advisor.model) | set(queued)
    # One model may have answered in one setting and its successor in the next, so this looks at them all.
    served = {reply.served_model for each in replies for reply in each.values() if reply.served_model}
    failures = store.failures(responder)
    return [
        Answers(each, own, failures, pending & each.requests.keys(), served)
        for each, own in zip(consultations, replies, strict=True)
    ]


@dataclass(frozen=True)
class Answers:
    """All that one advisor's rows in one setting are made from."""

    consultation: Consultation
    replies: dict[str, Reply]
    failures: Failures
    pending: set[str]
    served_models: set[str]

    @property
    def is_complete(self) -> bool:
        return self.consultation.requests.keys() <= self.replies.keys()

    @property
    def fingerprint(self) -> str:
        asked = self.consultation
        return digest(
            [asked.responder, asked.advisor.model_dump(), sorted(self.served_models)],
            [
                (call.agent_id, call.shown_group, call.request.key, call.request.format)
                for call in asked.calls
            ],
            {key: vars(reply) for key, reply in self.replies.items()},
            self.is_complete or [asked.withheld, vars(self.failures), sorted(self.pending)],
        )

    def rows(self) -> Rows:
        consultation = self.consultation
        advisor, named = consultation.advisor, {"responder": consultation.responder}
        calls: list[Row] = []
        responses: list[Row] = []
        advice: list[dict[str, float]] = []
        for call in consultation.calls:
            request = call.request
            key = named | {
                "agent_id": call.agent_id,
                "repeat": request.repeat,
                "shown_group": call.shown_group,
            }
            verdict, reply = self._judge(request), self.replies.get(request.key, Reply(None))
            judged: Row = {"status": verdict.status, "reason": verdict.reason, "unknown_keys": None}
            if given := verdict.advice:
                judged |= {"unknown_keys": given.unknown_keys, "ignored_changes": given.ignored_changes}
                responses += [
                    key
                    | {"feature": name, "effort": given.efforts.get(name, 0.0), "aim": given.aims.get(name)}
                    for name in consultation.features
                ]
                advice += [] if call.shown_group else [given.aims or given.efforts]
            asked = {"request_key": request.key, "user_message": None if advisor.file else request.user}
            calls.append(key | asked | judged | vars(reply) | {"content": reply.reasoning or reply.content})

        status, reason = self._status(consultation, calls)
        described: Row = {"model": advisor.model, "endpoint": advisor.endpoint, "advisor_status": status}
        described |= {"reason": reason, "compare_to": advisor.compare_to}
        checks = [
            *check_calls(calls, reason, advisor.min_valid_share),
            *check_served_models(self.served_models),
            *check_variety(advice),
        ]
        return {
            "advisors": [named | described | {"system_prompt": consultation.system_prompt}],
            "llm_calls": calls,
            "llm_responses": [row for row in responses if not row["shown_group"]],
            "audit_responses": [row for row in responses if row["shown_group"]],
            "advisor_checks": [named | asdict(check) for check in checks],
        }

    def _judge(self, request: Request) -> Verdict:
        if reply := self.replies.get(request.key):
            return judge(request, reply)
        if error := self.failures.errors.get(request.key):
            return Verdict("failed", error)
        return Verdict("pending" if request.key in self.pending else "not_sent")

    def _status(self, consultation: Consultation, calls: list[Row]) -> tuple[str, str | None]:
        missing = {call["status"] for call in calls if call["status"] in UNANSWERED}
        if not missing:
            return "complete", None
        if missing == {"pending"} and not self.failures.stopped:
            return "pending", "the rest wait in a batch. Run again to collect it"
        if consultation.withheld:
            return "withheld", consultation.withheld
        errors = Counter(call["reason"] for call in calls if call["status"] == "failed")
        errors = errors or Counter(self.failures.errors.values())
        return self.failures.status, self.failures.stopped or errors.most_common(1)[0][0]
