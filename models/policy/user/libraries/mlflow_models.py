"""An MLflow model folder. It is frozen as an archive, and the model in it is taken out."""

import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from models.policy.user.libraries import onnx_models
from models.policy.user.libraries.predictor import Predictor, require

MANIFEST = "MLmodel"
FLAVOURS = ("sklearn", "xgboost", "lightgbm", "catboost", "statsmodels", "onnx")
"""These are loaded as their own library's, since MLflow's `predict` would give a classifier's decisions."""


@dataclass(frozen=True)
class PythonModel:
    model: Any
    folder: TemporaryDirectory[str]
    """It may read its artifacts at any time."""


def pack(folder: Path) -> bytes:
    """Archive a folder. Equal files give equal bytes."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for file in sorted(it for it in folder.rglob("*") if it.is_file() and "__pycache__" not in it.parts):
            archive.writestr(zipfile.ZipInfo(file.relative_to(folder).as_posix()), file.read_bytes())
    return packed.getvalue()


def load(content: bytes) -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    mlflow, folder = require("mlflow"), TemporaryDirectory()
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder.name)
    flavours = mlflow.models.Model.load(folder.name).flavors
    if not (flavour := next((it for it in FLAVOURS if it in flavours), None)):
        return PythonModel(mlflow.pyfunc.load_model(folder.name), folder)
    with folder:
        model = require(f"mlflow.{flavour}", "mlflow").load_model(folder.name)
    return onnx_models.load(model.SerializeToString()) if flavour == "onnx" else model


def describe(loaded: PythonModel, trees: int | None) -> Predictor:
    schema, predict = loaded.model.metadata.get_input_schema(), loaded.model.predict
    columns = schema.input_names() if schema and schema.has_input_names() else None
    return Predictor(predict, predict, columns=columns, takes_any_columns=True)
