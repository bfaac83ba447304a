import numpy as np
import pytest
import statsmodels.api as sm

from models.monitoring.contrast import Contrast, Tally

PLACE = np.linspace(-1, 1, 12)
SMOOTH, STEP = np.column_stack([PLACE**0, PLACE, PLACE**2]), 1.0 * (PLACE > 0)


@pytest.mark.parametrize("seed", range(5))
def test_z_and_the_odds_ratio_are_those_of_statsmodels(seed):
    random = np.random.default_rng(seed)
    baseline, period = random.poisson(40, 12), random.poisson(10 * np.exp(PLACE + (seed - 2) * STEP / 2))
    without, whole = (
        sm.GLM(np.column_stack([period, baseline]), design, sm.families.Binomial()).fit()
        for design in (SMOOTH, np.column_stack([SMOOTH, STEP]))
    )
    found = Contrast(SMOOTH, {"step": STEP}).test(Tally(1.0 * baseline), Tally(1.0 * period))
    assert found["odds_ratio"] == pytest.approx(np.exp(whole.params[-1]), rel=1e-4)
    assert found["z"] == pytest.approx(
        np.sign(whole.params[-1]) * np.sqrt(without.deviance - whole.deviance), abs=1e-4
    )


def test_the_adoption_that_was_planted_explains_the_step():
    baseline = Tally(np.full(12, 5_000.0), {"movers": np.r_[[0] * 4, -5_000, -5_000, 10_000, [0] * 5]})
    period = Tally(baseline.counts + 0.3 * baseline.changes["movers"])
    found = Contrast(SMOOTH, {"step": STEP}).explain(baseline, period, "movers")
    assert found["explaining_adoption"] == pytest.approx(0.3, abs=0.002)
    assert 0.25 < found["ci_low"] < 0.3 < found["ci_high"] < 0.35


def test_a_responder_that_moves_nobody_can_be_neither_seen_nor_blamed():
    contrast, still = Contrast(SMOOTH, {"step": STEP}), Tally(np.full(12, 500.0), {"idle": np.zeros(12)})
    assert contrast.detectable(still, still, "idle") is None
    assert contrast.explain(still, Tally(500 + 500 * STEP), "idle") == {}
