"""Warnings that a setting's data or results have moved since the run that last published it."""

from collections import Counter
from collections.abc import Callable
from math import hypot
from typing import Any

import numpy as np
import polars as pl

from models.checks import Check, warning
from models.frames import Row

QUANTILES = (np.arange(200) + 0.5) / 200
FEATURE_DISTANCE = 0.1
METRIC_SHARE, METRIC_FLOOR = 0.1, 0.002

CHECKS = {
    "feature_drift": f"No feature's distribution has moved by more than {FEATURE_DISTANCE}.",
    "metric_drift": f"No headline metric has moved by more than its margin of error and {METRIC_SHARE:.0%}.",
}

Distributions = dict[str, Any]
"""By feature: a list of quantiles, or for a category each level's share."""


def distributions(features: pl.DataFrame, values_of: Callable[[str], pl.Series]) -> Distributions:
    found: Distributions = {}
    for feature in features.rows(named=True):
        values = values_of(feature["feature"]).drop_nulls().to_numpy()
        if feature["is_categorical"]:
            shares = np.bincount(values.astype(int), minlength=len(feature["levels"])) / len(values)
            found[feature["feature"]] = dict(zip(feature["levels"], shares.tolist(), strict=True))
        else:
            found[feature["feature"]] = np.quantile(values, QUANTILES, method="inverted_cdf").tolist()
    return found


def check_features(before: Distributions, after: Distributions) -> Check:
    shared = sorted(before.keys() & after.keys())
    rows: list[Row] = [{"feature": name, "distance": _distance(before[name], after[name])} for name in shared]
    rows.sort(key=lambda row: -row["distance"])
    moved = [row for row in rows if row["distance"] > FEATURE_DISTANCE]
    observed = (
        f"{rows[0]['feature']!r} moved most, by {rows[0]['distance']:.3f}; the limit is {FEATURE_DISTANCE}"
    )
    return warning("feature_drift", not moved, observed, moved)


def check_metrics(before: list[Row], after: list[Row]) -> Check:
    def by_name(rows: list[Row]) -> dict[tuple[str, ...], Row]:
        known = [row for row in rows if row["ci_high"] is not None]
        return {(row["responder"], row["metric"], row["group_name"] or ""): row for row in known}

    old, new = by_name(before), by_name(after)
    moved = []
    for name in (shared := sorted(old.keys() & new.keys())):
        was, now = old[name]["estimate"], new[name]["estimate"]
        margin = hypot(old[name]["ci_high"] - was, new[name]["ci_high"] - now)
        if abs(now - was) > max(margin, METRIC_SHARE * abs(was), METRIC_FLOOR):
            moved.append({"responder": name[0], "metric": name[1], "before": was, "after": now})
    observed = f"{len(moved)} of {len(shared)} metrics moved since the last run"
    if moved:
        moved.sort(key=lambda row: -abs(row["after"] - row["before"]))
        observed += "; most, {metric} of {responder}, from {before:.3f} to {after:.3f}".format(**moved[0])
    return warning("metric_drift", not moved, observed, moved)


def _distance(before: Any, after: Any) -> float:
    """Measure total variation for a category, and the Kolmogorov–Smirnov distance for a number."""
    if isinstance(before, dict) != isinstance(after, dict):
        return 1.0
    if isinstance(before, dict):
        return float((Counter(before) - Counter(after)).total())
    below = [np.searchsorted(quantiles, before + after, side="right") for quantiles in (before, after)]
    return float(np.abs(below[0] - below[1]).max() / len(QUANTILES))
