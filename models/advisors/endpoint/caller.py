"""Sends an advisor's requests concurrently, keeps each reply as it arrives, and retries."""

import asyncio
import random
from collections import Counter, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from models.advisors import prices
from models.advisors.budget import Budget
from models.advisors.calls import Failures, Keep, Reply, Request
from models.advisors.endpoint import faults
from models.advisors.endpoint.client import Client
from models.advisors.endpoint.completion import Completion
from models.advisors.endpoint.dialect import NO_LIMIT, Dialect
from models.advisors.endpoint.gate import Gate, StoppedError
from models.advisors.endpoint.interrupt import draining_on_interrupt
from models.advisors.endpoint.throttle import Window
from models.advisors.meter import Meter, is_cut_at_limit, is_past_limit
from models.advisors.verdicts import Tally, judge

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.2, 8.0
FAILURES_IN_A_ROW = 10
"""After so many calls fail with no reply between them, the fault is not the requests'."""

SLOW_FAILURES_AT_FIRST = 2
"""The same before any reply, for calls that have used up their retries."""

PROBE_ATTEMPTS = 3
PROBE_TOKENS = 16
"""The token limit of a call that tests whether the server keeps to one. Some servers take none lower."""

INTERRUPTED = "interrupted"


class Caller:
    """One advisor's ordinary calls in one run.

    They go alone until the server has given a usable reply, so that a bad key, a refused parameter or too
    low a token limit costs few of them.
    """

    def __init__(
        self,
        client: Client,
        meter: Meter,
        budget: Budget,
        tally: Tally,
        requests: Sequence[Request],
        keep: Keep,
    ) -> None:
        self._client, self._meter, self._budget, self._tally, self._keep = client, meter, budget, tally, keep
        self._waiting = deque(requests)
        self._dialect = Dialect(client.advisor, budget.is_capped)
        self._gate = Gate(client.advisor, meter, budget, requests[0])
        self._window = Window(client.advisor.concurrency)
        self._errors: dict[str, str] = {}
        self._failures_in_a_row = 0
        self._has_model_answered = self.was_held_back = False

    def ask_all(self) -> Failures:
        return self._run(self._client.advisor.concurrency, is_trial=False)

    def try_server(self) -> Failures:
        """Ask only as much as shows that the rest may go in a batch."""
        return self._run(len(self._waiting), is_trial=True)

    def _run(self, at_once: int, is_trial: bool) -> Failures:
        async def run() -> None:
            async with self._client.openai:
                with draining_on_interrupt(lambda: self._gate.close(INTERRUPTED)):
                    self._has_model_answered = is_trial and self._meter.habits.has_answered
                    while self._has_work() and not (self._has_model_answered and self._tally.is_promising):
                        await self._call(self._waiting.popleft())
                    if self._has_work() and self._would_be_held_back(at_once):
                        with suppress(StoppedError):
                            await self._probe_limit()
                        self.was_held_back = not self._meter.habits.obeys_limit
                    await asyncio.gather(*(self._work() for _ in range(0 if is_trial else at_once)))

        self._dialect = self._dialect.named(self._meter.habits.adjustments if is_trial else None)
        asyncio.run(run())
        if self._gate.why_closed == INTERRUPTED:
            raise KeyboardInterrupt
        return Failures(self._errors, self._gate.why_closed)

    def _has_work(self) -> bool:
        return bool(self._waiting) and not self._gate.why_closed

    async def _work(self) -> None:
        while self._has_work():
            await self._call(self._waiting.popleft())

    async def _call(self, request: Request) -> None:
        try:
            await self._persist(request)
        except StoppedError:
            pass
        except faults.CallError as error:
            self._errors[request.key] = str(error)
            self._failures_in_a_row += 1
            limit = FAILURES_IN_A_ROW
            if not self._has_model_answered:
                # Calls that always fail head the queue of every later run, and must not block the rest.
                self._waiting = deque(random.sample(self._waiting, len(self._waiting)))
                limit = SLOW_FAILURES_AT_FIRST if isinstance(error, faults.TransientError) else limit
            is_hopeless = isinstance(error, faults.FatalError | faults.UnreachableError)
            if is_hopeless or self._failures_in_a_row >= limit:
                self._gate.close(str(error))
        else:
            self._failures_in_a_row = 0

    async def _persist(self, request: Request) -> None:
        attempts: Counter[type] = Counter()
        dialect = self._dialect
        while True:
            async with self._window.slot() as narrow:
                try:
                    await self._send(request, dialect)
                except faults.RejectedError as error:
                    if not (simpler := dialect.after(str(error), request)):
                        raise
                    dialect = simpler
                except faults.TransientError as error:
                    if isinstance(error, faults.RateLimitError):
                        narrow()
                    attempts[type(error)] += 1
                    if attempts[type(error)] >= error.attempts:
                        raise
                    backoff = min(FIRST_WAIT_SECONDS * 2 ** (attempts.total() - 1), LONGEST_WAIT_SECONDS)
                    # The slot stays taken, so a server that tells every request to wait gets none.
                    await self._gate.sleep(max(error.retry_after or 0, backoff * random.uniform(0.5, 1)))
                else:
                    self._window.widen()
                    return

    async def _send(self, request: Request, dialect: Dialect) -> None:
        async with self._exchange(request, dialect) as completion:
            if completion.fault:
                raise completion.fault
            self._accept(request, completion.reply)
        if not completion.is_free:
            # A step down is shared only once it has helped: an error may name a parameter by chance.
            self._dialect = replace(dialect, steps=self._dialect.steps | dialect.steps)
            self._meter.remember(adjustments=self._dialect.adjustments, has_answered=True)
            self._has_model_answered = True

    @asynccontextmanager
    async def _exchange(
        self, request: Request, dialect: Dialect, sent: Request | None = None
    ) -> AsyncIterator[Completion]:
        """Book a request, send it or what is `sent` in its place, and give the priced outcome."""
        async with self._gate.admit(request) as booking:
            sent_at = prices.now()
            completion = await self._client.complete(dialect.body(sent or request))
            reply = replace(completion.reply, adjustments=dialect.adjustments)
            free = replace(reply, cost_usd=0.0)
            booking.reply = free if completion.is_free else self._meter.priced(request, reply, sent_at)
            self._guard_budget(request, booking.reply, booking.worst_case)
            yield replace(completion, reply=booking.reply)

    def _accept(self, request: Request, reply: Reply) -> None:
        self._keep(request, reply)
        self._tally.count(request, reply)
        if complaint := self._tally.complaint(request):
            self._gate.close(complaint)

    def _guard_budget(self, request: Request, reply: Reply, worst_case: float) -> None:
        if not self._budget.is_capped or (reply.cost_usd or 0) <= worst_case:
            return
        if self._meter.is_free:
            self._gate.close("the server bills for calls whose price is 0, so the budget cannot be held")
        elif is_past_limit(request, reply):
            self._gate.close("the server went past max_completion_tokens, so the budget cannot be held")

    def _would_be_held_back(self, at_once: int) -> bool:
        """Say whether not knowing that the server keeps to the token limit would leave calls waiting."""
        request, count = self._waiting[0], min(at_once, len(self._waiting))
        if count == 1 or NO_LIMIT in self._dialect.steps or not (overrun := self._meter.overrun(request)):
            return False
        return count * (self._meter.worst_case(request) + overrun) > self._budget.room

    async def _probe_limit(self) -> None:
        """Send the next request with a tiny limit. If the server ignores that, its reply is a real one."""
        request = self._waiting[0]
        limit = {"max_completion_tokens": min(PROBE_TOKENS, request.token_limit)}
        probe = replace(request, parameters=request.parameters | limit)
        for attempt in range(PROBE_ATTEMPTS):
            async with self._exchange(request, self._dialect, probe) as completion:
                reply = completion.reply
                if is_cut_at_limit(probe, reply) and not is_past_limit(probe, reply):
                    self._meter.remember(obeys_limit=True)
                elif not completion.fault and (is_past_limit(probe, reply) or judge(request, reply).advice):
                    self._accept(self._waiting.popleft(), reply)
            if not isinstance(completion.fault, faults.TransientError):
                return
            await self._gate.sleep(completion.fault.retry_after or FIRST_WAIT_SECONDS * 2**attempt)
