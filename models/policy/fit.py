"""Sets up the policy `f` and the truth `h`, and measures both on the held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight

from models.checks import Check
from models.errors import InputError
from models.frames import Mask, Matrix, Row
from models.policy import scorecard
from models.policy.network import Network
from models.policy.policy_checks import (
    check_decisions,
    check_direction,
    check_inputs,
    check_quality,
    labels_are_selective,
)
from models.policy.scaling import Scaling
from models.policy.scorer import Scorer
from models.policy.scorer_kinds import make_scorer
from models.policy.training import Trained, TrainingSet, why_no_network
from models.policy.truth import Truth
from models.policy.user_model import UserPolicy
from models.population import Population


@dataclass(frozen=True)
class Fit:
    scaling: Scaling
    networks: dict[str, Network]
    """`h`, and `f` if it is linear."""

    decision_rule: Row
    quality: list[Row]
    model_inputs: list[Row]
    checks: list[Check]


def fit_policies(
    training: Population,
    rows: TrainingSet,
    held_out: Population,
    user: UserPolicy | None,
    train: Callable[[TrainingSet], Trained],
    *,
    keeps_gaps: bool,
) -> Fit:
    """Fit `h` on the training rows, and `f` too unless the user brings a policy."""
    scaling, labelled = rows.scaling, held_out.labelled
    if labelled.people.is_empty():
        raise InputError(
            f"with seed {rows.seed}, no row with a label is held out. Add rows, or try another seed."
        )

    # A user's policy is tried first, since a mistake in it shows at once.
    linear = _as_network(user, scaling) if user else (trained := train(rows)).regression
    model, file = (user.model, user.file) if user else (None, None)
    scorer = make_scorer(model, linear, file, {}, scaling, keeps_gaps)
    checks, model_inputs = _try(scorer, user) if user else ([], [])

    trained = train(rows) if user else trained
    truth = Truth(trained.truth, scaling)
    on_held_out = scorer(scorer.seen(held_out))
    scores, qualification = on_held_out[held_out.is_labelled], truth(truth.seen(labelled))
    predictions = {"f": (scores, scorer.accepts(scores)), "h": (qualification, qualification >= 0.5)}
    quality = [
        {"policy": name, "seed": rows.seed, "training_rows": len(rows.labels)}
        | _quality(labelled.people["is_favourable"], *predicted, rows.is_balanced)
        for name, predicted in predictions.items()
    ]
    is_accepted = scorer.accepts(on_held_out)
    is_selective = labels_are_selective(is_accepted, held_out.is_labelled)
    checks += [
        *check_quality(quality[0], quality[1], is_selective),
        check_decisions(is_accepted),
        *check_inputs(scaling.standardise(truth.seen(training)), scaling.inputs),
    ]
    rule: Row = {
        "policy_kind": "fitted",
        "threshold": scorer.threshold,
        "accepts_if": scorer.rule,
        "qualified_from": 0.5,
        "why_truth_is_linear": why_no_network(rows, trained),
    }
    if model:
        on_training = scorer(scorer.seen(training))
        on_labelled = on_training[training.is_labelled]
        checks.append(check_direction(rows.labels, on_labelled, model.policy.high_is_good, is_selective))
        accepted = int(scorer.accepts(on_training).sum())
        rule |= {
            "policy_kind": model.policy.kind,
            "source": model.source,
            "policy_digest": model.digest_with(on_labelled),
            "threshold_points": model.policy.threshold if scorer.is_in_points else None,
            "qualified_from": _reached_by(accepted, truth(truth.seen(training))),
        }
    networks = {"h": truth.network} | ({"f": linear} if linear else {})
    return Fit(scaling, networks, rule, quality, model_inputs, checks)


def try_challenger(
    user: UserPolicy, scaling: Scaling, keeps_gaps: bool
) -> tuple[Scorer, list[Check], list[Row]]:
    """Make the scorer of a further policy, with its checks and what trying it showed of each input."""
    scorer = make_scorer(user.model, _as_network(user, scaling), user.file, {}, scaling, keeps_gaps)
    # The file's own scores are those of the setting's policy.
    people = user.records.people.with_columns(file_score=pl.lit(None, pl.Float64))
    checks, model_inputs = _try(scorer, replace(user, records=replace(user.records, people=people)))
    scores, is_labelled = scorer(scorer.seen(user.records)), user.records.is_labelled
    direction = check_direction(
        people["is_favourable"].drop_nulls().to_numpy(),
        scores[is_labelled],
        user.model.policy.high_is_good,
        labels_are_selective(scorer.accepts(scores), is_labelled),
    )
    return scorer, [*checks, direction], model_inputs


def _as_network(user: UserPolicy, scaling: Scaling) -> Network | None:
    policy = user.model.policy
    return (
        scorecard.as_network(policy, user.records.features, scaling.inputs)
        if policy.kind == "scorecard"
        else None
    )


def _try(scorer: Scorer, user: UserPolicy) -> tuple[list[Check], list[Row]]:
    from models.policy.user_trial import try_policy  # pandas is slow to import

    return try_policy(scorer, user.records, user.cells)


def _reached_by(count: int, values: Matrix) -> float:
    """Find the highest value that so many of these reach."""
    return float(np.sort(values)[-count]) if count else 1.0


def _quality(labels: pl.Series, scores: Matrix, is_accepted: Mask, is_balanced: bool) -> dict[str, object]:
    weights = compute_sample_weight("balanced", labels) if is_balanced else None
    return {
        "held_out_rows": len(labels),
        "auc": roc_auc_score(labels, scores) if labels.n_unique() == 2 else None,
        "accuracy": accuracy_score(labels, is_accepted),
        "log_loss": log_loss(labels, scores, sample_weight=weights, labels=[False, True]),
    }
