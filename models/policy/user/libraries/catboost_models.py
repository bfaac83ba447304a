"""CatBoost's models."""

from functools import partial
from typing import Any

from models.policy.user.libraries.predictor import Predictor, require

PROBABILITIES = ("Logloss", "CrossEntropy", "MultiClass", "Focal")
SYNONYMS = ("n_estimators", "num_boost_round", "num_trees", "eta", "silent", "logging_level", "verbose_eval")
STOPPING = ("early_stopping_rounds", "od_type", "od_wait", "od_pval", "use_best_model")


def load(content: bytes) -> Any:
    return require("catboost").CatBoost().load_model(blob=content)


def describe(model: Any, trees: int | None) -> Predictor:
    has_probabilities = model.get_all_params()["loss_function"].startswith(PROBABILITIES)
    predict = partial(require("catboost").CatBoost.predict, model)
    return Predictor(
        partial(predict, prediction_type="Probability") if has_probabilities else None,
        None if has_probabilities else predict,
        columns=None if model.feature_names_[0] == "0" else model.feature_names_,
        classes=list(model.classes_),
        starting_log_odds=0.0 if len(model.classes_) == 2 else None,
    )


def unfitted(model: Any) -> Any:
    """Copy a classifier so that it grows the trees that count, at the same pace, and leaves no log behind."""
    own = {key: it for key, it in model.get_params().items() if key not in (*SYNONYMS, *STOPPING)}
    trained = {
        "iterations": model.tree_count_,
        "learning_rate": model.learning_rate_,
        "leaf_estimation_iterations": model.get_all_params()["leaf_estimation_iterations"],
        "cat_features": model.get_cat_feature_indices(),
    }
    return _clonable(type(model), own | trained | {"verbose": False, "allow_writing_files": False})


def _clonable(kind: type, parameters: dict[str, Any]) -> Any:
    """Make a classifier that scikit-learn can clone, as it cannot one that lists `cat_features`."""
    model = kind(**parameters)
    model.__sklearn_clone__ = lambda: _clonable(kind, model.get_params())
    return model
