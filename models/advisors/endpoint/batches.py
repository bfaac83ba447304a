"""The Batch API: one run submits, and a later one collects.

A batch is recorded before the server is told to start it. If the answer to that is lost, the next run
finds the batch on the server by its input file, so no request is ever submitted twice.
"""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from math import inf
from typing import Any, TypeVar

import openai.types

from models.advisors import prices
from models.advisors.budget import Budget
from models.advisors.calls import Batch, Failures, Request
from models.advisors.endpoint import faults
from models.advisors.endpoint.client import Client
from models.advisors.endpoint.completion import Completion, at, failed, read_completion
from models.advisors.endpoint.dialect import Dialect
from models.advisors.meter import Meter, likely_input_tokens, most_cost
from models.advisors.reply_store import ReplyStore
from models.study.advisor import Price

MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
FINISHED = ("completed", "failed", "expired", "cancelled")
UNREAD = ("pending", "running")
MOST_SECONDS_FOR_UPLOAD = 600
WAIT_FOR_FILES = timedelta(days=3)
"""From submission. A batch can be `completed` before its results appear, and they are deleted in the end."""

QUEUE_IS_FULL = re.compile(r"token_limit_exceeded|enqueued token", re.IGNORECASE)
STATED_LIMIT = re.compile(r"limit\W{1,3}(\d[\d,]*)", re.IGNORECASE)
SHARE_OF_LIMIT = 0.8
"""Our count of tokens is an estimate."""

T = TypeVar("T")


