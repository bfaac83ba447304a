"""Puts scores on the baseline's scale, as their distance from the threshold in hundredths of its people."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from models.frames import Places, Vector
from models.people.people import quantile
from models.policy.policy import TIE, Decision

BINS = np.arange(-100, 100)
"""Bin 0 starts at the threshold, and the rejected are in those under it."""

NO_BIN = -1000
"""For whoever fails a rule, to whom the threshold is nothing."""


@dataclass(frozen=True)
class Percentiles:
    tops: Vector
    """The highest score of each of `BINS`. People with equal scores share a bin, so some may be empty."""

    @classmethod
    def of(cls, baseline: Decision, weights: Vector) -> Self:
        scores, weights = baseline.scores[baseline.meets_rules], weights[baseline.meets_rules]
        if not len(scores):
            return cls(np.ones(len(BINS)))
        rejected = np.average(~baseline.is_accepted[baseline.meets_rules], weights=weights)
        shares = rejected + (BINS + 1) / 100 - 1e-9
        tops = quantile(scores, weights, shares.clip(0, 1))
        return cls(np.select([shares <= 0, shares >= 1], [-1, 1], tops))

    def bins(self, decision: Decision) -> Places:
        found = BINS[np.searchsorted(self.tops[:-1] + TIE, decision.scores)]
        found = np.where(decision.is_accepted, np.maximum(found, 0), np.minimum(found, -1))
        return np.where(decision.meets_rules, found, NO_BIN)

    def shares(self, decision: Decision, weights: Vector) -> pl.DataFrame:
        """Give the share in each bin, of those who meet the rules."""
        bins = self.bins(decision)
        counts = np.bincount(bins[bins != NO_BIN] - BINS[0], weights[bins != NO_BIN], len(BINS))
        return pl.DataFrame({"score_bin": BINS, "bin_share": counts / (counts.sum() or 1), "top": self.tops})
