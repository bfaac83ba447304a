"""Turns a conversation into tokens, in the ChatML format."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise, product
from pathlib import Path
from string import digits

from tokenizers import Tokenizer

LONGEST_NUMERAL = 3
USUAL_SYSTEM = "You are a helpful assistant."
WITHOUT_THINKING = "## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n"
"""The heading by which SmolLM3 knows not to reason. Its own has the date too, which would change replies."""


class Chat:
    def __init__(self, file: Path, can_think: bool) -> None:
        self._can_think = can_think
        self._tokenizer = Tokenizer.from_file(str(file))
        self._tokenizer.encode_special_tokens = True  # a chat marker in a user's text stays text
        opening, closing = map(self._tokenizer.token_to_id, ("<|im_start|>", "<|im_end|>"))
        if opening is None or closing is None:
            raise ValueError("only models with the ChatML format, such as SmolLM2, can run embedded")
        self._open, self._close = int(opening), int(closing)
        self.first_token = cache(lambda text: self.encode(text)[0])

    @property
    def end_of_turn(self) -> int:
        return self._close

    def prompt(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        """Give a conversation, and the start of the reply."""
        turns = [(it["role"], it["content"]) for it in messages]
        if self._can_think:
            system = turns.pop(0)[1] if turns[0][0] == "system" else USUAL_SYSTEM
            turns.insert(0, ("system", WITHOUT_THINKING + system))
        no_thought = "<think>\n\n</think>\n" if self._can_think else ""
        tokens = [
            token
            for role, text in turns
            for token in self._turn(role, no_thought + text if role == "assistant" else text)
        ]
        return [*tokens, self._open, *self.encode(f"assistant\n{no_thought}")]

    @cached_property
    def numerals(self) -> list[str]:
        """The runs of digits that are one token."""
        runs = ("".join(run) for n in range(1, LONGEST_NUMERAL + 1) for run in product(digits, repeat=n))
        return [run for run in runs if self._tokenizer.token_to_id(run) is not None]

    def split(self, text: str) -> list[str]:
        """Cut a text where its tokens start."""
        offsets = self._tokenizer.encode(text, add_special_tokens=False).offsets
        starts = sorted({0, *(start for start, _ in offsets)})
        return [text[start:end] for start, end in pairwise([*starts, len(text)])]

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens))

    def _turn(self, role: str, text: str) -> list[int]:
        return [self._open, *self.encode(f"{role}\n{text}"), self._close, *self.encode("\n")]
