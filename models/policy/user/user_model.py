"""A user's policy, frozen when a run starts. A pickle or a function runs their code, and so needs trust."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import polars as pl

from models.digests import digest
from models.errors import InputError, first_line, listing
from models.frames import Matrix
from models.people.people import People
from models.policy.user.card_bins import CardRow
from models.policy.user.libraries import dispatch, mlflow_models, sklearn_models, skops_files
from models.policy.user.libraries.predictor import Predictor, describe_function
from models.policy.user.user_code import has_user_modules, import_function, importing_from
from models.policy.user.user_file import UserFile
from models.study.policy import FILE_KINDS, PolicyKeys
from models.study.setting import Label

NOT_IN_THE_DIGEST = {
    "file", "folder", "points", "types", "classes", "score_column", "rules", "log_odds", "categories",
    "gap_codes", "special_codes", "trees", "base_margin",
}  # fmt: skip
"""Where a policy is, and keys whose effect shows in its scores or leaves them alone."""

LOADED = ("unpacked", "other_version", "_strange_types")


class UntrustedError(InputError):
    """The policy could run code, and nobody has said that they trust it."""


@dataclass(frozen=True)
class UserModel:
    """The policy's keys and the bytes of its file. Nothing reads that file again."""

    policy: PolicyKeys
    content: bytes | None
    """The saved model, or the function's module unless that is installed."""

    card: Sequence[CardRow]
    favourable: list[str]
    unfavourable: list[str]
    """The label's values, which pick the score from a model of several classes."""

    @classmethod
    def freeze(cls, policy: PolicyKeys, is_trusted: bool, label: Label, card: Sequence[CardRow] = ()) -> Self:
        """Read the policy's file, and refuse it if it could run code that is not trusted."""
        try:
            content = _read(policy)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from error
        model = cls(policy, content, card, label.favourable, label.unfavourable)
        if not is_trusted:
            model._refuse_code()
        _ = model.fingerprint  # now, so that a later edit of a module that it imports is not seen either
        return model

    def __getstate__(self) -> dict[str, Any]:
        """Leave behind what has been loaded. A sweep's worker loads the bytes itself."""
        return vars(replace(self))

    def with_keys(self, policy: PolicyKeys) -> Self:
        """Give the same model under other keys, without loading it again."""
        changed = replace(self, policy=policy)
        vars(changed).update({name: it for name, it in vars(self).items() if name in LOADED})
        return changed

    @cached_property
    def fingerprint(self) -> str:
        """Digest the policy. With code of the user's, which may read anything, it is new in every run."""
        if self._runs_code and self.loaded is not None and (self.policy.function or has_user_modules()):
            return uuid4().hex
        return digest(self.policy.model_dump(), self.file_digests, self.favourable, self.unfavourable)

    @property
    def source(self) -> str | None:
        return self.policy.file or self.policy.function or self.policy.points

    @property
    def sha256(self) -> str | None:
        return None if self.content is None else hashlib.sha256(self.content).hexdigest()

    @property
    def loaded(self) -> Any:
        """The estimator or the function."""
        return self.unpacked["model"]

    @cached_property
    def unpacked(self) -> dict[str, Any]:
        """The `model`, and if it came from Python, its frame's `frame_types` and `is_polars`."""
        with self._naming_faults():
            if self.policy.function:
                return {"model": import_function(self.policy.function, self._folder, self.content)}
            with importing_from([self._folder]) if self._runs_code else nullcontext():
                read = dispatch.LOADERS[self.policy.kind](self.content or b"")
            return read if isinstance(read, dict) and "frame_types" in read else {"model": read}

    def predictor(self, trees: int | None = None) -> Predictor:
        model = self.loaded
        with self._naming_faults():
            return describe_function(model) if self.policy.function else dispatch.describe(model, trees)

    @cached_property
    def other_version(self) -> str | None:
        """Both versions in a sentence, if another release of scikit-learn saved it."""
        is_pickled = self.policy.kind in ("pickle", "skops", "mlflow")
        return sklearn_models.other_version(self.content or b"") if is_pickled else None

    @property
    def version_hint(self) -> str:
        advice = "Fit it again with this one, or save it as ONNX with that one."
        return f" {self.other_version}. {advice}" if self.other_version else ""

    def digest_with(self, scores: Matrix) -> str:
        """Digest the policy and some of its scores, whatever folder it is in."""
        keys = self.policy.model_dump(exclude=NOT_IN_THE_DIGEST)
        keys |= {"threshold": self.policy.cut} if self.policy.is_in_log_odds else {}
        return digest(keys, self.file_digests, scores.tolist())

    @property
    def _folder(self) -> Path:
        return Path(self.policy.folder or ".").absolute()

    @property
    def file_digests(self) -> list[str]:
        return [self.sha256] if self.sha256 else [repr((row.input, row.bin, row.points)) for row in self.card]

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.source}: {error}.") from error
        except Exception as error:  # it is the user's code, or a library of another version
            hint, cause = self.version_hint, first_line(error).rstrip(".")
            if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith("sklearn"):
                hint = f" Put that module in {self._folder}, or install it."
            raise InputError(
                f"{self.source}: cannot be loaded: {type(error).__name__}: {cause}.{hint}"
            ) from error

    @cached_property
    def _strange_types(self) -> list[str]:
        try:
            return skops_files.strange_types(self.content or b"") if self.policy.kind == "skops" else []
        except InputError as error:
            raise InputError(f"{self.source}: {error}.") from error

    @property
    def _runs_code(self) -> bool:
        return self.policy.kind in ("pickle", "function", "mlflow") or bool(self._strange_types)

    def _refuse_code(self) -> None:
        if self._strange_types:
            raise UntrustedError(
                f"{self.source}: holds {listing(self._strange_types)}. If you trust those, add --trust-code."
            )
        if self._runs_code:
            raise UntrustedError(
                f"{self.source}: loading it can run any code. If you trust it, "
                "add --trust-code. A model that is saved with skops needs no such trust."
            )


def _read(policy: PolicyKeys) -> bytes | None:
    if not policy.file:
        return None if policy.points else next((it.read_bytes() for it in policy.files if it.is_file()), None)
    if not (path := Path(policy.file)).exists():
        raise InputError(f"{path}: there is no such file. See the setting's policy.file.")
    if policy.kind != "mlflow":
        return path.read_bytes()
    if not (path / mlflow_models.MANIFEST).is_file():
        raise InputError(
            f"{path}: policy.file should name a file that ends in one of {', '.join(FILE_KINDS)}, "
            f"or an MLflow model's folder, which holds the file {mlflow_models.MANIFEST}."
        )
    return mlflow_models.pack(path)


@dataclass(frozen=True)
class UserPolicy:
    """A user's policy, and what it is tried on."""

    model: UserModel
    file: UserFile
    people: People
    cells: pl.DataFrame
