"""Reads the body of a chat completion, trusting no part of it to be there."""

from dataclasses import replace
from typing import Any

from models.advisors.calls import Reply
from models.advisors.endpoint.dialect import Dialect
from models.advisors.endpoint.faults import LostReplyError
from models.advisors.pricing import cost
from models.study.advisor import Price


def read_completion(body: Any, dialect: Dialect, price: Price | None) -> Reply:
    choice = at(body, "choices", 0)
    if not isinstance(at(choice, "message"), dict):
        raise LostReplyError(f"the answer is no chat completion: {' '.join(str(body).split())[:120]}")
    content = at(choice, "message", "content")
    if isinstance(content, list):
        content = "".join(_text(part, "text") or "" for part in content)
    input_tokens, output_tokens = (
        _count(body, "usage", f"{kind}_tokens") for kind in ("prompt", "completion")
    )
    input_tokens = input_tokens or None  # no prompt is empty, so 0 means that nothing was counted
    if input_tokens is not None and output_tokens is not None:
        # Some servers bill reasoning tokens but count them in the total alone.
        output_tokens = max(output_tokens, (_count(body, "usage", "total_tokens") or 0) - input_tokens)
    reply = Reply(
        content=_text(content),
        refusal=_text(choice, "message", "refusal"),
        finish_reason=_text(choice, "finish_reason"),
        served_model=_text(body, "model"),
        input_tokens=input_tokens,
        cached_tokens=_count(body, "usage", "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=_count(body, "usage", "prompt_tokens_details", "cache_write_tokens"),
        output_tokens=output_tokens,
        reasoning_tokens=_count(body, "usage", "completion_tokens_details", "reasoning_tokens"),
        adjustments=dialect.adjustments,
    )
    return replace(reply, cost_usd=cost(price, reply))


def at(value: Any, *path: str | int) -> Any:
    """The part of a JSON value at a path, or None."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _text(value: Any, *path: str) -> str | None:
    text = at(value, *path)
    # JSON can carry half of a surrogate pair, which no database stores.
    return text.encode(errors="replace").decode() if isinstance(text, str) else None


def _count(value: Any, *path: str) -> int | None:
    count = at(value, *path)
    return int(count) if isinstance(count, int | float) and 0 <= count < 2**31 else None
