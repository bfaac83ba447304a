"""Writes a batch of replies, by a script or freely. The model runs only for those with a choice to make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.advisors.calls import Request
from models.advisors.embedded.chat import Chat
from models.advisors.embedded.decoder import Decoder, State
from models.advisors.embedded.graph import Floats
from models.advisors.embedded.scripts import Script


@dataclass(frozen=True)
class Written:
    text: str
    is_cut_off: bool = False


class Writer:
    def __init__(
        self, chat: Chat, decoder: Decoder, state: State, unread: list[list[int]], batch: Sequence[Request]
    ) -> None:
        self._chat, self._decoder, self._state, self._unread = chat, decoder, state, unread
        self._batch = batch
        self._generators = [np.random.default_rng(int(request.key, 16)) for request in batch]

    def follow(self, scripts: Sequence[Script[str]]) -> list[Written]:
        texts: dict[int, str] = {}
        choices: dict[int, Sequence[str]] = {}

        def go_on(row: int, piece: str | None) -> None:
            try:
                while True:
                    self._unread[row] += self._chat.encode(piece or "")
                    options = next(scripts[row]) if piece is None else scripts[row].send(piece)
                    if len(options) > 1:
                        choices[row] = options
                        return
                    piece = options[0]
            except StopIteration as end:
                texts[row] = end.value

        for row in range(len(scripts)):
            go_on(row, None)
        while rows := list(choices):
            self._read(rows)
            for row in rows:
                options = choices.pop(row)
                logits = self._decoder.logits(self._state, row, list(map(self._chat.first_token, options)))
                go_on(row, options[self._draw(row, logits)])
        return [Written(text) for _, text in sorted(texts.items())]

    def write_freely(self) -> list[Written]:
        tokens: list[list[int]] = [[] for _ in self._batch]
        rows, limit = list(range(len(tokens))), self._batch[0].token_limit
        while rows and len(tokens[rows[0]]) < limit:
            self._read(rows)
            for row, logits in zip(list(rows), self._decoder.all_logits(self._state, rows), strict=True):
                if (token := self._draw(row, logits)) == self._chat.end_of_turn:
                    rows.remove(row)
                else:
                    tokens[row].append(token)
                    self._unread[row] = [token]
        return [Written(self._chat.decode(own), row in rows) for row, own in enumerate(tokens)]

    def _read(self, rows: Sequence[int]) -> None:
        fed = [unread if row in rows else [] for row, unread in enumerate(self._unread)]
        self._state = self._decoder.feed(self._state, fed)
        for row in rows:
            self._unread[row] = []

    def _draw(self, row: int, logits: Floats) -> int:
        temperature = self._batch[row].parameters["temperature"]
        return int(
            np.argmax(logits + (temperature and temperature * self._generators[row].gumbel(size=len(logits))))
        )
