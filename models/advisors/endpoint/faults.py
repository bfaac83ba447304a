"""Sorts what can go wrong with a call by what to do about it.

Servers disagree on the status for one cause, so the words of the error are read first.
"""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

QUOTA_CODE = re.compile(r"insufficient_quota|credit_balance|billing|(spend|usage)\w*_limit_exceeded")
SPENT_BUDGET = re.compile(
    r"budget.{0,12}exceeded|exceeded.{0,12}budget|credit balance is too low|insufficient (credit|balance)",
    re.I,
)
BAD_KEY = re.compile(
    r"(valid|incorrect|missing|expired|wrong|revoked).{0,12}(api.?key|auth\w* token|credentials)"
    r"|(api.?key|credentials).{0,24}(invalid\b|not (valid|found)|incorrect|expired|revoked|disabled|missing)"
    r"|authentication.?(error|failed)|unauthenticated",
    re.I,
)
MODERATED = re.compile(
    r"content.?(filter|policy|management)|\b(moderation|flagged\b|guardrail)|ResponsibleAIPolicy"
    r"|PROHIBITED_CONTENT",
    re.I,
)
OUTPUT_LIMIT = re.compile(r"output limit was reached", re.I)
UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model\b.*\b(not found|does not exist)", re.I
)
LONGEST_WAIT_SECONDS = 600


class CallError(Exception):
    """This call got no reply. The message is fit to show and to store."""

    may_be_billed = False


class FatalError(CallError):
    """No other call would do better."""


class NotFoundError(FatalError):
    def __init__(self, answer: str) -> None:
        super().__init__(f"the server has no such model, or the base URL is wrong. {answer}")
        self.answer = answer


class RejectedError(CallError):
    """The server will not take the request as it is."""


class ModeratedError(CallError):
    """A filter declined this one prompt, which is its answer."""


class OutputLimitError(CallError):
    """The model reached the token limit before it had written anything, which is a cut-off reply."""


class TransientError(CallError):
    """The same request may well succeed later."""

    attempts = 10
    retry_after: float | None = None


class RateLimitError(TransientError):
    """The server wants fewer requests."""

    attempts = 20  # enough to outlast a minute's limit


class UnreachableError(TransientError):
    """No connection was made, so nothing was sent."""

    attempts = 4


class LostReplyError(TransientError):
    """The request was sent and no readable answer came."""

    may_be_billed = True


class TimedOutError(LostReplyError):
    attempts = 3

    def __init__(self) -> None:
        super().__init__("no reply came within the advisor's `timeout`")


class BrokenOffError(TransientError):
    """The server failed while the model was writing. Each try may be billed, so there are few."""

    attempts = 4


def connection_fault(error: openai.APIConnectionError, endpoint: str) -> CallError:
    if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return UnreachableError(f"cannot connect to {endpoint}. Is the server running?")
    if isinstance(error, openai.APITimeoutError):
        return TimedOutError()
    return LostReplyError("the connection was lost")


def status_fault(status: int, body: Any, headers: httpx2.Headers | None = None) -> CallError:
    """Sort an error. One that came with status 200 is sorted by the code in its body."""
    details = _details(body)
    kind, words = _kind(details), _words(details)
    if is_in_disguise := status == 200:
        stated = re.search(r"\b[45]\d\d\b", kind)
        status = int(stated[0]) if stated else 400 if "invalid_request" in kind else 500
    parameter = f" (parameter {details['param']})" if details.get("param") else ""
    message = f"HTTP {status}: {words}{parameter}".removesuffix(": ")
    text, wait = f"{kind} {words}", _retry_after(headers or httpx2.Headers())

    if status == 402 and wait is not None:  # the credit is held by calls in flight
        status = 429
    elif status == 402 or QUOTA_CODE.search(kind) or SPENT_BUDGET.search(text):
        return FatalError(f"the account's quota is used up. {message}")
    if status == 401 or BAD_KEY.search(text):
        return FatalError(f"the server refused the key. {message}")
    if status in (408, 409, 429) or status >= 500:
        return _transient(status, message, wait, is_in_disguise)
    return _refusal(status, message, text)


def _transient(status: int, message: str, wait: float | None, is_in_disguise: bool) -> CallError:
    if (wait or 0) > LONGEST_WAIT_SECONDS:
        return FatalError(f"the server asks for a wait of {wait:,.0f} s. {message}")
    # A gateway that times out has passed the request on. One that answers 200 says what it bills.
    is_lost = status in (504, 524) and not is_in_disguise
    fault = (RateLimitError if status == 429 else LostReplyError if is_lost else TransientError)(message)
    fault.retry_after = wait
    return fault


def _refusal(status: int, message: str, text: str) -> CallError:
    is_missing = status in (404, 405) or status < 400 or UNKNOWN_MODEL.search(text)
    if not is_missing and MODERATED.search(text):
        return ModeratedError(message)
    if status == 403:
        return FatalError(f"the server refused the key. {message}")
    if is_missing:
        return NotFoundError(message)
    return OutputLimitError(message) if OUTPUT_LIMIT.search(text) else RejectedError(message)


def _details(body: Any) -> dict[str, Any]:
    """Unwrap an error, which may stand in a list, or under `error` or `detail`."""
    if isinstance(body, list) and body:
        return _details(body[0])
    if not isinstance(body, dict):
        return {"message": body}
    inner = body.get("error") or body.get("detail")
    return body | _details(inner) if inner and not body.get("message") else body


def _kind(details: dict[str, Any]) -> str:
    metadata = details.get("metadata")
    is_flagged = isinstance(metadata, dict) and "flagged_input" in metadata
    codes = [str(details[name]) for name in ("code", "type", "status") if details.get(name)]
    return " ".join([*codes, "flagged"] if is_flagged else codes)


def _words(details: dict[str, Any]) -> str:
    """Give the message, and with it the cause that a gateway passes on from the provider."""
    metadata = details.get("metadata")
    cause = metadata.get("raw") if isinstance(metadata, dict) else None
    parts = [details.get("message", details), cause]
    return ": ".join(" ".join(str(part).split())[:400] for part in parts if part)


def _retry_after(headers: httpx2.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
