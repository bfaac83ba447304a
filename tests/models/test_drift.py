import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

from models.drift import check_features, check_metrics, distributions


def of(values, levels=None):
    features = pl.DataFrame({"feature": "x", "is_categorical": bool(levels), "levels": [levels]})
    return distributions(features, lambda _: pl.Series(values))


def test_a_numbers_drift_is_scipys_kolmogorov_smirnov_distance():
    first, second = np.random.default_rng(0).normal(size=(2, 5000))
    assert check_features(of(first), of(second)).passed
    [moved] = json.loads(check_features(of(first), of(second + 0.5)).failing_rows)
    assert moved["distance"] == pytest.approx(stats.ks_2samp(first, second + 0.5).statistic, abs=0.01)


def test_categories_are_compared_by_name():
    assert check_features(of([0, 1, 1, 1], ["a", "b"]), of([1, 0, 0, 0], ["b", "a"])).passed
    [moved] = json.loads(check_features(of([0, 1], ["a", "b"]), of([0, 1], ["a", "c"])).failing_rows)
    assert moved["distance"] == 0.5


@pytest.mark.parametrize(
    ("after", "margin", "passed"),
    [(0.25, 0.01, False), (0.15, 0.01, False), (0.25, 0.04, True), (0.215, 0.001, True)],
    ids=["rose", "fell", "within the margins", "under a tenth"],
)
def test_a_metric_drifts_when_the_change_is_both_sure_and_sizeable(after, margin, passed):
    def rows(estimate):
        return [
            {
                "responder": "r",
                "metric": "m",
                "group_name": None,
                "estimate": estimate,
                "ci_high": estimate + margin,
            }
        ]

    assert check_metrics(rows(0.2), rows(after)).passed == passed
