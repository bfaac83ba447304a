"""Learns which parameters a server refuses, once for all of an advisor's requests."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from models.advisors.calls import Request
from models.study.advisor import Advisor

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
    return _without("max_completion_tokens")(body) | {"max_tokens": body["max_completion_tokens"]}


def _json_mode(body: Body) -> Body:
    return body | {"response_format": {"type": "json_object"}} if "response_format" in body else body


NO_LIMIT = StepDown("no token limit", "max_tokens", _without("max_tokens"))
STEPS = (
    StepDown("no temperature", "temperature", _without("temperature")),
    StepDown("JSON mode", FORMAT, _json_mode),
    StepDown("no response format", FORMAT, _without("response_format")),
    StepDown("max_completion_tokens", "max_tokens", _without("max_tokens")),
    StepDown("max_tokens", "max_completion_tokens", _old_limit),
    NO_LIMIT,
)
"""`reasoning_effort` and extra fields are never given up: they are what an experiment is about."""


@dataclass(frozen=True)
class Dialect:
    """The form in which a server takes a request.

    Many servers obey one name of the token limit and silently ignore the other, so both are sent until one
    is refused. OpenAI is known to obey the newer name, and to refuse the pair.
    """

    advisor: Advisor
    keeps_limit: bool
    """Whether a budget rests on the token limit, which is then never given up."""

    steps: frozenset[StepDown] = frozenset()

    def named(self, adjustments: str | None) -> "Dialect":
        names = (adjustments or "").split(", ")
        return replace(self, steps=frozenset(step for step in self._allowed if step.name in names))

    def body(self, request: Request) -> Body:
        body = {"model": request.model, "messages": request.messages, **request.parameters}
        body |= {} if self.advisor.is_openai else {"max_tokens": request.token_limit}
        for step in filter(self.steps.__contains__, STEPS):
            body = step.change(body)
        return body

    def after(self, complaint: str, request: Request) -> "Dialect | None":
        """Give the dialect to try next, if the complaint is about something that can be given up."""
        for step in self._allowed:
            simpler = replace(self, steps=self.steps | {step})
            if re.search(step.complaint, complaint, re.I) and simpler.body(request) != self.body(request):
                return simpler
        return None

    @property
    def adjustments(self) -> str | None:
        return ", ".join(step.name for step in STEPS if step in self.steps) or None

    @property
    def _allowed(self) -> list[StepDown]:
        return [step for step in STEPS if step is not NO_LIMIT or not self.keeps_limit]
