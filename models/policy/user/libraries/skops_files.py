"""Loads a model that skops saved, and knows which of the types in it are parts of ordinary estimators."""

import warnings
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from models.errors import InputError
from models.policy.user.libraries.predictor import require

ORDINARY_TYPES = """
    builtins.object
    builtins.range
    collections.OrderedDict
    functools.partial
    imblearn.over_sampling._random_over_sampler.RandomOverSampler
    imblearn.over_sampling._smote.base.SMOTE
    imblearn.pipeline.Pipeline
    imblearn.under_sampling._prototype_selection._random_under_sampler.RandomUnderSampler
    lightgbm.basic.Booster
    lightgbm.sklearn.LGBMClassifier
    numpy.dtype
    numpy.mean
    numpy.number
    scipy._lib.array_api_compat.numpy._aliases.asarray
    scipy.interpolate._bsplines.BSpline
    sklearn.calibration._CalibratedClassifier
    sklearn.calibration._SigmoidCalibration
    sklearn.calibration._TemperatureScaling
    sklearn.compose._column_transformer.make_column_selector
    sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor
    sklearn.feature_selection._mutual_info.mutual_info_classif
    sklearn.feature_selection._univariate_selection.chi2
    sklearn.feature_selection._univariate_selection.f_classif
    sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace
    sklearn.gaussian_process.kernels.[A-Z]*
    sklearn.impute._iterative.IterativeImputer
    sklearn.impute._iterative._ImputerTriplet
    sklearn.metrics._classification.*_loss
    sklearn.metrics._classification.*_score
    sklearn.metrics._classification.matthews_corrcoef
    sklearn.metrics._dist_metrics.ChebyshevDistance64
    sklearn.metrics._dist_metrics.EuclideanDistance64
    sklearn.metrics._dist_metrics.ManhattanDistance64
    sklearn.metrics._dist_metrics.MinkowskiDistance64
    sklearn.metrics._ranking.*_score
    sklearn.metrics._scorer._*Scorer
    sklearn.model_selection._search_successive_halving.Halving*SearchCV
    sklearn.model_selection._split.*Fold
    sklearn.model_selection._split.*Split
    sklearn.multiclass._ConstantPredictor
    sklearn.neighbors._ball_tree.BallTree
    sklearn.neighbors._kd_tree.KDTree
    sklearn.neural_network._stochastic_optimizers.*Optimizer
    sklearn.tree._tree.Tree
    sklearn.utils._bunch.Bunch
    sklearn.utils._metadata_requests.*MetadataRequest
    sklearn.utils.validation.check_array
    xgboost.callback.EarlyStopping
    xgboost.core.Booster
    xgboost.sklearn.XGBClassifier
    xgboost.sklearn.XGBRFClassifier
""".split()  # noqa: SIM905
"""What ordinary models hold beyond the types that skops trusts by itself."""

EXTRAS = {"xgboost": "xgboost", "lightgbm": "lightgbm", "imblearn": "imbalanced-learn"}


def strange_types(content: bytes) -> list[str]:
    """List the types in the file that could run the code of whoever made it."""
    return sorted(name for name in _untrusted(content) if not any(_fits(name, it) for it in ORDINARY_TYPES))


def load_skops(content: bytes) -> Any:
    import skops.io

    types = _untrusted(content)
    for library in {name.partition(".")[0] for name in types} & EXTRAS.keys():
        require(library, EXTRAS[library])
    with warnings.catch_warnings(action="ignore"):  # of another version, which is said once elsewhere
        model = skops.io.loads(content, trusted=types)
    _vet(model, np.inf, set())
    return model


def _fits(name: str, pattern: str) -> bool:
    return name.count(".") == pattern.count(".") and fnmatchcase(name, pattern)


def _untrusted(content: bytes) -> list[str]:
    import skops.io

    try:
        return list(skops.io.get_untrusted_types(data=content))
    except Exception as error:
        raise InputError(f"it is not a file that skops has saved: {error}") from error


def _vet(part: Any, width: float, seen: set[tuple[int, float]]) -> None:
    """Check every tree in a model, whose nodes compiled code would follow out of its memory.

    `width` is the number of columns that reach this part. A forest does not let its trees check that.
    """
    if (id(part), width) in seen:
        return
    seen.add((id(part), width))
    kind, held = type(part).__name__, getattr(part, "__dict__", {})
    if kind == "Tree":
        nodes = part.__getstate__()["nodes"]
        is_leaf = nodes["left_child"] == -1
        _check_nodes(is_leaf, nodes["left_child"], nodes["right_child"], nodes["feature"], width)
    elif kind == "TreePredictor":
        nodes, is_leaf = part.nodes, part.nodes["is_leaf"] != 0
        _check_nodes(is_leaf, nodes["left"], nodes["right"], nodes["feature_idx"], width)
        bitsets = nodes["bitset_idx"][~is_leaf & (nodes["is_categorical"] != 0)]
        _require(bool((bitsets < len(part.raw_left_cat_bitsets)).all()))
    elif type(held.get("_tree")).__name__ in ("KDTree", "BallTree"):
        # Building it again from the stored rows is simpler than checking it.
        metric = {"metric": part.effective_metric_, **part.effective_metric_params_}
        part._tree = type(part._tree)(part._fit_X, part.leaf_size, **metric)
    if "n_features_in_" in held:
        width = min(width, part.n_features_in_) if "tree_" in held else part.n_features_in_
    for inner in _parts(part, held):
        _vet(inner, np.inf if hasattr(part, "steps") else width, seen)


def _parts(part: Any, held: dict[str, Any]) -> Iterable[Any]:
    if isinstance(part, dict):
        return part.values()
    if isinstance(part, np.ndarray):
        return part.flat if part.dtype == object else ()
    return part if isinstance(part, list | tuple | set) else () if isinstance(part, type) else held.values()


def _check_nodes(is_leaf: Any, left: Any, right: Any, feature: Any, width: float) -> None:
    splits = np.flatnonzero(~is_leaf)
    _require(len(is_leaf) > 0 and bool(((feature[splits] >= 0) & (feature[splits] < width)).all()))
    for children in (left[splits], right[splits]):
        _require(bool(((children > splits) & (children < len(is_leaf))).all()))


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise InputError("a tree in it points outside its own nodes or columns, so the file is damaged")
