"""Learns which parameters a server refuses, once for all of an advisor's requests."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from models.advisors.calls import Request
from models.digests import digest

Body = dict[str, Any]

FORMAT = r"response_format|json[_ ]?(schema|object|mode)|structured output|grammar"


@dataclass(frozen=True)
class StepDown:
    name: str
    complaint: str
    """What a server's error says when this step may help."""

    change: Callable[[Body], Body]


def _without(parameter: str) -> Callable[[Body], Body]:
    return lambda body: {name: value for name, value in body.items() if name != parameter}


def _old_limit(body: Body) -> Body:
    return {"max_tokens" if name == "max_completion_tokens" else name: value for name, value in body.items()}


NO_LIMIT = StepDown("no token limit", "max_tokens", _without("max_tokens"))
STEPS = (
    StepDown("no temperature", "temperature", _without("temperature")),
    StepDown("JSON mode", FORMAT, lambda body: body | {"response_format": {"type": "json_object"}}),
    StepDown("no response format", FORMAT, _without("response_format")),
    StepDown("max_tokens", "max_completion_tokens", _old_limit),
    NO_LIMIT,
)
"""`reasoning_effort` and extra fields are never given up: they are what an experiment is about."""


@dataclass(frozen=True)
class Dialect:
    """With `keep_limit`, the token limit is not given up, because a budget rests on it."""

    steps: frozenset[StepDown] = frozenset()

    @classmethod
    def named(cls, adjustments: str | None, keep_limit: bool = False) -> "Dialect":
        names = (adjustments or "").split(", ")
        return cls(frozenset(step for step in _allowed(keep_limit) if step.name in names))

    def body(self, request: Request) -> Body:
        body = {"model": request.model, "messages": request.messages, **request.parameters}
        for step in filter(self.steps.__contains__, STEPS):
            body = step.change(body)
        return body

    def after(self, complaint: str, keep_limit: bool) -> "Dialect | None":
        """The dialect to try next, if the complaint is about something that can be given up."""
        for step in _allowed(keep_limit):
            if step not in self.steps and re.search(step.complaint, complaint, re.IGNORECASE):
                return Dialect(self.steps | {step})
        return None

    @property
    def adjustments(self) -> str | None:
        return ", ".join(step.name for step in STEPS if step in self.steps) or None


def subject(request: Request) -> str:
    """What a dialect is remembered under, for batches, which learn of a refusal only when they end."""
    return digest(
        request.endpoint, request.model, _without("response_format")(request.parameters), request.epoch
    )


def _allowed(keep_limit: bool) -> list[StepDown]:
    return [step for step in STEPS if step is not NO_LIMIT or not keep_limit]
