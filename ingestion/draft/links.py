"""Finds the columns that move together: a category held as 0 and 1, and the exact ratio of two others."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ingestion.derived import disagrees
from ingestion.draft.profiles import Profile
from models.policy.scaling import FEW_VALUES
from models.spelling import column_key
from models.study.formula import OLD, read_formula

FACTORS = (1, 100, 12, 1200)
"""A ratio may be a percentage, and may set a month against a year."""

ROWS_TO_SIFT = 20


@dataclass(frozen=True)
class Dummies:
    name: str
    columns: dict[str, Profile]
    """By category."""


@dataclass(frozen=True)
class Formula:
    text: str
    parts: list[Profile]


def find_dummies(profiles: Sequence[Profile], taken: Sequence[str]) -> list[Dummies]:
    """Find columns of 0 and 1 whose names start alike, and of which no row has two set."""
    flags, found = [it for it in profiles if len(it.known) and np.isin(it.known, (0, 1)).all()], []
    stems = {it.name[: mark.start()] for it in flags for mark in re.finditer(r"[_=:. ]", it.name)}
    for stem in sorted(filter(None, stems), key=lambda it: (len(it), it)):
        alike = [it for it in flags if re.match(rf"{re.escape(stem)}[_=:. ].", it.name)]
        if len(alike) > 1 and np.nansum([it.numbers for it in alike if it.numbers is not None], 0).max() == 1:
            name = f"{stem}_category" if column_key(stem) in map(column_key, taken) else stem
            found.append(Dummies(name, {it.name[len(stem) + 1 :]: it for it in alike}))
            flags = [it for it in flags if it not in alike]
    return found


def find_ratios(inputs: Sequence[Profile], others: Sequence[Profile]) -> dict[str, Formula]:
    """Give a formula for each input that is a ratio of two other columns, as far as it has digits."""
    amounts = [it for it in dict.fromkeys([*inputs, *others]) if it.kind == "number" and len(it.known)]
    found: dict[str, Formula] = {}
    # If a = b / c, then c = b / a too. The one that was computed has the most digits.
    for ratio in sorted((it for it in amounts if it in inputs), key=_digits, reverse=True):
        is_part = any(ratio in it.parts for it in found.values())
        parts = [it for it in amounts if it is not ratio and it.name not in found]
        if len(ratio.values) > FEW_VALUES and not is_part and (formula := _as_ratio(ratio, parts)):
            found[ratio.name] = formula
    return found


def find_indicator(name: str, profiles: Sequence[Profile]) -> Formula | None:
    """Give a formula for a column that `pandas.get_dummies` would make, and that the file lacks."""
    for found in (it for it in profiles if it.kind != "other"):
        for value in found.values[: None if found.kind != "number" else FEW_VALUES]:
            if column_key(f"{found.name}_{value}") == column_key(name):
                literal = value if found.kind == "number" else "'{}'".format(value.replace("'", "''"))
                return Formula(f"case when {_quoted(found.name)} = {literal} then 1 else 0 end", [found])
    return None


def _as_ratio(ratio: Profile, parts: Sequence[Profile]) -> Formula | None:
    if len(parts) < 2 or ratio.numbers is None:
        return None
    own, columns = ratio.numbers, np.array([it.numbers for it in parts])
    first = np.flatnonzero(np.nan_to_num(own))[:ROWS_TO_SIFT]
    for factor in FACTORS:
        with np.errstate(all="ignore"):
            quotients = factor * columns[:, None, first] / columns[None, :, first]
            for above, below in np.argwhere(~disagrees(own[first], quotients).any(axis=2)):
                values = factor * columns[above] / columns[below]
                values[~np.isfinite(values)] = np.nan
                if (
                    np.isfinite(values - own).sum() > len(ratio.known) / 2
                    and not disagrees(own, values).any()
                ):
                    text = f"{_quoted(parts[above].name)} / {_quoted(parts[below].name)}"
                    return Formula(
                        text if factor == 1 else f"{factor} * {text}", [parts[above], parts[below]]
                    )
    return None


def _digits(found: Profile) -> float:
    return float(np.mean([len(text.partition(".")[2]) for text in found.values[:100]]))


def _quoted(name: str) -> str:
    with suppress(ValueError):
        if name.casefold() != OLD and read_formula(f"1 / {name} / 1").references == [(name, False)]:
            return name
    return '"{}"'.format(name.replace('"', '""'))
