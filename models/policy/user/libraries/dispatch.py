"""Hands a saved model to the library that loads it, and a loaded one to the module that describes it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from models.policy.user.libraries import (
    catboost_models,
    lightgbm_models,
    mlflow_models,
    onnx_models,
    sklearn_models,
    skops_files,
    statsmodels_models,
    xgboost_models,
)
from models.policy.user.libraries.predictor import Predictor, describe_estimator, describe_function

LOADERS: dict[str, Callable[[bytes], Any]] = {
    "pickle": sklearn_models.load_pickle,
    "skops": skops_files.load_skops,
    "xgboost": xgboost_models.load,
    "lightgbm": lightgbm_models.load,
    "catboost": catboost_models.load,
    "onnx": onnx_models.load,
    "mlflow": mlflow_models.load,
}
"""By the policy's kind."""

DESCRIBERS: dict[str, Callable[[Any, int | None], Predictor]] = {
    "xgboost": xgboost_models.describe,
    "lightgbm": lightgbm_models.describe,
    "catboost": catboost_models.describe,
    "statsmodels": statsmodels_models.describe,
    onnx_models.__name__: onnx_models.describe,
    mlflow_models.__name__: mlflow_models.describe,
}
"""By the package or module of the model's class."""


def library_of(model: Any) -> str | None:
    modules = [kind.__module__ for kind in type(model).__mro__]
    return next((it for it in DESCRIBERS for name in modules if f"{name}.".startswith(f"{it}.")), None)


def describe(model: Any, trees: int | None = None) -> Predictor:
    """Describe a model or a function. A booster that has a choice scores with so many `trees`."""
    if library := library_of(model):
        return DESCRIBERS[library](model, trees)
    if callable(model) and not hasattr(model, "predict"):
        return describe_function(model)
    if hasattr(model, "best_estimator_"):
        return describe(model.best_estimator_)
    found = describe_estimator(model)
    if not library_of(last := sklearn_models.last_step(model)):
        return found
    inner = describe(last)
    asked = {key: it for key, it in inner.open_keys.items() if key == "base_margin"}
    return replace(found, open_keys=asked, starting_log_odds=inner.starting_log_odds)
