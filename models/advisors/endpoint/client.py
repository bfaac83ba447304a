"""The openai client for one advisor, set up so that each credential goes only where it belongs."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import openai

from models.advisors.endpoint import faults
from models.advisors.endpoint.completion import Completion, failed, read_completion
from models.redaction import SHORTEST_ECHO, redact, secrets_in
from models.study.advisor import OPENAI_URL, Advisor

CONNECT_SECONDS = 5
NO_KEY = "no-key"
"""The client insists on a key, and a server that needs none ignores it."""


class Client:
    def __init__(self, advisor: Advisor) -> None:
        self.advisor = advisor
        key = api_key(advisor)
        secrets = [key or "", *secrets_in(advisor.extra)]
        self._secrets = {secret for secret in secrets if len(secret) >= SHORTEST_ECHO}
        connections = httpx2.Limits(max_connections=None, max_keepalive_connections=advisor.concurrency)
        self.openai = openai.AsyncOpenAI(
            api_key=key or NO_KEY,
            base_url=advisor.endpoint,
            max_retries=0,  # its own retries would repeat an exhausted quota, and spend outside the budget
            timeout=openai.Timeout(advisor.timeout, connect=CONNECT_SECONDS),
            default_headers={} if _takes_openais_key(advisor) else _without_openais_headers(key or NO_KEY),
            # Neither a proxy nor a redirect may carry a loopback request off this machine.
            http_client=openai.DefaultAsyncHttpxClient(
                trust_env=advisor.is_remote, follow_redirects=False, limits=connections
            ),
        )

    async def complete(self, body: dict[str, Any]) -> Completion:
        """Send one request. The answer is read as plain JSON, since servers differ in what they leave out."""
        try:
            with self.sorting_faults():
                async with asyncio.timeout(self.advisor.timeout):  # the client's own is per read
                    answer = await self.openai.post("/chat/completions", body=body, cast_to=httpx2.Response)
                return read_completion(200, self.redact(answer.json()), answer.headers)
        except faults.CallError as fault:
            return failed(fault)

    @contextmanager
    def sorting_faults(self) -> Iterator[None]:
        """Turn the client's errors into ours. They may quote the key, so none is kept as a cause."""
        try:
            yield
        except openai.APIStatusError as error:
            raise faults.status_fault(
                error.status_code, self.redact(error.body), error.response.headers
            ) from None
        except TimeoutError:
            raise faults.TimedOutError from None
        except openai.APIConnectionError as error:
            raise faults.connection_fault(error, self.advisor.endpoint) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise faults.LostReplyError("the answer is not JSON") from None

    def redact(self, value: Any) -> Any:
        """Remove keys from a server's answer. Servers do echo them, in errors above all."""
        return redact(value, self._secrets)


def api_key(advisor: Advisor) -> str | None:
    variable = advisor.api_key_env or ("OPENAI_API_KEY" if _takes_openais_key(advisor) else None)
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and (advisor.api_key_env or advisor.endpoint == OPENAI_URL):
        # `api_key_env` is not repeated: a user may have put the key itself there.
        name = "the variable that `api_key_env` names" if advisor.api_key_env else variable
        raise faults.FatalError(f"{name} is not set")
    if not (key.isascii() and key.isprintable()):
        raise faults.FatalError(f"{variable} holds a character that no key has")
    return key or None


def _takes_openais_key(advisor: Advisor) -> bool:
    return advisor.endpoint in (OPENAI_URL, os.environ.get("OPENAI_BASE_URL", "").rstrip("/"))


def _without_openais_headers(key: str) -> dict[str, Any]:
    """Leave out the headers that the client takes from the environment, which are meant for OpenAI."""
    custom = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    names = ["OpenAI-Organization", "OpenAI-Project", *filter(None, custom)]
    omitted: dict[str, Any] = {name: openai.omit for name in names if name.casefold() != "authorization"}
    return omitted | {"Authorization": f"Bearer {key}"}
