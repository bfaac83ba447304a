"""Assembles a Llama or SmolLM3 decoder as an ONNX graph, since the hub has these models as safetensors only.

The graph maps embedded tokens to the last position's final hidden state. Attention looks at two
caches: one that the whole batch shares (the system prompt) and each sequence's own. Keeping them
apart saves copying the long shared part for every sequence at every step.

Nearly all the time goes into the weights, so only attention sees padding.

Inputs, for a batch of B sequences with N new tokens, padded to T each, and P own and S shared earlier ones:

    hidden                  N, width
    padding                 B, T                       each place's token, of the N; any for a padded place
    unpadding               N                          each token's place, of the B × T
    cos, sin                B, 1, T, head
    mask                    B, 1, 1, T, S + P + T      0 where a token may look, very negative elsewhere
    shared_keys_N           1, key heads, head, S      for each layer N
    shared_values_N         1, key heads, S, head
    keys_N                  B, key heads, head, P
    values_N                B, key heads, P, head

Outputs: the hidden state, then `keys_N` and `values_N` grown by T, layer by layer.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
import numpy.typing as npt
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

Floats = npt.NDArray[np.float32]

GRAPH_FILE, WEIGHTS_FILE = "model.onnx", "weights.bin"
BLOCK = 128
"""At 4 bits, this many weights share a scale."""


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    heads: int
    key_heads: int
    rope_theta: float
    epsilon: float
    unrotated_layers: frozenset[int]
    """Those that see no positions, as every fourth of SmolLM3's."""

    can_think: bool
    """Whether the model reasons at length unless it is told not to."""

    @classmethod
    def read(cls, file: Path) -> Self:
        config = json.loads(file.read_text(encoding="utf-8"))
        variations = ("rope_scaling", "attention_bias", "mlp_bias", "use_sliding_window")
        is_known = config.get("model_type") in ("llama", "smollm3") and config.get("tie_word_embeddings")
        if not is_known or any(map(config.get, variations)):
            raise ValueError(
                "only SmolLM3, and Llama models with tied embeddings such as SmolLM2, can run embedded"
            )
        return cls(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            heads=config["num_attention_heads"],
            key_heads=config["num_key_value_heads"],
            rope_theta=config["rope_theta"],
            epsilon=config["rms_norm_eps"],
            unrotated_layers=frozenset(
                n for n, rotates in enumerate(config.get("no_rope_layers", ())) if not rotates
            ),
            can_think=config["model_type"] == "smollm3",
        )

    @property
    def head(self) -> int:
        return self.width // self.heads


def write_graph(
    folder: Path, shape: Architecture, weight: Callable[[str], Floats], is_quantised: bool
) -> None:
    """Write the model one tensor at a time. Handed over in memory, it would be held three times."""
    with (folder / WEIGHTS_FILE).open("wb") as weights:
        (folder / GRAPH_FILE).write_bytes(_Graph(shape, weight, weights, is_quantised).build())


