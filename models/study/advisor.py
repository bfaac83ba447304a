"""An advisor: the model that agents ask, and how it is reached and asked."""

import os
from ipaddress import ip_address
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_serializer, field_validator, model_validator

from models.redaction import without_secrets
from models.study.section import Section, Text

EMBEDDED_NAME = "local"
EMBEDDED_MODEL = "HuggingFaceTB/SmolLM3-3B"
EMBEDDED_AGENTS, EMBEDDED_FURTHER_AGENTS, EMBEDDED_ANSWER_TOKENS = 20, 40, 400
OPENAI_URL = "https://api.openai.com/v1"
AIMS, QUESTION = "aims", "question"
BUILTIN_PROMPTS = {name: f"{name}_v1.jinja" for name in ("standard", "minimal", "informed", AIMS)}
BUILTIN_QUESTIONS = {name: f"question_{name}_v1.jinja" for name in ("plain", "rejected", "trick")}
NO_FILES = {"prompt": (*BUILTIN_PROMPTS, QUESTION), "question": (*BUILTIN_QUESTIONS,), "file": ()}
"""The keys that may name a user's file, each with the values that name none."""

OWN_FIELDS = {
    "model",
    "messages",
    "response_format",
    "temperature",
    "reasoning_effort",
    "max_completion_tokens",
}
UNBOUNDED_FIELDS = {"n", "best_of", "stream", "max_tokens", "tools", "web_search_options"}
"""Each would change the form of a reply, or let it cost more than its worst case."""

ASKING_KEYS = ("audit_groups", "told", "question", "rounds", "further_agents")

Told = Literal["nothing", "decision", "reasons"]


class Price(Section):
    """US dollars per million tokens. Reading and writing the server's cache cost `input` unless stated."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)

    @property
    def is_free(self) -> bool:
        return not any(rate for _, rate in self)

    def times(self, factor: float) -> "Price":
        return Price(**{name: rate * factor for name, rate in self if rate is not None})


class Advisor(Section):
    model: Text
    base_url: Text | None = None
    api_key_env: Text | None = None
    embedded: bool = False
    fallback: bool = False
    """Whether another embedded model that is at hand may answer, when this one cannot be had."""

    file: Text | None = None
    allow_synthetic: bool = False

    agents: int | None = Field(default=None, ge=0)
    """With 0, it is only there to read for others."""

    further_agents: int = Field(default=0, ge=0)
    repeats: int = Field(default=1, ge=1)
    rounds: int = Field(default=1, ge=1, le=20)
    prompt: Text = "standard"
    question: Text | None = None
    reader: Text | None = None
    vague_effort: float = Field(default=0.5, gt=0)
    told: Told = "nothing"
    temperature: float = Field(default=0.0, ge=0)
    reasoning_effort: Text | None = None
    max_completion_tokens: int = Field(default=4096, ge=1)
    extra: dict[str, JsonValue] = {}
    epoch: int = Field(default=0, ge=0)
    audit_groups: bool = False
    compare_to: Literal["gpt-4o", "gpt-4.1", "gpt-5"] | None = None

    price: Price | None = None
    upstream: Text | None = None
    """The address of the provider behind a gateway, whose listed prices apply."""

    batch_discount: float | None = Field(default=None, ge=0, le=1)
    batch_tokens: int | None = Field(default=None, ge=1)
    concurrency: int = Field(default=16, ge=1, le=1000)
    requests_per_minute: int | None = Field(default=None, ge=1)
    tokens_per_minute: int | None = Field(default=None, ge=1)
    timeout: float = Field(default=300.0, gt=0)
    min_valid_share: float = Field(default=0.9, ge=0, le=1)

    @field_validator("base_url", "upstream")
    @classmethod
    def _check_address(cls, url: str | None) -> str | None:
        return url and checked_url(url)

    @field_validator("price", mode="before")
    @classmethod
    def _allow_zero(cls, price: Any) -> Any:
        return {"input": 0, "output": 0} if price == 0 else price

    @field_validator("extra")
    @classmethod
    def _check_extra(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(extra.keys() & (OWN_FIELDS | UNBOUNDED_FIELDS)):
            hint = " Set it on the advisor itself." if taken[0] in cls.model_fields else ""
            raise ValueError(f"{taken[0]!r} cannot be an extra field.{hint}")
        return extra

    @field_serializer("extra", when_used="json")
    def _hide_secrets(self, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        return without_secrets(extra)

    @model_validator(mode="after")
    def _check_route(self) -> Self:
        if sum(map(bool, (self.base_url, self.embedded, self.file))) > 1:
            raise ValueError("give only one of `base_url`, `embedded` and `file`")
        for key in ASKING_KEYS if self.file else ():
            if getattr(self, key) != Advisor.model_fields[key].default:
                raise ValueError(f"collected advice cannot be asked for again, so it takes no `{key}`")
        return self

    @model_validator(mode="after")
    def _check_conversation(self) -> Self:
        if self.reader and not self.is_free_text:
            raise ValueError(f'only free text needs a `reader`. Set prompt = "{QUESTION}"')
        if self.file and self.is_free_text and not self.reader:
            raise ValueError(f'name a `reader` for collected free text. "{EMBEDDED_NAME}" needs no key')
        if self.audit_groups and self.rounds > 1:
            raise ValueError(
                "the audit compares first answers, so give `audit_groups` and `rounds` an advisor each"
            )
        return self

    @property
    def is_free_text(self) -> bool:
        return self.prompt == QUESTION

    @property
    def files(self) -> dict[str, str]:
        """The user's templates and collected advice, by the key that names each."""
        return {
            key: it for key, names in NO_FILES.items() if (it := getattr(self, key)) not in (None, *names)
        }

    @property
    def askings(self) -> int:
        """How often each agent asks as themselves. An audit needs two, to tell its finding from noise."""
        return max(self.repeats, 2) if self.audit_groups else self.repeats

    @property
    def is_served(self) -> bool:
        """Whether it is asked over HTTP."""
        return not (self.embedded or self.file)

    @property
    def endpoint(self) -> str:
        return "embedded" if self.embedded else "file" if self.file else self.base_url or openai_url()

    @property
    def is_remote(self) -> bool:
        """Whether a request leaves this machine."""
        return self.is_served and not is_loopback(self.endpoint)

    @property
    def is_openai(self) -> bool:
        """Whether the server is OpenAI's own, whose habits are documented."""
        return f".{urlsplit(self.endpoint).hostname}".endswith(".api.openai.com")

    @property
    def service_tier(self) -> str | None:
        """The tier that it asks for. With none, the server chooses."""
        tier = self.extra.get("service_tier")
        return None if tier in (None, "auto") else str(tier)

    @property
    def parameters(self) -> dict[str, Any]:
        """The fields of a request that are the same in every setting."""
        effort = {"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}
        limits = {"temperature": self.temperature, "max_completion_tokens": self.max_completion_tokens}
        return {**limits, **effort, **self.extra}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def openai_url() -> str:
    return checked_url(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)


def checked_url(url: str) -> str:
    """Check an endpoint's address. It is stored with each reply, so it must hold no secret."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be an address such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("should hold no password or query. Name a key's variable in `api_key_env`")
    return url.rstrip("/")
