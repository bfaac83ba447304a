"""What advisors need to have remembered between runs. The warehouse's journal does it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol

from models.advisors.calls import Batch, Failures, Reply, Request, ServerHabits
from models.digests import digest
from models.redaction import without_secrets


@dataclass(frozen=True)
class Questions:
    """What one advisor was last asked in one setting."""

    answered: list[Request]
    study: dict[str, Any]
    """As that run had it. Empty if it is not known."""


class ReplyStore(Protocol):
    """Every write is committed before it returns."""

    def replies(self, keys: Collection[str]) -> dict[str, Reply]: ...

    def keep(self, request: Request, reply: Reply) -> None: ...

    def open_batches(self, endpoint: str, model: str) -> list[Batch]: ...

    def keep_batch(self, batch: Batch) -> None:
        """Record a batch, and take its requests off the queue."""

    def close_batch(self, batch: Batch, outcome: str) -> None: ...

    def queued(self, keys: Collection[str]) -> dict[str, int]:
        """Find the requests that wait for room in a batch, each with the tokens that fit at once."""

    def queue(self, keys: Collection[str], most_tokens: int) -> None: ...

    def habits(self, subject: str) -> ServerHabits | None: ...

    def keep_habits(self, subject: str, habits: ServerHabits) -> None: ...

    def failures(self, responder: str) -> Failures:
        """Say why some of an advisor's requests got no reply when it was last asked."""

    def keep_failures(self, responder: str, failures: Failures) -> None: ...

    def last_questions(self, responder: str, setting: str) -> Questions | None: ...

    def keep_questions(self, responder: str, setting: str, keys: Collection[str]) -> None: ...


def batched_keys(store: ReplyStore, endpoint: str, model: str) -> set[str]:
    """Find the requests that wait in a batch, and must not be sent again."""
    return {request.key for batch in store.open_batches(endpoint, model) for request in batch.requests}


def habits_subject(request: Request) -> str:
    """Name what a server's habits are remembered under: all of a request that is the same in each setting."""
    parameters = {name: value for name, value in request.parameters.items() if name != "response_format"}
    return digest(request.endpoint, request.model, without_secrets(parameters), request.epoch)
