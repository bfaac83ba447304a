"""XGBoost's boosters and classifiers."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from models.errors import listing
from models.policy.network import logistic
from models.policy.user.libraries.predictor import BASE_MARGIN, Predictor, describe_estimator, require

PROBABILITIES = ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")
LOG_ODDS = "binary:logitraw"
LEAVES_TO_TRY = 8


def load(content: bytes) -> Any:
    return require("xgboost").Booster(model_file=bytearray(content))


def describe(model: Any, trees: int | None) -> Predictor:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    config = json.loads(booster.save_config())["learner"]
    is_linear = config["gradient_booster"]["name"] == "gblinear"
    saved = json.loads((booster if is_linear else booster[:1]).save_raw("json"))["learner"]
    objective, forest = saved["objective"]["name"], saved["gradient_booster"]
    forest = forest.get("gbtree", forest)["model"]
    start = np.atleast_1d(json.loads(saved["learner_model_param"]["base_score"]))[0]

    found = _describe_booster(booster, saved, trees) if booster is model else describe_estimator(model)
    if objective == LOG_ODDS:  # even a classifier's predict_proba then gives log-odds
        raw = found.raw_scores if booster is model else lambda rows: model.predict(rows, output_margin=True)
        assert raw
        found = replace(found, raw_scores=raw, gives_log_odds=True)
        found = replace(found, probabilities=lambda rows: logistic(np.asarray(raw(rows), dtype=float)))

    open_keys = dict(found.open_keys)
    if unsaved := _unsaved_categories(booster):
        open_keys["categories"] = (
            f"it does not record the categories of {listing(unsaved)}, as XGBoost did not before 3.1. "
            'List them in the order that they had in training, as categories = { NAME = ["a", "b"] }'
        )
    if objective not in (*PROBABILITIES[:2], LOG_ODDS):
        return replace(found, open_keys=open_keys)
    log_odds = float(start if objective == LOG_ODDS else np.log(start / (1 - start)))
    weight = float(saved["objective"]["reg_loss_param"]["scale_pos_weight"])
    if not is_linear and not _starts_evenly(forest["trees"][0], log_odds, weight):
        open_keys["base_margin"] = BASE_MARGIN
    return replace(found, open_keys=open_keys, starting_log_odds=log_odds)


def as_trained(model: Any) -> dict[str, Any]:
    """Give the parameters with which a copy grows the trees that count, with no rows to stop it."""
    counted = getattr(model, "best_iteration", None)
    fixed = {"early_stopping_rounds": None, "callbacks": None}
    return {} if counted is None else fixed | {"n_estimators": counted + 1}


def _describe_booster(booster: Any, saved: dict[str, Any], trees: int | None) -> Predictor:
    from scipy.special import softmax

    objective, grown = saved["objective"]["name"], booster.num_boosted_rounds()
    best = int(booster.attr("best_iteration") or grown - 1) + 1

    def predict(rows: Any) -> Any:
        matrix = require("xgboost").DMatrix(rows, enable_categorical=True)
        rounds = 0 if (trees or best) == grown else trees or best
        options = {"iteration_range": (0, rounds), "validate_features": bool(booster.feature_names)}
        if objective == "multi:softmax":  # it would give the likeliest class
            return softmax(booster.predict(matrix, output_margin=True, **options), axis=1)
        return booster.predict(matrix, **options)

    # A classifier scores with the best round, and says in the file that it saved it. A booster uses them all.
    question = (
        f"it stopped early, and its file does not say whether you score with the best {best} of its rounds "
        f"or with all {grown}, as Booster.predict does. Set trees = {best} or trees = {grown}"
    )
    return Predictor(
        predict if objective in PROBABILITIES else None,
        None if objective in PROBABILITIES else predict,
        columns=booster.feature_names,
        classes=range(max(int(saved["learner_model_param"]["num_class"]), 2)),
        are_classes_numbered=True,
        open_keys={"trees": question} if best < grown and not booster.attr("scikit_learn") else {},
        forgets_gap_code=True,
        tree_counts=list(dict.fromkeys([best, grown])),
    )


def _unsaved_categories(booster: Any) -> list[str]:
    if not booster.feature_names or not booster.get_categories().empty():
        return []
    kinds = zip(booster.feature_names, booster.feature_types or (), strict=False)
    return [name for name, kind in kinds if kind == "c"]


def _starts_evenly(tree: dict[str, Any], log_odds: float, positive_weight: float) -> bool:
    """Say whether the first tree shows that every row started from the same score, so with no base margin.

    Then either the root has nothing left to correct, or each node's cover counts whole rows. Rows that were
    both weighted and subsampled leave neither sign.
    """
    if abs(tree["base_weights"][0]) < 1e-5:
        return True
    chance = logistic(np.array(log_odds))
    for rows in np.sort(tree["sum_hessian"])[:LEAVES_TO_TRY] / (chance * (1 - chance)):
        negatives = rows - positive_weight * np.arange(int(rows / positive_weight + 1e-3) + 1)
        if np.abs(negatives - negatives.round()).min() > 1e-4 + 1e-6 * rows:
            return False
    return True
