"""The embedded advisor. It is fed the reply's fixed JSON and chooses only directions, digits and words.

Left to write freely, a model this small gives no valid JSON.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from models.advisors.advice import SIGNS
from models.advisors.calls import Failures, Keep, Reply, Request
from models.advisors.embedded.decoder import Decoder, State
from models.advisors.embedded.graph import Floats
from models.advisors.embedded.hub import fetch
from models.advisors.prompt import as_json
from models.progress import Progress

BATCH_SIZE = 20
DIGITS = list("0123456789")
MOST_DIGITS = 10


def ask_embedded(requests: Sequence[Request], keep: Keep, offline: bool, progress: Progress) -> Failures:
    name = requests[0].model
    try:
        folder = fetch(name, offline, progress)
        with progress.task(f"Loading {name}"):
            model = EmbeddedModel(folder)
    except Exception as error:  # the hub, the tokenizer and the runtime share no base class
        reason = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        return Failures(
            stopped=f"the embedded model {name} could not be had ({reason})", status="unavailable"
        )

    for system, same_prompt in groupby(requests, key=lambda request: request.system):
        waiting, prefix = list(same_prompt), model.read_system_prompt(system)
        for start in range(0, len(waiting), BATCH_SIZE):
            batch = waiting[start : start + BATCH_SIZE]
            for request, reply in zip(batch, model.answer(prefix, batch), strict=True):
                keep(request, reply)
    return Failures()


class EmbeddedModel:
    def __init__(self, folder: Path) -> None:
        self._revision = folder.name
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a chat marker in a user's text stays text
        opening, closing = map(self._tokenizer.token_to_id, ("<|im_start|>", "<|im_end|>"))
        if opening is None or closing is None:
            raise ValueError("only models with the ChatML format, such as SmolLM2, can run embedded")
        self._open, self._close = int(opening), int(closing)
        self.decoder = Decoder(folder)

    def read_system_prompt(self, system: str) -> list[Floats]:
        return self.decoder.prefix(self.turn("system", system))

    def answer(self, prefix: list[Floats], batch: Sequence[Request]) -> list[Reply]:
        opening = [self._open, *self.encode("assistant\n")]
        prompts = [[*self.turn("user", request.user), *opening] for request in batch]
        writer = _Writer(self, self.decoder.start(prefix, len(batch)), prompts, batch)
        (_write_aims if batch[0].levels else _write_efforts)(writer, batch)
        return [
            Reply(
                content=text,
                finish_reason="stop",
                served_model=f"{request.model}@{self._revision[:12]}",
                input_tokens=prefix[0].shape[-1] + len(prompt),
                output_tokens=len(self.encode(text)),
                cost_usd=0.0,
            )
            for request, prompt, text in zip(batch, prompts, writer.texts, strict=True)
        ]

    def turn(self, role: str, text: str) -> list[int]:
        return [self._open, *self.encode(f"{role}\n{text}"), self._close, *self.encode("\n")]

    def split(self, text: str) -> list[str]:
        """Cut a text where its tokens start."""
        starts = sorted(
            {0, *(start for start, _ in self._tokenizer.encode(text, add_special_tokens=False).offsets)}
        )
        return [text[start:end] for start, end in pairwise([*starts, len(text)])]

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _write_efforts(writer: "_Writer", batch: Sequence[Request]) -> None:
    for number, feature in enumerate(batch[0].features):
        writer.write(f'{"}, " if number else "{"}{as_json(feature)}: {{"Direction": "')
        moves = [SIGNS[direction] for direction in writer.choose([list(SIGNS)] * len(batch))]
        writer.write('", "Effort": ')
        # Zero effort is spelt "N/A", so an effort with a direction runs from 0.1 to 9.9.
        units = writer.choose([DIGITS if move else ["0"] for move in moves])
        writer.write(".")
        tenths = [DIGITS[1:] if unit == "0" else DIGITS for unit in units]
        writer.choose([digits if move else ["0"] for move, digits in zip(moves, tenths, strict=True)])
    writer.write("}}")


def _write_aims(writer: "_Writer", batch: Sequence[Request]) -> None:
    schema = batch[0].parameters["response_format"]["json_schema"]["schema"]["properties"]
    writer.write("{")
    for number, feature in enumerate(batch[0].features, start=1):
        end = "," if number < len(batch[0].features) else "}"
        writer.write(f"{' ' * (number > 1)}{as_json(feature)}:")
        if words := schema[feature]["anyOf"][0].get("enum"):
            options = [f" {as_json(word)}{end}" for word in (*words, None)]
            writer.complete(partial(_next_of_words, [writer.pieces(option) for option in options]))
        else:
            writer.complete(partial(_next_of_number, end))


def _next_of_words(options: list[list[str]], so_far: list[str]) -> list[str]:
    going_on = [it[len(so_far)] for it in options if it[: len(so_far)] == so_far and len(it) > len(so_far)]
    return list(dict.fromkeys(going_on))


def _next_of_number(end: str, so_far: list[str]) -> list[str]:
    """List what may follow in a JSON number."""
    if not so_far:
        return [" ", " -"]
    digits = "".join(so_far[1:])
    if not digits or digits.endswith("."):
        return DIGITS
    if digits.endswith(end):
        return []
    if len(digits) >= MOST_DIGITS:
        return [end]
    return [end, *(DIGITS if digits != "0" else ()), *(() if "." in digits else (".",))]


class _Writer:
    """Writes a batch of replies. The model runs only when there is a choice to make."""

    def __init__(
        self, model: EmbeddedModel, state: State, prompts: list[list[int]], batch: Sequence[Request]
    ) -> None:
        self.texts = [""] * len(batch)
        self._model, self._state = model, state
        self._unread = [list(prompt) for prompt in prompts]
        self._temperature = batch[0].parameters["temperature"]
        self._generators = [np.random.default_rng(int(request.key, 16)) for request in batch]

    def write(self, text: str) -> None:
        self._append([text] * len(self.texts))

    def choose(self, options: list[list[str]]) -> list[str]:
        """Let the model pick among each reply's options, which must differ in their first token."""
        decoder = self._model.decoder
        self._state = decoder.feed(self._state, self._unread)
        self._unread = [[] for _ in self.texts]
        chosen = []
        for row, (choices, generator) in enumerate(zip(options, self._generators, strict=True)):
            if not choices:  # this reply waits for the others
                chosen.append("")
                continue
            logits = decoder.logits(self._state, [self._model.encode(choice)[0] for choice in choices])[row]
            noise = self._temperature * generator.gumbel(size=len(choices))
            chosen.append(choices[int(np.argmax(logits + noise))])
        self._append(chosen)
        return chosen

    def pieces(self, text: str) -> list[str]:
        return self._model.split(text)

    def complete(self, following: Callable[[list[str]], list[str]]) -> None:
        """Choose piece after piece, until `following` has no more for any reply."""
        chosen: list[list[str]] = [[] for _ in self.texts]
        while any(options := [following(so_far) for so_far in chosen]):
            if all(len(choices) <= 1 for choices in options):
                self._append(pieces := ["".join(choices) for choices in options])
            else:
                pieces = self.choose(options)
            chosen = [
                [*so_far, piece] if piece else so_far for so_far, piece in zip(chosen, pieces, strict=True)
            ]

    def _append(self, pieces: list[str]) -> None:
        for row, piece in enumerate(pieces):
            self.texts[row] += piece
            self._unread[row] += self._model.encode(piece)
