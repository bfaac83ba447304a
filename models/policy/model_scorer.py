"""Asks a user's model or function for scores, handing it rows as pandas would read them from the file."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from models.errors import InputError, listing
from models.frames import Matrix
from models.policy.network import logistic
from models.policy.scorer import Scorer
from models.spelling import canonical, column_key
from models.study.policy import Policy

DECIMALS = 10
"""A move to a whole number or to a bound arrives there but for rounding, which a tree's cut would notice."""


class ModelScorer(Scorer):
    """A policy that is not linear."""

    def __init__(self, policy: Policy, model: Any, features: pl.DataFrame, fills: Matrix) -> None:
        self._policy, self._source = policy, policy.file or policy.function
        self._model, self._fills = model, fills
        self.threshold, self.step = policy.cut, policy.step
        features = features.sort("feature").with_row_index("number").filter("is_in_model")
        # A column that is both the group and an input is handed over once, as the input.
        ordered = features.sort(pl.col("role") != "group").rows(named=True)
        self._offered = {column_key(feature["source_column"]): feature for feature in ordered}
        self._columns = self._wanted_columns()
        self._spellings = {
            name: self._spell(name, feature)
            for name in self._columns
            if (feature := self._offered.get(column_key(name))) and feature["levels"]
        }

    def __call__(self, values: Matrix) -> Matrix:
        if not len(values):
            return np.empty(0)
        scores = self._ask(self._frame(values))
        policy = self._policy
        if policy.points_to_double_odds:
            scores = logistic((scores - policy.threshold) * math.log(2) / policy.points_to_double_odds)
        elif (is_outside := (scores < 0) | (scores > 1)).any():
            raise InputError(
                f"{self._source}: gave {scores[is_outside][0]:g}, which is no probability. "
                "If its scores are points, set policy.points_to_double_odds."
            )
        return scores if policy.high_is_good else 1 - scores

    def seen(self, stored: Matrix) -> Matrix:
        return np.where(np.isnan(stored), self._fills, stored)

    def _wanted_columns(self) -> list[str]:
        names = self._policy.columns or getattr(self._model, "feature_names_in_", None)
        if names is None and not self._policy.function:
            raise InputError(f"{self._source}: was fitted without column names. List them in policy.columns.")
        return list(names) if names is not None else [it["source_column"] for it in self._offered.values()]

    def _frame(self, values: Matrix) -> pd.DataFrame:
        columns = {}
        for name in self._columns:
            if feature := self._offered.get(column_key(name)):
                column = values[:, feature["number"]].round(DECIMALS)
                if (spellings := self._spellings.get(name)) is not None:
                    column = spellings[np.clip(column.round(), 0, len(spellings) - 1).astype(int)]
                columns[name] = column
        return pd.DataFrame(columns)

    def _spell(self, name: str, feature: dict[str, Any]) -> Any:
        """Find what the model calls each level. An encoder would silently ignore another spelling."""
        if {feature["feature"], feature["source_column"]} & set(self._policy.coded):
            return np.arange(len(feature["levels"]))
        written = feature["spellings"]
        for known in _known_categories(self._model, name):
            by_key = {canonical(str(value)): value for value in known}
            pairs = list(
                zip(map(canonical, written), map(canonical, feature["levels"]), written, strict=True)
            )
            if not any({own, named} & by_key.keys() for own, named, _ in pairs):
                raise InputError(
                    f"{self._source}: knows {name!r} as {listing(known)}; the data has {listing(written)}. "
                    "If it takes levels by their number, from 0, list the input in policy.coded."
                )
            return pd.Series(
                [by_key.get(own, by_key.get(named, text)) for own, named, text in pairs]
            ).to_numpy()
        if {text.casefold() for text in written} <= {"true", "false"}:
            return np.array([text.casefold() == "true" for text in written])
        with suppress(ValueError):
            return pd.to_numeric(written)
        return np.array(written, dtype=object)

    def _ask(self, rows: pd.DataFrame) -> Matrix:
        try:
            with warnings.catch_warnings(
                action="ignore"
            ):  # about column names, and about what is refused below
                scores = np.asarray(self._method()(rows), dtype=np.float64)
        except Exception as error:  # it is the user's code
            raise InputError(
                f"{self._source}: failed with {type(error).__name__}: {error}{self._hint()}"
            ) from error
        if scores.ndim == 2 and scores.shape[1] <= 2:
            scores = scores[:, -1]
        if scores.shape != (len(rows),):
            raise InputError(
                f"{self._source}: should give one score a row, and gave the shape {scores.shape}."
            )
        if not np.isfinite(scores).all():
            raise InputError(f"{self._source}: gave no score for some rows.{self._hint()}")
        return scores

    def _method(self) -> Any:
        if self._policy.function:
            return self._model
        if not self._policy.points_to_double_odds:
            return self._model.predict_proba
        return getattr(self._model, "decision_function", None) or self._model.predict

    def _hint(self) -> str:
        if absent := [name for name in self._columns if column_key(name) not in self._offered]:
            return f" It was fitted with {listing(absent)}, which the setting should have as inputs."
        coded = " If it takes levels by their number, list those inputs in policy.coded." * bool(
            self._spellings
        )
        return f" If it cannot score values out of bounds, set min, max and feasible = true.{coded}"


def _known_categories(model: Any, column: str) -> Iterator[list[Any]]:
    """Yield the categories of each fitted encoder in a pipeline that takes the column by name."""
    names = list(getattr(model, "feature_names_in_", ()))
    if column in names and hasattr(model, "categories_"):
        yield model.categories_[names.index(column)].tolist()
    parts = [part for _, part, *_ in (*getattr(model, "steps", ()), *getattr(model, "transformers_", ()))]
    for part in parts + ([model.best_estimator_] if hasattr(model, "best_estimator_") else []):
        yield from _known_categories(part, column)
