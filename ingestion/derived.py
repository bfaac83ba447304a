"""Computes the derived inputs that a file lacks, and holds those that it has to their formulas."""

from dataclasses import replace

import numpy as np
import polars as pl

from ingestion.dataset_tables import describe_columns, numbered
from ingestion.preparation import Dataset
from models.errors import InputError
from models.frames import Mask, Places, Vector
from models.people.columns import Columns
from models.people.formulas import BoundFormula
from models.study.setting import Setting

SINGLE_PRECISION = 1e-6
ROWS_TO_NAME = 3
COARSE = 0.01
"""Of the interquartile range. Losing a coarser rounding would get people in who have hardly moved."""


def with_derived(dataset: Dataset, setting: Setting) -> Dataset:
    for name in setting.derived_in_order if dataset.rows.height else ():
        described = {row["feature"]: row for row in describe_columns(dataset, setting)}
        formula = BoundFormula(f"derived.{name}", setting.derived[name].formula, described)
        people = Columns({it.name: numbered(dataset, it.name) for it in formula.reads})
        values = formula(people, people)
        if name in dataset.inputs:
            own = numbered(dataset, name)
            _require_agreement(name, own, values, dataset)
            if (digits := _coarse_digits(own, values)) is not None:
                dataset = replace(dataset, decimals=dataset.decimals | {name: digits})
        else:
            dataset = _adding(dataset, name, pl.Series(values, nan_to_null=True))
            if setting.gaps == "drop":
                dataset = _dropping(dataset, np.isnan(values), f"the formula of {name} gives no number")
    return dataset


def disagrees(own: Vector, values: Vector) -> Mask:
    """Say where values are not a file's own, as far as each cell has digits."""
    return np.asarray(np.abs(values - own) > 0.5 * 10.0 ** -_digits(own) + SINGLE_PRECISION * np.abs(own))


def _digits(own: Vector) -> Places:
    return np.asarray(np.argmax([*(own.round(places) == own for places in range(12)), np.isfinite(own)], 0))


def _coarse_digits(own: Vector, values: Vector) -> int | None:
    """Count the digits to which a file has rounded a formula's values, if it has, and coarsely."""
    if not (np.abs(values - own) > SINGLE_PRECISION * np.abs(own)).any():
        return None
    digits = int(_digits(own).max())
    first, third = np.nanquantile(own, [0.25, 0.75])
    return digits if 10.0**-digits > COARSE * (third - first) else None


def _require_agreement(name: str, own: Vector, values: Vector, dataset: Dataset) -> None:
    is_off = disagrees(own, values)
    if is_off.any():
        rows = dataset.rows.select("file", "data_row", own=own, found=values).filter(is_off)
        examples = "; ".join(
            f"data row {row} has {written:.10g}, and it gives {found:.10g}"
            for _, row, written, found in rows.filter(file=rows["file"][0]).head(ROWS_TO_NAME).rows()
        )
        raise InputError(
            f"derived.{name}: the formula disagrees with the file in {rows.height:,} of {len(own):,} rows. "
            f"In {rows['file'][0]}, {examples}. "
            f"Correct it, or start from the file's own value with old.{name}."
        )


def _adding(dataset: Dataset, name: str, values: pl.Series) -> Dataset:
    """Add a column, which a user's policy gets as if it were the file's last."""
    dataset = replace(dataset, inputs=dataset.inputs | {name: values})
    if (columns := dataset.file_columns) is None:
        return dataset
    added = {
        "position": columns.height,
        "column_name": name,
        "feature": name,
        "is_int": False,
        "dtype": "float64",
    }
    written = dataset.written | {name: values.cast(pl.String).fill_null("")}
    return replace(dataset, written=written, file_columns=pl.concat([columns, pl.DataFrame([added])]))


def _dropping(dataset: Dataset, is_dropped: Mask, reason: str) -> Dataset:
    dropped = dataset.rows.filter(is_dropped).select(
        "file", "data_row", reason=pl.lit(reason), is_filtered=False
    )
    return replace(
        dataset,
        rows=dataset.rows.filter(~is_dropped),
        inputs={name: it.filter(~is_dropped) for name, it in dataset.inputs.items()},
        written={name: it.filter(~is_dropped) for name, it in dataset.written.items()},
        dropped=pl.concat([dataset.dropped, dropped]),
    )
