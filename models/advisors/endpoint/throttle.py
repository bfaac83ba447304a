"""Holds requests back: to what the server can take at once, and to the advisor's limits a minute."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

RECOVERY_PER_REPLY = 0.25


class Window:
    """How many requests may be in flight. A 429 halves it, and replies widen it again."""

    def __init__(self, widest: int) -> None:
        self._widest, self._width = widest, float(widest)
        self._in_flight = self._narrowings = 0
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[Callable[[], None]]:
        """Wait for a slot, and give what to call on a 429. A burst at one width halves it once."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._in_flight < int(self._width))
            self._in_flight += 1
        entered_at = self._narrowings

        def narrow() -> None:
            if entered_at == self._narrowings:
                self._narrowings += 1
                self._width = max(self._width / 2, 1)

        try:
            yield narrow
        finally:
            async with self._changed:
                self._in_flight -= 1
                self._changed.notify(int(self._width) - self._in_flight)

    def widen(self) -> None:
        self._width = min(self._width + RECOVERY_PER_REPLY, self._widest)


class Pace:
    """Spreads a limit evenly over the minute, since servers enforce theirs over shorter spans too."""

    def __init__(self, per_minute: int | None) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0.0
        self._free_at = 0.0

    def delay(self) -> float:
        return self._free_at - time.monotonic()

    def take(self, amount: float) -> None:
        self._free_at = max(self._free_at, time.monotonic()) + amount * self._seconds_each

    def correct(self, amount: float) -> None:
        """Allow for a request that took this much more than was thought, or less."""
        self._free_at += amount * self._seconds_each
