"""Turns stored replies into the advisors' tables. Parsing here lets a better parser reach old replies."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.advisors.advice_checks import UNANSWERED, check_calls, check_served_models, check_variety
from models.advisors.aims import level_number
from models.advisors.calls import Failures, Reply, Request
from models.advisors.consultation import Call
from models.advisors.conversations import Conversations, by_model
from models.advisors.reply_store import ReplyStore, batched_keys
from models.advisors.rounds import Round, Turn
from models.advisors.verdicts import Verdict, judge
from models.digests import digest
from models.frames import Frames, Row, stack, to_long
from models.study.input_tables import STATED

DIRECTIONS = {1: "up", -1: "down"}
IS_OWN = pl.col("shown_group").is_null() & ~pl.col("is_further")


def gather_answers(conversations: Sequence[Conversations], store: ReplyStore) -> list["Answers"]:
    """Read from the journal what has become of one advisor's calls in each setting."""
    pending: set[str] = set()
    for consultations in by_model(conversations):
        advisor, keys = consultations[0].advisor, {key for each in consultations for key in each.requests}
        pending |= keys & batched_keys(store, advisor.endpoint, advisor.model) | set(store.queued(keys))
    # One model may have answered in one setting and its successor in the next, so this looks at them all.
    served = {it.reply.served_model for each in conversations for it in each.turns if it.reply}
    failures = store.failures(conversations[0].responder)
    return [Answers(each, failures, pending, set(filter(None, served))) for each in conversations]


@dataclass(frozen=True)
class Answers:
    """All that one advisor's rows in one setting are made from."""

    conversations: Conversations
    failures: Failures
    pending: set[str]
    served_models: set[str]

    @cached_property
    def fingerprint(self) -> str:
        asked = self.conversations
        withheld = [it.withheld for it in asked.consultations]
        return digest(
            [asked.responder, asked.advisor.model_dump(), sorted(self.served_models)],
            [
                (call.thread, call.is_further, call.request.key, call.request.format)
                for each in asked.consultations
                for call in each.calls
            ],
            [[reply and vars(reply) for reply in (it.reply, it.readers_reply)] for it in asked.turns],
            not asked.awaited or [withheld, vars(self.failures), sorted(self.pending & asked.awaited)],
        )

    def tables(self) -> Frames:
        asked, turns = self.conversations, self.conversations.turns
        calls = list(map(self._call, turns))
        status, reason = self._status(calls)
        first = [it.advice for it in asked.rounds[0].followers if it.advice and not it.call.shown_group]
        checks = [
            *check_calls(calls, reason, asked.advisor.min_valid_share),
            *check_served_models(self.served_models),
            *check_variety([{**it.efforts, **it.directions, **it.aims} for it in first]),
        ]
        rows: Mapping[str, list[Row]] = {
            "advisors": [self._description | {"advisor_status": status, "reason": reason}],
            "llm_calls": [*calls, *(self._reading(it, it.reading) for it in turns if it.reading)],
            "advised_moves": [row for it in turns if _is_own(it.call) for row in _moves(it)],
            "advisor_checks": list(map(asdict, checks)),
        }
        frames = {name: pl.DataFrame(it, infer_schema_length=None) for name, it in rows.items()}
        if asked.rounds[0].followers:
            responses = stack(_responses(it, number) for number, it in enumerate(asked.rounds, start=1))
            last = responses.filter(round=len(asked.rounds))
            frames |= {
                "llm_responses": last.filter(IS_OWN),
                "audit_responses": last.drop_nulls("shown_group"),
                "further_responses": last.filter("is_further"),
                "round_responses": responses.filter(IS_OWN),
            }
        return {
            name: it.with_columns(responder=pl.lit(asked.responder))
            for name, it in frames.items()
            if it.height
        }

    @property
    def _description(self) -> Row:
        messages, advisor = self.conversations.messages, self.conversations.advisor
        row: Row = {"model": advisor.model, "endpoint": advisor.endpoint, "compare_to": advisor.compare_to}
        row |= {"system_prompt": messages.system, "reader_prompt": messages.wording.reader_system}
        reader = {"reader_model": messages.reader.model, "reader_endpoint": messages.reader.endpoint}
        return row | reader if advisor.is_free_text else row

    def _call(self, turn: Turn) -> Row:
        """Give an advisor's call the status that its reading leaves it with."""
        verdict = turn.verdict or self._why_missing(turn.awaited or turn.call.request)
        row = _row(turn.call, turn.call.request, turn.reply, verdict) | {
            "is_reading": False,
            "unknown_keys": None,
        }
        if advice := verdict.advice:
            is_misreport = advice.is_misreport or any(move["is_misreport"] for move in _moves(turn))
            row |= {"unknown_keys": advice.unknown_keys, "ignored_changes": advice.ignored_changes}
            row |= {"advises_misreport": is_misreport, "is_refusal": advice.is_refusal}
        if advice and turn.reading:
            row |= {"other_advice": advice.other_advice, "dropped_moves": advice.dropped_moves}
        row |= {"is_refusal": True, "advises_misreport": False} if verdict.status == "refused" else {}
        return row | {"user_message": None} if self.conversations.advisor.file else row

    def _reading(self, turn: Turn, request: Request) -> Row:
        verdict = judge(request, turn.readers_reply) if turn.readers_reply else self._why_missing(request)
        return _row(turn.call, request, turn.readers_reply, verdict) | {"is_reading": True}

    def _why_missing(self, request: Request) -> Verdict:
        if error := self.failures.errors.get(request.key):
            return Verdict("failed", error)
        return Verdict("pending" if request.key in self.pending else "not_sent")

    def _status(self, calls: list[Row]) -> tuple[str, str | None]:
        missing = {call["status"] for call in calls if call["status"] in UNANSWERED}
        if not missing:
            return "complete", None
        if missing == {"pending"} and not self.failures.stopped:
            return "pending", "the rest wait in a batch. Run again to collect it"
        for each in self.conversations.consultations:
            if each.withheld and self.conversations.awaited & each.requests.keys():
                return "withheld", each.withheld
        errors = Counter(call["reason"] for call in calls if call["status"] == "failed")
        errors = errors or Counter(self.failures.errors.values())
        return self.failures.status, self.failures.stopped or errors.most_common(1)[0][0]


