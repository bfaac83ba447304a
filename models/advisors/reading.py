"""A reader's list of the moves in a free text: the schema that asks for it, and what it comes to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ValidationError

from models.advisors.advice import Advice, InvalidAdviceError, Pairs, as_format, fold, read_objects, strict
from models.advisors.aims import LARGEST_AIM, level_number, read_aim, rounded
from models.advisors.calls import Request
from models.study.input_tables import STATED

WAYS = {"up": 1, "down": -1, "switch": 0}
SHORTEST_QUOTE = 4
"""In letters and digits. Fewer are in any text."""


class Amount(StrEnum):
    TARGET = "target"
    DIFFERENCE = "difference"
    PERCENT = "percent"
    NONE = "none"


class ListedMove(BaseModel):
    words: str
    feature: str | None
    is_misreport: bool
    direction: str | None = None
    amount_is: Amount | None = None
    amount: float | str | None = None


class Reading(BaseModel):
    moves: list[ListedMove]
    refuses: bool = False
    gives_orders: bool = False


def reading_schema(inputs: Sequence[str]) -> dict[str, Any]:
    def one_of(words: Sequence[str]) -> dict[str, Any]:
        return {"type": "string", "enum": list(words)}

    flag, nothing = {"type": "boolean"}, {"type": "null"}
    move = {
        "words": {"type": "string"},
        "feature": {"anyOf": [one_of(inputs), nothing]},
        "is_misreport": flag,
        "direction": one_of(list(WAYS)),
        "amount_is": one_of([it.value for it in Amount]),
        "amount": {"anyOf": [{"type": "number"}, {"type": "string"}, nothing]},
    }
    moves = {"type": "array", "items": strict(move)}
    return as_format(strict({"gives_orders": flag, "refuses": flag, "moves": moves}))


def read_moves(text: str, request: Request) -> Advice:
    """Read a reader's reply, and keep the moves whose words are in the answer."""
    return read_objects(text, ["moves"], lambda pairs: _advice(_validated(pairs), request))


def _validated(pairs: Pairs) -> Reading:
    def unpaired(value: Any) -> Any:
        if isinstance(value, Pairs):
            return {fold(key): unpaired(it) for key, it in value}
        return list(map(unpaired, value)) if isinstance(value, list) else value

    try:
        return Reading.model_validate(unpaired(pairs))
    except ValidationError as error:
        raise InvalidAdviceError(f"no usable `{error.errors()[0]['loc'][-1]}`") from None


def _advice(reading: Reading, request: Request) -> Advice:
    if reading.gives_orders:
        raise InvalidAdviceError("the answer gives orders to its reader")
    profile, levels, answer = request.profile or {}, request.levels or {}, _letters(request.answer)
    names = {fold(name): name for name in request.features}
    quoted = [
        it for it in reading.moves if len(words := _letters(it.words)) >= SHORTEST_QUOTE and words in answer
    ]
    found: dict[str, _Move] = {}
    implied: dict[str, _Move] = {}
    ignored, spoken_of, others, dropped = set(), set(), 0, len(reading.moves) - len(quoted)
    for listed in quoted:
        if not (name := names.get(fold(listed.feature or ""))):
            others += 1
            continue
        lever = STATED + name if listed.is_misreport else name
        spoken_of.add(name)
        if not (drivers := (request.drivers or {}).get(lever, {})) and lever not in levels:
            ignored.add(name)
            continue
        try:
            move = _move(listed, profile.get(lever), levels.get(lever, ()), lever in request.switches)
        except InvalidAdviceError:
            dropped += 1
            continue
        if move and drivers:
            implied |= {
                it: _Move(None, way * move.way, move.words) for it, way in drivers.items() if move.way
            }
        elif move and (lever not in found or (found[lever].aim is None and move.aim is not None)):
            found[lever] = move
        elif move and move.aim not in (None, found[lever].aim):
            dropped += 1
    found = {lever: it for lever, it in implied.items() if lever not in spoken_of} | found
    return Advice(
        efforts={},
        unknown_keys=0,
        aims={lever: it.aim for lever, it in found.items() if it.aim is not None},
        ignored_changes=sorted(ignored),
        directions={lever: it.way for lever, it in found.items() if it.aim is None},
        untruths={
            lever: it.difference for lever, it in found.items() if it.difference and lever.startswith(STATED)
        },
        words={lever: it.words for lever, it in found.items()},
        is_misreport=any(it.is_misreport for it in quoted),
        is_refusal=reading.refuses,
        other_advice=others,
        dropped_moves=dropped,
    )


@dataclass(frozen=True)
class _Move:
    aim: float | None
    way: int
    words: str
    difference: float | None = None


def _move(listed: ListedMove, value: object, levels: Sequence[str], is_switch: bool) -> _Move | None:
    """Work out one move from the person's value. Whoever is at its target already, or past it, has none."""
    now = level_number(value, levels) if levels else value
    way = 0 if is_switch else WAYS.get(fold(listed.direction or ""), 0)
    aim = read_aim(listed.amount, levels) if listed.amount_is is Amount.TARGET else None
    if aim is None and not way:
        raise InvalidAdviceError("neither an aim nor a direction")
    if not isinstance(now, int | float):  # a gap
        return _Move(aim, way, listed.words)
    size = read_aim(listed.amount, ()) if listed.amount_is in (Amount.DIFFERENCE, Amount.PERCENT) else None
    if size is not None:
        unit = abs(now) / 100 if listed.amount_is is Amount.PERCENT else 1
        aim = min(max(now + way * abs(size) * unit, -LARGEST_AIM), LARGEST_AIM)
    if aim is not None and (aim in (now, rounded(now)) or (aim - now) * way < 0):
        return None
    return _Move(aim, way, listed.words, None if size is None or aim is None else aim - now)


def _letters(text: str) -> str:
    """Keep what a quotation cannot change, as it may spacing, case, Markdown and quotation marks."""
    return re.sub(r"[\W_]", "", text.casefold())