@dataclass
class Batches:
    """One advisor's batches. Each instance makes one visit to the server."""

    client: Client
    store: ReplyStore
    budget: Budget
    _failures: Failures = field(default_factory=Failures, init=False)

    def submit(self, requests: Sequence[Request]) -> Failures:
        """Submit what fits the budget. What does not fit the server's queue waits for a later run."""
        return self._visit(lambda: self._submit(requests))

    def collect(self, wanted: Collection[str]) -> Failures:
        """Store the results of finished batches.

        A batch with none of the `wanted` keys may be another key's, so not finding it means nothing.
        """
        return self._visit(lambda: self._collect(wanted))

    def _visit(self, work: Callable[[], Awaitable[None]]) -> Failures:
        async def run() -> None:
            async with self.client.openai:
                with self.client.sorting_faults():
                    await work()

        try:
            asyncio.run(run())
        except faults.NotFoundError as error:
            self._failures.stopped = (
                f"the server has no Batch API, or this key cannot see the batch ({error.answer}). "
                "To give up on a batch and ask afresh, raise the advisor's `epoch`"
            )
        except faults.CallError as error:
            self._failures.stopped = str(error)
        return self._failures

    @property
    def _patient(self) -> openai.AsyncOpenAI:
        """The client for the calls that are safe to repeat."""
        return self.client.openai.with_options(max_retries=4)

    def _open_batches(self) -> list[Batch]:
        return self.store.open_batches(self.client.advisor.endpoint, self.client.advisor.model)

    async def _submit(self, requests: Sequence[Request]) -> None:
        meter = Meter(self.client.advisor, self.store, requests[0], batch=True)
        dialect = Dialect(self.client.advisor, self.budget.is_capped).named(meter.habits.adjustments)
        price = meter.price.model_dump_json() if meter.price else None
        chosen = self._enqueueable(self._affordable(requests, meter))
        for part, lines in _parts(chosen, dialect):
            file_id = await self._upload(lines)
            charge = self.budget.reserve(sum(map(meter.worst_case, part)))
            batch = Batch(file_id, part, dialect.adjustments, price, charge, prices.now().isoformat())
            if not await self._start(batch):
                return await self._submit(requests[requests.index(part[0]) :])
        return None

    async def _upload(self, lines: bytes) -> str:
        """Upload a file, and wait until the server has read it. Azure fails a batch that is made before."""
        files, waited = self._patient.files, 0.0
        file = _expect(
            await files.create(file=("advice.jsonl", lines), purpose="batch"), openai.types.FileObject
        )
        while file.status in UNREAD and waited < MOST_SECONDS_FOR_UPLOAD:
            await asyncio.sleep(pause := min(0.1 + waited / 2, 10))
            file, waited = _expect(await files.retrieve(file.id), openai.types.FileObject), waited + pause
        if file.status in (*UNREAD, "error"):
            said = self.client.redact(file.status_details or "it gave no reason")
            raise faults.CallError(f"the server left the batch's file as {file.status!r}: {said}")
        return file.id

    def _affordable(self, requests: Sequence[Request], meter: Meter) -> Sequence[Request]:
        room = self.budget.room
        room -= sum(meter.overrun(request) for batch in self._open_batches() for request in batch.requests)
        for count, request in enumerate(requests):
            if (at_stake := meter.worst_case(request) + meter.overrun(request)) > room:
                cause = (
                    "the server was not seen to keep to a token limit, and " if meter.overrun(request) else ""
                )
                self._failures.stopped = cause + self.budget.refusal(at_stake, max(room, 0))
                return requests[:count]
            room -= at_stake
        return requests

    def _enqueueable(self, requests: Sequence[Request]) -> Sequence[Request]:
        """Choose what fits beside the open batches, since a server limits the tokens of all together."""
        learnt = self.store.queued([request.key for request in requests]).values()
        most = min([self.client.advisor.batch_tokens or inf, *learnt])
        room = most - sum(_tokens(batch.requests) for batch in self._open_batches())
        for count, request in enumerate(requests):
            is_alone = room == most
            if (room := room - likely_input_tokens(request)) < 0 and not is_alone:
                self.store.queue([later.key for later in requests[count:]], int(most))
                return requests[:count]
        return requests

    async def _start(self, batch: Batch) -> bool:
        """Start a batch, and say whether the server's queue had room for it."""
        self.store.keep_batch(batch)
        try:
            started = await self.client.openai.batches.create(
                input_file_id=batch.file_id, endpoint="/v1/chat/completions", completion_window="24h"
            )
        except openai.APIStatusError as error:
            if error.status_code < 500:
                is_split = self._split(batch, str(error.body))
                self._close(batch, "refused", 0.0)
                if is_split:
                    return False
            raise
        self.store.keep_batch(replace(batch, batch_id=_expect(started, openai.types.Batch).id))
        return True

    def _split(self, batch: Batch, complaint: str) -> bool:
        """Queue a batch's requests to go in smaller ones, if its size is what the server complains of."""
        if not QUEUE_IS_FULL.search(complaint) or len(batch.requests) == 1:
            return False
        tokens, stated = _tokens(batch.requests), STATED_LIMIT.search(complaint)
        limit = int(stated[1].replace(",", "")) if stated else inf
        most = limit * SHARE_OF_LIMIT if limit < tokens else tokens / 2
        self.store.queue([request.key for request in batch.requests], int(most))
        return True

    async def _collect(self, wanted: Collection[str]) -> None:
        for batch in self._open_batches():
            is_ours = any(request.key in wanted for request in batch.requests)
            try:
                remote = await self._find(batch)
            except openai.NotFoundError:
                if is_ours:
                    raise
                continue
            if remote:
                self.store.keep_batch(batch := replace(batch, batch_id=remote.id))
                if remote.status in FINISHED:
                    await self._harvest(batch, remote)
            elif is_ours:
                self._close(batch, "never started", 0.0)

    async def _find(self, batch: Batch) -> openai.types.Batch | None:
        if batch.batch_id:
            return _expect(await self._patient.batches.retrieve(batch.batch_id), openai.types.Batch)
        async for remote in self._patient.batches.list(limit=100):
            if remote.input_file_id == batch.file_id:
                return remote
        return None

    async def _harvest(self, batch: Batch, remote: openai.types.Batch) -> None:
        """Store what a batch finished. Either of its files may be absent, also if it expired."""
        results, is_whole = await self._download(batch, remote)
        if not is_whole and prices.now() < datetime.fromisoformat(batch.submitted_at) + WAIT_FOR_FILES:
            return
        errors = remote.errors.data or [] if remote.errors else []
        if not results and self._split(batch, " ".join(f"{error.code} {error.message}" for error in errors)):
            self._close(batch, "too large", 0.0)
            return
        notes = [error.message or "" for error in errors]
        notes += [] if is_whole else ["its results are no longer on the server"]
        ending = " ".join([f"the batch {remote.id} ended as {remote.status}.", *notes[:2]])
        completions = [self._completion(results.get(request.key), ending) for request in batch.requests]
        spent = self._store_replies(batch, completions)
        self._close(batch, remote.status, spent if is_whole else None)

    async def _download(self, batch: Batch, remote: openai.types.Batch) -> tuple[dict[str, Any], bool]:
        """Fetch a batch's results by request, and say whether they are all that the server has counted."""
        results: dict[str, Any] = {}
        for file_id in filter(None, (remote.output_file_id, remote.error_file_id)):
            try:
                results |= _results((await self._patient.files.content(file_id)).content)
            except openai.NotFoundError:
                return results, False
        counts = remote.request_counts
        answered = sum(at(result, "response", "status_code") == 200 for result in results.values())
        is_short = remote.status == "completed" and len(results) < len(batch.requests)
        return results, not is_short and answered >= ((counts and counts.completed) or 0)

    def _completion(self, result: Any, ending: str) -> Completion:
        result = self.client.redact(result)
        if not isinstance(status := at(result, "response", "status_code"), int):
            return failed(faults.CallError(at(result, "error", "message") or self.client.redact(ending)))
        return read_completion(status, at(result, "response", "body"))

    def _store_replies(self, batch: Batch, completions: Sequence[Completion]) -> float:
        """Keep each reply, note each failure, and give the most that the batch has cost."""
        first, spent = batch.requests[0], 0.0
        price = Price.model_validate_json(batch.price) if batch.price else None
        meter = Meter(self.client.advisor, self.store, first, batch=True)
        for request, completion in zip(batch.requests, completions, strict=True):
            usd = 0.0 if completion.is_free else completion.reply.cost_usd
            usd = prices.cost(price, completion.reply) if usd is None else usd
            spent += (
                most_cost(price, request, request.token_limit) * meter.habits.markup if usd is None else usd
            )
            if completion.fault:
                reason = str(completion.fault).rstrip(".")
                self._failures.errors[request.key] = f"{reason}. The next run asks again"
            else:
                self.store.keep(
                    request, replace(completion.reply, cost_usd=usd, adjustments=batch.adjustments)
                )
        if any(isinstance(completion.fault, faults.RejectedError) for completion in completions):
            meter.remember(has_answered=False)  # so that an ordinary call finds what it refuses now
        return spent

    def _close(self, batch: Batch, outcome: str, usd: float | None) -> None:
        self.budget.settle(batch.charge, usd)
        self.store.close_batch(batch, outcome)


