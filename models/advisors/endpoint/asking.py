"""Sends requests concurrently and within the budget, keeps each reply as it arrives, and retries."""

import asyncio
import random
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from models.advisors import pricing
from models.advisors.budget import Budget
from models.advisors.calls import Keep, Reply, Request, Shortfall
from models.advisors.endpoint import faults
from models.advisors.endpoint.completion import read_completion
from models.advisors.endpoint.dialect import Dialect, subject
from models.advisors.endpoint.server import Server
from models.advisors.endpoint.throttle import Pace, Window
from models.advisors.memory import Memory
from models.study.advisor import Advisor

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.2, 8.0
FAILURES_IN_A_ROW = 10
"""After so many calls fail with no reply between them, the fault is not the requests'."""

SLOW_FAILURES_AT_FIRST = 2
"""The same before any reply, for calls that have used up their retries."""


def ask_endpoint(
    advisor: Advisor, requests: Sequence[Request], keep: Keep, memory: Memory, budget: Budget
) -> Shortfall:
    try:
        asking = _Asking(Server(advisor), requests, keep, budget)
    except faults.FatalError as error:
        return Shortfall(stopped=str(error))
    shortfall = asyncio.run(asking.run())
    if asking.replies:
        memory.keep_adjustments(subject(requests[0]), asking.dialect.adjustments)
    if asking.is_interrupted:
        raise KeyboardInterrupt
    return shortfall


class _StoppedError(Exception):
    """Asking ended before this request was sent."""


class _Asking:
    def __init__(self, server: Server, requests: Sequence[Request], keep: Keep, budget: Budget) -> None:
        self.dialect, self.replies, self.is_interrupted = Dialect(), 0, False
        self._server, self._keep, self._budget = server, keep, budget
        self._price = pricing.price_of(server.advisor)
        self._waiting = deque(requests)
        self._shortfall = Shortfall()
        self._failures_in_a_row = self._in_flight = 0
        self._window = Window(server.advisor.concurrency)
        self._request_pace = Pace(server.advisor.requests_per_minute)
        self._token_pace = Pace(server.advisor.tokens_per_minute)
        self._tokens_per_call = float(pricing.likely_input_tokens(requests[0]))
        self._stopped, self._settled, self._gate = asyncio.Event(), asyncio.Event(), asyncio.Lock()

    async def run(self) -> Shortfall:
        async with self._server.client:
            with self._draining_on_interrupt():
                # Until one succeeds, requests go alone: a bad key or a refused parameter costs one call.
                while self._has_work() and not self.replies:
                    await self._call(self._waiting.popleft())
                await asyncio.gather(*(self._work() for _ in range(self._server.advisor.concurrency)))
        return self._shortfall

    def _has_work(self) -> bool:
        return bool(self._waiting) and not self._stopped.is_set()

    async def _work(self) -> None:
        while self._has_work():
            await self._call(self._waiting.popleft())

    async def _call(self, request: Request) -> None:
        try:
            await self._persist(request)
        except _StoppedError:
            pass
        except faults.CallError as error:
            self._shortfall.errors[request.key] = str(error)
            self._failures_in_a_row += 1
            limit = FAILURES_IN_A_ROW
            if not self.replies:
                # Calls that always fail head the queue of every later run, and must not block the rest.
                self._waiting = deque(random.sample(self._waiting, len(self._waiting)))
                limit = SLOW_FAILURES_AT_FIRST if isinstance(error, faults.PassingError) else limit
            is_hopeless = isinstance(error, faults.FatalError | faults.UnreachableError)
            if is_hopeless or self._failures_in_a_row >= limit:
                self._stop(str(error))
        else:
            self.replies += 1
            self._failures_in_a_row = 0

    async def _persist(self, request: Request) -> None:
        attempts: Counter[type] = Counter()
        dialect = self.dialect
        while True:
            async with self._window.slot() as narrow:
                try:
                    await self._send(request, dialect)
                except faults.RejectedError as error:
                    if not (simpler := dialect.after(str(error), keep_limit=self._budget.is_capped)):
                        raise
                    dialect = simpler
                except faults.PassingError as error:
                    if isinstance(error, faults.RateLimitError):
                        narrow()
                    attempts[type(error)] += 1
                    if attempts[type(error)] >= error.attempts:
                        raise
                    backoff = min(FIRST_WAIT_SECONDS * 2 ** (attempts.total() - 1), LONGEST_WAIT_SECONDS)
                    # The slot stays taken, so a server that tells every request to wait gets none.
                    await self._sleep(max(error.retry_after or 0, backoff * random.uniform(0.5, 1)))
                else:
                    # A step down is shared only once it has helped: an error may name a parameter by chance.
                    self.dialect = Dialect(self.dialect.steps | dialect.steps)
                    self._window.widen()
                    return

    async def _send(self, request: Request, dialect: Dialect) -> None:
        worst_case = pricing.worst_case(self._price, request)
        expected_tokens = await self._admit(worst_case)
        charge = self._budget.reserve(worst_case)
        self._in_flight += 1
        try:
            reply = read_completion(await self._server.complete(dialect.body(request)), dialect, self._price)
        except faults.CallError as error:
            self._budget.settle(charge, None if isinstance(error, faults.LostReplyError) else 0.0)
            raise
        else:
            self._keep(request, reply)
            self._budget.settle(charge, reply.cost_usd)
        finally:
            self._in_flight -= 1
            self._settled.set()
        self._count_tokens(reply, expected_tokens)
        if self._budget.is_capped and (reply.cost_usd or 0) > worst_case:
            self._stop("the server went past max_completion_tokens, so the budget cannot be held")

    async def _admit(self, worst_case: float) -> float:
        """Wait for the limits a minute and for room in the budget. Returns the tokens allowed for."""
        async with self._gate:
            while not self._stopped.is_set():
                if (delay := max(self._request_pace.delay(), self._token_pace.delay())) > 0:
                    await self._sleep(delay)
                elif worst_case <= self._budget.room:
                    self._request_pace.take(1)
                    self._token_pace.take(self._tokens_per_call)
                    return self._tokens_per_call
                elif self._in_flight:  # most of their reservations will come back
                    self._settled.clear()
                    await self._settled.wait()
                else:
                    self._stop(self._budget.refusal(worst_case, self._budget.room))
        raise _StoppedError

    def _count_tokens(self, reply: Reply, expected: float) -> None:
        if used := (reply.input_tokens or 0) + (reply.output_tokens or 0):
            self._token_pace.correct(used - expected)
            self._tokens_per_call += (used - self._tokens_per_call) / (self.replies + 1)

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _stop(self, reason: str) -> None:
        self._shortfall.stopped = self._shortfall.stopped or reason
        self._stopped.set()

    @contextmanager
    def _draining_on_interrupt(self) -> Iterator[None]:
        """Requests in flight are paid for, so Ctrl-C waits for them. A second one does not."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        loop = asyncio.get_running_loop()

        def interrupt(*_: object) -> None:
            if self.is_interrupted:
                raise KeyboardInterrupt
            self.is_interrupted = True
            print("\nWaiting for the calls in flight. Press Ctrl-C again to drop them.", file=sys.stderr)
            loop.call_soon_threadsafe(self._stop, "interrupted")

        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)
