"""The form of a reply: the schema that asks for it, and the reading of what came back."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import json5

SIGNS = {"increase": 1, "decrease": -1, "N/A": 0}
LARGEST_EFFORT = 1e6
"""Beyond any sane advice, and small enough that no sum of squares overflows."""


class InvalidAdviceError(ValueError):
    """The reply cannot be read as advice. It is never taken for zero effort."""


@dataclass(frozen=True)
class Advice:
    efforts: dict[str, float]
    unknown_keys: int


class _Object(list[tuple[str, Any]]):
    """A JSON object as its pairs, so that a repeated key is seen."""


def response_format(features: Sequence[str]) -> dict[str, Any]:
    def strict(properties: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    entry = strict({"Direction": {"type": "string", "enum": list(SIGNS)}, "Effort": {"type": "number"}})
    schema = strict(dict.fromkeys(features, entry))
    return {"type": "json_schema", "json_schema": {"name": "advice", "strict": True, "schema": schema}}


def read_advice(text: str, features: Sequence[str]) -> Advice:
    """The signed effort on each feature. One that the reply leaves out has effort 0."""
    names = {_fold(feature): feature for feature in features}
    objects = list(_objects(_without_reasoning(text)))
    if not objects:
        raise InvalidAdviceError("no JSON object")
    readings = [_read(pairs, names) for pairs in objects if any(_fold(key) in names for key, _ in pairs)]
    if not readings:
        raise InvalidAdviceError("no known feature")
    if any(reading.efforts != readings[0].efforts for reading in readings):
        raise InvalidAdviceError("several answers that differ")
    return readings[0]


def _without_reasoning(text: str) -> str:
    # Some servers put the opening tag in the prompt, so only the closing one need be there.
    answer = re.split(r"</(?:think|thinking|reasoning)>", text, flags=re.IGNORECASE)[-1]
    if re.match(r"\s*<(think|thinking|reasoning)>", answer, flags=re.IGNORECASE):
        raise InvalidAdviceError("reasoning without an answer")
    return answer


def _objects(text: str) -> Iterator[_Object]:
    """Each outermost pair of braces that holds an object."""
    depth = start = 0
    for token in re.finditer(r'"(?:[^"\\\n]|\\.)*"|[{}]', text):
        if token[0] == "{":
            start = start if depth else token.start()
            depth += 1
        elif token[0] == "}" and depth:
            depth -= 1
            if not depth:
                with suppress(ValueError, RecursionError):
                    yield _parse(text[start : token.end()])


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_Object)
    except ValueError:  # json5 also reads trailing commas, but is far slower
        return json5.loads(text, object_pairs_hook=_Object)


def _read(pairs: _Object, names: dict[str, str]) -> Advice:
    given: dict[str, float] = {}
    for key, entry in pairs:
        if feature := names.get(_fold(key)):
            effort = _signed_effort(entry)
            if given.setdefault(feature, effort) != effort:
                raise InvalidAdviceError("two answers for one feature")
    unknown = sum(_fold(key) not in names for key, _ in pairs)
    return Advice(dict.fromkeys(names.values(), 0.0) | given, unknown)


def _signed_effort(entry: Any) -> float:
    direction, effort = _field(entry, "Direction"), _field(entry, "Effort")
    sign = next((sign for name, sign in SIGNS.items() if _fold(name) == _fold(str(direction))), None)
    if sign is None:
        raise InvalidAdviceError("unknown direction")
    try:
        size = float(str(effort))
    except ValueError:
        raise InvalidAdviceError("effort is not a number") from None
    if not 0 <= size <= LARGEST_EFFORT:
        raise InvalidAdviceError("negative effort" if size < 0 else "effort is not finite, or absurdly large")
    if size and not sign:
        raise InvalidAdviceError("effort without a direction")
    return sign * size + 0.0


def _field(entry: Any, name: str) -> Any:
    values = [v for key, v in entry if _fold(key) == _fold(name)] if isinstance(entry, _Object) else []
    if len(values) != 1:
        raise InvalidAdviceError(f"a feature needs exactly one {name}")
    return values[0]


def _fold(key: str) -> str:
    return key.strip().casefold()