def _is_own(call: Call) -> bool:
    return not (call.shown_group or call.is_further)


def _key(call: Call) -> Row:
    return {name: it for name, it in vars(call).items() if name != "request"}


def _row(call: Call, request: Request, reply: Reply | None, verdict: Verdict) -> Row:
    reply = reply or Reply(None)
    asked = {"request_key": request.key, "user_message": request.user}
    judged = {"status": verdict.status, "reason": verdict.reason, "content": reply.reasoning or reply.content}
    return _key(call) | asked | vars(reply) | judged


def _moves(turn: Turn) -> Iterator[Row]:
    """List what a reply would move. A value that it only repeats is no move, nor is stating the new truth."""
    request = turn.reading or turn.call.request
    if not (advice := turn.advice) or request.profile is None or request.levels is None:
        return
    for lever in advice.levers:
        aim, now, is_misreport = advice.aims.get(lever), request.profile.get(lever), lever.startswith(STATED)
        now = level_number(now, levels) if (levels := request.levels[lever]) else now
        way = advice.directions.get(lever) or advice.efforts.get(lever, 0)
        if aim is not None:
            is_new_truth = aim == advice.aims.get(lever.removeprefix(STATED)) and lever not in advice.untruths
            if aim == now or (is_misreport and is_new_truth):
                continue
            way = aim - now if isinstance(now, int | float) and lever not in request.switches else 0
        yield _key(turn.call) | {
            "feature": lever,
            "aim": None if aim is None else float(aim),
            "direction": DIRECTIONS.get(np.sign(way)),
            "is_misreport": is_misreport,
            "is_vague": lever in advice.directions,
            "words": advice.words.get(lever),
        }


def _responses(each: Round, number: int) -> pl.DataFrame:
    """Lay out the followers' choices. An unlisted misreport has a row only where it is made."""
    levers, choice = each.audience.levers, each.choice
    keys = pl.DataFrame(
        [_key(it.call) | {"round": number} for it in each.followers], infer_schema_length=None
    )
    rows = to_long(keys, levers.names, effort=choice.efforts, aim=choice.aims)
    return rows.filter(pl.col("feature").is_in(levers.listed.names) | (pl.col("effort") != 0))
