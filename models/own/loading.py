"""Loads a user's model. A pickle or a function runs their code, so the run must be told to trust it."""

import importlib
import sys
from pathlib import Path
from typing import Any

from models.errors import InputError, listing
from models.study.policy import Policy

PARTS_OF_ESTIMATORS = {
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils.validation.check_array",
    "functools.partial",
}
"""What ordinary scikit-learn models hold beyond the types that skops trusts by itself."""


def require_trust(policy: Policy, is_trusted: bool) -> None:
    """Decides without running or building anything that the policy holds."""
    if policy.file and not Path(policy.file).is_file():
        raise InputError(f"{policy.file}: there is no such file. See the setting's policy.file.")
    if is_trusted or policy.kind == "scorecard":
        return
    if policy.kind != "skops":
        raise InputError(
            f"{policy.file or policy.function}: a {policy.kind} can run any code. If you trust it, "
            "add --trust-code. A model that is saved with skops needs no such trust."
        )
    if strangers := sorted(set(_types_in(str(policy.file))) - PARTS_OF_ESTIMATORS):
        raise InputError(f"{policy.file}: holds {listing(strangers)}. If you trust those, add --trust-code.")


def load(policy: Policy) -> Any:
    try:
        if policy.function:
            return _import(policy.function, policy.folder)
        if policy.kind == "pickle":
            import joblib

            return joblib.load(policy.file)
        import skops.io

        return skops.io.load(policy.file, trusted=_types_in(str(policy.file)))
    except Exception as error:  # it is the user's code, or a library of another version
        source = policy.file or policy.function
        raise InputError(f"{source}: cannot be loaded: {type(error).__name__}: {error}") from error


def _types_in(file: str) -> list[str]:
    import skops.io

    try:
        return list(skops.io.get_untrusted_types(file=file))
    except Exception as error:
        raise InputError(f"{file}: not a file that skops has saved: {error}") from error


def _import(name: str, folder: str | None) -> Any:
    module, function = name.split(":")
    if folder and folder not in sys.path:
        sys.path.insert(0, folder)
    return getattr(importlib.import_module(module), function)
