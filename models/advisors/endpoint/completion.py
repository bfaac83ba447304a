"""Reads a server's answer to a chat completion, trusting no part of it to be there."""

import math
from dataclasses import dataclass, replace
from typing import Any

import httpx2

from models.advisors.calls import SERVER_FAILURES, Reply
from models.advisors.endpoint import faults


@dataclass(frozen=True)
class Completion:
    """With a `fault`, the reply is not the model's answer, and only says what the attempt is billed."""

    reply: Reply
    fault: faults.CallError | None = None

    is_free: bool = False
    """Whether the server turned the call away before the model ran."""


def read_completion(status: int, body: Any, headers: httpx2.Headers | None = None) -> Completion:
    choice = at(body, "choices", 0)
    has_message = isinstance(at(choice, "message"), dict)
    error = at(choice, "error") or at(body, "error") or at(body, 0, "error")
    if status != 200:
        return failed(faults.status_fault(status, body, headers))
    if not has_message and not error:
        words = " ".join(str(body).split())[:120]
        return failed(faults.LostReplyError(f"the answer is no chat completion: {words}"))

    reply = _reply(body, choice)
    if not error and reply.finish_reason not in SERVER_FAILURES:
        return Completion(reply)
    fault = faults.status_fault(200, error, headers) if error else None
    has_run = any((reply.content, reply.reasoning, reply.input_tokens, reply.cost_usd))
    if not has_run:
        return failed(fault or faults.TransientError(f"the server broke off: {reply.finish_reason}"))
    if isinstance(fault, faults.ModeratedError):
        return Completion(replace(reply, refusal=str(fault)))
    if not isinstance(fault, faults.FatalError):
        fault = faults.BrokenOffError(f"the server broke off: {fault or reply.finish_reason}")
    return Completion(reply, fault)


def failed(fault: faults.CallError) -> Completion:
    """Give the outcome of a call that ended in an error. Two kinds of error are this agent's answer."""
    if isinstance(fault, faults.ModeratedError):
        return Completion(Reply(None, refusal=str(fault), finish_reason="content_filter"), is_free=True)
    if isinstance(fault, faults.OutputLimitError):
        return Completion(Reply(None, finish_reason="length"))
    return Completion(Reply(None), fault, is_free=not fault.may_be_billed)


def at(value: Any, *path: str | int) -> Any:
    """Find the part of a JSON value at a path, or None."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _reply(body: Any, choice: Any) -> Reply:
    message, usage = at(choice, "message"), at(body, "usage")
    content = at(message, "content")
    if isinstance(content, list):
        content = "".join(_text(part, "text") or "" for part in content)
    content = _text(content)
    reasoning = _text(message, "reasoning_content") or _text(message, "reasoning")

    input_tokens = _count(usage, "prompt_tokens") or None  # no prompt is empty, so 0 is no count
    reasoning_tokens = _count(usage, "completion_tokens_details", "reasoning_tokens")
    output_tokens = _count(usage, "completion_tokens")
    if input_tokens is not None and output_tokens is not None:
        # Some servers bill reasoning tokens but leave them out of the completion's.
        rest = (_count(usage, "total_tokens") or 0) - input_tokens
        output_tokens = max(output_tokens, rest, reasoning_tokens or 0)
    return Reply(
        content=content,
        reasoning=None if content and content.strip() else reasoning,
        refusal=_text(message, "refusal"),
        finish_reason=_text(choice, "finish_reason"),
        served_model=_text(body, "model"),
        service_tier=_text(body, "service_tier"),
        input_tokens=input_tokens,
        cached_tokens=_count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=_count(usage, "prompt_tokens_details", "cache_write_tokens"),
        output_tokens=output_tokens or None if content or reasoning else output_tokens,
        reasoning_tokens=reasoning_tokens,
        cost_usd=_stated_cost(usage),
    )


def _stated_cost(usage: Any) -> float | None:
    cost = _number(usage, "cost", "total_cost") or _number(usage, "cost")
    if cost is not None and at(usage, "is_byok"):  # the gateway's fee; the provider bills the user's own key
        upstream = _number(usage, "cost_details", "upstream_inference_cost")
        return None if upstream is None else cost + upstream
    return cost


def _text(value: Any, *path: str) -> str | None:
    text = at(value, *path)
    # JSON can carry half of a surrogate pair, which no database stores.
    return text.encode(errors="replace").decode() if isinstance(text, str) else None


def _number(value: Any, *path: str) -> float | None:
    number = at(value, *path)
    return float(number) if isinstance(number, int | float) and 0 <= number < 2**31 else None


def _count(value: Any, *path: str) -> int | None:
    count = _number(value, *path)
    return None if count is None else math.ceil(count)
