"""Assembles a Llama decoder as an ONNX graph, since the hub has these models as safetensors only.

The graph maps embedded tokens to the last position's final hidden state. Attention looks at two
caches: one that the whole batch shares (the system prompt) and each sequence's own. Keeping them
apart saves copying the long shared part for every sequence at every step.

Inputs, for a batch of B sequences, T new tokens, P own and S shared earlier tokens:

    hidden                  B, T, width
    cos, sin                B, 1, T, head
    mask                    B, 1, 1, T, S + P + T      0 where a token may look, very negative elsewhere
    shared_keys_N           1, key heads, head, S      for each layer N
    shared_values_N         1, key heads, S, head
    keys_N                  B, key heads, head, P
    values_N                B, key heads, P, head

Outputs: the hidden state, then `keys_N` and `values_N` grown by T, layer by layer.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import numpy.typing as npt
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

Floats = npt.NDArray[np.float32]

WEIGHTS_FILE = "weights.bin"


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    heads: int
    key_heads: int
    rope_theta: float
    epsilon: float

    @property
    def head(self) -> int:
        return self.width // self.heads


def open_session(shape: Architecture, weight: Callable[[str], Floats]) -> onnxruntime.InferenceSession:
    """Load the model through a temporary file. Handed over in memory, it would be held three times."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        model = Path(folder, "model.onnx")
        with Path(folder, WEIGHTS_FILE).open("wb") as weights:
            model.write_bytes(_Graph(shape, weight, weights).build())
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class _Graph:
    def __init__(self, shape: Architecture, weight: Callable[[str], Floats], weights: BinaryIO) -> None:
        self.shape = shape
        self._read_weight = weight
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._initializers: list[TensorProto] = []

    def build(self) -> bytes:
        inputs = {"hidden": 3, "cos": 4, "sin": 4, "mask": 5}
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
        last = self._norm(self._op("Gather", hidden, self._constant(-1), axis=1), "model.norm")

        def declare(name: str, rank: int) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * rank)

        graph = helper.make_graph(
            self._nodes,
            "llama",
            [declare(name, rank) for name, rank in inputs.items()],
            [declare(last, 2), *(declare(name, 4) for name in caches)],
            self._initializers,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=11)
        return bytes(model.SerializeToString())

    def _attend(self, hidden: str, layer: int) -> tuple[str, str, str]:
        op, shape, prefix = self._op, self.shape, f"model.layers.{layer}.self_attn"

        def heads(name: str) -> str:
            by_head = self._reshape(self._linear(hidden, f"{prefix}.{name}"), 0, 0, -1, shape.head)
            return op("Transpose", by_head, perm=[0, 2, 1, 3])

        new_keys = op("Transpose", self._rotate(heads("k_proj")), perm=[0, 1, 3, 2])
        keys = op("Concat", f"keys_{layer}", new_keys, axis=3)
        values = op("Concat", f"values_{layer}", heads("v_proj"), axis=2)

        # The query heads that use one key head are stacked along the token axis.
        queries = op("Mul", self._rotate(heads("q_proj")), self._constant(np.float32(shape.head**-0.5)))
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
        return self._linear(self._reshape(by_token, 0, 0, shape.width), f"{prefix}.o_proj"), keys, values

    def _rotate(self, heads: str) -> str:
        first, second = self._split(heads, self._constant([self.shape.head // 2] * 2), axis=3)
        turned = self._op("Concat", self._op("Neg", second), first, axis=3)
        return self._op("Add", self._op("Mul", heads, "cos"), self._op("Mul", turned, "sin"))

    def _feed_forward(self, hidden: str, prefix: str) -> str:
        gate = self._linear(hidden, f"{prefix}.gate_proj")
        opened = self._op("Mul", gate, self._op("Sigmoid", gate))
        gated = self._op("Mul", opened, self._linear(hidden, f"{prefix}.up_proj"))
        return self._linear(gated, f"{prefix}.down_proj")

    def _norm(self, hidden: str, name: str) -> str:
        return self._op("RMSNormalization", hidden, self._weight(name), epsilon=self.shape.epsilon)

    def _linear(self, hidden: str, name: str) -> str:
        return self._op("MatMul", hidden, self._weight(name))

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

    def _weight(self, name: str) -> str:
        array = np.ascontiguousarray(self._read_weight(f"{name}.weight").T)
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": WEIGHTS_FILE, "offset": self._weights.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(array.data)
        self._initializers.append(tensor)
        return name
