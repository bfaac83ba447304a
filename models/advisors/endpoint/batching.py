"""The Batch API: one run submits, and a later one collects.

A batch is recorded before the server is told to start it. If the answer to that is lost, the next run
finds the batch on the server by its input file, so no request is ever submitted twice.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import openai.types

from models.advisors import pricing
from models.advisors.budget import Budget
from models.advisors.calls import Batch, Request, Shortfall
from models.advisors.endpoint import faults
from models.advisors.endpoint.completion import at, read_completion
from models.advisors.endpoint.dialect import Dialect, subject
from models.advisors.endpoint.server import Server
from models.advisors.memory import Memory
from models.study.advisor import Advisor, Price

MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
FINISHED = ("completed", "failed", "expired", "cancelled")

T = TypeVar("T")


def submit_batches(
    advisor: Advisor, requests: Sequence[Request], memory: Memory, budget: Budget
) -> Shortfall:
    return _with_server(advisor, memory, budget, lambda batches: batches.submit(requests))


def collect_batches(advisor: Advisor, wanted: set[str], memory: Memory, budget: Budget) -> Shortfall:
    return _with_server(advisor, memory, budget, lambda batches: batches.collect(wanted))


def _with_server(
    advisor: Advisor, memory: Memory, budget: Budget, work: Callable[["_Batches"], Awaitable[None]]
) -> Shortfall:
    shortfall = Shortfall()

    async def run() -> None:
        server = Server(advisor)
        async with server.client:
            with server.sorting_faults():
                await work(_Batches(server, memory, budget, shortfall))

    try:
        asyncio.run(run())
    except faults.NotFoundError as error:
        shortfall.stopped = (
            f"the server has no Batch API, or this key cannot see the batch ({error.answer}). "
            "To give up on a batch and ask afresh, raise the advisor's `epoch`"
        )
    except faults.CallError as error:
        shortfall.stopped = str(error)
    return shortfall


@dataclass
class _Batches:
    server: Server
    memory: Memory
    budget: Budget
    shortfall: Shortfall

    @property
    def _patient(self) -> openai.AsyncOpenAI:
        """For the calls that are safe to repeat."""
        return self.server.client.with_options(max_retries=4)

    async def submit(self, requests: Sequence[Request]) -> None:
        advisor = self.server.advisor
        dialect = Dialect.named(
            self.memory.adjustments(subject(requests[0])), keep_limit=self.budget.is_capped
        )
        price = pricing.price_of(advisor)
        price = price and price.times(pricing.BATCH_DISCOUNT)
        for part, lines in _parts(self._affordable(requests, price), dialect):
            uploaded = await self._patient.files.create(file=("advice.jsonl", lines), purpose="batch")
            file_id = _expect(uploaded, openai.types.FileObject).id
            charge = self.budget.reserve(sum(pricing.worst_case(price, request) for request in part))
            stated = price.model_dump_json() if price else None
            await self._start(Batch(file_id, part, dialect.adjustments, stated, charge))

    async def collect(self, wanted: set[str]) -> None:
        """A batch with none of the `wanted` keys may be another key's, so not finding it means nothing."""
        advisor = self.server.advisor
        for batch in self.memory.open_batches(advisor.endpoint, advisor.model):
            is_ours = any(request.key in wanted for request in batch.requests)
            try:
                remote = await self._find(batch)
            except openai.NotFoundError:
                if is_ours:
                    raise
                continue
            if not remote:
                if is_ours:
                    self._close(batch, "never started", 0.0)
            elif remote.status in FINISHED:
                await self._harvest(replace(batch, batch_id=remote.id), remote)
            else:
                self.memory.keep_batch(replace(batch, batch_id=remote.id))

    def _affordable(self, requests: Sequence[Request], price: Price | None) -> Sequence[Request]:
        room = self.budget.room
        for count, request in enumerate(requests):
            worst_case = pricing.worst_case(price, request)
            if worst_case > room:
                self.shortfall.stopped = self.budget.refusal(worst_case, room)
                return requests[:count]
            room -= worst_case
        return requests

    async def _start(self, batch: Batch) -> None:
        self.memory.keep_batch(batch)
        try:
            started = await self.server.client.batches.create(
                input_file_id=batch.file_id, endpoint="/v1/chat/completions", completion_window="24h"
            )
        except openai.APIStatusError as error:
            if error.status_code < 500:
                self._close(batch, "refused", 0.0)
            raise
        self.memory.keep_batch(replace(batch, batch_id=_expect(started, openai.types.Batch).id))

    async def _find(self, batch: Batch) -> openai.types.Batch | None:
        if batch.batch_id:
            return _expect(await self._patient.batches.retrieve(batch.batch_id), openai.types.Batch)
        async for remote in self._patient.batches.list(limit=100):
            if remote.input_file_id == batch.file_id:
                return remote
        return None

    async def _harvest(self, batch: Batch, remote: openai.types.Batch) -> None:
        """An expired or cancelled batch keeps what it finished, and either of its files may be absent."""
        results: dict[str, Any] = {}
        is_whole = True
        for file_id in filter(None, (remote.output_file_id, remote.error_file_id)):
            try:
                results |= _results((await self._patient.files.content(file_id)).content)
            except openai.NotFoundError:
                is_whole = False
        notes = [error.message or "" for error in (remote.errors.data or [] if remote.errors else [])]
        notes += [] if is_whole else ["its results are no longer on the server"]
        ending = self.server.redact(
            " ".join([f"the batch {remote.id} ended as {remote.status}.", *notes[:2]])
        )

        price = Price.model_validate_json(batch.price) if batch.price else None
        dialect, spent, complaints = Dialect.named(batch.adjustments), 0.0, set()
        for request in batch.requests:
            try:
                reply = read_completion(self._body(results.get(request.key), ending), dialect, price)
            except faults.CallError as error:
                self.shortfall.errors[request.key] = f"{str(error).rstrip('.')}. The next run asks again"
                spent += pricing.worst_case(price, request) if isinstance(error, faults.LostReplyError) else 0
                complaints |= {str(error)} if isinstance(error, faults.RejectedError) else set()
            else:
                self.memory.keep(request, reply)
                spent += pricing.worst_case(price, request) if reply.cost_usd is None else reply.cost_usd
        if simpler := dialect.after(" ".join(complaints), keep_limit=True):
            self.memory.keep_adjustments(subject(batch.requests[0]), simpler.adjustments)
        self._close(batch, remote.status, spent if is_whole else None)

    def _body(self, result: Any, ending: str) -> Any:
        result = self.server.redact(result)
        status, body = at(result, "response", "status_code"), at(result, "response", "body")
        if not isinstance(status, int):
            raise faults.CallError(at(result, "error", "message") or ending)
        if status != 200:
            raise faults.status_fault(status, at(body, "error") or body)
        return body

    def _close(self, batch: Batch, outcome: str, usd: float | None) -> None:
        self.budget.settle(batch.charge, usd)
        self.memory.close_batch(batch, outcome)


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
    """A damaged file is refused whole, so that the batch stays open and is fetched again."""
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
