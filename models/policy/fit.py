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
from models.policy.policy_checks import check_decisions, check_direction, check_inputs, check_quality
from models.policy.scaling import Scaling
from models.policy.scorer import Scorer
from models.policy.scorer_kinds import make_scorer
from models.policy.training import Trained, TrainingSet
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
    scaling, inputs, labels, seed, is_balanced = (
        rows.scaling,
        rows.inputs,
        rows.labels,
        rows.seed,
        rows.is_balanced,
    )
    if held_out.people.is_empty():
        raise InputError(f"with seed {seed}, no row with a label is held out. Add rows, or try another seed.")

    # A user's policy is tried first, since a mistake in it shows at once.
    linear = _as_network(user, scaling) if user else (trained := train(rows)).regression
    model, file = (user.model, user.file) if user else (None, None)
    scorer = make_scorer(model, linear, file, {}, scaling, keeps_gaps)
    checks, model_inputs = _try(scorer, user) if user else ([], [])

    truth = Truth((train(rows) if user else trained).truth, scaling)
    scores, qualification = scorer(scorer.seen(held_out)), truth(truth.seen(held_out))
    predictions = {"f": (scores, scorer.accepts(scores)), "h": (qualification, qualification >= 0.5)}
    quality = [
        {"policy": name, "seed": seed, "training_rows": len(labels)}
        | _quality(held_out.people["is_favourable"], *predicted, is_balanced)
        for name, predicted in predictions.items()
    ]
    checks += [
        *check_quality(*quality),
        check_decisions(scorer.accepts(scores)),
        *check_inputs(inputs, scaling.inputs),
    ]
    rule: Row = {"policy_kind": "fitted", "threshold": scorer.threshold, "qualified_from": 0.5}
    if model:
        on_training = scorer(scorer.seen(training))
        checks.append(check_direction(roc_auc_score(labels, on_training), model.policy.high_is_good))
        rule |= {
            "policy_kind": model.policy.kind,
            "source": model.source,
            "policy_digest": model.digest_with(on_training),
            "threshold_points": model.policy.threshold if scorer.is_in_points else None,
            "qualified_from": _reached_by(int(scorer.accepts(on_training).sum()), truth.network(inputs)),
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
    labelled = user.records.take(people["is_favourable"].is_not_null().to_numpy())
    auc = roc_auc_score(labelled.people["is_favourable"], scorer(scorer.seen(labelled)))
    return scorer, [*checks, check_direction(auc, user.model.policy.high_is_good)], model_inputs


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
