"""Gives XGBoost's and LightGBM's own boosters the few attributes of a scikit-learn classifier."""

import json
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from models.errors import InputError
from models.frames import Matrix

LIBRARIES = ("xgboost", "lightgbm")


class Booster:
    """It has `predict_proba` only if its objective gives probabilities."""

    def __init__(
        self, own: Any, predict: Any, names: list[str] | None, classes: int, gives_probabilities: bool
    ) -> None:
        self.own, self._predict, self.feature_names_in_ = own, predict, names
        self.classes_ = list(range(max(classes, 2)))
        if gives_probabilities:
            self.predict_proba = self._probabilities
        else:
            self.decision_function = predict

    def _probabilities(self, rows: Any) -> Matrix:
        scores = np.asarray(self._predict(rows), dtype=np.float64)
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores


def require(library: str) -> ModuleType:
    try:
        return import_module(library)
    except ImportError as error:
        raise InputError(
            f"it needs {library}. Install it with: pip install 'counterplay[{library}]'"
        ) from error


def load_booster(library: str, content: bytes) -> Any:
    if library == "xgboost":
        return require(library).Booster(model_file=bytearray(content))
    if not content.startswith(b"tree"):  # LightGBM prints its own complaints
        raise InputError("it is not the text that LightGBM's save_model writes")
    return require(library).Booster(model_str=content.decode().replace("\r\n", "\n"))


def as_classifier(model: Any) -> Any:
    """Wrap a bare booster. Any other model is given back as it is."""
    library = type(model).__module__.partition(".")[0]
    if library not in LIBRARIES or type(model).__name__ != "Booster":
        return model
    return _from_xgboost(model) if library == "xgboost" else _from_lightgbm(model)


def category_columns(model: Any) -> set[str] | None:
    """Name the columns that LightGBM was given as pandas categories, or give None if the model does not say.

    It checks only their number, and so would silently take another column for one of them.
    """
    model = getattr(model, "best_estimator_", model)
    booster = model.own if isinstance(model, Booster) else getattr(model, "booster_", None)
    if (listed := getattr(booster, "pandas_categorical", None)) is None or booster is None:
        return None
    places = booster.params.get("categorical_feature") or booster.params.get("categorical_column") or []
    if listed and len(places) != len(listed):
        return None
    return {booster.feature_name()[place] for place in places} if listed else set()


def _from_xgboost(booster: Any) -> Booster:
    from scipy.special import softmax

    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    # After early stopping, the classifier that saved it scores with the best round, and not the last.
    rounds = (0, int(booster.attr("best_iteration") or -1) + 1)

    def predict(rows: Any) -> Any:
        matrix = require("xgboost").DMatrix(rows, enable_categorical=True)
        options = {"iteration_range": rounds, "validate_features": bool(booster.feature_names)}
        if objective == "multi:softmax":  # it would give the likeliest class
            return softmax(booster.predict(matrix, output_margin=True, **options), axis=1)
        return booster.predict(matrix, **options)

    is_logistic = objective in ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")
    return Booster(
        booster, predict, booster.feature_names, int(learner["learner_model_param"]["num_class"]), is_logistic
    )


def _from_lightgbm(booster: Any) -> Booster:
    about = booster.dump_model(num_iteration=1)
    is_logistic = about.get("objective", "").startswith(("binary", "multiclass", "cross_entropy"))
    return Booster(booster, booster.predict, booster.feature_name(), about["num_class"], is_logistic)
