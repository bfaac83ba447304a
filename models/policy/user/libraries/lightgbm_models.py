"""LightGBM's boosters and classifiers."""

from dataclasses import replace
from typing import Any

from models.errors import InputError
from models.policy.user.libraries.predictor import BASE_MARGIN, Predictor, describe_estimator, require

STOPPING = ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change")
ROUNDS = ("num_iterations", "num_iteration", "n_iter", "num_trees", "num_rounds", "num_boost_round")
CATEGORIES = ("categorical_column", "categorical_feature", "categorical_features", "cat_feature")


def load(content: bytes) -> Any:
    if not content.startswith(b"tree"):  # LightGBM prints its own complaints
        raise InputError("it is not the text that LightGBM's save_model writes")
    return require("lightgbm").Booster(model_str=content.decode().replace("\r\n", "\n"))


def describe(model: Any, trees: int | None) -> Predictor:
    booster = getattr(model, "booster_", model)
    saved = booster.dump_model(num_iteration=1)
    objective = saved.get("objective", "")
    is_binary = objective.startswith(("binary", "cross_entropy"))
    has_probabilities = is_binary or objective.startswith("multiclass")
    bare = Predictor(
        booster.predict if has_probabilities else None,
        None if has_probabilities else booster.predict,
        columns=booster.feature_name(),
        classes=range(max(saved["num_class"], 2)),
        are_classes_numbered=True,
    )
    return replace(
        bare if booster is model else describe_estimator(model),
        category_columns=_category_columns(booster),
        open_keys={"base_margin": BASE_MARGIN} if is_binary and not _starts_evenly(saved, booster) else {},
        starting_log_odds=0.0 if is_binary else None,
    )


def as_trained(model: Any) -> dict[str, Any]:
    """Give the parameters for what `fit` was told, which a copy would lose: when to stop, and categories."""
    own = model.get_params()
    counted = {"n_estimators": model.best_iteration_ or model.booster_.current_iteration()}
    cleared = dict.fromkeys(own.keys() & {*STOPPING, *ROUNDS, *CATEGORIES})
    places = [] if model.booster_.pandas_categorical else _category_places(model.booster_)
    return cleared | counted | ({"categorical_column": places} if places else {})


def _category_places(booster: Any) -> list[int]:
    return list(next(filter(None, map(booster.params.get, CATEGORIES)), []))


def _category_columns(booster: Any) -> set[str] | None:
    """Name the columns that were pandas categories. LightGBM checks only their number, and not which."""
    if not (listed := booster.pandas_categorical):
        return None if listed is None else set()
    places = _category_places(booster)
    return {booster.feature_name()[place] for place in places} if len(places) == len(listed) else None


def _starts_evenly(saved: dict[str, Any], booster: Any) -> bool:
    """Say whether the first tree shows that every row started from the same score, so with no init score.

    LightGBM adds its own starting score to that tree, and resets its shrinkage. Failing that, a row's weight
    is the same in both branches, or is that of even odds.
    """
    if not saved["tree_info"] or "left_child" not in (root := saved["tree_info"][0]["tree_structure"]):
        return True
    whole, left = (
        (it.get("internal_weight") or it["leaf_weight"]) / (it.get("internal_count") or it["leaf_count"])
        for it in (root, root["left_child"])
    )
    is_reset = saved["tree_info"][0]["shrinkage"] == 1 and booster.params.get("learning_rate") != 1
    return bool(is_reset or abs(whole - 0.25) < 1e-5 or abs(whole - left) < 1e-5)
