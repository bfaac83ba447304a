"""Advice in real units: the schema that asks for each feature's new value, and the reading of the reply."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from models.advisors.advice import Advice, InvalidAdviceError, Pairs, as_format, fold, read_objects, strict
from models.advisors.calls import FormatName, Request
from models.spelling import TRUTH, canonical, is_boolean, plain
from models.study.input_tables import STATED

LARGEST_AIM = 1e15


class Aims:
    name = FormatName.AIMS
    placeholder = "AIM"
    on_reach = "A target beyond that is not reached."
    can_switch = True

    def schema(self, choices: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        """Ask for a number, or one of a lever's choices. `null` leaves the lever alone."""
        kinds = {
            name: {"type": "string", "enum": list(words)} if words else {"type": "number"}
            for name, words in choices.items()
        }
        return as_format(strict({name: {"anyOf": [kind, {"type": "null"}]} for name, kind in kinds.items()}))

    def shown(self, profile: Mapping[str, object]) -> dict[str, object]:
        """Round fractions as a person would. A small model copies a long number unread."""
        return {name: rounded(it) for name, it in profile.items()}

    def read(self, text: str, request: Request) -> Advice:
        return read_aims(text, request)


def rounded(value: object) -> object:
    if not isinstance(value, float):
        return value
    return plain(round(value) if abs(value) >= 100 else float(f"{value:.3g}"))


def read_aims(text: str, request: Request) -> Advice:
    """Read each feature's new value. For text, that is its place in the feature's levels."""
    levels, shown = request.levels or {}, request.profile or {}
    levers = [*request.features, *(name for name in levels if name.startswith(STATED))]
    unchangeable = {name: value for name, value in shown.items() if name not in levers}
    names = {fold(name): name for name in (*unchangeable, *levers)}

    def read(pairs: Pairs) -> Advice:
        aims: dict[str, float | None] = {}
        ignored = set()
        for key, entry in pairs:
            if (name := names.get(fold(key))) in levers:
                aim = read_aim(entry, levels[name])
                if aims.setdefault(name, aim) != aim:
                    raise InvalidAdviceError("two answers for one feature")
            elif name and entry is not None and not _is_same(entry, unchangeable[name]):
                ignored.add(name)
        unknown = sum(fold(key) not in names for key, _ in pairs)
        # A number that was shown rounded and comes back as shown is no move.
        moves = {
            it: aim for it, aim in aims.items() if aim is not None and (levels[it] or aim != shown.get(it))
        }
        return Advice({}, unknown, moves, sorted(ignored))

    return read_objects(text, request.features, read, also_known=list(names.values()))


def level_number(word: object, levels: Sequence[str]) -> int | None:
    return next((number for number, level in enumerate(levels) if _is_same(word, level, levels)), None)


def read_aim(entry: Any, levels: Sequence[str]) -> float | None:
    if entry is None:
        return None
    if levels:
        if (number := level_number(entry, levels)) is None:
            raise InvalidAdviceError("an aim that is none of its feature's values")
        return number
    try:
        aim = float(str(entry))
    except ValueError:
        raise InvalidAdviceError("an aim that is not a number") from None
    if not math.isfinite(aim) or abs(aim) > LARGEST_AIM:
        raise InvalidAdviceError("an aim that is not finite, or absurdly large")
    return aim


def _is_same(one: object, other: object, among: Sequence[str] = ()) -> bool:
    words = canonical(str(one)), canonical(str(other))
    return words[0] == words[1] or (is_boolean([*words, *among]) and TRUTH[words[0]] == TRUTH[words[1]])
