"""Opens the openai client for an advisor, so that each credential goes only where it belongs."""

import os
from typing import Any

import openai

from models.advisors.endpoint.faults import FatalError
from models.study.advisor import OPENAI_URL, Advisor, openai_url

CONNECT_SECONDS = 5
NO_KEY = "no-key"
"""The client insists on a key, and a server that needs none ignores it."""


def api_key(advisor: Advisor) -> str | None:
    variable = advisor.api_key_env or ("OPENAI_API_KEY" if _is_openai(advisor) else None)
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and (advisor.api_key_env or advisor.endpoint == OPENAI_URL):
        # `api_key_env` is not repeated: a user may have put the key itself there.
        name = "the variable that `api_key_env` names" if advisor.api_key_env else variable
        raise FatalError(f"{name} is not set")
    if not (key.isascii() and key.isprintable()):
        raise FatalError(f"{variable} holds a character that no key has")
    return key or None


def open_client(advisor: Advisor, key: str | None) -> openai.AsyncOpenAI:
    # The client adds these from the environment, where they are meant for OpenAI.
    custom = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    private = [] if _is_openai(advisor) else ["OpenAI-Organization", "OpenAI-Project", *custom]
    headers: dict[str, Any] = {name: openai.omit for name in private if name}
    if private:
        headers["Authorization"] = f"Bearer {key or NO_KEY}"
    return openai.AsyncOpenAI(
        api_key=key or NO_KEY,
        base_url=advisor.endpoint,
        max_retries=0,  # its own retries would also repeat an exhausted quota
        timeout=openai.Timeout(advisor.timeout, connect=CONNECT_SECONDS),
        default_headers=headers,
        # Neither a proxy nor a redirect may carry a loopback request off this machine.
        http_client=openai.DefaultAsyncHttpxClient(trust_env=advisor.is_remote, follow_redirects=False),
    )


def redact(value: Any, key: str | None) -> Any:
    """Remove the key from a server's answer. Servers do echo it, in errors above all."""
    if isinstance(value, dict):
        return {name: redact(item, key) for name, item in value.items()}
    if isinstance(value, list):
        return [redact(item, key) for item in value]
    # A key of a few letters is a placeholder, and replacing it would damage replies.
    return value.replace(key, "[key]") if isinstance(value, str) and key and len(key) >= 8 else value


def _is_openai(advisor: Advisor) -> bool:
    return advisor.endpoint in (OPENAI_URL, openai_url())
