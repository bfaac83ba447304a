"""A user's model, frozen when a run starts. A pickle or a function runs their code, and so needs trust."""

import hashlib
import importlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from uuid import uuid4

import polars as pl

from models.digests import digest
from models.errors import InputError, listing
from models.frames import Matrix
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.policy.scorer import LinearScorer, Scorer
from models.policy.user_code import importing_from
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


@dataclass(frozen=True)
class UserModel:
    """The policy's keys and the bytes of its file. Nothing reads that file again."""

    policy: Policy
    content: bytes | None
    """The saved model, or the function's module unless that is installed."""

    fingerprint: str
    """New in every run for a function, which may read or import anything."""

    @classmethod
    def freeze(cls, policy: Policy, is_trusted: bool) -> Self:
        """Read the policy's file, and refuse it if it could run code that is not trusted."""
        file = next(filter(Path.is_file, policy.files), None)
        if policy.file and not file:
            raise InputError(f"{policy.file}: there is no such file. See the setting's policy.file.")
        try:
            content = file.read_bytes() if file else None
        except OSError as error:
            raise InputError(f"{file}: cannot be read: {error.strerror}.") from error
        version = uuid4().hex if policy.function else digest(policy.model_dump(), _digests(content))
        model = cls(policy, content, version)
        if not is_trusted:
            model._refuse_code()
        if policy.function:
            _ = model.loaded  # now, so that a later edit of a module that it imports is not seen either
        return model

    @property
    def source(self) -> str | None:
        return self.policy.file or self.policy.function

    @cached_property
    def loaded(self) -> Any:
        """The estimator or the function."""
        try:
            if self.policy.function:
                return self._import(*self.policy.function.split(":"))
            if self.policy.kind == "pickle":
                import joblib

                return joblib.load(io.BytesIO(self.content or b""))
            import skops.io

            return skops.io.loads(self.content, trusted=self._untrusted_types())
        except Exception as error:  # it is the user's code, or a library of another version
            raise InputError(f"{self.source}: cannot be loaded: {type(error).__name__}: {error}") from error

    def digest_with(self, scores: Matrix) -> str:
        """Digest the policy and some of its scores, whatever folder it is in."""
        keys = self.policy.model_dump(exclude={"file", "folder"})
        return digest(keys, _digests(self.content), scores.tolist())

    def _refuse_code(self) -> None:
        if self.policy.kind in ("pickle", "function"):
            raise InputError(
                f"{self.source}: a {self.policy.kind} can run any code. If you trust it, "
                "add --trust-code. A model that is saved with skops needs no such trust."
            )
        if self.policy.file and (strangers := sorted(set(self._untrusted_types()) - PARTS_OF_ESTIMATORS)):
            raise InputError(
                f"{self.source}: holds {listing(strangers)}. If you trust those, add --trust-code."
            )

    def _untrusted_types(self) -> list[str]:
        import skops.io

        try:
            return list(skops.io.get_untrusted_types(data=self.content))
        except Exception as error:
            raise InputError(f"{self.source}: not a file that skops has saved: {error}") from error

    def _import(self, module: str, function: str) -> Any:
        """Import the function. On a sweep's worker that lacks its module, the frozen bytes stand in."""
        [file], folder = self.policy.files, Path(self.policy.folder or ".")
        with TemporaryDirectory() as temporary:
            folders = [folder.absolute()]
            if self.content is not None and not (file.is_file() and file.read_bytes() == self.content):
                (copy := Path(temporary, file.relative_to(folder))).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(self.content)
                folders.insert(0, Path(temporary))
            with importing_from(folders):
                return getattr(importlib.import_module(module), function)


def make_scorer(
    model: UserModel | None, linear: Network | None, features: pl.DataFrame, scaling: Scaling
) -> Scorer:
    """Make a setting's `f`. A user's own was not fitted on capped values, and does not get them."""
    if linear:
        return LinearScorer(linear, scaling, model.policy.cut if model else 0.5, is_capped=model is None)
    from models.policy.model_scorer import ModelScorer  # pandas is slow to import

    assert model
    return ModelScorer(model.policy, model.loaded, features, scaling.by_feature("fill", 0))


def _digests(content: bytes | None) -> list[str]:
    return [] if content is None else [hashlib.sha256(content).hexdigest()]
