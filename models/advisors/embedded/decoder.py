"""Runs the graph step by step for a batch of sequences that share a prefix."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 in which the weights are stored)
import numpy as np
import numpy.typing as npt
from safetensors import safe_open

from models.advisors.embedded.graph import Architecture, Floats, open_session

HIDDEN = np.float32(-1e9)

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
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        variations = [config.get(key) for key in ("rope_scaling", "attention_bias", "mlp_bias")]
        if config.get("model_type") != "llama" or not config.get("tie_word_embeddings") or any(variations):
            raise ValueError("only Llama models with tied embeddings, such as SmolLM2, can run embedded")
        self.shape = Architecture(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            heads=config["num_attention_heads"],
            key_heads=config["num_key_value_heads"],
            rope_theta=config["rope_theta"],
            epsilon=config["rms_norm_eps"],
        )
        with safe_open(folder / "model.safetensors", framework="numpy") as file:
            self._embeddings = file.get_tensor("model.embed_tokens.weight")
            self._session = open_session(self.shape, lambda name: file.get_tensor(name).astype(np.float32))

    def prefix(self, tokens: Tokens) -> list[Floats]:
        """Compute the cache of a prefix, for any number of batches to start from."""
        return self.feed(self.start(self._empty_cache(1), 1), [tokens]).own

    def start(self, prefix: list[Floats], size: int) -> State:
        is_visible = np.ones((size, prefix[0].shape[-1]), dtype=bool)
        return State(prefix, self._empty_cache(size), is_visible, np.zeros((size, self.shape.width), "f"))

    def feed(self, state: State, pieces: Sequence[Tokens]) -> State:
        """Give each sequence its next tokens. Shorter pieces are padded on the left."""
        length = max(map(len, pieces))
        padded = np.array([[-1] * (length - len(piece)) + list(piece) for piece in pieces])
        is_visible = np.hstack([state.is_visible, padded >= 0])

        is_earlier = np.tri(length, is_visible.shape[1], k=state.is_visible.shape[1], dtype=bool)
        mask = np.where(is_visible[:, None, :] & is_earlier, np.float32(0), HIDDEN)
        positions = is_visible.cumsum(axis=1)[:, -length:] - 1
        speeds = self.shape.rope_theta ** (-np.arange(0, self.shape.head, 2) / self.shape.head)
        angles = positions[:, None, :, None] * np.tile(speeds, 2)

        inputs = {
            "hidden": self._embeddings[padded].astype(np.float32),
            "cos": np.cos(angles).astype(np.float32),
            "sin": np.sin(angles).astype(np.float32),
            "mask": mask[:, None, None],
        }
        names = [f"{kind}_{layer}" for layer in range(self.shape.layers) for kind in ("keys", "values")]
        for name, shared, own in zip(names, state.shared, state.own, strict=True):
            inputs |= {f"shared_{name}": shared, name: own}
        last, *grown = self._session.run(None, inputs)
        return State(state.shared, grown, is_visible, last)

    def logits(self, state: State, candidates: Tokens) -> Floats:
        """Give each sequence's logits for a few possible next tokens."""
        logits: Floats = state.last @ self._embeddings[list(candidates)].astype(np.float32).T
        return logits

    def _empty_cache(self, size: int) -> list[Floats]:
        heads, head = self.shape.key_heads, self.shape.head
        layer = [np.zeros((size, heads, head, 0), "f"), np.zeros((size, heads, 0, head), "f")]
        return layer * self.shape.layers
