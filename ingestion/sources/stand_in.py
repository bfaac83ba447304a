"""Synthetic rows for a built-in setting whose real data cannot be had.

They are drawn from summary statistics of the real data, which `fit_stand_ins` writes: a Gaussian
copula over each column's quantiles, with labels from a logistic model. They come out in the source
file's own columns and spellings, and are prepared and checked like any file.
"""

from pathlib import Path

import numpy as np
import polars as pl
from pydantic import BaseModel
from scipy.special import expit, ndtr

from ingestion.readers.table import RawTable
from models.frames import Matrix

FOLDER = Path(__file__).parent / "stand_ins"
PLACE = "synthetic stand-in"
ROWS = 20_000
SEED = 0
"""Not the study's seed: that varies the split, and a stand-in holds still as real data does."""


class Marginal(BaseModel):
    column: str
    quantiles: list[float]
    """Equally likely values. Nothing is interpolated, so whole numbers stay whole."""

    spellings: list[str] | None = None
    """For a column of text, what the values 0, 1, … are written as."""

    threshold: float | None = None
    """If set, the label model sees only whether the value is above it."""

    cap: float | None = None
    coefficient: float = 0

    def draw(self, normal: Matrix) -> Matrix:
        ranks = (ndtr(normal) * len(self.quantiles)).astype(np.int64)
        values: Matrix = np.take(self.quantiles, ranks, mode="clip")
        return values

    def as_input(self, values: Matrix) -> Matrix:
        if self.threshold is None:
            return np.clip(values, None, self.cap)
        return (values > self.threshold).astype(np.float64)


class Statistics(BaseModel):
    fitted_rows: int
    marginals: list[Marginal]
    correlation: list[list[float]]
    label_column: str
    label_spellings: tuple[str, str]
    """Unfavourable, then favourable."""

    intercept: float


def statistics_file(setting: str) -> Path:
    return FOLDER / f"{setting}.json"


def generate(path: Path) -> RawTable:
    statistics = Statistics.model_validate_json(path.read_bytes())
    generator = np.random.RandomState(SEED)  # unlike `default_rng`, its stream is fixed across versions
    normal = generator.standard_normal((ROWS, len(statistics.marginals)))
    normal = normal @ np.linalg.cholesky(statistics.correlation).T

    columns, logit = {}, np.full(ROWS, statistics.intercept)
    for marginal, scores in zip(statistics.marginals, normal.T, strict=True):
        values = marginal.draw(scores)
        logit += marginal.coefficient * marginal.as_input(values)
        cells = np.array(marginal.spellings)[values.astype(int)] if marginal.spellings else values
        columns[marginal.column] = pl.Series(cells).cast(pl.String)
    is_favourable = generator.random_sample(ROWS) < expit(logit)
    columns[statistics.label_column] = pl.Series(
        np.array(statistics.label_spellings)[is_favourable.astype(int)]
    )
    return RawTable(PLACE, list(columns), columns, ROWS)
