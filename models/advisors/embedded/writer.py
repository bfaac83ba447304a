"""Writes replies. The model is fed their fixed JSON, and chooses only directions, digits and words.

Left to write freely, a small model often gives no valid JSON.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from models.advisors.calls import FormatName, Request
from models.advisors.efforts import SIGNS
from models.advisors.embedded.chat import Chat
from models.advisors.embedded.decoder import Decoder, State
from models.advisors.prompt import as_json

DIGITS = list("0123456789")
MOST_WHOLE_DIGITS = 12
LONGEST_NUMBER = 24
"""In characters. It leaves room to repeat any value of a profile."""


class Writer:
    """Writes a batch of replies. The model runs only for those that have a choice to make."""

    def __init__(
        self, chat: Chat, decoder: Decoder, state: State, unread: list[list[int]], batch: Sequence[Request]
    ) -> None:
        self._chat, self._decoder, self._state, self._unread = chat, decoder, state, unread
        self._request = batch[0]
        self._texts = [""] * len(batch)
        self._generators = [np.random.default_rng(int(request.key, 16)) for request in batch]

    def replies(self) -> list[str]:
        {FormatName.EFFORTS: self._write_efforts, FormatName.AIMS: self._write_aims}[self._request.format]()
        return self._texts

    def _write_efforts(self) -> None:
        for number, feature in enumerate(self._request.features):
            self._write(f'{"}, " if number else "{"}{as_json(feature)}: {{"Direction": "')
            moves = [SIGNS[direction] for direction in self._choose([list(SIGNS)] * len(self._texts))]
            self._write('", "Effort": ')
            # Zero effort is spelt "N/A", so an effort with a direction runs from 0.1 to 9.9.
            units = self._choose([DIGITS if move else ["0"] for move in moves])
            self._write(".")
            tenths = [DIGITS[1:] if unit == "0" else DIGITS for unit in units]
            self._choose([digits if move else ["0"] for move, digits in zip(moves, tenths, strict=True)])
        self._write("}}")

    def _write_aims(self) -> None:
        features = self._request.features
        schema = self._request.parameters["response_format"]["json_schema"]["schema"]["properties"]
        for number, feature in enumerate(features, start=1):
            end = "," if number < len(features) else "}"
            self._write(f"{' ' if number > 1 else '{'}{as_json(feature)}:")
            if words := schema[feature]["anyOf"][0].get("enum"):
                options = [self._chat.split(f" {as_json(word)}{end}") for word in (*words, None)]
                self._complete(partial(_next_of_words, options))
            else:
                self._complete(partial(_next_of_number, self._chat.numerals, end))

    def _write(self, text: str) -> None:
        self._append([text] * len(self._texts))

    def _complete(self, following: Callable[[list[str]], list[str]]) -> None:
        """Choose piece after piece, until `following` has no more for any reply."""
        chosen: list[list[str]] = [[] for _ in self._texts]
        while any(options := [following(so_far) for so_far in chosen]):
            for so_far, piece in zip(chosen, self._choose(options), strict=True):
                so_far += [piece] if piece else []

    def _choose(self, options: list[list[str]]) -> list[str]:
        """Let the model pick among each reply's options, which must differ in their first token."""
        choosing = [row for row, choices in enumerate(options) if len(choices) > 1]
        fed = [unread if row in choosing else [] for row, unread in enumerate(self._unread)]
        self._state = self._decoder.feed(self._state, fed)
        chosen = [choices[0] if choices else "" for choices in options]
        for row in choosing:
            logits = self._decoder.logits(self._state, row, list(map(self._chat.first_token, options[row])))
            noise = self._request.parameters["temperature"] * self._generators[row].gumbel(size=len(logits))
            chosen[row], self._unread[row] = options[row][int(np.argmax(logits + noise))], []
        self._append(chosen)
        return chosen

    def _append(self, pieces: list[str]) -> None:
        for row, piece in enumerate(pieces):
            self._texts[row] += piece
            self._unread[row] += self._chat.encode(piece)


def _next_of_words(options: list[list[str]], so_far: list[str]) -> list[str]:
    going_on = [it[len(so_far)] for it in options if it[: len(so_far)] == so_far and len(it) > len(so_far)]
    return list(dict.fromkeys(going_on))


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
