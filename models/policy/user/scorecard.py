"""Restates a scorecard as a logistic regression on standardised inputs, as a linear `f` is stored."""

import math
from typing import Any

import numpy as np
import polars as pl

from models.errors import InputError, listing, suggestion
from models.policy.network import Network
from models.spelling import canonical
from models.study.policy import PolicyKeys


def as_network(card: PolicyKeys, features: pl.DataFrame, scaling: pl.DataFrame) -> Network:
    intercept = card.intercept or 0.0
    slopes: dict[tuple[str, int | None], float] = {}
    inputs = set(features["feature"])
    for feature in features.rows(named=True):
        name = feature["source_column"] if feature["role"] == "group" else feature["feature"]
        stated = (card.coefficients or {}).get(name)
        if stated is None or (feature["role"] == "group" and name in inputs - {"group"}):
            continue
        if not isinstance(stated, dict) and not feature["is_categorical"]:
            slopes[feature["feature"], None] = stated
            continue
        base, *others = _by_level(name, stated, feature)
        intercept += base
        for level, points in enumerate(others, start=1):
            slopes[feature["feature"], level if feature["is_categorical"] else None] = points - base

    raw = np.array([slopes.get(key, 0.0) for key in scaling.select("feature", "level_number").rows()])
    layer = np.array([intercept + raw @ scaling["mean"].to_numpy(), *(raw * scaling["deviation"].to_numpy())])
    if card.points_to_double_odds:
        layer[0] -= card.threshold
        layer *= math.log(2) / card.points_to_double_odds
    return Network([layer[:, None] * (1 if card.high_is_good else -1)])


def _by_level(name: str, stated: float | dict[str, float], feature: dict[str, Any]) -> list[float]:
    """List each level's points. One that the scorecard leaves out gets 0, as a base category does."""
    place, levels = f"policy.coefficients.{name}", feature["levels"] or []
    if not isinstance(stated, dict):
        raise InputError(f"{place}: give a number for each of its values, which are {listing(levels)}.")
    if not feature["is_categorical"] and len(levels) != 2:
        raise InputError(f"{place}: give one number, for each unit or level. It is not categorical.")
    given = {canonical(level): points for level, points in stated.items()}
    keys = [
        {canonical(level), canonical(written)}
        for level, written in zip(levels, feature["spellings"], strict=True)
    ]
    unlisted = [level for level, either in zip(levels, keys, strict=True) if not either & given.keys()]
    unknown = [level for level in stated if canonical(level) not in set().union(*keys)]
    if unknown and unlisted:
        raise InputError(f"{place}: the data has no {unknown[0]!r}. {suggestion(unknown[0], unlisted)}")
    return [next((given[key] for key in sorted(either) if key in given), 0.0) for either in keys]
