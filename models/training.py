"""Fits the policy `f` and the truth `h` with scikit-learn."""

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from models.errors import InputError
from models.frames import Frames, Matrix
from models.policies import Network, encode, standardise
from models.policy_checks import check_inputs, check_quality
from models.population import feature_names, record_values, split

CAP_QUANTILE = 0.99
HIDDEN_UNITS = (32, 16)
SMALL_DATA_ROWS = 10_000


def fit_policies(tables: Frames, seed: int) -> Frames:
    setting = tables["settings"].row(0, named=True)
    training, held_out = split(tables["records"], seed)
    labels = training["is_favourable"].to_numpy()
    if min(labels.sum(), (~labels).sum()) < 2 or held_out.is_empty():
        raise InputError(
            f"{setting['setting']}: with seed {seed}, too few rows of one outcome are left to train on, "
            "or none is held out. Add rows, or try another seed."
        )

    values = record_values(tables, training)
    scaling = fit_scaling(values, tables, setting["is_capped"])
    inputs = standardise(values, feature_names(tables), scaling)
    held_out_inputs = standardise(record_values(tables, held_out), feature_names(tables), scaling)
    weights = compute_sample_weight("balanced", labels) if setting["is_balanced"] else None
    f = LogisticRegression(max_iter=1000).fit(inputs, labels, sample_weight=weights)
    h = MLPClassifier(HIDDEN_UNITS, early_stopping=True, random_state=seed, **_pace(len(inputs)))
    with threadpool_limits(1):  # a second thread only spins on matrices this small
        h.fit(inputs, labels, sample_weight=weights)
    networks = {
        "f": Network([np.vstack([f.intercept_, f.coef_.T])]),
        "h": Network([np.vstack(layer) for layer in zip(h.intercepts_, h.coefs_, strict=True)]),
    }
    quality = [
        {"policy": name, "seed": seed, "training_rows": training.height}
        | _quality(held_out["is_favourable"], network(held_out_inputs), setting["is_balanced"])
        for name, network in networks.items()
    ]
    return {
        "policy_scaling": scaling,
        "policy_parameters": pl.concat(network.to_frame(name) for name, network in networks.items()),
        "policy_quality": pl.DataFrame(quality),
        "policy_checks": pl.DataFrame([*check_quality(*quality), *check_inputs(inputs, scaling)]),
    }


def fit_scaling(values: Matrix, tables: Frames, is_capped: bool) -> pl.DataFrame:
    """One model input for each number, and one for each level of a category but its first."""
    rows: list[tuple[str, int | None, float | None]] = []
    for column, feature in enumerate(tables["features"].sort("feature").rows(named=True)):
        if feature["is_categorical"]:
            rows += [(feature["feature"], level, None) for level in range(1, len(feature["levels"]))]
        else:
            cap = float(np.quantile(values[:, column], CAP_QUANTILE)) if is_capped else None
            rows.append((feature["feature"], None, cap))
    schema = {"feature": pl.String, "level_number": pl.Int64, "cap": pl.Float64}
    inputs = pl.DataFrame(rows, schema, orient="row").with_row_index("input_number", offset=1)

    encoded = encode(values, feature_names(tables), inputs)
    # A constant input must standardise to exactly 0, which rounding in its mean would spoil.
    is_constant = np.ptp(encoded, axis=0) == 0
    return inputs.with_columns(
        mean=np.where(is_constant, encoded[0], encoded.mean(axis=0)),
        deviation=np.where(is_constant, 1.0, encoded.std(axis=0)),
    )


def _pace(rows: int) -> dict[str, float]:
    """Early stopping counts epochs. On small data the default pace stops a network that has learnt little,
    whose flat scores would pass for a finding that improvement is mostly gaming.
    """
    return {} if rows >= SMALL_DATA_ROWS else {"batch_size": max(rows // 50, 4), "learning_rate_init": 0.003}


def _quality(labels: pl.Series, scores: Matrix, is_balanced: bool) -> dict[str, object]:
    weights = compute_sample_weight("balanced", labels) if is_balanced else None
    return {
        "held_out_rows": len(labels),
        "auc": roc_auc_score(labels, scores) if labels.n_unique() == 2 else None,
        "accuracy": accuracy_score(labels, scores >= 0.5),
        "log_loss": log_loss(labels, scores, sample_weight=weights, labels=[False, True]),
    }