def open_session(folder: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(folder / GRAPH_FILE, options, providers=["CPUExecutionProvider"])


def quantise(matrix: Floats) -> tuple[npt.NDArray[np.uint8], Floats]:
    """Round each block of a row to 16 levels, two to a byte. A weight is (level − 8) × the block's scale.

    The scale is signed, so that the block's largest weight gets the level −8 exactly.
    """
    blocks = matrix.reshape(len(matrix), -1, BLOCK)
    low, high = blocks.min(axis=2, keepdims=True), blocks.max(axis=2, keepdims=True)
    scales = np.where(high > -low, high, low) / np.float32(-8)
    levels = np.minimum(blocks / np.where(scales == 0, 1, scales) + np.float32(8.5), 15).astype(np.uint8)
    return np.asarray(levels[..., ::2] | levels[..., 1::2] << 4), scales[..., 0]


class _Graph:
    def __init__(
        self, shape: Architecture, weight: Callable[[str], Floats], weights: BinaryIO, is_quantised: bool
    ) -> None:
        self.shape = shape
        self._is_quantised = is_quantised
        self._read_weight = weight
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._initializers: list[TensorProto] = []

    def build(self) -> bytes:
        inputs = {"hidden": 2, "cos": 4, "sin": 4, "mask": 5}
        caches: list[str] = []
        hidden = "hidden"
        for layer in range(self.shape.layers):
            inputs |= {f"{kind}_{layer}": 4 for kind in ("shared_keys", "shared_values", "keys", "values")}
            prefix = f"model.layers.{layer}"
            attended, keys, values = self._attend(self._norm(hidden, f"{prefix}.input_layernorm"), layer)
            hidden = self._op("Add", hidden, attended)
            normed = self._norm(hidden, f"{prefix}.post_attention_layernorm")
            hidden = self._op("Add", hidden, self._feed_forward(normed, f"{prefix}.mlp"))
            caches += [keys, values]
        last = self._norm(
            self._op("Gather", hidden, self._op("Gather", "padding", self._constant(-1), axis=1)),
            "model.norm",
        )

        def declare(name: str, rank: int, kind: int = TensorProto.FLOAT) -> Any:
            return helper.make_tensor_value_info(name, kind, [None] * rank)

        places = [declare("padding", 2, TensorProto.INT64), declare("unpadding", 1, TensorProto.INT64)]

        graph = helper.make_graph(
            self._nodes,
            "llama",
            [*places, *(declare(name, rank) for name, rank in inputs.items())],
            [declare(last, 2), *(declare(name, 4) for name in caches)],
            self._initializers,
        )
        operators = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=11)
        return bytes(model.SerializeToString())

    def _attend(self, hidden: str, layer: int) -> tuple[str, str, str]:
        op, shape, prefix = self._op, self.shape, f"model.layers.{layer}.self_attn"

        def heads(name: str) -> str:
            padded = op("Gather", self._linear(hidden, f"{prefix}.{name}"), "padding")
            return op("Transpose", self._reshape(padded, 0, 0, -1, shape.head), perm=[0, 2, 1, 3])

        new_keys = op("Transpose", self._rotate(heads("k_proj"), layer), perm=[0, 1, 3, 2])
        keys = op("Concat", f"keys_{layer}", new_keys, axis=3)
        values = op("Concat", f"values_{layer}", heads("v_proj"), axis=2)

        # The query heads that use one key head are stacked along the token axis.
        queries = op(
            "Mul", self._rotate(heads("q_proj"), layer), self._constant(np.float32(shape.head**-0.5))
        )
        queries = self._reshape(queries, 0, shape.key_heads, -1, shape.head)
        parts = [op("MatMul", queries, cache) for cache in (f"shared_keys_{layer}", keys)]
        scores = op("Concat", *parts, axis=3)
        stack = self._constant([0, 0, shape.heads // shape.key_heads])
        unstacked = op("Reshape", scores, op("Concat", stack, op("Shape", "mask", start=3), axis=0))
        attention = op("Reshape", op("Softmax", op("Add", unstacked, "mask"), axis=-1), op("Shape", scores))

        lengths = op("Concat", *(op("Shape", part, start=3) for part in parts), axis=0)
        on_shared, on_own = self._split(attention, lengths, axis=3)
        mixed = op("Add", op("MatMul", on_shared, f"shared_values_{layer}"), op("MatMul", on_own, values))
        by_token = op("Transpose", self._reshape(mixed, 0, shape.heads, -1, shape.head), perm=[0, 2, 1, 3])
        unpadded = op("Gather", self._reshape(by_token, -1, shape.width), "unpadding")
        return self._linear(unpadded, f"{prefix}.o_proj"), keys, values

    def _rotate(self, heads: str, layer: int) -> str:
        if layer in self.shape.unrotated_layers:
            return heads
        first, second = self._split(heads, self._constant([self.shape.head // 2] * 2), axis=3)
        turned = self._op("Concat", self._op("Neg", second), first, axis=3)
        return self._op("Add", self._op("Mul", heads, "cos"), self._op("Mul", turned, "sin"))

    def _feed_forward(self, hidden: str, prefix: str) -> str:
        gate = self._linear(hidden, f"{prefix}.gate_proj")
        opened = self._op("Mul", gate, self._op("Sigmoid", gate))
        gated = self._op("Mul", opened, self._linear(hidden, f"{prefix}.up_proj"))
        return self._linear(gated, f"{prefix}.down_proj")

    def _norm(self, hidden: str, name: str) -> str:
        weight = self._store(name, self._read_weight(f"{name}.weight"))
        return self._op("RMSNormalization", hidden, weight, epsilon=self.shape.epsilon)

    def _linear(self, hidden: str, name: str) -> str:
        matrix = self._read_weight(f"{name}.weight")
        if not self._is_quantised:
            return self._op("MatMul", hidden, self._store(name, matrix.T))
        levels, scales = quantise(matrix)
        stored = self._store(name, levels), self._store(f"{name}.scales", scales)
        form = {"N": len(matrix), "K": matrix.shape[1], "bits": 4, "block_size": BLOCK}
        # Level 4 multiplies in 8-bit integers.
        return self._op("MatMulNBits", hidden, *stored, domain="com.microsoft", accuracy_level=4, **form)

    def _reshape(self, tensor: str, *dimensions: int) -> str:
        return self._op("Reshape", tensor, self._constant(dimensions))

    def _split(self, tensor: str, lengths: str, axis: int) -> tuple[str, str]:
        halves = f"first_{len(self._nodes)}", f"second_{len(self._nodes)}"
        self._nodes.append(helper.make_node("Split", [tensor, lengths], halves, axis=axis))
        return halves

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, value: npt.ArrayLike) -> str:
        name = f"constant_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _store(self, name: str, array: npt.NDArray[Any]) -> str:
        array = np.ascontiguousarray(array)
        tensor = TensorProto(
            name=name, data_type=helper.np_dtype_to_tensor_dtype(array.dtype), dims=array.shape
        )
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": WEIGHTS_FILE, "offset": self._weights.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(array.data)
        self._initializers.append(tensor)
        return name