def _tokens(requests: Sequence[Request]) -> int:
    return sum(map(likely_input_tokens, requests))


def _parts(requests: Sequence[Request], dialect: Dialect) -> Iterator[tuple[list[Request], bytes]]:
    part: list[Request] = []
    lines = bytearray()
    for request in requests:
        entry = {"custom_id": request.key, "method": "POST", "url": "/v1/chat/completions"}
        line = json.dumps(entry | {"body": dialect.body(request)}).encode() + b"\n"
        if part and (len(part) == MOST_REQUESTS or len(lines) + len(line) > MOST_BYTES):
            yield part, bytes(lines)
            part, lines = [], bytearray()
        part.append(request)
        lines += line
    if part:
        yield part, bytes(lines)


def _results(content: bytes) -> dict[str, Any]:
    """Read a file of results. A damaged one is refused whole, so that the batch is fetched again."""
    try:
        results = [json.loads(line) for line in content.splitlines() if line.strip()]
        return {result["custom_id"]: result for result in results}
    except (ValueError, LookupError, TypeError):
        raise faults.CallError(
            "a batch's results could not be read. The next run fetches them again"
        ) from None


def _expect(answer: object, kind: type[T]) -> T:
    if not isinstance(answer, kind) or not getattr(answer, "id", None):
        raise faults.LostReplyError("the server's answer is not what the Batch API gives")
    return answer
