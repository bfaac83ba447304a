"""Learns how a user's model takes each column, by trying it on the file's rows.

An encoder ignores a spelling that it does not know, without an error. So a column is handed over in the form
in which the model tells most of its values apart, and as pandas reads it if no other form does better.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.errors import InputError, listing
from models.frames import Mask, Matrix
from models.people.columns import Columns
from models.policy.scorer import Usage
from models.policy.user import cell_forms
from models.policy.user.cell_forms import AS_READ, Form
from models.policy.user.model_scorer import ModelError, ModelScorer
from models.policy.user.user_file import FileColumn

TRIAL_ROWS = 100
MOST_VALUES = 200
"""A column of numbers with no more values than this may be a category to the model."""

NONSENSE = "no such value"

Forms = dict[str, Form]
"""By the model's name for each column."""


@dataclass(frozen=True)
class _Reading:
    """What the model makes of one column's values in one form."""

    form: Form
    told_apart: int
    """How many different results they and nonsense give. It is 0 if the model refuses them."""

    unknown: int = 0
    """How many of them give what nonsense gives."""


def choose_forms(scorer: ModelScorer, values: Columns, file_scores: Matrix) -> list[str]:
    """Set the scorer's forms, and describe any doubt that remains. `file_scores`, unless NaN, settle it."""
    sample, doubts = _varied_rows(scorer, values), []
    categories = scorer.predictor.category_columns
    choices = {name: _choices(scorer, name, values, categories) for name in scorer.columns}
    forms = _first_that_works(scorer, sample, choices)
    rows = _rows(scorer, sample.take(slice(TRIAL_ROWS)), forms)
    for name in (name for name in scorer.columns if len(choices[name]) > 1):
        in_order = list(dict.fromkeys([forms[name], *choices[name]]))
        forms[name], doubt = _best_form(
            scorer, rows, name, _one_of_each(scorer.columns[name], values), in_order
        )
        rows[name] = scorer.cells(name, sample.take(slice(TRIAL_ROWS)), forms[name])
        doubts += [doubt] if doubt else []
    if (is_given := ~np.isnan(file_scores)).any():
        scored = values.take(np.flatnonzero(is_given)[: TRIAL_ROWS * 10])
        forms, doubts = _nearest_to(file_scores[is_given][: len(scored)], scorer, scored, forms, choices), []
    by_feature = {column.feature["feature"]: forms[name] for name, column in scorer.columns.items()}
    scorer.use(Usage(by_feature, scorer.usage.trees))
    return doubts


def _rows(scorer: ModelScorer, values: Columns, forms: Forms) -> pd.DataFrame:
    return pd.DataFrame({name: scorer.cells(name, values, form) for name, form in forms.items()})


def _choices(scorer: ModelScorer, name: str, values: Columns, categories: set[str] | None) -> list[Form]:
    """List the forms to try. Of several that give the model the same cells, the first stands for all."""
    column, policy = scorer.columns[name], scorer.keys
    if column.levels and column.name in policy.coded:
        return [cell_forms.CODED]
    if column.name in policy.categories:
        return [("gaps_as_nan",)]
    if column.name in policy.types:
        return [tuple(word for word in policy.types[column.name] if word != "number")]
    forms = [
        it
        for it in cell_forms.forms_of(column)
        if categories is None or ("category" in it) == (name in categories)
    ]
    if policy.gap_codes and not column.levels:
        forms = [it for it in forms if ("gaps_as_nan" in it) == (policy.gap_codes == "missing")]
    if len(examples := _one_of_each(column, values)) > MOST_VALUES * (10 if column.levels else 1):
        free = {"gaps_as_nan", *cell_forms.DATES}
        forms = [form for form in forms if {*form} - free == {*forms[0]} - free]
    distinct: dict[tuple[str, ...], Form] = {}
    for form in forms:
        cells = scorer.cells(name, examples, form)
        distinct.setdefault((cells.dtype.name, *map(repr, cells)), form)
    return list(distinct.values())


def _one_of_each(column: FileColumn, values: Columns) -> Columns:
    """Pick a row for each of a column's values and spellings."""
    spellings = column.spellings(values)
    keys = np.column_stack([spellings, np.where(spellings < 0, column.values(values), 0)])
    is_repeat: Mask = pd.DataFrame(keys).duplicated().to_numpy()
    return values.take(~is_repeat)


def _varied_rows(scorer: ModelScorer, values: Columns) -> Columns:
    """Take the first rows, and one for each text and gap, since any of them may be what the model refuses."""
    firsts = [np.unique(it.spellings(values), return_index=True)[1] for it in scorer.columns.values()]
    return values.take(np.union1d(np.arange(min(TRIAL_ROWS, len(values))), np.concatenate(firsts)))


