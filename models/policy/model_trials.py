"""Learns how a user's model takes each column by trying it on training rows. Nothing looks inside it.

An encoder ignores a spelling that it does not know, without an error. So a column is handed over in the form
in which the model tells most of its values apart, and as pandas reads it if no other form does better.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from models.errors import InputError, listing
from models.frames import Mask, Matrix
from models.policy import cell_forms
from models.policy.model_scorer import ModelError, ModelScorer
from models.policy.user_file import FileColumn

TRIAL_ROWS = 100
MOST_VALUES = 200
"""A column of numbers with no more values than this may be a category to the model."""

NONSENSE = "no such value"


def choose_forms(scorer: ModelScorer, training: Matrix) -> list[str]:
    """Set the scorer's forms, and name the columns of text whose values make no difference in any."""
    sample = _varied_rows(scorer, training)
    choices = {name: _choices(scorer, name, training) for name in scorer.columns}
    forms = _first_that_works(scorer, sample, choices)
    rows = pd.DataFrame({name: scorer.cells(name, sample, form) for name, form in forms.items()})
    unused = []
    for name, column in scorer.columns.items():
        examples, best = _one_of_each(column, training), 0
        for form in [forms[name], *(it for it in choices[name] if it != forms[name])] * (
            len(choices[name]) > 1
        ):
            count = _count_told_apart(scorer, rows[:TRIAL_ROWS], name, scorer.cells(name, examples, form))
            if count > best:
                forms[name], best = form, count
            if best >= len(examples) + bool(column.levels) or (best > 1 and not column.levels):
                break
        rows[name] = scorer.cells(name, sample, forms[name])
        if best == 1 and column.levels and len(examples) > 1:
            unused.append(column.name)
    scorer.forms = {column.feature["feature"]: forms[name] for name, column in scorer.columns.items()}
    return unused


def _choices(scorer: ModelScorer, name: str, training: Matrix) -> list[str]:
    """List the forms to try. Of several that give the model the same cells, the first stands for all."""
    column, policy = scorer.columns[name], scorer.policy
    if column.levels and column.name in policy.coded:
        return [cell_forms.CODED]
    if column.name in policy.types:
        return [cell_forms.TYPES[policy.types[column.name]]]
    if len(examples := _one_of_each(column, training)) > MOST_VALUES * (10 if column.levels else 1):
        return [cell_forms.AS_READ]
    distinct: dict[str, pd.Series] = {}
    for form in cell_forms.forms_of(column):
        if not any(map((cells := scorer.cells(name, examples, form)).equals, distinct.values())):
            distinct[form] = cells
    return list(distinct)


def _one_of_each(column: FileColumn, training: Matrix) -> Matrix:
    """Pick a row for each of a column's values and spellings."""
    spellings = column.spellings(training)
    keys = np.column_stack([spellings, np.where(spellings < 0, training[:, column.number], 0)])
    is_repeat: Mask = pd.DataFrame(keys).duplicated().to_numpy()
    return training[~is_repeat]


def _varied_rows(scorer: ModelScorer, training: Matrix) -> Matrix:
    """Take the first rows, and one for each text and gap, since any of them may be what the model refuses."""
    firsts = [np.unique(it.spellings(training), return_index=True)[1] for it in scorer.columns.values()]
    return training.take(
        np.union1d(np.arange(min(TRIAL_ROWS, len(training))), np.concatenate(firsts)), axis=0
    )


def _first_that_works(scorer: ModelScorer, sample: Matrix, choices: dict[str, list[str]]) -> dict[str, str]:
    cells = {(name, form): scorer.cells(name, sample, form) for name in choices for form in choices[name]}
    errors = []
    for forms in _combinations(scorer, choices):
        try:
            scorer.ask(pd.DataFrame({name: cells[name, form] for name, form in forms.items()}))
        except ModelError as error:
            errors.append(error)
        else:
            return forms
    raise InputError(f"{errors[0]}{_likely_cause(scorer, sample)}") from errors[0]


def _combinations(scorer: ModelScorer, choices: dict[str, list[str]]) -> Iterator[dict[str, str]]:
    """Try all text in one form, and then the two likeliest of those with one column apart."""
    plain = {name: forms[0] for name, forms in choices.items()}
    texts = [name for name in choices if scorer.columns[name].levels]
    alike = {
        form: plain | {name: form for name in texts if form in choices[name]}
        for form in (
            cell_forms.AS_READ,
            cell_forms.AS_CATEGORY,
            *(it for name in texts for it in choices[name]),
        )
    }
    yield from alike.values()
    for base in (plain, alike[cell_forms.AS_CATEGORY]) if texts else (plain,):
        yield from (base | {name: form} for name in choices for form in choices[name] if form != base[name])


def _count_told_apart(scorer: ModelScorer, rows: pd.DataFrame, name: str, cells: pd.Series) -> int:
    """Count the different results when all rows get each of these cells in turn, and then nonsense.

    It is 0 if the model refuses the cells.
    """

    def results(cells: pd.Series) -> list[bytes]:
        tried = rows.iloc[np.tile(np.arange(len(rows)), len(cells))].reset_index(drop=True)
        tried[name] = cells.repeat(len(rows)).reset_index(drop=True)
        return [scores.round(10).tobytes() for scores in scorer.ask(tried).reshape(len(cells), -1)]

    try:
        found = set(results(cells))
    except ModelError:
        return 0
    if pd.api.types.is_numeric_dtype(cells) or len(found) == 1:
        return len(found)
    with suppress(ModelError):
        nonsense = pd.Series([NONSENSE], dtype="category" if cells.dtype == "category" else None)
        return len(found | set(results(nonsense)))
    return len(found)


def _likely_cause(scorer: ModelScorer, sample: Matrix) -> str:
    if scorer.absent:
        return f" It was fitted with {listing(scorer.absent)}, which the setting should have as inputs."
    columns, rows = scorer.columns.values(), scorer.rows(sample)
    if gaps := [column.name for column in columns if np.isnan(sample[:, column.number]).any()]:
        with suppress(ModelError):
            scorer.ask(rows.dropna())
            return f' It takes no gaps, and {listing(gaps)} has some. Set gaps = "impute" or "drop".'
    texts = [name for name in rows if not pd.api.types.is_numeric_dtype(rows[name])]
    with suppress(ModelError):
        scorer.ask(pd.DataFrame({name: 0 if name in texts else rows[name] for name in rows}))
        names = listing(scorer.columns[name].name for name in texts)
        return f" It takes numbers for {names}. If those are the levels' numbers, list them in policy.coded."
    return (
        " Those were the file's own rows. If it needs a column in another type, say so in policy.types, "
        "or prepare the rows in a policy.function."
    )
