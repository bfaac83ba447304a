"""Copies a fitted classifier so that fitting the copy repeats how the original was trained."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from models.policy.user.libraries import catboost_models, lightgbm_models, xgboost_models
from models.policy.user.libraries.dispatch import library_of

AS_TRAINED = {"xgboost": xgboost_models.as_trained, "lightgbm": lightgbm_models.as_trained}


def unfitted(model: Any, is_weighted: bool = False) -> Any:
    """Make a seeded copy. If it `is_weighted`, each part asks scikit-learn's routing for the weights."""
    copy = _copy(model)
    for part in _parts(copy):
        if part.get_params(deep=False).get("random_state", 0) is None:
            part.set_params(random_state=0)
        if is_weighted and hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight"):
            part.set_fit_request(sample_weight=True)
    return copy


def takes_weights_throughout(model: Any) -> bool:
    """Say whether every part that learns from the labels takes weights, and none changes the rows."""
    if library_of(model) == "catboost":
        return True
    parts = list(_parts(model))
    if any(hasattr(it, "fit_resample") for it in parts if not isinstance(it, Pipeline)):
        return False
    innermost = [it for it in parts if len(list(_parts(it))) == 1]
    learners = [it for it in innermost if is_classifier(it) or get_tags(it).target_tags.required]
    return bool(learners) and all(has_fit_parameter(it, "sample_weight") for it in learners)


def _copy(model: Any) -> Any:
    """Clone a model, with what a search chose and where early stopping ended."""
    if isinstance(model, FrozenEstimator):
        return _copy(model.estimator)
    if isinstance(model, TunedThresholdClassifierCV | FixedThresholdClassifier):  # they change no score
        return _copy(getattr(model, "estimator_", model.estimator))
    if hasattr(model, "best_estimator_"):
        return _copy(model.best_estimator_)
    if (library := library_of(model)) == "catboost":
        return catboost_models.unfitted(model)
    return clone(model).set_params(**AS_TRAINED[library](model) if library in AS_TRAINED else _inner(model))


def _inner(model: Any) -> dict[str, Any]:
    """Copy the classifiers in a wrapper from their fitted selves, by the wrapper's names for them."""
    if isinstance(model, Pipeline):
        return {model.steps[-1][0]: _copy(model.steps[-1][1])}
    if isinstance(model, CalibratedClassifierCV):
        return {"estimator": _copy(model.calibrated_classifiers_[0].estimator)}
    if isinstance(model, VotingClassifier | StackingClassifier):
        return {name: _copy(it) for name, it in model.named_estimators_.items() if it != "drop"}
    return {}


def _parts(model: Any) -> Iterator[Any]:
    nested = model.get_params().values() if isinstance(model, BaseEstimator) else ()
    yield from (it for it in (model, *nested) if isinstance(it, BaseEstimator))
