"""Sets up the policy `f` and the truth `h`, and measures both on the held-out rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

from models.checks import Check
from models.digests import digest
from models.errors import InputError
from models.frames import Frames, Mask, Row, Vector
from models.people.formulas import BoundFormula
from models.people.people import People
from models.policy.network import Network
from models.policy.policy import Policy
from models.policy.policy_checks import (
    check_decisions,
    check_direction,
    check_inputs,
    check_quality,
    labels_are_selective,
)
from models.policy.scaling import Scaling
from models.policy.scorer import Usage
from models.policy.scorer_kinds import make_scorer
from models.policy.training import Trained, TrainingSet, why_no_network
from models.policy.truth import Truth
from models.policy.user import scorecard
from models.policy.user.proof import try_policy
from models.policy.user.user_model import UserPolicy


def fit_policies(
    training: People,
    rows: TrainingSet,
    held_out: People,
    user: UserPolicy | None,
    rules: Mapping[str, BoundFormula],
    train: Callable[[TrainingSet], Trained],
    keeps_gaps: bool,
    threshold: float | None,
) -> Frames:
    """Fit `h` on the training rows, and `f` too unless the user brings a policy."""
    scaling, labelled = rows.scaling, held_out.labelled
    if labelled.records.is_empty():
        raise InputError(
            f"with seed {rows.seed}, no row with a label is held out. Add rows, or try another seed."
        )

    # A user's policy is tried first, since a mistake in it shows at once.
    linear = _as_network(user, scaling) if user else (trained := train(rows)).regression
    model, file = (user.model, user.file) if user else (None, None)
    scorer = make_scorer(model, linear, file, Usage(), scaling, keeps_gaps)
    checks, model_inputs = try_policy(scorer, user) if user else ([], [])

    trained = train(rows) if user else trained
    truth = Truth(trained.truth, scaling)
    policy = replace(Policy.of(scorer, threshold), rules=rules)
    decided, qualification = policy.decide(held_out.columns), truth(labelled.columns)
    scores, is_accepted = decided.scores[held_out.is_labelled], decided.is_accepted
    predictions = {
        "f": (scores, is_accepted[held_out.is_labelled]),
        "h": (qualification, qualification >= 0.5),
    }
    quality = [
        {"policy": name, "seed": rows.seed, "training_rows": len(rows.labels)}
        | _quality(labelled, *predicted, rows.is_balanced)
        for name, predicted in predictions.items()
    ]
    is_selective = labels_are_selective(is_accepted, held_out.is_labelled)
    checks += [
        *check_quality(quality[0], quality[1], is_selective),
        check_decisions(is_accepted),
        *check_inputs(scaling.standardise(training.columns), scaling.inputs),
    ]
    rule: Row = {
        "policy_kind": "fitted",
        "threshold": policy.threshold,
        "accepts_if": policy.accepts_if,
        "policy_digest": digest(linear.layers[0].round(9).tolist()) if linear else None,
        "qualified_from": 0.5,
        "why_truth_is_linear": why_no_network(rows, trained),
    }
    if model:
        on_training = policy.decide(training.columns)
        on_labelled = on_training.scores[training.is_labelled]
        checks.append(check_direction(rows.labels, on_labelled, model.policy.high_is_good, is_selective))
        rule |= {
            "policy_kind": model.policy.kind,
            "source": model.source,
            "source_sha256": model.sha256,
            "policy_digest": model.digest_with(on_labelled),
            "threshold_points": model.policy.threshold if scorer.is_in_points else None,
            "qualified_from": _reached_by(on_training.is_accepted, truth(training.columns), training.weights),
        }
    networks = {"h": truth.network} | ({"f": linear} if linear else {})
    return {
        "policy_scaling": scaling.inputs,
        "policy_parameters": pl.concat(each.to_frame(name) for name, each in networks.items()),
        "decision_rules": pl.DataFrame([rule]),
        "model_inputs": pl.DataFrame(model_inputs, infer_schema_length=None),
        "policy_quality": pl.DataFrame(quality),
        "policy_checks": pl.DataFrame(checks),
    }


def try_challenger(
    name: str, user: UserPolicy, scaling: Scaling, keeps_gaps: bool
) -> tuple[Policy, list[Check], list[Row]]:
    """Make a further policy, with its checks and what trying it showed of each input."""
    # The file's own scores are those of the setting's policy.
    records = user.people.records.with_columns(file_score=pl.lit(None, pl.Float64))
    try:
        scorer = make_scorer(user.model, _as_network(user, scaling), user.file, Usage(), scaling, keeps_gaps)
        checks, model_inputs = try_policy(scorer, replace(user, people=replace(user.people, records=records)))
        decided, is_labelled = Policy.of(scorer).decide(user.people.columns), user.people.is_labelled
    except InputError as error:
        raise InputError(f"challengers.{name}: {error}") from error
    direction = check_direction(
        records["is_favourable"].drop_nulls().to_numpy(),
        decided.scores[is_labelled],
        user.model.policy.high_is_good,
        labels_are_selective(decided.is_accepted, is_labelled),
    )
    return Policy.of(scorer), [*checks, direction], model_inputs


def _as_network(user: UserPolicy, scaling: Scaling) -> Network | None:
    policy = user.model.policy
    return (
        scorecard.as_network(policy, user.people.features, scaling.inputs)
        if policy.kind == "scorecard"
        else None
    )


def _reached_by(is_accepted: Mask, values: Vector, weights: Vector) -> float:
    """Find the highest value that as many people reach as are accepted."""
    order = np.argsort(-values)
    place = np.searchsorted(weights[order].cumsum(), weights[is_accepted].sum() * (1 - 1e-12))
    return float(values[order][min(place, len(values) - 1)]) if is_accepted.any() else 1.0


def _quality(people: People, scores: Vector, is_accepted: Mask, is_balanced: bool) -> dict[str, object]:
    labels, weights = people.records["is_favourable"].to_numpy(), people.weights
    share = np.average(labels, weights=weights) if is_balanced else 0.5
    as_trained = weights / np.where(labels, share, 1 - share)
    return {
        "held_out_rows": len(labels),
        "auc": roc_auc_score(labels, scores, sample_weight=weights) if len(set(labels)) == 2 else None,
        "accuracy": accuracy_score(labels, is_accepted, sample_weight=weights),
        "log_loss": log_loss(labels, scores, sample_weight=as_trained, labels=[False, True]),
    }
