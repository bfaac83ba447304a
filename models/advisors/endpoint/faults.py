"""Sorts what can go wrong with a call by what to do about it."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

QUOTA = re.compile(r"insufficient_quota|credit_balance|billing|(spend|usage)\w*_limit_exceeded")
UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|model\b.*\b(not found|does not exist)", re.I
)
LONGEST_WAIT_SECONDS = 600


class CallError(Exception):
    """This call got no reply. The message is fit to show and to store."""


class FatalError(CallError):
    """No other call would do better."""


class NotFoundError(FatalError):
    def __init__(self, answer: str) -> None:
        super().__init__(f"the server has no such model, or the base URL is wrong. {answer}")
        self.answer = answer


class RejectedError(CallError):
    """The server will not take the request as it is."""


class PassingError(CallError):
    """The same request may well succeed later."""

    attempts = 10
    retry_after: float | None = None


class RateLimitError(PassingError):
    """The server wants fewer requests."""

    attempts = 20  # enough to outlast a minute's limit


class UnreachableError(PassingError):
    """No connection was made, so nothing was sent."""

    attempts = 4


class LostReplyError(PassingError):
    """The request was sent and no readable answer came, so it may have been billed."""


class TimedOutError(LostReplyError):
    attempts = 3

    def __init__(self) -> None:
        super().__init__("no reply came within the advisor's `timeout`")


def connection_fault(error: openai.APIConnectionError, endpoint: str) -> CallError:
    if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return UnreachableError(f"cannot connect to {endpoint}. Is the server running?")
    if isinstance(error, openai.APITimeoutError):
        return TimedOutError()
    return LostReplyError("the connection was lost")


def status_fault(status: int, body: Any, headers: httpx2.Headers | None = None) -> CallError:
    details = body if isinstance(body, dict) else {"message": body}
    kind = f"{details.get('code')} {details.get('type')}"
    words = " ".join(str(details.get("message") or body or "").split())[:300]
    parameter = f" (parameter {details['param']})" if details.get("param") else ""
    message = f"HTTP {status}: {words}{parameter}".removesuffix(": ")

    if status == 402 or QUOTA.search(kind):
        return FatalError(f"the account's quota is used up. {message}")
    if status in (401, 403):
        return FatalError(f"the server refused the key. {message}")
    if status in (408, 409, 429) or status >= 500:
        # A gateway that times out has passed the request on.
        fault = {429: RateLimitError, 504: LostReplyError, 524: LostReplyError}.get(status, PassingError)(
            message
        )
        fault.retry_after = _retry_after(headers or httpx2.Headers())
        if (fault.retry_after or 0) > LONGEST_WAIT_SECONDS:
            return FatalError(f"the server asks for a wait of {fault.retry_after:,.0f} s. {message}")
        return fault
    if status in (404, 405) or status < 400 or UNKNOWN_MODEL.search(f"{kind} {words}"):
        return NotFoundError(message)
    return RejectedError(message)


def _retry_after(headers: httpx2.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
