"""Lets each request go when the budget and the limits a minute allow it, and books what it costs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from models.advisors.budget import Budget
from models.advisors.calls import Reply, Request
from models.advisors.endpoint.throttle import Pace
from models.advisors.meter import Meter, likely_input_tokens
from models.study.advisor import Advisor


class StoppedError(Exception):
    """Asking ended before this request was sent."""


@dataclass
class Booking:
    worst_case: float
    reply: Reply | None = None
    """Set by the sender. Without one, or without its cost, the worst case stays booked."""


class Gate:
    """Admits a lone call if its worst case fits. Beside others, what they might overrun must fit too."""

    def __init__(self, advisor: Advisor, meter: Meter, budget: Budget, example: Request) -> None:
        self.why_closed: str | None = None
        self._meter, self._budget = meter, budget
        self._overruns: list[float] = []
        self._lost: list[tuple[Request, float]] = []
        """The calls of unknown cost so far, with what is booked for each."""

        self._request_pace = Pace(advisor.requests_per_minute)
        self._token_pace = Pace(advisor.tokens_per_minute)
        self._tokens_per_call, self._counted = float(likely_input_tokens(example)), 0
        self._closed, self._settled, self._turn = asyncio.Event(), asyncio.Event(), asyncio.Lock()

    def close(self, reason: str) -> None:
        self.why_closed = self.why_closed or reason
        self._closed.set()

    async def sleep(self, seconds: float) -> None:
        """Wait so long, or until the gate closes."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed.wait(), seconds)

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[Booking]:
        booking, overrun = await self._wait_for_room(request)
        charge, expected_tokens = self._budget.reserve(booking.worst_case), self._tokens_per_call
        self._request_pace.take(1)
        self._token_pace.take(expected_tokens)
        self._overruns.append(overrun)
        try:
            yield booking
        finally:
            if booking.reply:
                self._budget.settle(charge, booking.reply.cost_usd)
                self._count_tokens(booking.reply, expected_tokens)
                self._rebook_lost(request, booking)
            self._overruns.remove(overrun)
            self._settled.set()

    async def _wait_for_room(self, request: Request) -> tuple[Booking, float]:
        async with self._turn:
            while not self.why_closed:
                worst_case, overrun = self._meter.worst_case(request), self._meter.overrun(request)
                at_stake = worst_case + (overrun + sum(self._overruns) if self._overruns else 0)
                if (delay := max(self._request_pace.delay(), self._token_pace.delay())) > 0:
                    await self.sleep(delay)
                elif at_stake <= self._budget.room:
                    return Booking(worst_case), overrun
                elif self._overruns:  # most of what the calls in flight have reserved will come back
                    self._settled.clear()
                    await self._settled.wait()
                else:
                    self.close(self._budget.refusal(worst_case, self._budget.room))
        raise StoppedError

    def _rebook_lost(self, request: Request, booking: Booking) -> None:
        """Book more for earlier calls of unknown cost, if this reply has shown the server to be dearer."""
        if booking.reply and booking.reply.cost_usd is None:
            self._lost.append((request, booking.worst_case))
        if self._lost and self._meter.worst_case(request) > booking.worst_case:
            self._budget.reserve(sum(self._meter.worst_case(lost) - booked for lost, booked in self._lost))
            self._lost = [(lost, self._meter.worst_case(lost)) for lost, _ in self._lost]

    def _count_tokens(self, reply: Reply, expected: float) -> None:
        if used := (reply.input_tokens or 0) + (reply.output_tokens or 0):
            self._counted += 1
            self._token_pace.correct(used - expected)
            self._tokens_per_call += (used - self._tokens_per_call) / self._counted
