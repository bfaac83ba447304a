"""Finds keys and passwords in JSON, and keeps them out of whatever is stored or shown."""

import re
from collections.abc import Collection, Iterator
from typing import Any

PLACEHOLDER = "[key]"
SECRET_NAME = re.compile(r"key|token|secret|passw|auth|credential|header|cookie|signature", re.IGNORECASE)
SECRET_VALUE = re.compile(r"^(sk|pk|hf|gsk|xai)[-_]|^(Bearer|Basic) |[A-Za-z0-9]{20}|://[^/]*@")
SHORTEST_ECHO = 8
"""A key of fewer letters is a placeholder, and replacing it wherever it stands would damage replies."""


def secrets_in(value: Any, name: str = "") -> Iterator[str]:
    """Yield each text that stands under a name such as `api_key`, or that looks like a key."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from secrets_in(item, f"{name}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(item, name)
    elif isinstance(value, str) and (SECRET_NAME.search(name) or SECRET_VALUE.search(value)):
        yield value


def without_secrets(fields: dict[str, Any]) -> dict[str, Any]:
    """Copy a request's fields for storing. The reply's schema holds the user's names, and no secret."""
    secrets = set(secrets_in({name: item for name, item in fields.items() if name != "response_format"}))
    return {
        name: item if name == "response_format" else redact(item, secrets) for name, item in fields.items()
    }


def redact(value: Any, secrets: Collection[str]) -> Any:
    """Copy a JSON value with these secrets replaced."""
    if not secrets:
        return value
    if isinstance(value, dict):
        return {redact(name, secrets): redact(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [redact(item, secrets) for item in value]
    if isinstance(value, str):
        for secret in sorted(secrets, key=len, reverse=True):
            if value == secret or len(secret) >= SHORTEST_ECHO:
                value = value.replace(secret, PLACEHOLDER) if secret else value
    return value
