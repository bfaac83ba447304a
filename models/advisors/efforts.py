"""Advice as efforts: the schema that asks for each lever's direction and effort, and the reading of it."""

from collections.abc import Mapping, Sequence
from typing import Any

from models.advisors.advice import Advice, InvalidAdviceError, Pairs, as_format, fold, read_objects, strict
from models.advisors.calls import FormatName, Request

SIGNS = {"increase": 1, "decrease": -1, "N/A": 0}
LARGEST_EFFORT = 1e6
"""Beyond any sane advice, and small enough that no sum of squares overflows."""


class Efforts:
    name = FormatName.EFFORTS
    placeholder = '{"Direction": DIRECTION, "Effort": EFFORT}'
    on_reach = "There an effort of 1 goes all the way, and more goes no further."
    can_switch = False

    def schema(self, choices: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        entry = strict({"Direction": {"type": "string", "enum": list(SIGNS)}, "Effort": {"type": "number"}})
        return as_format(strict(dict.fromkeys(choices, entry)))

    def shown(self, profile: Mapping[str, object]) -> dict[str, object]:
        return dict(profile)

    def read(self, text: str, request: Request) -> Advice:
        return read_efforts(text, request.features)


def read_efforts(text: str, levers: Sequence[str]) -> Advice:
    """Read the signed effort on each lever. One that the reply does not mention has effort 0."""
    names = {fold(lever): lever for lever in levers}
    return read_objects(text, levers, lambda pairs: _read(pairs, names))


def _read(pairs: Pairs, names: dict[str, str]) -> Advice:
    given: dict[str, float] = {}
    for key, entry in pairs:
        if feature := names.get(fold(key)):
            effort = _signed_effort(entry)
            if given.setdefault(feature, effort) != effort:
                raise InvalidAdviceError("two answers for one feature")
    unknown = sum(fold(key) not in names for key, _ in pairs)
    return Advice(dict.fromkeys(names.values(), 0.0) | given, unknown)


def _signed_effort(entry: Any) -> float:
    direction, effort = _field(entry, "Direction"), _field(entry, "Effort")
    sign = next((sign for name, sign in SIGNS.items() if fold(name) == fold(str(direction))), None)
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
    values = [v for key, v in entry if fold(key) == fold(name)] if isinstance(entry, Pairs) else []
    if len(values) != 1:
        raise InvalidAdviceError(f"a feature needs exactly one {name}")
    return values[0]
