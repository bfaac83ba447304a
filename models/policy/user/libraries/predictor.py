"""What Counterplay needs of a user's model, whichever library made it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from models.errors import InputError

Predict = Callable[[Any], Any]
"""From a frame of rows to a number for each, or to a row of numbers with one for each class."""

BASE_MARGIN = (
    "it may have been trained on top of a base margin (also called an init score or an offset), which is not "
    'saved with it. Name the input that holds it, as base_margin = "NAME", or set base_margin = false'
)


@dataclass(frozen=True)
class Predictor:
    probabilities: Predict | None = None
    raw_scores: Predict | None = None
    """Its points or log-odds."""

    gives_log_odds: bool = False
    """Whether log-odds, and not probabilities, are what its owner sees."""

    columns: Sequence[str] | None = None
    """The names that it was fitted with."""

    takes_any_columns: bool = False
    category_columns: set[str] | None = None
    """The very columns that it must get as pandas categories, if it says so."""

    classes: Sequence[Any] = ()
    are_classes_numbered: bool = False
    """Whether its file has lost the classes' names."""

    open_keys: Mapping[str, str] = field(default_factory=dict)
    """The policy's keys for what its file cannot say of how it is used, each with the question to ask."""

    forgets_gap_code: bool = False
    """Whether it may have been told that a number marks a gap, which its file would not record."""

    tree_counts: Sequence[int] = ()
    """How many trees its owner may score with, if there is a choice."""

    starting_log_odds: float | None = None
    """What a base margin takes the place of, if it can have one."""


def describe_function(function: Predict) -> Predictor:
    return Predictor(function, function, takes_any_columns=True)


def describe_estimator(model: Any) -> Predictor:
    """Describe a model with scikit-learn's methods."""
    raw_scores = getattr(model, "decision_function", None) or getattr(model, "predict", None)
    if callable(score := getattr(model, "score", None)) and len(inspect.signature(score).parameters) == 1:
        raw_scores = score  # a scorecard's points. In scikit-learn, `score` is accuracy, and takes labels.
    names = getattr(model, "feature_names_in_", None)
    return Predictor(
        getattr(model, "predict_proba", None),
        raw_scores,
        columns=None if names is None else list(map(str, names)),
        classes=list(getattr(model, "classes_", ())),
    )


def require(module: str, extra: str | None = None) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"it needs {extra or module}. Install it with: pip install 'counterplay[{extra or module}]'"
        ) from error