def _first_that_works(scorer: ModelScorer, sample: Columns, choices: dict[str, list[Form]]) -> Forms:
    """Try all text in one form, and then the likeliest of those with one column apart."""
    cells = {(name, form): scorer.cells(name, sample, form) for name in choices for form in choices[name]}
    errors: list[ModelError] = []

    def working(tries: Iterable[Forms]) -> Iterator[tuple[Forms, Matrix]]:
        for forms in tries:
            try:
                yield (
                    forms,
                    scorer.ask(pd.DataFrame({name: cells[name, form] for name, form in forms.items()})),
                )
            except ModelError as error:
                errors.append(error)

    plain = {name: forms[0] for name, forms in choices.items()}
    texts = [name for name in choices if scorer.columns[name].levels]
    likeliest: list[Form] = [AS_READ, ("category",), ("boolean",), ("date",)]
    alike = {
        form: plain | {name: form for name in texts if form in choices[name]}
        for form in (*likeliest, *(form for name in texts for form in choices[name]))
    }
    for forms, _ in working(alike.values()):
        return forms
    for base in {repr(alike[form]): alike[form] for form in likeliest}.values():
        found = {name: next(working(base | {name: it} for it in choices[name][1:]), None) for name in choices}
        if results := {name: result for name, result in found.items() if result}:
            if len({scores.tobytes() for _, scores in results.values()}) == 1:
                return next(iter(results.values()))[0]
            names = listing(scorer.columns[name].name for name in results)
            raise InputError(f"{errors[0]} One of {names} needs another type. Say which in policy.types.")
    raise InputError(f"{errors[0]}{_likely_cause(scorer, sample)}") from errors[0]


def _best_form(
    scorer: ModelScorer, rows: pd.DataFrame, name: str, examples: Columns, forms: list[Form]
) -> tuple[Form, str | None]:
    """Find the form in which the model tells most of these values apart, and say if it is in doubt."""
    column, readings = scorer.columns[name], []
    if not column.levels and len(examples) > MOST_VALUES:
        return forms[0], None
    examples = examples.take(slice(MOST_VALUES * 2))
    for form in forms:
        readings.append(last := _read(scorer, rows, name, form, scorer.cells(name, examples, form)))
        if not last.unknown and last.told_apart >= (len(examples) if column.levels else 2):
            break
    first = max(readings, key=lambda it: it.told_apart)
    tied = [it for it in readings if it.told_apart == first.told_apart]
    knowing = min(tied, key=lambda it: it.unknown)
    # One value may well score as nonsense does, being an encoder's base category or of no use to a tree.
    if first.unknown - knowing.unknown > 1 and not knowing.unknown:
        return knowing.form, None
    if first.told_apart == 1 and column.levels and len(examples) > 1:
        return (
            first.form,
            f"every value of {column.name!r} scores the same, so the model may know other spellings",
        )
    if first.unknown > knowing.unknown:
        return first.form, (
            f"some cells of {column.name!r} score as an unknown value does, and would not as "
            f"{json.dumps(knowing.form)}"
        )
    return first.form, None


def _read(scorer: ModelScorer, rows: pd.DataFrame, name: str, form: Form, cells: pd.Series) -> _Reading:
    """Give all rows each of these cells in turn, and then nonsense."""

    def results(cells: pd.Series) -> list[bytes]:
        tried = rows.iloc[np.tile(np.arange(len(rows)), len(cells))].reset_index(drop=True)
        tried[name] = cells.repeat(len(rows)).reset_index(drop=True)
        return [scores.round(10).tobytes() for scores in scorer.ask(tried).reshape(len(cells), -1)]

    try:
        found = results(cells)
    except ModelError:
        return _Reading(form, 0)
    if not pd.api.types.is_numeric_dtype(cells) and len(set(found)) > 1:
        with suppress(ModelError):
            [nonsense] = results(pd.Series([NONSENSE], dtype="category" if "category" in form else None))
            return _Reading(form, len({*found, nonsense}), found.count(nonsense))
    return _Reading(form, len(set(found)))


def _nearest_to(
    scores: Matrix, scorer: ModelScorer, values: Columns, forms: Forms, choices: dict[str, list[Form]]
) -> Forms:
    """Choose the trees, and then each column's form, that bring the model's scores nearest to the file's."""
    rows = _rows(scorer, values, forms)

    def distance(rows: pd.DataFrame) -> float:
        with suppress(ModelError):
            own = scorer.ask(rows)
            return float(min(np.abs(own - scores).mean(), np.abs(scorer.opposite(own) - scores).mean()))
        return np.inf

    def distance_with(trees: int) -> float:
        scorer.use(Usage(trees=trees))
        return distance(rows)

    if len(counts := scorer.predictor.tree_counts) > 1 and not scorer.keys.trees:
        scorer.use(Usage(trees=min(counts, key=distance_with)))
    least = distance(rows)
    for name, others in choices.items():
        for form in others if least > 1e-6 else ():
            tried = rows.assign(**{name: scorer.cells(name, values, form)})
            if form != forms[name] and (now := distance(tried)) < 0.99 * least:
                forms, rows, least = forms | {name: form}, tried, now
    return forms


def _likely_cause(scorer: ModelScorer, sample: Columns) -> str:
    if scorer.absent:
        return f" It was fitted with {listing(scorer.absent)}, which the setting should have as inputs."
    columns, rows = scorer.columns.values(), scorer.rows(sample)
    if gaps := [column.name for column in columns if np.isnan(column.values(sample)).any()]:
        with suppress(ModelError):
            scorer.ask(rows.dropna())
            return f' It takes no gaps, and {listing(gaps)} has some. Set gaps = "impute" or "drop".'
    texts = [name for name in rows if not pd.api.types.is_numeric_dtype(rows[name])]
    with suppress(ModelError):
        scorer.ask(pd.DataFrame({name: 0 if name in texts else rows[name] for name in rows}))
        names = listing(scorer.columns[name].name for name in texts)
        return f" It takes numbers for {names}. If those are the levels' numbers, list them in policy.coded."
    return scorer.saved.version_hint or (
        " Those were the file's own rows. If it needs a column in another form, say so in policy.types or "
        "policy.coded, or prepare the rows in a policy.function."
    )
