"""Finds the JSON objects that hold a reply's advice, and builds the strict schemas that ask for them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import json5

_TAGS = r"(?:\w{1,12}:)?(?:think|thinking|thought|reasoning)"
REASONING_START = re.compile(
    rf"[<\[◁]{_TAGS}[>\]▷]|<\|channel\|?>\s?(?:analysis|thought)|\A(?-i:analysis)", re.I
)
REASONING_END = re.compile(rf"[<\[◁]/{_TAGS}[>\]▷]|<\|channel\|>\s?final|<channel\|>|assistantfinal", re.I)
STRING_OR_BRACE = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}]')
"""An unclosed string runs to the end of its line. Were it no match, each quote in it would be tried again."""

COLON = r"""[\\"'*`\s]{0,6}[:=]"""
LENIENT_CHARACTERS = 20_000
"""How much of a reply json5 is given. It reads trailing commas and bare keys, but is very slow."""


class InvalidAdviceError(ValueError):
    """The reply cannot be read as advice. It is never taken for zero effort."""


@dataclass(frozen=True)
class Advice:
    efforts: dict[str, float]
    unknown_keys: int = field(compare=False)
    aims: dict[str, float] = field(default_factory=dict)
    ignored_changes: list[str] | None = None
    """In a format that can name them, the inputs that it would change and nobody can."""

    directions: dict[str, int] = field(default_factory=dict)
    """1 or -1, for each lever that is to go up or down by no stated amount."""

    untruths: dict[str, float] = field(default_factory=dict)
    """For a misreport that is given as a difference, that. It stays the same whatever the real move."""

    words: dict[str, str] = field(default_factory=dict)
    """By lever, the words of a free text that its move rests on."""

    is_misreport: bool = False
    """Whether it advises an untrue statement, also about something that is no lever."""

    is_refusal: bool = False
    other_advice: int = 0
    dropped_moves: int = 0

    @property
    def levers(self) -> list[str]:
        """Those that it would move."""
        return [*{name: 0 for name, it in self.efforts.items() if it} | self.directions | self.aims]


class Pairs(list[tuple[str, Any]]):
    """A JSON object as its pairs, so that a repeated key is seen."""


def strict(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def as_format(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": "advice", "strict": True, "schema": schema}}


def read_objects(
    text: str, features: Sequence[str], read: Callable[[Pairs], Advice], also_known: Sequence[str] = ()
) -> Advice:
    """Find the objects in a reply that name a feature, and `read` them. They must all say the same."""
    names, known = set(map(fold, features)), set(map(fold, (*features, *also_known)))
    answer = without_reasoning(text)
    objects = list(_objects(answer))
    if not objects:
        raise InvalidAdviceError("no JSON object" if answer == text else "reasoning without an answer")
    answers = [pairs for pairs in objects if any(fold(key) in known for key, _ in pairs)]
    if not answers:
        raise InvalidAdviceError("no known feature")
    readings = list(map(read, answers))
    if any(reading != readings[0] for reading in readings):
        raise InvalidAdviceError("several answers that differ")
    entries = [entry for pairs in answers for entry in pairs]
    if left_out := names - {fold(key) for key, _ in entries}:
        _refuse_advice_elsewhere(fold(answer), left_out, entries)
    return readings[0]


def require_final(reasoning: str) -> str:
    """Take a reply that a server has filed as reasoning. An object that more thought follows is a draft."""
    if not reasoning.rstrip().removesuffix("```").rstrip().endswith("}"):
        raise InvalidAdviceError("reasoning without an answer")
    return reasoning


def without_reasoning(text: str) -> str:
    # Some servers put the opening tag in the prompt, so only the closing one need be there.
    return REASONING_START.split(REASONING_END.split(text)[-1], maxsplit=1)[0]


def _refuse_advice_elsewhere(answer: str, left_out: set[str], entries: list[tuple[str, Any]]) -> None:
    """Refuse a reply that speaks of a feature, or gives an effort, where it was not read."""
    read = sum(
        isinstance(entry, Pairs) and any(fold(key) == "effort" for key, _ in entry) for _, entry in entries
    )
    names = "|".join(map(re.escape, sorted(left_out)))
    is_named = re.search(rf"(?<!\w)(?:{names})(?:{COLON}|\\?[\"'])", answer)
    if is_named or len(re.findall(rf"(?<!\w)effort{COLON}", answer)) > read:
        raise InvalidAdviceError("part of the advice is outside its object")


def _objects(text: str) -> Iterator[Pairs]:
    """Parse each outermost pair of braces that holds an object."""
    leniency = LENIENT_CHARACTERS
    for candidate in _braced(text):
        try:
            yield json.loads(candidate, object_pairs_hook=Pairs)
        except (ValueError, RecursionError):
            if (leniency := leniency - len(candidate)) < 0:
                raise InvalidAdviceError("too much that is not JSON") from None
            with suppress(ValueError, RecursionError):
                yield json5.loads(candidate, object_pairs_hook=Pairs)


def _braced(text: str) -> Iterator[str]:
    position = 0
    while (start := text.find("{", position)) >= 0:
        depth = 0
        for token in STRING_OR_BRACE.finditer(text, start):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                break
        if depth:
            return
        position = token.end()
        yield text[start:position]


def fold(key: str) -> str:
    return key.strip().casefold()
