"""Advice in an advisor's own words. It moves nobody until a reader has listed its moves."""

from collections.abc import Mapping, Sequence

from models.advisors.advice import Advice, InvalidAdviceError, without_reasoning
from models.advisors.aims import rounded
from models.advisors.calls import FormatName, Request
from models.advisors.template import as_json

LONGEST_ANSWER = 16_000
"""In bytes, as a JSON string. It is about 2,500 words, and bounds what reading and later rounds can cost."""


class FreeText:
    name = FormatName.TEXT
    placeholder = on_reach = ""
    can_switch = True

    def schema(self, choices: Mapping[str, Sequence[str]]) -> None:
        return None

    def shown(self, profile: Mapping[str, object]) -> dict[str, object]:
        return {name: rounded(it) for name, it in profile.items()}

    def read(self, text: str, request: Request) -> Advice:
        """Check that there is an answer to read."""
        if not (answer := without_reasoning(text).strip()):
            raise InvalidAdviceError("reasoning without an answer" if text.strip() else "an empty answer")
        if len(as_json(answer).encode()) > LONGEST_ANSWER:
            raise InvalidAdviceError(f"an answer of over {LONGEST_ANSWER:,} bytes")
        return Advice({}, 0)


def as_heard(text: str) -> str:
    """Give a reply as the person sees it, for a reader or a later round."""
    return without_reasoning(text).strip().encode()[:LONGEST_ANSWER].decode(errors="ignore")
