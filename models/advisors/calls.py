"""A call to an advisor: the request, the reply, and where replies are kept."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol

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

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]

    @cached_property
    def key(self) -> str:
        """What a reply is stored under. A change to it would make users pay for their replies again."""
        return digest(self.endpoint, self.model, self.messages, self.parameters, self.repeat)


@dataclass(frozen=True)
class Reply:
    """What came back, unparsed. A server may leave out any of it."""

    content: str | None
    refusal: str | None = None
    finish_reason: str | None = None
    served_model: str | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    adjustments: str | None = None
    """How the request was changed for a server that refused one of its parameters."""


class ReplyStore(Protocol):
    def replies(self, keys: Collection[str]) -> dict[str, Reply]: ...

    def keep(self, request: Request, reply: Reply) -> None:
        """Commit a reply for good."""


Keep = Callable[[Request, Reply], None]


@dataclass
class Shortfall:
    """Why some requests got no reply in this run."""

    errors: dict[str, str] = field(default_factory=dict)
    """By the key of each request that failed by itself."""

    stopped: str | None = None
    """Why the remaining requests were not sent."""

    status: Literal["incomplete", "unavailable"] = "incomplete"
    """What this makes of the advisor. Only `incomplete` fails the run."""
