"""What the model is fed of a reply in JSON, and where it has a choice: directions, digits and words.

Left to write freely, a small model often gives no valid JSON.
"""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import TypeVar

from models.advisors.calls import Request
from models.advisors.efforts import SIGNS
from models.advisors.embedded.chat import Chat
from models.advisors.template import as_json

DIGITS = list("0123456789")
MOST_WHOLE_DIGITS = 12
LONGEST_NUMBER = 24
"""In characters. It leaves room to repeat any value of a profile."""

Result = TypeVar("Result")
Script = Generator[Sequence[str], str, Result]
"""It yields the pieces that may come next, which differ in their first token, and is sent the one chosen."""


def write_efforts(chat: Chat, request: Request) -> Script[str]:
    text = ""
    for number, feature in enumerate(request.features):
        text += yield [f'{"}, " if number else "{"}{as_json(feature)}: {{"Direction": "']
        text += (direction := (yield list(SIGNS)))
        text += yield ['", "Effort": ']
        # Zero effort is spelt "N/A", so an effort with a direction runs from 0.1 to 9.9.
        digits = DIGITS if SIGNS[direction] else ["0"]
        text += (units := (yield digits))
        text += yield ["."]
        text += yield digits[1:] if units == "0" and SIGNS[direction] else digits
    return text + "}}"


def write_aims(chat: Chat, request: Request) -> Script[str]:
    text, schema = "", request.parameters["response_format"]["json_schema"]["schema"]["properties"]
    for number, feature in enumerate(request.features, start=1):
        end = "," if number < len(request.features) else "}"
        text += yield [f"{' ' if number > 1 else '{'}{as_json(feature)}:"]
        if words := schema[feature]["anyOf"][0].get("enum"):
            text += yield from one_of(chat, [f" {as_json(word)}{end}" for word in (*words, None)])
        else:
            text += yield from _piece_by_piece(partial(_next_of_number, chat.numerals, end))
    return text


def one_of(chat: Chat, texts: Sequence[str]) -> Script[str]:
    """Choose among whole texts, of which none begins another."""
    options = list(map(chat.split, texts))

    def following(so_far: list[str]) -> list[str]:
        going_on = (it[len(so_far)] for it in options if it[: len(so_far)] == so_far and it != so_far)
        return list(dict.fromkeys(going_on))

    return _piece_by_piece(following)


def _piece_by_piece(following: Callable[[list[str]], list[str]]) -> Script[str]:
    chosen: list[str] = []
    while options := following(chosen):
        chosen.append((yield options))
    return "".join(chosen)


def _next_of_number(numerals: list[str], end: str, so_far: list[str]) -> list[str]:
    """List what may follow in a JSON number."""
    if not so_far:
        return [" ", " -"]
    number = "".join(so_far[1:])
    if not number:
        return [it for it in numerals if it == "0" or not it.startswith("0")]
    if number.endswith((".", end)):
        return numerals if number.endswith(".") else []
    if "." in number:
        return [end, *numerals] if len(number) < LONGEST_NUMBER else [end]
    return [end, ".", *(numerals if number != "0" and len(number) < MOST_WHOLE_DIGITS else ())]
