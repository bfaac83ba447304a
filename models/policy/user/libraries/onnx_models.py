"""A model in ONNX's format, with an input for each column or one for them all."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.errors import InputError, listing
from models.policy.user.libraries.predictor import Predictor

TYPES = {"float": np.float32, "double": np.float64, "int64": np.int64, "int32": np.int32, "bool": np.bool_}
SCORES = ("seq(map", "tensor(float", "tensor(double")


@dataclass(frozen=True)
class OnnxModel:
    session: Any
    classes: list[Any]


def load(content: bytes) -> OnnxModel:
    import onnx
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1  # its errors are raised too
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    attributes = [it for node in onnx.load_from_string(content).graph.node for it in node.attribute]
    labels = next((it for it in attributes if it.name.startswith("classlabels")), None)
    return OnnxModel(session, [*labels.ints, *(it.decode() for it in labels.strings)] if labels else [])


def describe(model: OnnxModel, trees: int | None) -> Predictor:
    inputs, outputs = model.session.get_inputs(), model.session.get_outputs()
    if len(scores := [it.name for it in outputs if it.type.startswith(SCORES)]) != 1:
        raise InputError(f"it should have one output of scores, and has {listing(it.name for it in outputs)}")
    is_by_column = all(it.shape[1:] in ([], [1]) for it in inputs)
    if not is_by_column and len(inputs) > 1:
        raise InputError("it takes several blocks of columns. Hand them over in a policy.function")

    def predict(rows: Any) -> Any:
        parts = [rows.iloc[:, [it]] for it in range(rows.shape[1])] if is_by_column else [rows]
        if len(parts) != len(inputs):
            raise ValueError(f"it takes {len(inputs)} columns, and was given {len(parts)}")
        feed = {it.name: _tensor(part, it) for it, part in zip(inputs, parts, strict=True)}
        [found] = model.session.run(scores, feed)
        return [[row[it] for it in model.classes] for row in found] if isinstance(found, list) else found

    columns = [it.name for it in inputs] if is_by_column else None
    return Predictor(predict, predict, columns=columns, classes=model.classes)


def _tensor(cells: Any, wanted: Any) -> Any:
    kind = TYPES.get(wanted.type.removeprefix("tensor(").removesuffix(")"), object)
    return cells.to_numpy(dtype=kind).reshape(len(cells), *([-1] if len(wanted.shape) > 1 else []))
