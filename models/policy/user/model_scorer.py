"""Asks a user's model or function for scores. It gets the user's own rows, and only moved cells differ."""

import warnings
from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy.special import expit, logit
from threadpoolctl import ThreadpoolController

from models.errors import InputError, first_line, listing
from models.frames import Matrix
from models.people.columns import Columns
from models.policy.scaling import Scaling
from models.policy.scorer import NEAREST_TO_SURE, Usage, UserScorer
from models.policy.user import cell_forms
from models.policy.user.cell_forms import Form
from models.policy.user.libraries import dispatch
from models.policy.user.libraries.predictor import Predict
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
        self, model: UserModel, file: UserFile, usage: Usage, scaling: Scaling, keeps_gaps: bool
    ) -> None:
        self.saved, self.source, self.model = model, model.source, model.loaded
        super().__init__(model.policy, usage, scaling, keeps_gaps)
        self._require_fitting_keys()
        self._threads, self._classes = ThreadpoolController(), self._find_classes()
        found = self._find_columns(file)
        self._margin = self.keys.base_margin or None
        self._is_margin_alone = bool(self._margin) and self._margin not in found
        if self._is_margin_alone:
            found |= {it.name: it for it in file.columns if it.name == self._margin}

        self.columns = {name: column for name, column in found.items() if column}
        """By the model's name for each."""

        self.absent = [name for name, column in found.items() if not column]
        """What it was fitted with and the setting lacks. A pipeline may drop those itself."""

        self._spell = cache(lambda name, form: cell_forms.spell(self.columns[name], form))

    def use(self, usage: Usage) -> None:
        if not hasattr(self, "usage") or usage.trees != self.usage.trees:
            self.predictor = self.saved.predictor(self.keys.trees or usage.trees)
            self._method, self._is_raw = self._find_method()
        super().use(usage)

    def questions(self, values: Columns) -> list[str]:
        stated = {key for key, it in self.keys if it is not None and it != {}}
        stated |= {"trees"} if self.usage.trees else set()
        asked = [it for key, it in self.predictor.open_keys.items() if key not in stated]
        if self.predictor.forgets_gap_code and not self.keys.gap_codes and (coded := [*self._coded(values)]):
            asked.append(
                f"its file does not say whether the gap codes in {listing(coded, 3)} were given to it as "
                'numbers, or named as `missing`. Set gap_codes = "numbers" or "missing"'
            )
        return asked

    def own_scores(self, values: Columns) -> Matrix:
        try:
            return self.ask(self.rows(self.filled(values)))
        except ModelError as error:  # it scored the file's own rows when it was first tried
            raise InputError(
                f"{error} If it cannot score values out of bounds, set min, max and feasible = true."
            ) from error

    def takes_new_text(self, feature: str) -> bool:
        """Refuse where texts are numbered in their order, since a new one would renumber the others."""
        return not ({"coded", "category"} & {*self.usage.forms.get(feature, ())} or self.keys.categories)

    def with_model(self, model: Any) -> "ModelScorer":
        """Score with a refitted copy of the model, which takes the same rows."""
        other = copy(self)
        other.model, other.predictor = model, dispatch.describe(model)
        other._method, other._is_raw = other._find_method()
        return other

    @property
    def scored_class(self) -> int:
        """Of two classes, the one whose probability is the score."""
        return self._classes[0] if self._classes else 1

    def form_of(self, column: FileColumn) -> Form:
        return self.usage.forms.get(column.feature["feature"], cell_forms.AS_READ)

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
        """Copy rows, in the kind of frame and with the categories that the model was fitted on."""
        rows = rows.drop(columns=self._margin) if self._is_margin_alone else rows.copy()
        for name in rows:
            if stated := self.keys.categories.get(self.columns[name].name):
                rows[name] = cell_forms.as_categories(rows[name], stated, self.columns[name].name)
            elif (kind := self.saved.unpacked.get("frame_types", {}).get(name)) is not None:
                rows[name] = pd.Categorical.from_codes(kind.categories.get_indexer(rows[name]), dtype=kind)
        return pl.from_pandas(rows) if self.saved.unpacked.get("is_polars") else rows

    def ask(self, rows: pd.DataFrame) -> Matrix:
        """Get the model's own scores for these rows."""
        scores = self._answer(rows)
        if not self._is_raw and (is_outside := np.abs(scores - 0.5) > 0.5 + 1e-6).any():
            raise InputError(
                f"{self.source}: gave {scores[is_outside][0]:g}, which is no probability. If its scores are "
                "points, set policy.points_to_double_odds, and if they are log-odds, set log_odds = true."
            )
        if not (self._margin or self.is_in_log_odds):
            return scores if self._is_raw else scores.clip(0, 1)
        scores = scores if self._is_raw else logit(scores.clip(NEAREST_TO_SURE, 1 - NEAREST_TO_SURE))
        if self._margin:
            # The margin is that of the second class.
            shift = rows[self._margin].to_numpy(dtype=float) - (self.predictor.starting_log_odds or 0)
            if np.isnan(shift).any():
                raise ModelError(f"{self.source}: the base margin {self._margin!r} has gaps.")
            scores = scores + (shift if self.scored_class else -shift)
        return np.asarray(expit(scores)) if self.is_probability else scores

    def _answer(self, rows: pd.DataFrame) -> Matrix:
        threads = 1 if len(rows) < ROWS_FOR_THREADS else None
        try:
            # The warnings are about names, and about what is refused below.
            with warnings.catch_warnings(action="ignore"), self._threads.limit(limits=threads):
                scores = np.asarray(self._method(self.as_framed(rows)), dtype=np.float64)
        except Exception as error:  # it is the user's code
            cause = first_line(error).rstrip(".")
            raise ModelError(f"{self.source}: failed with {type(error).__name__}: {cause}.") from error
        if scores.shape == (len(rows),) and self._classes and not self._is_raw:
            scores = np.column_stack([1 - scores, scores])
        if scores.ndim == 2 and (self._classes or scores.shape[1] <= 2):
            scores = scores[:, self._classes or [-1]].sum(axis=1)
        if scores.shape != (len(rows),):
            raise InputError(
                f"{self.source}: should give one score a row, and gave the shape {scores.shape}."
            )
        if not np.isfinite(scores).all():
            raise ModelError(f"{self.source}: gave no score for some rows.")
        return scores

    def _find_method(self) -> tuple[Predict, bool]:
        """Find what to call, and say whether it gives raw scores rather than probabilities."""
        found = self.predictor
        is_plainly_raw = found.gives_log_odds or found.probabilities in (None, found.raw_scores)
        if found.raw_scores and (self.is_in_points or (self.is_in_log_odds and is_plainly_raw)):
            return found.raw_scores, True
        if found.probabilities and not self.is_in_points:
            return found.probabilities, False
        if self.is_in_points:
            raise InputError(
                f"{self.source}: gives probabilities, and not points. Remove policy.points_to_double_odds "
                f"and give a probability as the threshold, {WRAP_IT}."
            )
        raise InputError(
            f"{self.source}: a {type(self.model).__name__} gives no probabilities. Calibrate it, as "
            f"CalibratedClassifierCV does, {WRAP_IT}. If it gives points, set policy.points_to_double_odds, "
            "and if it gives log-odds, set log_odds = true."
        )

    def _require_fitting_keys(self) -> None:
        keys, found = self.keys, self.predictor
        faults = {
            f"gives log-odds, and the threshold {keys.threshold:g} may be in log-odds or a probability. Set "
            "policy.log_odds = true or false": found.gives_log_odds and self.is_probability,
            f"gives no log-odds, and the threshold {keys.threshold:g} is no probability. If it is in "
            "log-odds, set policy.log_odds = true": self.is_in_log_odds and not found.gives_log_odds,
        }
        faults = faults if keys.log_odds is None else {}
        if keys.trees:
            most = max(found.tree_counts, default=0)
            faults["is not XGBoost's own file, so it takes no policy.trees"] = not most
            faults[f"has {most} rounds, which is fewer than policy.trees"] = keys.trees > most
        if keys.base_margin:
            faults["is no model that takes a policy.base_margin"] = found.starting_log_odds is None
        if fault := next((it for it, holds in faults.items() if holds), None):
            raise InputError(f"{self.source}: {fault}.")

    def _coded(self, values: Columns) -> Iterator[str]:
        """Name the columns of numbers in which someone has a gap code, unless the study says what of it."""
        for name, column in self.columns.items():
            if not column.levels and column.name not in self.keys.types:
                gaps = values.take(np.isnan(column.values(values)))
                if self.cells(name, gaps, cell_forms.AS_READ).notna().any():
                    yield column.name

    def _find_classes(self) -> list[int]:
        """Find the classes whose probabilities add up to the score. Of two, it is the second by default."""
        known, favourable = list(map(str, self.predictor.classes)), self.saved.favourable
        if self._is_raw or not known or (len(known) <= 2 and not self.keys.classes):
            return []
        if self.predictor.are_classes_numbered and not self.keys.classes:
            # Its file numbers the classes from 0. Outcomes that are numbers were taken in their order.
            outcomes = [*favourable, *self.saved.unfavourable]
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
        names = self.keys.columns or self.predictor.columns
        if names is None and self.predictor.takes_any_columns:
            return {column.feature["source_column"]: column for column in file.columns}
        found = {name: file.find(name) for name in map(str, () if names is None else names)}
        if not any(found.values()):
            known = f"with {listing(found)}, none of which is an input" if found else "without column names"
            raise InputError(f"{self.source}: was fitted {known}. List its columns in policy.columns.")
        return found
