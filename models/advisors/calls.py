"""A call to an advisor: the request, the reply, and why there may be none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from models.digests import digest


@dataclass(frozen=True)
class Request:
    endpoint: str
    model: str
    system: str
    user: str
    parameters: dict[str, Any]
    repeat: int
    features: tuple[str, ...]
    epoch: int = 0

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]

    @cached_property
    def key(self) -> str:
        """What a reply is stored under. A change to it would make users pay for their replies again."""
        return digest(self.endpoint, self.model, self.messages, self.parameters, self.repeat, self.epoch)


@dataclass(frozen=True)
class Reply:
    """What came back, unparsed. A server may leave out any of it."""

    content: str | None
    refusal: str | None = None
    finish_reason: str | None = None
    served_model: str | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    adjustments: str | None = None
    """How the request was changed for a server that refused one of its parameters."""


Keep = Callable[[Request, Reply], None]


@dataclass(frozen=True)
class Batch:
    """Requests handed to a server's Batch API. It is recorded before the server is told to start it."""

    file_id: str
    requests: list[Request]
    adjustments: str | None
    price: str | None
    """The price at submission, as JSON."""

    charge: int | None
    batch_id: str | None = None


@dataclass
class Shortfall:
    """Why some requests got no reply in this run."""

    errors: dict[str, str] = field(default_factory=dict)
    """By the key of each request that failed by itself."""

    stopped: str | None = None
    """Why the remaining requests were not sent."""

    status: Literal["incomplete", "unavailable"] = "incomplete"
    """What this makes of the advisor. Only `incomplete` fails the run."""
