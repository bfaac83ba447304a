"""What advisors need to have remembered between runs. The warehouse's journal does it."""

from collections.abc import Collection
from typing import Protocol

from models.advisors.calls import Batch, Reply, Request


class Memory(Protocol):
    """Every write is committed before it returns."""

    def replies(self, keys: Collection[str]) -> dict[str, Reply]: ...

    def keep(self, request: Request, reply: Reply) -> None: ...

    def open_batches(self, endpoint: str, model: str) -> list[Batch]: ...

    def keep_batch(self, batch: Batch) -> None: ...

    def close_batch(self, batch: Batch, outcome: str) -> None: ...

    def adjustments(self, subject: str) -> str | None:
        """What a server last had to be spared."""

    def keep_adjustments(self, subject: str, adjustments: str | None) -> None: ...


def pending_keys(memory: Memory, endpoint: str, model: str) -> set[str]:
    """The requests that wait in a batch, and must not be sent again."""
    return {request.key for batch in memory.open_batches(endpoint, model) for request in batch.requests}
