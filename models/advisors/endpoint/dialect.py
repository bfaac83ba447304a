"""Learns which parameters a server refuses, once for all of an advisor's requests."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from models.advisors.calls import Request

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


STEPS = (
    StepDown("no temperature", "temperature", _without("temperature")),
    StepDown("JSON mode", FORMAT, lambda body: body | {"response_format": {"type": "json_object"}}),
    StepDown("no response format", FORMAT, _without("response_format")),
)


@dataclass(frozen=True)
class Dialect:
    steps: tuple[StepDown, ...] = ()

    def body(self, request: Request) -> Body:
        body = {"model": request.model, "messages": request.messages, **request.parameters}
        for step in self.steps:
            body = step.change(body)
        return body

    def after(self, complaint: str) -> "Dialect | None":
        """The dialect to try next, if the complaint is about something that can be given up."""
        for step in STEPS:
            if step not in self.steps and re.search(step.complaint, complaint, re.IGNORECASE):
                return Dialect((*self.steps, step))
        return None

    @property
    def adjustments(self) -> str | None:
        return ", ".join(step.name for step in self.steps) or None
