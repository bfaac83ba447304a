"""An advisor: the model that agents ask, and where it is served."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from models.study.section import Section, Text

EMBEDDED_NAME = "local"
EMBEDDED_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
EMBEDDED_AGENTS = 20
OPENAI_URL = "https://api.openai.com/v1"


class Advisor(Section):
    model: Text
    base_url: Text | None = None
    embedded: bool = False
    api_key_env: Text | None = None
    agents: int | None = Field(default=None, ge=1)
    repeats: int = Field(default=1, ge=1)
    temperature: float = Field(default=0.0, ge=0)
    concurrency: int = Field(default=16, ge=1)
    timeout: float = Field(default=300.0, gt=0)
    allow_synthetic: bool = False

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, url: str | None) -> str | None:
        return url and checked_url(url)

    @property
    def endpoint(self) -> str:
        return "embedded" if self.embedded else self.base_url or openai_url()

    @property
    def is_remote(self) -> bool:
        """Whether a request leaves this machine."""
        if self.embedded:
            return False
        host = urlsplit(self.endpoint).hostname or ""
        try:
            return not ip_address(host).is_loopback
        except ValueError:
            return host != "localhost"


def openai_url() -> str:
    return checked_url(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)


def checked_url(url: str) -> str:
    """An endpoint's address is stored with each reply, so it must hold no secret."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be an address such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("should hold no password or query. Name a key's variable in `api_key_env`")
    return url.rstrip("/")
