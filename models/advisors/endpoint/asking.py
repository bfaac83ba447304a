"""Sends requests concurrently, keeps each reply as it arrives, and retries what may pass."""

import asyncio
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import openai

from models.advisors.calls import Keep, Reply, Request, Shortfall
from models.advisors.endpoint import faults
from models.advisors.endpoint.client import api_key, open_client, redact
from models.advisors.endpoint.completion import read_completion
from models.advisors.endpoint.dialect import Dialect
from models.study.advisor import Advisor

ATTEMPTS = 10
ATTEMPTS_TO_CONNECT = 3
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.2, 8.0
FAILURES_IN_A_ROW = 10
"""After so many calls fail with no reply between them, the fault is not the requests'."""


def ask_endpoint(advisor: Advisor, requests: Sequence[Request], keep: Keep) -> Shortfall:
    try:
        key = api_key(advisor)
    except faults.FatalError as error:
        return Shortfall(stopped=str(error))
    return asyncio.run(_Asking(advisor, key, requests, keep).run())


class _Asking:
    def __init__(self, advisor: Advisor, key: str | None, requests: Sequence[Request], keep: Keep) -> None:
        self._advisor, self._key, self._keep = advisor, key, keep
        self._client = open_client(advisor, key)
        self._waiting = deque(requests)
        self._dialect = Dialect()
        self._shortfall = Shortfall()
        self._replies = self._failures_in_a_row = 0

    async def run(self) -> Shortfall:
        async with self._client:
            # Until one succeeds, requests go alone: a bad key or a refused parameter then costs one call.
            while self._has_work() and not self._replies:
                await self._call(self._waiting.popleft())
            await asyncio.gather(*(self._work() for _ in range(self._advisor.concurrency)))
        return self._shortfall

    def _has_work(self) -> bool:
        return bool(self._waiting) and not self._shortfall.stopped

    async def _work(self) -> None:
        while self._has_work():
            await self._call(self._waiting.popleft())

    async def _call(self, request: Request) -> None:
        try:
            reply = await self._persist(request)
        except faults.CallError as error:
            self._shortfall.errors[request.key] = str(error)
            self._failures_in_a_row += 1
            is_hopeless = isinstance(error, faults.FatalError | faults.UnreachableError) or (
                isinstance(error, faults.PassingError) and not self._replies
            )
            if is_hopeless or self._failures_in_a_row >= FAILURES_IN_A_ROW:
                self._shortfall.stopped = self._shortfall.stopped or str(error)
        else:
            self._keep(request, reply)
            self._replies += 1
            self._failures_in_a_row = 0

    async def _persist(self, request: Request) -> Reply:
        attempts = 0
        while True:
            dialect = self._dialect
            try:
                return await self._send(request, dialect)
            except faults.RejectedError as error:
                if dialect == self._dialect:  # else another request has stepped down meanwhile
                    if not (simpler := dialect.after(str(error))):
                        raise
                    self._dialect = simpler
            except faults.PassingError as error:
                attempts += 1
                limit = ATTEMPTS_TO_CONNECT if isinstance(error, faults.UnreachableError) else ATTEMPTS
                if attempts >= limit or self._shortfall.stopped:
                    raise
                backoff = min(FIRST_WAIT_SECONDS * 2 ** (attempts - 1), LONGEST_WAIT_SECONDS)
                await asyncio.sleep(error.retry_after or backoff * random.uniform(0.5, 1))

    async def _send(self, request: Request, dialect: Dialect) -> Reply:
        try:
            body = await self._client.post("/chat/completions", body=dialect.body(request), cast_to=object)
        except openai.APIStatusError as error:
            details = redact(error.body, self._key)
            raise faults.status_fault(error.status_code, details, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise faults.connection_fault(error, self._advisor.endpoint) from None
        except ValueError:
            raise faults.LostReplyError("the answer is not JSON") from None
        return replace(read_completion(redact(body, self._key)), adjustments=dialect.adjustments)
