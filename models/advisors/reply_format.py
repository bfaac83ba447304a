"""The one protocol behind the ways in which a reply can give its advice."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from models.advisors.advice import Advice
from models.advisors.aims import Aims
from models.advisors.calls import FormatName, Request
from models.advisors.efforts import Efforts
from models.advisors.free_text import FreeText
from models.study.advisor import AIMS, QUESTION
from models.study.setting import Setting


class ReplyFormat(Protocol):
    name: FormatName
    placeholder: str
    """What stands for one lever's answer in the prompt."""

    on_reach: str
    """What the prompt adds, after saying that people can go only so far."""

    can_switch: bool
    """Whether it can name another category, which has no direction."""

    def schema(self, choices: Mapping[str, Sequence[str]]) -> dict[str, Any] | None:
        """Give any `response_format` for these levers, each with the words that it may become."""

    def shown(self, profile: Mapping[str, object]) -> dict[str, object]: ...

    def read(self, text: str, request: Request) -> Advice:
        """Read a reply, or raise `InvalidAdviceError`."""


FORMATS: dict[FormatName, ReplyFormat] = {it.name: it for it in (Efforts(), Aims(), FreeText())}


def format_of(prompt: str) -> ReplyFormat:
    return FORMATS[{AIMS: FormatName.AIMS, QUESTION: FormatName.TEXT}.get(prompt, FormatName.EFFORTS)]


def advised_levers(setting: Setting, form: ReplyFormat) -> tuple[str, ...]:
    return tuple(name for name, keys in setting.levers.items() if form.can_switch or not keys.categorical)
