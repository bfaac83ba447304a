"""Checks on a setting's policies: signs that the figures computed from them deserve doubt."""

import math
from typing import Any

import polars as pl

from models.checks import Check, warning
from models.errors import listing
from models.frames import Mask, Matrix, Vector

LOWEST_AUC = 0.6
MOST_EXTRA_LOSS = 0.1
MOST_VARIANCE_IN_ONE_ROW = 0.5
RAREST_DECISION = 0.01

CHECKS = {
    "policy_exact": "Unmoved scores equal your model's own on the file's rows, and your score_column.",
    "policy_knows_cells": "No text or gap code in the file looks unknown to your model or card.",
    "policy_version": "Your model was saved by this release of scikit-learn, or has a score_column.",
    "own_threshold": "If your model decides at a threshold of its own, policy.threshold is the same.",
    "policy_direction": "A policy of your own scores the favourable outcome higher than the other.",
    "policy_decides": f"At least {RAREST_DECISION:.0%} of held-out rows are accepted, and as many rejected.",
    "policy_predicts": f"The policy's held-out AUC is at least {LOWEST_AUC}, where the rejected have labels.",
    "truth_fits": f"The log loss of h is at most {MOST_EXTRA_LOSS:.0%} above that of f.",
    "inputs_vary": "No numeric input is constant.",
    "no_ruling_outlier": "No row holds more than half of an input's variance.",
}


def labels_are_selective(is_accepted: Mask, is_labelled: Mask) -> bool:
    """Say whether most of the rejected lack a label. Without them, even a sound policy ranks weakly."""
    return bool((~is_accepted & ~is_labelled).sum() > (~is_accepted & is_labelled).sum())


def check_quality(f: dict[str, Any], h: dict[str, Any], is_selective: bool = False) -> list[Check]:
    """Check how well `f` and `h` predict, from their rows of `policy_quality`."""
    if f["auc"] is None:
        return [warning("policy_predicts", False, "the held-out rows are all of one class")]
    is_fit = h["log_loss"] <= f["log_loss"] * (1 + MOST_EXTRA_LOSS)
    losses = f"held-out log loss is {h['log_loss']:.3f} for h and {f['log_loss']:.3f} for f"
    fits = warning("truth_fits", is_fit, losses if is_fit else f"{losses}, so s2 rests on a poor model")
    auc = f"f has a held-out AUC of {f['auc']:.3f}; under {LOWEST_AUC} it is little better than chance"
    return [fits] if is_selective else [warning("policy_predicts", f["auc"] >= LOWEST_AUC, auc), fits]


def auc_with_error(scores: Vector, is_favourable: Mask) -> tuple[float, float]:
    """Give the area under the ROC curve, and its standard error if the scores say nothing."""
    from sklearn.metrics import roc_auc_score  # scikit-learn is slow to import

    if not (good := is_favourable.sum()) or not (bad := (~is_favourable).sum()):
        return 0.5, math.inf
    return float(roc_auc_score(is_favourable, scores)), math.sqrt((good + bad + 1) / (12 * good * bad))


def check_direction(labels: Mask, scores: Vector, high_is_good: bool, is_selective: bool) -> Check:
    """Refuse a policy that ranks the labels backwards. With selective labels, that must be beyond chance."""
    auc, error_by_chance = auc_with_error(scores, labels)
    is_forwards = auc >= 0.5 - (2 * error_by_chance if is_selective else 0)
    observed = f"with high_is_good = {str(high_is_good).lower()}, the policy's AUC is {auc:.3f}"
    advice = ", so it ranks the labels backwards. Correct policy.high_is_good or label.favourable"
    return Check("policy_direction", is_forwards, observed if is_forwards else observed + advice)


def check_decisions(is_accepted: Mask) -> Check:
    share = float(is_accepted.mean())
    decides = min(share, 1 - share) >= RAREST_DECISION
    advice = (
        "" if decides else ". Check its threshold, units and rules, or if it is fitted, set balanced = true"
    )
    return warning("policy_decides", decides, f"the policy accepts {share:.1%} of the held-out rows{advice}")


def check_inputs(inputs: Matrix, scaling: pl.DataFrame) -> list[Check]:
    """Check the standardised training rows. Effort is in deviations, which one row can decide."""
    numbers = scaling.with_columns(share=(inputs**2).max(axis=0) / len(inputs)).filter(
        pl.col("level_number").is_null()
    )
    if numbers.is_empty():
        return []
    constant = numbers.filter(share=0)["feature"]
    feature, share = numbers.sort("share", "feature").select("feature", "share").row(-1)
    is_spread = share <= MOST_VARIANCE_IN_ONE_ROW
    weight = f"one row holds {share:.1%} of the variance of {feature!r}"
    advice = "" if is_spread else ". If it is a code for a gap, clear it; if it is real, set capped = true"
    return [
        warning("inputs_vary", constant.is_empty(), f"constant inputs: {listing(constant) or 'none'}"),
        warning("no_ruling_outlier", is_spread, weight + advice),
    ]
