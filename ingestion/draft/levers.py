"""Picks the few inputs that people would most want to move, and how far they might."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ingestion.draft.profiles import Profile
from ingestion.draft.roles import GROUP_WORDS
from models.frames import Vector
from models.policy.scaling import FEW_VALUES
from models.spelling import plain

MOST_LEVERS = 5
SHRINKAGE = 0.1
PAST_OR_GIVEN = {
    *("age", "group", *GROUP_WORDS, "birth", "date", "year", "since", "oldest", "ever", "never", "history"),
    *("past", "last", "late", "delinq", "delq", "derog", "pub"),
    *("length", "file", "rate", "risk", "code", "zip"),
}
"""Words in the names of what has happened already, or is set by someone else."""


@dataclass(frozen=True)
class DraftLever:
    columns: Sequence[Profile]
    """One, or the indicators of a category."""

    way: str
    distance: float


def choose_levers(choices: Sequence[Sequence[Profile]], merit: Vector) -> list[DraftLever]:
    """Rank the choices by what they add to `merit`, which is the policy's score or else the label."""
    is_known = ~np.isnan(merit)
    columns = [it for choice in choices for it in choice]
    ranks = np.column_stack([_ranked(it.numbers, len(merit))[is_known] for it in columns])
    squares = ranks.T @ ranks + SHRINKAGE * len(ranks) * np.eye(len(columns))
    slopes = dict(zip(columns, np.linalg.solve(squares, ranks.T @ _ranked(merit[is_known])), strict=True))
    likely = [it for it in choices if not it[0].words & PAST_OR_GIVEN] or choices
    chosen = sorted(likely, key=lambda choice: -max(abs(slopes[it]) for it in choice))[:MOST_LEVERS]
    return [DraftLever(it, "down" if slopes[it[0]] < 0 else "up", _distance(it[0])) for it in chosen]


def _ranked(numbers: Vector | None, count: int = 0) -> Vector:
    """Give ranks with a mean of 0 and a deviation of 1. A gap gets the mean."""
    if numbers is None:
        return np.zeros(count)
    ranks = pl.Series(numbers, nan_to_null=True).rank().cast(pl.Float64).to_frame("rank")
    scaled = ranks.select((pl.all() - pl.all().mean()) / pl.all().std()).to_series()
    return scaled.fill_nan(0).fill_null(0).to_numpy()


def _distance(found: Profile) -> float:
    """Take one step among few values, and else a quarter of the interquartile range, to one digit."""
    if len(values := np.unique(found.known)) < 2:
        return 1
    if len(values) <= FEW_VALUES or found.levels:
        return plain(float(f"{np.median(np.diff(values)):.6g}"))
    spread = float(np.ptp(np.quantile(found.known, [0.25, 0.75])) or found.known.std())
    distance = round(spread / 4, -math.floor(math.log10(spread / 4)))
    return plain(max(distance, 1) if found.is_whole else distance)
