"""Asks a user's model or function for scores. It gets the user's own rows, and only moved cells differ."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from copy import copy
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from threadpoolctl import ThreadpoolController

from models.errors import InputError, listing
from models.frames import Matrix
from models.people.columns import Columns
from models.policy.scaling import Scaling
from models.policy.scorer import UserScorer
from models.policy.user import cell_forms
from models.policy.user.boosters import Booster
from models.policy.user.cell_forms import Form
from models.policy.user.user_file import FileColumn, UserFile
from models.policy.user.user_model import UserModel
from models.spelling import canonical

ROWS_FOR_THREADS = 30_000
"""On fewer rows, a boosted model's threads spend longer waiting for each other than they save."""

WRAP_IT = "or wrap it in a policy.function"


class ModelError(InputError):
    """The model raised an error, or gave no score, for the rows that it was given."""


class ModelScorer(UserScorer):
    def __init__(
        self, model: UserModel, file: UserFile, forms: Mapping[str, Form], scaling: Scaling, keeps_gaps: bool
    ) -> None:
        """Set up a scorer. `forms` says, by feature, how the model takes a column."""
        super().__init__(model.policy, scaling, keeps_gaps)
        self.source, self.model, self.forms = model.source, model.loaded, dict(forms)
        self.is_function = bool(self.keys.function) or (
            callable(self.model) and not hasattr(self.model, "predict")
        )
        self._frame_types, self._is_polars = (
            model.unpacked.get("frame_types", {}),
            model.unpacked.get("is_polars"),
        )
        self._method, self._threads = self._find_method(), ThreadpoolController()
        self._classes = self._find_classes(model.favourable, model.unfavourable)
        found = self._find_columns(file)

        self.columns = {name: column for name, column in found.items() if column}
        """By the model's name for each."""

        self.absent = [name for name, column in found.items() if not column]
        """What it was fitted with and the setting lacks. A pipeline may drop those itself."""

        self._spell = cache(lambda name, form: cell_forms.spell(self.columns[name], form))

    def own_scores(self, values: Columns) -> Matrix:
        try:
            return self.ask(self.rows(self.filled(values)))
        except ModelError as error:  # it scored the file's own rows when it was first tried
            raise InputError(
                f"{error} If it cannot score values out of bounds, set min, max and feasible = true."
            ) from error

    def with_model(self, model: Any) -> "ModelScorer":
        """Score with a refitted copy of the model, which takes the same rows."""
        other = copy(self)
        other.model, other._method = model, model.predict_proba
        return other

    @property
    def scored_class(self) -> int:
        """Of two classes, the one whose probability is the score."""
        return self._classes[0] if self._classes else 1

    def form_of(self, column: FileColumn) -> Form:
        return self.forms.get(column.feature["feature"], cell_forms.AS_READ)

    def rows(self, values: Columns) -> pd.DataFrame:
        return pd.DataFrame({name: self.cells(name, values) for name in self.columns}, copy=False)

    def cells(self, name: str, values: Columns, form: Form | None = None) -> pd.Series:
        column = self.columns[name]
        form = self.form_of(column) if form is None else form
        if column.levels:
            return self._spell(name, form).take(column.spellings(values)).reset_index(drop=True)
        numbers = column.values(values).copy()
        gaps = np.flatnonzero(np.isnan(numbers))
        if len(gaps) and (is_spelt := (spellings := column.spellings(values)[gaps]) >= 0).any():
            numbers[gaps[is_spelt]] = self._spell(name, form).to_numpy()[spellings[is_spelt]]
        return cell_forms.dress(numbers, column, form)

    def as_framed(self, rows: pd.DataFrame) -> Any:
        """Copy rows, in the kind of frame and with the categories that came with the model from Python."""
        rows = rows.copy()
        for name in rows.columns.intersection(list(self._frame_types)):
            kind = self._frame_types[name]
            rows[name] = pd.Categorical.from_codes(kind.categories.get_indexer(rows[name]), dtype=kind)
        return pl.from_pandas(rows) if self._is_polars else rows

    def ask(self, rows: pd.DataFrame) -> Matrix:
        """Get the model's own scores for these rows."""
        threads = 1 if len(rows) < ROWS_FOR_THREADS else None
        try:
            # The warnings are about names, and about what is refused below.
            with warnings.catch_warnings(action="ignore"), self._threads.limit(limits=threads):
                scores = np.asarray(self._method(self.as_framed(rows)), dtype=np.float64)
        except Exception as error:  # it is the user's code
            cause = str(error).strip().split("\n")[0].rstrip(".")
            raise ModelError(f"{self.source}: failed with {type(error).__name__}: {cause}.") from error
        if scores.ndim == 2 and (self._classes or scores.shape[1] <= 2):
            scores = scores[:, self._classes or [-1]].sum(axis=1)
        if scores.shape != (len(rows),):
            raise InputError(
                f"{self.source}: should give one score a row, and gave the shape {scores.shape}."
            )
        if not np.isfinite(scores).all():
            raise ModelError(f"{self.source}: gave no score for some rows.")
        if not self.is_in_points and (is_outside := np.abs(scores - 0.5) > 0.5 + 1e-6).any():
            raise InputError(
                f"{self.source}: gave {scores[is_outside][0]:g}, which is no probability. "
                "If its scores are points, set policy.points_to_double_odds."
            )
        return scores if self.is_in_points else scores.clip(0, 1)

    def _find_method(self) -> Callable[[pd.DataFrame], Any]:
        if self.is_function:
            return self.model  # type: ignore[no-any-return]
        names = ["decision_function", "predict"] if self.is_in_points else ["predict_proba"]
        if self.is_in_points and _takes_rows_alone(getattr(self.model, "score", None)):
            names = ["score"]  # a scorecard's points. In scikit-learn, `score` is accuracy, and takes labels.
        for name in names:
            if method := getattr(self.model, name, None):
                return method  # type: ignore[no-any-return]
        raise InputError(
            f"{self.source}: a {type(self.model).__name__} gives no probabilities. Calibrate it, as "
            f"CalibratedClassifierCV does, {WRAP_IT}. If it gives points, set policy.points_to_double_odds."
        )

    def _find_classes(self, favourable: list[str], unfavourable: list[str]) -> list[int]:
        """Find the classes whose probabilities add up to the score. Of two, it is the second by default."""
        known = [str(name) for name in getattr(self.model, "classes_", ())]
        if self.is_in_points or not known or (len(known) <= 2 and not self.keys.classes):
            return []
        if isinstance(self.model, Booster) and not self.keys.classes:
            # Its file numbers the classes from 0. Outcomes that are numbers were taken in their order.
            outcomes = [*favourable, *unfavourable]
            is_clear = len(outcomes) == len(known) and all(it.removeprefix("-").isdigit() for it in outcomes)
            known, favourable = (sorted(outcomes, key=int), favourable) if is_clear else (known, [])
        wanted = set(map(canonical, self.keys.classes or favourable))
        chosen = [number for number, name in enumerate(known) if canonical(name) in wanted]
        if not chosen or len(chosen) < len(wanted):
            raise InputError(
                f"{self.source}: has {len(known)} classes: {listing(known)}. List those whose probability "
                f"is the score in policy.classes, {WRAP_IT}."
            )
        return chosen

    def _find_columns(self, file: UserFile) -> dict[str, FileColumn | None]:
        names = self.keys.columns or getattr(self.model, "feature_names_in_", None)
        if names is None and self.is_function:
            return {column.feature["source_column"]: column for column in file.columns}
        found = {name: file.find(name) for name in map(str, () if names is None else names)}
        if not any(found.values()):
            known = f"with {listing(found)}, none of which is an input" if found else "without column names"
            raise InputError(f"{self.source}: was fitted {known}. List its columns in policy.columns.")
        return found


def _takes_rows_alone(method: Any) -> bool:
    return callable(method) and len(inspect.signature(method).parameters) == 1
