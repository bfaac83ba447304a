"""The forms in which a model may have been given a column, starting with how pandas reads it."""

import csv
import io
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from models.policy.user_file import FileColumn
from models.spelling import TRUTH, canonical, is_boolean

AS_READ = "as pandas reads it"
CODED = "by number, from 0"
AS_TEXT = "as text"
AS_CATEGORY = "as a pandas category"
TYPES = {"number": AS_READ, "text": AS_TEXT, "category": AS_CATEGORY}
"""By the word for it in `policy.types`."""

REWRITINGS: dict[str, Callable[[str], str]] = {
    "as text, with gaps as NaN and None as a word": str,
    "without the spaces around it": str.strip,
    "in upper case": lambda text: text.strip().upper(),
    "in lower case": lambda text: text.strip().lower(),
    "in title case": lambda text: text.strip().title(),
}
BY_NAME, AS_BOOLEAN = "by the study's names for its levels", "as True and False"
AND_CATEGORY = f", {AS_CATEGORY}"


def forms_of(column: FileColumn) -> list[str]:
    """List the forms that are worth a try, plainest first."""
    if not column.levels:
        return [AS_READ, AS_TEXT, AS_CATEGORY, AS_TEXT + AND_CATEGORY]
    texts = [AS_TEXT, *REWRITINGS, BY_NAME]
    booleans = [AS_BOOLEAN] * is_boolean(column.levels)
    return [AS_READ, *texts, *booleans, AS_CATEGORY, *(form + AND_CATEGORY for form in texts)]


def read_cells(written: Sequence[str], dtype: type | None = None) -> pd.Series:
    """Read one column's cells as `pandas.read_csv` does."""
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([cell] for cell in ["cell", *written])
    text.seek(0)
    return pd.read_csv(text, dtype=dtype, skip_blank_lines=False, float_precision="round_trip")["cell"]


def spell(column: FileColumn, form: str) -> pd.Series:
    """Give what the model gets for each of a column's spellings."""
    if not column.levels:  # these are its gaps, of which the codes are numbers
        return pd.to_numeric(read_cells(column.written), errors="coerce").astype(float)
    if form.endswith(AS_CATEGORY):
        return spell(column, _without_category(form)).astype("category")
    if form in (AS_READ, AS_TEXT):
        return read_cells(column.written, str if form == AS_TEXT else None)
    known = np.flatnonzero(~np.isnan(column.meanings))
    levels = column.meanings[known].astype(int)
    cells: list[object]
    if form == CODED:
        cells = list(_codes(column)[levels])
    elif form == BY_NAME:
        cells = [column.levels[level] for level in levels]
    elif form == AS_BOOLEAN:
        cells = [TRUTH[canonical(column.levels[level])] for level in levels]
    else:
        cells = [REWRITINGS[form](column.written[place]) for place in known]
    return pd.Series(cells, index=known).reindex(range(len(column.written)))


def dress(numbers: np.ndarray, column: FileColumn, form: str) -> pd.Series:
    """Give a column of numbers its type: integers if the file has them, unless a move has made a fraction."""
    is_int = column.is_int and bool(((numbers == numbers.round()) & (np.abs(numbers) < 2**53)).all())
    cells = pd.Series(numbers.astype(np.int64) if is_int else numbers)
    if _without_category(form) == AS_TEXT:
        cells = cells.map(
            lambda number: f"{number:.15g}" if column.is_int else str(number), na_action="ignore"
        )
    return cells.astype("category") if form.endswith(AS_CATEGORY) else cells


def _without_category(form: str) -> str:
    return AS_READ if form == AS_CATEGORY else form.removesuffix(AND_CATEGORY)


def _codes(column: FileColumn) -> np.ndarray:
    """Number the levels in their order, or if they have none, alphabetically as a label encoder does."""
    if not column.feature["is_categorical"]:
        return np.arange(len(column.levels))
    commonest = [column.written[np.argmax(column.meanings == level)] for level in range(len(column.levels))]
    return np.asarray(read_cells(commonest).rank(method="dense", na_option="bottom"), dtype=int) - 1
