"""Fits the statistics that the synthetic stand-ins are drawn from.

python -m ingestion.fit_stand_ins DATA_FOLDER OUTPUT_FOLDER
"""

import json
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from ingestion.preparation import Dataset, prepare
from ingestion.sources.data_source import Source
from ingestion.sources.stand_in import Marginal, Statistics, statistics_file
from models.frames import Matrix
from models.policy.scaling import CAP_QUANTILE
from models.study.setting import Label, Setting
from models.study.study_file import load_study

QUANTILES = (np.arange(200) + 0.5) / 200
STRONGEST_CORRELATION = 0.98


def fit(dataset: Dataset, setting: Setting) -> Statistics:
    marginals, columns = zip(*_marginals(dataset, setting), strict=True)
    inputs = np.column_stack([m.as_input(values) for m, values in zip(marginals, columns, strict=True)])
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    model = LogisticRegression(max_iter=1000).fit((inputs - mean) / deviation, dataset.rows["is_favourable"])
    coefficients = model.coef_[0] / deviation
    for marginal, coefficient in zip(marginals, coefficients, strict=True):
        marginal.coefficient = _rounded(coefficient)
    return Statistics(
        fitted_rows=dataset.rows.height,
        marginals=list(marginals),
        correlation=_latent_correlation(marginals, columns).round(4).tolist(),
        label_column=setting.label.column,
        label_spellings=_label_spellings(setting.label),
        intercept=_rounded(model.intercept_[0] - coefficients @ mean),
    )


def _marginals(dataset: Dataset, setting: Setting) -> list[tuple[Marginal, Matrix]]:
    def marginal(column: str, series: pl.Series, **details: object) -> tuple[Marginal, Matrix]:
        values = series.cast(pl.Float64).to_numpy()
        quantiles = [_rounded(value) for value in np.quantile(values, QUANTILES, method="inverted_cdf")]
        cap = _rounded(np.quantile(values, CAP_QUANTILE)) if setting.capped else None
        return Marginal.model_validate(
            {"column": column, "quantiles": quantiles, "cap": cap} | details
        ), values

    group, values = setting.group, dataset.rows["group_value"]
    if group.names:
        ranks = values.cast(pl.Enum(list(group.names.values()))).to_physical()
        of_group = marginal(group.column, ranks, spellings=list(group.names))
    else:
        of_group = marginal(group.column, values, threshold=group.above)
    return [
        of_group,
        *(
            marginal(setting.column_of(n), dataset.inputs[n], spellings=s.levels)
            for n, s in setting.inputs.items()
        ),
    ]


def _latent_correlation(marginals: tuple[Marginal, ...], columns: tuple[Matrix, ...]) -> Matrix:
    """Find the normal correlations under which the drawn columns correlate as the real ones do.

    The real figure itself would come out too weak for columns with few values or long tails.
    """
    first, second = np.random.default_rng(0).standard_normal((2, 200_000))

    def tamed(number: int, values: Matrix) -> Matrix:
        marginal = marginals[number]
        return np.clip(values, marginal.quantiles[0], marginal.cap or marginal.quantiles[-1])

    def gap(latent: float, a: int, b: int) -> float:
        related = latent * first + np.sqrt(1 - latent**2) * second
        drawn = np.corrcoef(tamed(a, marginals[a].draw(first)), tamed(b, marginals[b].draw(related)))
        return float(drawn[0, 1] - np.corrcoef(tamed(a, columns[a]), tamed(b, columns[b]))[0, 1])

    matrix = np.eye(len(marginals))
    for a, b in combinations(range(len(marginals)), 2):
        matrix[a, b] = matrix[b, a] = brentq(gap, -STRONGEST_CORRELATION, STRONGEST_CORRELATION, (a, b), 1e-4)
    # Fitted pair by pair, the matrix need not be a valid one.
    values, vectors = np.linalg.eigh(matrix)
    matrix = vectors * values.clip(min=0.01) @ vectors.T
    valid: Matrix = matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
    return valid


def _label_spellings(label: Label) -> tuple[str, str]:
    if label.above is None:
        return str(1 - int(label.favourable[0])), label.favourable[0]
    return ("0", "1") if label.flag_above is not None else (f"{label.above:g}", f"{label.above + 1:g}")


def _rounded(value: float) -> float:
    return float(f"{value:.5g}")


def main(data: Path, output: Path) -> None:
    output.mkdir(exist_ok=True)
    for name, setting in load_study().settings.items():
        source = Source("file", tuple(sorted((data / name).iterdir())))
        statistics = fit(prepare(source.read(setting), setting), setting).model_dump(exclude_none=True)
        lines = (
            json.dumps(statistics)
            .replace('{"column"', '\n  {"column"')
            .replace('"correlation"', '\n"correlation"')
        )
        (output / statistics_file(name).name).write_text(lines.replace(" \n", "\n") + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
