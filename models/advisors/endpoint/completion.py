"""Reads the body of a chat completion, trusting no part of it to be there."""

from typing import Any

from models.advisors.calls import Reply
from models.advisors.endpoint.faults import LostReplyError


def read_completion(body: Any) -> Reply:
    choice = _at(body, "choices", 0)
    if not isinstance(_at(choice, "message"), dict):
        raise LostReplyError(f"the answer is no chat completion: {' '.join(str(body).split())[:120]}")
    content = _at(choice, "message", "content")
    if isinstance(content, list):
        content = "".join(_text(part, "text") or "" for part in content)
    return Reply(
        content=_text(content),
        refusal=_text(choice, "message", "refusal"),
        finish_reason=_text(choice, "finish_reason"),
        served_model=_text(body, "model"),
        input_tokens=_count(body, "usage", "prompt_tokens"),
        cached_tokens=_count(body, "usage", "prompt_tokens_details", "cached_tokens"),
        output_tokens=_count(body, "usage", "completion_tokens"),
        reasoning_tokens=_count(body, "usage", "completion_tokens_details", "reasoning_tokens"),
    )


def _at(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _text(value: Any, *path: str) -> str | None:
    text = _at(value, *path)
    # JSON can carry half of a surrogate pair, which no database stores.
    return text.encode(errors="replace").decode() if isinstance(text, str) else None


def _count(value: Any, *path: str) -> int | None:
    count = _at(value, *path)
    return int(count) if isinstance(count, int | float) and 0 <= count < 2**31 else None
