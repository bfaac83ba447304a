"""The forms in which a model may have been given a column, starting with how pandas reads it.

A form is the words of `policy.types`: perhaps one for the text, perhaps one for the gaps, and `category`.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from models.errors import InputError, listing
from models.policy.user.user_file import FileColumn
from models.spelling import TRUTH, canonical, is_boolean

Form = tuple[str, ...]

AS_READ: Form = ()
CODED: Form = ("coded",)
REWRITINGS: dict[str, Callable[[str], str]] = {
    "text": str,
    "stripped": str.strip,
    "upper": lambda text: text.strip().upper(),
    "lower": lambda text: text.strip().lower(),
    "title": lambda text: text.strip().title(),
}
DATES = {"date": False, "date_day_first": True}


def forms_of(column: FileColumn) -> list[Form]:
    """List the forms that are worth a try, plainest first."""
    texts, gaps = ["", "text"], ["", "gaps_as_nan"]
    if column.levels:
        texts = ["", *REWRITINGS, "level_names", *(["boolean"] if is_boolean(column.levels) else [])]
        texts += [word for word in DATES if _are_dates(column, word)]
        gaps += ["gaps_as_text", "gaps_as_none"]
    forms = [
        tuple(filter(None, (text, gap, kind))) for kind, gap, text in product(["", "category"], gaps, texts)
    ]
    return sorted(forms, key=lambda form: ("category" in form, "level_names" in form))


def read_cells(written: Sequence[str], dtype: type | None = None) -> pd.Series:
    """Read one column's cells as `pandas.read_csv` does."""
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([cell] for cell in ["cell", *written])
    text.seek(0)
    return pd.read_csv(text, dtype=dtype, skip_blank_lines=False)["cell"]


def spell(column: FileColumn, form: Form) -> pd.Series:
    """Give what the model gets for each of a column's spellings."""
    if not column.levels:  # these are its gaps, of which the codes are numbers
        codes = pd.to_numeric(read_cells(column.written), errors="coerce").astype(float)
        return codes * np.nan if "gaps_as_nan" in form else codes
    is_gap = np.isnan(column.meanings)
    has_no_gaps = {*form} & {"gaps_as_nan", "gaps_as_none", "coded", "level_names", "boolean", *DATES}
    places = np.flatnonzero(~is_gap) if has_no_gaps else np.arange(len(is_gap))
    cells = _words(column, form, places).set_axis(places).reindex(range(len(is_gap)))
    if "gaps_as_none" in form and is_gap.any():
        cells = cells.astype(object).where(~is_gap, None)
    return cells.astype("category") if "category" in form else cells


def dress(numbers: np.ndarray, column: FileColumn, form: Form) -> pd.Series:
    """Give a column of numbers the type that it has in the file, unless a move has made a fraction."""
    fits = column.dtype != "int64" or ((numbers == numbers.round()) & (np.abs(numbers) < 2**53)).all()
    cells = pd.Series(numbers.astype(column.dtype) if fits else numbers, copy=False)
    if "text" in form:
        cells = cells.map(lambda it: f"{it:.15g}" if column.is_int else str(it), na_action="ignore")
    return cells.astype("category") if "category" in form else cells


def as_categories(cells: pd.Series, categories: Sequence[str], name: str) -> pd.Categorical:
    """Number the cells by their place among the categories that a model was fitted with."""
    places, (own, values) = {canonical(it): place for place, it in enumerate(categories)}, cells.factorize()
    if unknown := [it for it in values if canonical(str(it)) not in places]:
        raise InputError(f"policy.categories lacks {listing(map(str, unknown))} of {name!r}")
    codes = np.array([*(places[canonical(str(it))] for it in values), -1])
    return pd.Categorical.from_codes(codes[own], categories)


def _are_dates(column: FileColumn, word: str) -> bool:
    try:
        first = column.written[int(np.argmax(~np.isnan(column.meanings)))]
        return (
            bool(re.search(r"\d[-/. ]\w+[-/.]\d|\w[-/]\d{2}", first)) and spell(column, (word,)).notna().any()
        )
    except ValueError:
        return False


def _words(column: FileColumn, form: Form, places: np.ndarray) -> pd.Series:
    written = [column.written[place] for place in places]
    if dated := {*form} & DATES.keys():
        with warnings.catch_warnings(action="ignore"):  # that the day is first, or that it has to guess
            return pd.to_datetime(pd.Series(written).str.strip(), dayfirst=DATES[dated.pop()])
    if {*form} & {"coded", "level_names", "boolean"}:
        levels = column.meanings[places].astype(int)
        names = pd.Series([column.levels[level] for level in levels])
        if "boolean" in form:
            return names.map(lambda name: TRUTH.get(canonical(name)))
        return pd.Series(_codes(column)[levels]) if "coded" in form else names
    rewrite = next((REWRITINGS[word] for word in form if word in REWRITINGS), None)
    if "gaps_as_text" in form or (rewrite and {*form} & {"gaps_as_nan", "gaps_as_none"}):
        return pd.Series(map(rewrite or str, written))  # so `None`, which pandas takes for a gap, is a word
    return read_cells(written, str).map(rewrite, na_action="ignore") if rewrite else read_cells(written)


def _codes(column: FileColumn) -> np.ndarray:
    """Number the levels in their order, or if they have none, alphabetically as a label encoder does."""
    if not column.feature["is_categorical"]:
        return np.arange(len(column.levels))
    commonest = [column.written[place] for place in column.commonest]
    return np.asarray(read_cells(commonest).rank(method="dense", na_option="bottom"), dtype=int) - 1
