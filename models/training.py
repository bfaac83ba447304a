"""Fits the policy `f` and the truth `h` with scikit-learn."""

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from models.digests import digest, file_digest
from models.errors import InputError
from models.frames import Frames, Matrix
from models.network import Network, capped, encode, filled, standardise
from models.own import scorecard
from models.policies import TIE, Policies
from models.policy_checks import check_decisions, check_direction, check_inputs, check_quality
from models.population import feature_names, record_values, split
from models.study.policy import Policy

CAP_QUANTILE = 0.99
HIDDEN_UNITS = (32, 16)
SMALL_DATA_ROWS = 10_000


def fit_policies(tables: Frames, own: Policy | None, seed: int) -> Frames:
    """With a policy of the user's `own`, only the truth is fitted."""
    setting, features = tables["settings"].row(0, named=True), feature_names(tables)
    training, held_out = (part.drop_nulls("is_favourable") for part in split(tables["records"], seed))
    labels = training["is_favourable"].to_numpy()
    if min(labels.sum(), (~labels).sum()) < 2 or held_out.is_empty():
        raise InputError(
            f"with seed {seed}, too few rows of one outcome are left to train on, or none is held out. "
            "Add rows, or try another seed."
        )

    values = record_values(tables, training)
    scaling = fit_scaling(values, tables, setting["is_capped"])
    inputs = standardise(capped(filled(values, features, scaling), features, scaling), features, scaling)
    weights = compute_sample_weight("balanced", labels) if setting["is_balanced"] else None
    networks = {"h": _fit_truth(inputs, labels, weights, seed)}
    if own is None:
        f = LogisticRegression(max_iter=1000).fit(inputs, labels, sample_weight=weights)
        networks["f"] = Network([np.vstack([f.intercept_, f.coef_.T])])
    elif own.kind == "scorecard":
        networks["f"] = scorecard.as_network(own, tables["features"], scaling)
    parameters = pl.concat(network.to_frame(name) for name, network in networks.items())
    fitted = {"policy_scaling": scaling, "policy_parameters": parameters}

    policies = Policies({**tables, **fitted}, own)
    unseen = policies.seen(record_values(tables, held_out))
    scores = {"f": policies.f(unseen), "h": policies.h(unseen)}
    quality = [
        {"policy": name, "seed": seed, "training_rows": training.height}
        | _quality(held_out["is_favourable"], scores[name], threshold, setting["is_balanced"])
        for name, threshold in (("f", policies.threshold), ("h", 0.5))
    ]
    checks = [
        *check_quality(*quality),
        check_decisions(policies.accepts(scores["f"])),
        *check_inputs(inputs, scaling),
    ]
    described = {
        "policy_kind": "fitted",
        "threshold": policies.threshold,
        "source": None,
        "policy_digest": None,
    }
    if own:
        on_training = policies.f(policies.seen(values))
        checks.append(check_direction(roc_auc_score(labels, on_training), own.high_is_good))
        files = [file_digest(path) for path in own.files if path.is_file()]
        described |= {"policy_kind": own.kind, "source": own.file or own.function}
        described["policy_digest"] = digest(
            own.model_dump(exclude={"file", "folder"}), files, on_training.tolist()
        )
    return fitted | {
        "decision_rules": pl.DataFrame([described]),
        "policy_quality": pl.DataFrame(quality),
        "policy_checks": pl.DataFrame(checks),
    }


def fit_scaling(values: Matrix, tables: Frames, is_capped: bool) -> pl.DataFrame:
    """One model input for each number, and one for each level of a category but its first."""
    names = feature_names(tables)
    rows: list[tuple[object, ...]] = []
    for feature in tables["features"].filter("is_in_model").sort("feature").rows(named=True):
        column = values[:, names.index(name := feature["feature"])]
        if not len(known := column[~np.isnan(column)]):
            raise InputError(f"{name!r} is a gap in every row that the policies would be trained on.")
        if feature["is_categorical"]:
            commonest = float(np.bincount(known.astype(int)).argmax())
            rows += [(name, level, commonest, None) for level in range(1, len(feature["levels"]))]
        else:
            cap = np.quantile(known, CAP_QUANTILE) if is_capped else None
            cap = np.ceil(cap) if cap is not None and feature["is_integer"] else cap
            rows.append((name, None, np.quantile(known, 0.5, method="lower"), cap))
    schema = {"feature": pl.String, "level_number": pl.Int64, "fill": pl.Float64, "cap": pl.Float64}
    inputs = pl.DataFrame(rows, schema, orient="row").with_row_index("input_number", offset=1)

    encoded = encode(capped(filled(values, names, inputs), names, inputs), names, inputs)
    # A constant input must standardise to exactly 0, which rounding in its mean would spoil.
    is_constant = np.ptp(encoded, axis=0) == 0
    return inputs.with_columns(
        mean=np.where(is_constant, encoded[0], encoded.mean(axis=0)),
        deviation=np.where(is_constant, 1.0, encoded.std(axis=0)),
    )


def _fit_truth(inputs: Matrix, labels: Matrix, weights: Matrix | None, seed: int) -> Network:
    h = MLPClassifier(HIDDEN_UNITS, early_stopping=True, random_state=seed, **_pace(len(inputs)))
    with threadpool_limits(1):  # a second thread only spins on matrices this small
        h.fit(inputs, labels, sample_weight=weights)
    return Network([np.vstack(layer) for layer in zip(h.intercepts_, h.coefs_, strict=True)])


def _pace(rows: int) -> dict[str, float]:
    """Early stopping counts epochs. On small data the default pace stops a network that has learnt little,
    whose flat scores would pass for a finding that improvement is mostly gaming.
    """
    return {} if rows >= SMALL_DATA_ROWS else {"batch_size": max(rows // 50, 4), "learning_rate_init": 0.003}


def _quality(labels: pl.Series, scores: Matrix, threshold: float, is_balanced: bool) -> dict[str, object]:
    weights = compute_sample_weight("balanced", labels) if is_balanced else None
    return {
        "held_out_rows": len(labels),
        "auc": roc_auc_score(labels, scores) if labels.n_unique() == 2 else None,
        "accuracy": accuracy_score(labels, scores >= threshold - TIE),
        "log_loss": log_loss(labels, scores, sample_weight=weights, labels=[False, True]),
    }
