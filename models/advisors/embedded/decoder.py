"""Runs the graph step by step for a batch of sequences that share a prefix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import numpy.typing as npt

from models.advisors.embedded.conversion import open_embeddings
from models.advisors.embedded.graph import Architecture, Floats, open_session
from models.advisors.embedded.hub import CONFIG

HIDDEN = np.float32(-1e9)
TOKENS_AT_ONCE = 256
"""The runtime hears no Ctrl-C while it runs, so a long text is read in parts."""

Tokens = Sequence[int]


@dataclass(frozen=True)
class State:
    """What a batch has read so far."""

    shared: list[Floats]
    own: list[Floats]
    is_visible: npt.NDArray[np.bool_]
    """For each sequence, which shared and own positions are tokens rather than padding."""

    last: Floats


class Decoder:
    def __init__(self, folder: Path) -> None:
        """Load a folder that `convert` wrote."""
        self.shape = Architecture.read(folder / CONFIG)
        self._embeddings = open_embeddings(folder)
        self._session = open_session(folder)

    def prefix(self, tokens: Tokens) -> list[Floats]:
        """Compute the cache of a prefix, for any number of batches to start from."""
        return self.feed(self.start(self._empty_cache(1), 1), [tokens]).own

    def start(self, prefix: list[Floats], size: int) -> State:
        is_visible = np.ones((size, prefix[0].shape[-1]), dtype=bool)
        return State(prefix, self._empty_cache(size), is_visible, np.zeros((size, self.shape.width), "f"))

    def feed(self, state: State, pieces: Sequence[Tokens]) -> State:
        """Give each sequence its next tokens, or none. Shorter pieces are padded on the left."""
        length = max(map(len, pieces))
        padded = np.array([[-1] * (length - len(piece)) + list(piece) for piece in pieces], dtype=int)
        step = max(TOKENS_AT_ONCE // len(pieces), 1)
        for start in range(0, length, step):
            state = self._run(state, padded[:, start : start + step])
        return state

    def _run(self, state: State, padded: npt.NDArray[np.int_]) -> State:
        length, is_token = padded.shape[1], padded >= 0
        is_visible = np.hstack([state.is_visible, is_token])

        is_earlier = np.tri(length, is_visible.shape[1], k=state.is_visible.shape[1], dtype=bool)
        mask = np.where(is_visible[:, None, :] & is_earlier, np.float32(0), HIDDEN)
        positions = is_visible.cumsum(axis=1)[:, -length:] - 1
        speeds = self.shape.rope_theta ** (-np.arange(0, self.shape.head, 2) / self.shape.head)
        angles = positions[:, None, :, None] * np.tile(speeds, 2)

        inputs = {
            "hidden": self._embeddings[padded[is_token]].astype(np.float32),
            "padding": (is_token.cumsum().reshape(padded.shape) - 1).astype(np.int64),
            "unpadding": np.flatnonzero(is_token).astype(np.int64),
            "cos": np.cos(angles).astype(np.float32),
            "sin": np.sin(angles).astype(np.float32),
            "mask": mask[:, None, None],
        }
        names = [f"{kind}_{layer}" for layer in range(self.shape.layers) for kind in ("keys", "values")]
        for name, shared, own in zip(names, state.shared, state.own, strict=True):
            inputs |= {f"shared_{name}": shared, name: own}
        last, *grown = self._session.run(None, inputs)
        return State(state.shared, grown, is_visible, np.where(is_token[:, -1:], last, state.last))

    def logits(self, state: State, row: int, candidates: Tokens) -> Floats:
        """Give one sequence's logits for some possible next tokens."""
        logits: Floats = self._embeddings[list(candidates)].astype(np.float32) @ state.last[row]
        return logits

    def all_logits(self, state: State, rows: Sequence[int]) -> Floats:
        """Give these sequences' logits for every token."""
        logits: Floats = state.last[list(rows)] @ self._vocabulary.T
        return logits

    @cached_property
    def _vocabulary(self) -> Floats:
        """The embeddings at full precision. They take SmolLM3 a gigabyte, and only free text needs them."""
        return np.asarray(self._embeddings, dtype=np.float32)

    def _empty_cache(self, size: int) -> list[Floats]:
        heads, head = self.shape.key_heads, self.shape.head
        layer = [np.zeros((size, heads, head, 0), "f"), np.zeros((size, heads, 0, head), "f")]
        return layer * self.shape.layers
