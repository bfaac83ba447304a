"""Fits the policy `f` and the truth `h` with scikit-learn, and measures both on the held-out rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from models.checks import Check
from models.errors import InputError
from models.frames import Mask, Matrix, Row
from models.policy import scorecard
from models.policy.network import Network
from models.policy.policy_checks import check_decisions, check_direction, check_inputs, check_quality
from models.policy.scaling import Scaling
from models.policy.truth import Truth
from models.policy.user_model import UserModel, make_scorer
from models.population import Population

HIDDEN_UNITS = (32, 16)
SMALL_DATA_ROWS = 10_000


@dataclass(frozen=True)
class Fit:
    scaling: Scaling
    networks: dict[str, Network]
    """`h`, and `f` if it is linear."""

    decision_rule: Row
    quality: list[Row]
    checks: list[Check]


def fit_policies(
    training: Population,
    held_out: Population,
    model: UserModel | None,
    seed: int,
    *,
    is_balanced: bool,
    is_capped: bool,
) -> Fit:
    """Fit `h` on labelled rows, and `f` too unless the user brings a model."""
    labels = training.people["is_favourable"].to_numpy()
    if min(labels.sum(), (~labels).sum()) < 2 or held_out.people.is_empty():
        raise InputError(
            f"with seed {seed}, too few rows of one outcome are left to train on, or none is held out. "
            "Add rows, or try another seed."
        )

    scaling = Scaling.fit(training, is_capped)
    inputs = scaling.standardise(scaling.cap(scaling.fill(training.values)))
    weights = compute_sample_weight("balanced", labels) if is_balanced else None
    networks = {"h": _fit_truth(inputs, labels, weights, seed)}
    if model is None:
        f = LogisticRegression(max_iter=1000).fit(inputs, labels, sample_weight=weights)
        networks["f"] = Network([np.vstack([f.intercept_, f.coef_.T])])
    elif model.policy.kind == "scorecard":
        networks["f"] = scorecard.as_network(model.policy, training.features, scaling.inputs)

    scorer = make_scorer(model, networks.get("f"), training.features, scaling)
    truth = Truth(networks["h"], scaling)
    scores, qualification = scorer(scorer.seen(held_out.values)), truth(truth.seen(held_out.values))
    predictions = {"f": (scores, scorer.accepts(scores)), "h": (qualification, qualification >= 0.5)}
    quality = [
        {"policy": name, "seed": seed, "training_rows": len(labels)}
        | _quality(held_out.people["is_favourable"], *predicted, is_balanced)
        for name, predicted in predictions.items()
    ]
    checks = [
        *check_quality(*quality),
        check_decisions(scorer.accepts(scores)),
        *check_inputs(inputs, scaling.inputs),
    ]
    rule = {"policy_kind": "fitted", "threshold": scorer.threshold, "source": None, "policy_digest": None}
    if model:
        on_training = scorer(scorer.seen(training.values))
        checks.append(check_direction(roc_auc_score(labels, on_training), model.policy.high_is_good))
        rule |= {"policy_kind": model.policy.kind, "source": model.source}
        rule["policy_digest"] = model.digest_with(on_training)
    return Fit(scaling, networks, rule, quality, checks)


def _fit_truth(inputs: Matrix, labels: Matrix, weights: Matrix | None, seed: int) -> Network:
    h = MLPClassifier(HIDDEN_UNITS, early_stopping=True, random_state=seed, **_pace(len(inputs)))
    with threadpool_limits(1):  # a second thread only spins on matrices this small
        h.fit(inputs, labels, sample_weight=weights)
    return Network([np.vstack(layer) for layer in zip(h.intercepts_, h.coefs_, strict=True)])


def _pace(rows: int) -> dict[str, float]:
    """Choose smaller batches and larger steps for small data.

    Early stopping counts epochs, so there the default pace stops a network that has learnt little. Its flat
    scores would pass for a finding that improvement is mostly gaming.
    """
    return {} if rows >= SMALL_DATA_ROWS else {"batch_size": max(rows // 50, 4), "learning_rate_init": 0.003}


def _quality(labels: pl.Series, scores: Matrix, is_accepted: Mask, is_balanced: bool) -> dict[str, object]:
    weights = compute_sample_weight("balanced", labels) if is_balanced else None
    return {
        "held_out_rows": len(labels),
        "auc": roc_auc_score(labels, scores) if labels.n_unique() == 2 else None,
        "accuracy": accuracy_score(labels, is_accepted),
        "log_loss": log_loss(labels, scores, sample_weight=weights, labels=[False, True]),
    }
