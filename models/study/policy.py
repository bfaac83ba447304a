"""A policy that the user brings, in place of the logistic regression that Counterplay would fit."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from models.study.section import Section, Text

PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib")


class Policy(Section):
    high_is_good: bool
    threshold: float
    points_to_double_odds: float | None = Field(default=None, gt=0)
    """Given if the score is in points. Otherwise it is a probability."""

    intercept: float | None = None
    coefficients: dict[Text, float | dict[Text, float]] | None = None
    file: Text | None = None
    function: Text | None = None
    folder: Text | None = None
    """Where the function's module is looked for first."""

    columns: list[Text] | None = None
    coded: list[Text] = []
    step: float = Field(default=1.0, gt=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.coefficients, self.file, self.function].count(None) != 2:
            raise ValueError("give one of `coefficients`, `file` and `function`")
        if (self.coefficients is None) != (self.intercept is None):
            raise ValueError("`intercept` and `coefficients` go together")
        if self.file and Path(self.file).suffix.casefold() not in (".skops", *PICKLE_SUFFIXES):
            raise ValueError(f"the file's name should end in .skops, or in {' or '.join(PICKLE_SUFFIXES)}")
        if self.function and not re.fullmatch(r"\w+(\.\w+)*:\w+", self.function):
            raise ValueError('function should be written "module:function"')
        if self.points_to_double_odds is None and not 0 < self.threshold < 1:
            raise ValueError(
                "threshold should be a probability, between 0 and 1. "
                "If the score is in points, say how many double the odds with `points_to_double_odds`"
            )
        return self

    @property
    def kind(self) -> Literal["scorecard", "skops", "pickle", "function"]:
        if self.file:
            return "pickle" if Path(self.file).suffix.casefold() in PICKLE_SUFFIXES else "skops"
        return "function" if self.function else "scorecard"

    @property
    def files(self) -> list[Path]:
        """The saved model, or where the function's module would be if it is not installed."""
        if self.function:
            return [Path(self.folder or ".", *self.function.split(":")[0].split(".")).with_suffix(".py")]
        return [Path(self.file)] if self.file else []

    @property
    def cut(self) -> float:
        """The threshold on `f`, which is a probability and is high where the outcome is favourable."""
        if self.points_to_double_odds:
            return 0.5
        return self.threshold if self.high_is_good else 1 - self.threshold
