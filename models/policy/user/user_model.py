"""A user's policy, frozen when a run starts. A pickle or a function runs their code, and so needs trust."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import polars as pl

from models.digests import digest
from models.errors import InputError, listing
from models.frames import Matrix
from models.people.people import People
from models.policy.user import boosters, skops_files
from models.policy.user.card_bins import CardRow
from models.policy.user.user_code import has_user_modules, import_function, importing_from
from models.policy.user.user_file import UserFile
from models.study.policy import PolicyKeys
from models.study.setting import Label

NOT_IN_THE_DIGEST = {"file", "folder", "points", "types", "classes", "score_column", "rules"}
"""Where a policy is, and keys whose effect shows in its scores or leaves them alone."""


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
        file = None if policy.points else next(filter(Path.is_file, policy.files), None)
        if policy.file and not file:
            raise InputError(f"{policy.file}: there is no such file. See the setting's policy.file.")
        try:
            content = file.read_bytes() if file else None
        except OSError as error:
            raise InputError(f"{file}: cannot be read: {error.strerror}.") from error
        model = cls(policy, content, card, label.favourable, label.unfavourable)
        if not is_trusted:
            model._refuse_code()
        _ = model.fingerprint  # now, so that a later edit of a module that it imports is not seen either
        return model

    def __getstate__(self) -> dict[str, Any]:
        """Leave behind what has been loaded. A sweep's worker loads the bytes itself."""
        return vars(replace(self))

    @cached_property
    def fingerprint(self) -> str:
        """Digest the policy. With code of the user's, which may read anything, it is new in every run."""
        if self._runs_code and self.loaded is not None and (self.policy.function or has_user_modules()):
            return uuid4().hex
        return digest(self.policy.model_dump(), self._digests(), self.favourable, self.unfavourable)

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
        try:
            if self.policy.function:
                return {"model": import_function(self.policy.function, self._folder, self.content)}
            with importing_from([self._folder]) if self._runs_code else nullcontext():
                read = self._read(self.content or b"")
            parts = read if isinstance(read, dict) and "frame_types" in read else {"model": read}
            return parts | {"model": boosters.as_classifier(parts["model"])}
        except InputError as error:
            raise InputError(f"{self.source}: {error}.") from error
        except Exception as error:  # it is the user's code, or a library of another version
            cause = str(error).strip().split("\n")[0].rstrip(".")
            is_missing = isinstance(error, ModuleNotFoundError)
            hint = f" Put that module in {self._folder}, or install it." if is_missing else ""
            raise InputError(
                f"{self.source}: cannot be loaded: {type(error).__name__}: {cause}.{hint}"
            ) from error

    def digest_with(self, scores: Matrix) -> str:
        """Digest the policy and some of its scores, whatever folder it is in."""
        return digest(self.policy.model_dump(exclude=NOT_IN_THE_DIGEST), self._digests(), scores.tolist())

    @property
    def _folder(self) -> Path:
        return Path(self.policy.folder or ".").absolute()

    def _digests(self) -> list[str]:
        return [self.sha256] if self.sha256 else [repr((row.input, row.bin, row.points)) for row in self.card]

    def _read(self, content: bytes) -> Any:
        if self.policy.kind == "pickle":
            import joblib

            return joblib.load(io.BytesIO(content))
        if self.policy.kind == "skops":
            return skops_files.load_skops(content)
        return boosters.load_booster(self.policy.kind, content)

    @cached_property
    def _strange_types(self) -> list[str]:
        try:
            return skops_files.strange_types(self.content or b"") if self.policy.kind == "skops" else []
        except InputError as error:
            raise InputError(f"{self.source}: {error}.") from error

    @property
    def _runs_code(self) -> bool:
        return self.policy.kind in ("pickle", "function") or bool(self._strange_types)

    def _refuse_code(self) -> None:
        if self._strange_types:
            raise InputError(
                f"{self.source}: holds {listing(self._strange_types)}. If you trust those, add --trust-code."
            )
        if self._runs_code:
            raise InputError(
                f"{self.source}: a {self.policy.kind} can run any code. If you trust it, "
                "add --trust-code. A model that is saved with skops needs no such trust."
            )


@dataclass(frozen=True)
class UserPolicy:
    """A user's policy, and what it is tried on."""

    model: UserModel
    file: UserFile
    people: People
    cells: pl.DataFrame
