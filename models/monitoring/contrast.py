"""The test behind both gaming signals: a logistic regression that tells a period from the baseline.

People are counted in cells. Smooth terms absorb ordinary drift, and one further term is the sign of gaming.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from models.frames import Matrix, Row, Vector

ALARM_Z = 2.58
FOUR_IN_FIVE_Z, INTERVAL_Z = 0.84, 1.96
ADOPTIONS = np.linspace(0, 1, 61) ** 2
"""The adoptions at which responses are planted. Any between them is interpolated."""

ITERATIONS, RIDGE = 12, 1e-6


@dataclass(frozen=True)
class Tally:
    """People by cell, scaled to as many independent ones as they are worth."""

    counts: Vector
    changes: Mapping[str, Vector] = field(default_factory=dict)
    """By responder, what each cell would gain if all who would adopt it did."""

    def planted(self, responder: str) -> Matrix:
        """Give the counts to expect at each of `ADOPTIONS`."""
        return np.maximum(self.counts + ADOPTIONS[:, None] * self.changes[responder], 0)


@dataclass(frozen=True)
class Fit:
    """Each array has an entry for each pair of counts that was fitted."""

    deviance: Vector
    last_coefficient: Vector

    @classmethod
    def of(cls, design: Matrix, baseline: Matrix, period: Matrix) -> Self:
        """Fit by reweighted least squares. A library's fit for each planted adoption would take seconds."""
        baseline, period = np.broadcast_arrays(*np.atleast_2d(baseline, period))
        totals = baseline + period
        logits = np.log((period + 0.5) / (baseline + 0.5))
        for _ in range(ITERATIONS):
            shares = 1 / (1 + np.exp(-logits))
            weights = totals * shares * (1 - shares)
            curvature = (design.T * weights[:, None, :]) @ design + RIDGE * np.eye(design.shape[1])
            targets = (weights * logits + period - totals * shares) @ design
            coefficients = np.linalg.solve(curvature, targets[..., None])[..., 0]
            logits = (coefficients @ design.T).clip(-30, 30)
        losses = period * np.logaddexp(0, -logits) + baseline * np.logaddexp(0, logits)
        own = [it * np.log(np.where(it > 0, it, 1)) for it in (period, baseline, totals)]
        return cls(2 * (losses + own[0] + own[1] - own[2]).sum(axis=1), coefficients[:, -1].astype(float))


@dataclass(frozen=True)
class Contrast:
    smooth: Matrix
    """A row for each cell, and a column for each term of ordinary drift."""

    signs: Mapping[str, Vector]
    """Each is tested alone. The first is the step between the rejected and the accepted."""

    def test(self, baseline: Tally, period: Tally) -> Row:
        """Give the strongest sign's `shape`, `z` and `odds_ratio`, or nothing if either side has nobody."""
        if not (baseline.counts.any() and period.counts.any()):
            return {}
        scores, coefficients = self._scores(baseline.counts, period.counts)
        best = int(scores.argmax())
        return {
            "shape": [*self.signs][best],
            "z": scores[best, 0],
            "odds_ratio": np.exp(coefficients[best, 0]),
            "is_alarm": bool(scores[best, 0] > ALARM_Z),
        }

    def detectable(self, baseline: Tally, period: Tally, responder: str) -> float | None:
        """Find the adoption that would be caught four times in five, by planting it in the period.

        It goes by the rise in z, since the period's own z is luck that would not come again.
        """
        scores = self._scores(baseline.counts, period.planted(responder))[0]
        return _first_reaching((scores - scores[:, :1]).max(axis=0), ALARM_Z + FOUR_IN_FIVE_Z)

    def explain(self, baseline: Tally, period: Tally, responder: str) -> Row:
        """Find the adoption that, planted in the baseline, leaves no step, with its interval and `misfit`.

        It gives nothing if even everyone's adopting would leave a clear one.
        """
        planted = baseline.planted(responder)
        excess = -self._scores(planted, period.counts)[0][0]
        low, middle, high = (_first_reaching(excess, z) for z in (-INTERVAL_Z, 0, INTERVAL_Z))
        if low is None:
            return {}
        adoption = 1.0 if middle is None else middle
        misfit = np.interp(adoption, ADOPTIONS, Fit.of(self.smooth, planted, period.counts).deviance)
        return {
            "explaining_adoption": adoption,
            "ci_low": low,
            "ci_high": 1.0 if high is None else high,
            "misfit": misfit,
        }

    def _scores(self, baseline: Matrix, period: Matrix) -> tuple[Matrix, Matrix]:
        """Give each sign's z and coefficient. The z is the signed root of the likelihood ratio.

        Unlike a coefficient over its error, that stays right where a cell is nearly empty.
        """
        without = Fit.of(self.smooth, baseline, period)
        fits = [Fit.of(np.column_stack([self.smooth, it]), baseline, period) for it in self.signs.values()]
        coefficients = np.array([it.last_coefficient for it in fits])
        gains = np.maximum(without.deviance - np.array([it.deviance for it in fits]), 0)
        return np.sign(coefficients) * np.sqrt(gains), coefficients


def _first_reaching(values: Vector, level: float) -> float | None:
    if not (values >= level).any():
        return None
    if not (place := int(np.argmax(values >= level))):
        return 0.0
    return float(np.interp(level, values[place - 1 : place + 1], ADOPTIONS[place - 1 : place + 1]))
