"""A policy that the user brings, in place of the logistic regression that Counterplay would fit."""

import math
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from models.study.formula import read_formula
from models.study.section import FUNCTION, FileValues, Section, Text, as_list

PolicyKind = Literal[
    "scorecard", "points", "function", "skops", "pickle", "xgboost", "lightgbm", "catboost", "onnx", "mlflow",
]  # fmt: skip
FormWord = Literal[
    "number", "text", "stripped", "upper", "lower", "title", "level_names", "boolean",
    "date", "date_day_first", "gaps_as_nan", "gaps_as_text", "gaps_as_none", "category",
]  # fmt: skip
FILE_KINDS: dict[str, PolicyKind] = {
    ".skops": "skops",
    ".pkl": "pickle",
    ".pickle": "pickle",
    ".joblib": "pickle",
    ".json": "xgboost",
    ".ubj": "xgboost",
    ".txt": "lightgbm",
    ".cbm": "catboost",
    ".onnx": "onnx",
}
"""Anything else must be an MLflow model's folder."""

LARGEST_LOG_ODDS = 10


def _check_rule(text: str) -> str:
    if not (formula := read_formula(text)).is_condition:
        raise ValueError('a rule should be a condition that an application must meet, such as "debt < 24"')
    if any(it.is_old for it in formula.references):
        raise ValueError("a rule sees only the application, and no `old` value")
    return text


Rules = Annotated[dict[Text, Annotated[str, AfterValidator(_check_rule)]], Field(max_length=20)]


class PolicyKeys(Section):
    high_is_good: bool
    threshold: float
    points_to_double_odds: float | None = Field(default=None, gt=0)
    """Given if the score is in points. Otherwise it is a probability."""

    log_odds: bool | None = None
    intercept: float | None = None
    coefficients: dict[Text, float | dict[Text, float]] | None = None
    points: Text | None = None
    file: Text | None = None
    function: Text | None = None
    folder: Text | None = None
    """Where the function's module, or one that a saved model needs, is looked for first."""

    columns: list[Text] | None = None
    coded: list[Text] = []
    types: dict[Text, Annotated[list[FormWord], BeforeValidator(as_list)]] = {}
    categories: dict[Text, FileValues] = {}
    gap_codes: Literal["numbers", "missing", "special"] | None = None
    special_codes: dict[Text, FileValues] = {}
    trees: int | None = Field(default=None, ge=1)
    base_margin: Text | Literal[False] | None = None
    classes: FileValues = []
    score_column: Text | None = None
    step: float = Field(default=1.0, gt=0)
    rules: Rules | None = None
    """A challenger's own, in place of the setting's."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.coefficients, self.points, self.file, self.function].count(None) != 3:
            raise ValueError("give one of `coefficients`, `points`, `file` and `function`")
        if self.points and not self.points_to_double_odds:
            raise ValueError("a card of `points` needs `points_to_double_odds`, which is often 20")
        if (self.coefficients is None) != (self.intercept is None):
            raise ValueError("`intercept` and `coefficients` go together")
        if self.log_odds and self.points_to_double_odds:
            raise ValueError("give either `log_odds` or `points_to_double_odds`")
        if (self.trees or self.base_margin or self.categories) and not self.file:
            raise ValueError("`trees`, `base_margin` and `categories` are for a saved model's `file`")
        if (self.special_codes or self.gap_codes == "special") and not self.points:
            raise ValueError("only a card of `points` has rows for special codes")
        if self.function and not re.fullmatch(FUNCTION, self.function):
            raise ValueError('function should be written "module:function"')
        if self.points_to_double_odds is None and not self.is_in_log_odds and not 0 < self.threshold < 1:
            raise ValueError(
                "threshold should be a probability, between 0 and 1. "
                "If the score is in points, say how many double the odds with `points_to_double_odds`. "
                "If it is in log-odds, set log_odds = true"
            )
        return self

    @property
    def kind(self) -> PolicyKind:
        if self.file:
            return FILE_KINDS.get(Path(self.file).suffix.casefold(), "mlflow")
        return "function" if self.function else "points" if self.points else "scorecard"

    @property
    def is_in_log_odds(self) -> bool:
        """Whether the threshold is. One that is no probability is taken so, if the model then gives those."""
        if self.log_odds is not None or not self.file or self.points_to_double_odds:
            return bool(self.log_odds)
        return not 0 < self.threshold < 1 and abs(self.threshold) < LARGEST_LOG_ODDS

    @property
    def files(self) -> list[Path]:
        """The saved model or the card, or where the function's module would be if it is not installed."""
        if self.function:
            return [module_file(self.function, Path(self.folder or "."))]
        return [Path(name) for name in (self.file, self.points) if name]

    @property
    def cut(self) -> float:
        """The threshold on `f`, which is a probability and is high where the outcome is favourable."""
        if self.points_to_double_odds:
            return 0.5
        chance = (1 + math.tanh(self.threshold / 2)) / 2 if self.is_in_log_odds else self.threshold
        return chance if self.high_is_good else 1 - chance


def module_file(function: str, folder: Path) -> Path:
    """Say where the module of `module:function` would be, if it is not installed."""
    return folder.joinpath(*function.partition(":")[0].split(".")).with_suffix(".py")
