"""A call to an advisor: the request, the reply, and why there may be none."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import cycle
from typing import Any, Literal

from models.digests import digest

SERVER_FAILURES = ("error", "insufficient_system_resource", "network_error", "abort")
"""Finish reasons which say that the server broke off. What came with one is not the model's answer."""


class FormatName(StrEnum):
    """How a reply gives its advice."""

    EFFORTS = "efforts"
    AIMS = "aims"
    TEXT = "text"
    READING = "reading"
    """A reader's list of the moves in a text."""


@dataclass(frozen=True)
class Request:
    endpoint: str
    model: str
    system: str | None
    user: str
    parameters: dict[str, Any]
    repeat: int
    features: tuple[str, ...]
    epoch: int = 0
    key: str = ""
    """What the reply is stored under. A change to how it is made would have users pay for replies again.

    It is given only for a request that is read back from the journal, which holds no secret parameter.
    """

    format: FormatName = FormatName.EFFORTS
    levels: dict[str, list[str]] | None = None
    """Each lever's levels or categories, of which a number has none."""

    profile: dict[str, object] | None = None
    """The agent as shown, by which a change is told from a value that is repeated."""

    history: tuple[str, ...] = ()
    """The earlier rounds: a question, its answer, and so on."""

    switches: tuple[str, ...] = ()
    """The levers that have no order."""

    drivers: dict[str, dict[str, int]] | None = None
    """For each derived input, the levers that move it, each with the way that raises it."""

    answer: str = ""
    """For a reader, the text that `user` asks it to read."""

    def __post_init__(self) -> None:
        if not self.key:
            key = digest(self.endpoint, self.model, self.messages, self.parameters, self.repeat, self.epoch)
            object.__setattr__(self, "key", key)

    @property
    def messages(self) -> list[dict[str, str]]:
        turns = zip(cycle(("user", "assistant")), (*self.history, self.user))
        opening = [] if self.system is None else [("system", self.system)]
        return [{"role": role, "content": text} for role, text in (*opening, *turns)]

    @property
    def token_limit(self) -> int:
        return int(self.parameters["max_completion_tokens"])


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

    service_tier: str | None = None
    reasoning: str | None = None
    """The model's reasoning, kept only where there is no content, since the answer may then be in it."""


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
    submitted_at: str
    batch_id: str | None = None


@dataclass
class ServerHabits:
    """What a server's replies have shown of it. They are remembered from run to run."""

    has_answered: bool = False
    adjustments: str | None = None
    """What had to be changed in a request before it answered."""

    obeys_limit: bool = False
    """Whether it has been seen to cut a reply off at the token limit."""

    names_tier: bool = False
    """Whether its replies name a service tier, so that it may choose a dearer one."""

    markup: float = 1.0
    """How many times the expected price it may bill."""


@dataclass
class Failures:
    """Why some requests got no reply."""

    errors: dict[str, str] = field(default_factory=dict)
    """By the key of each request that failed by itself."""

    stopped: str | None = None
    """Why the remaining requests were not sent."""

    status: Literal["incomplete", "unavailable", "pending"] = "incomplete"
    """What this makes of the advisor. Only `incomplete` fails the run."""

    def then(self, later: "Failures") -> "Failures":
        """Add those of later requests. What stopped the first is the cause."""
        return replace(self if self.stopped else later, errors=self.errors | later.errors)
