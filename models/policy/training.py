"""Trains the logistic regression and the network `h`. They depend on nothing but a `TrainingSet`."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from models.digests import digest
from models.errors import InputError
from models.frames import Mask, Matrix, Vector
from models.people.people import People
from models.policy.network import Network
from models.policy.scaling import Scaling

HIDDEN_UNITS = (32, 16)
SMALL_DATA_ROWS = 10_000
FEWEST_OF_A_LABEL = 200
VALIDATION_SHARE, MOST_EXTRA_LOSS = 0.1, 0.02
MOST_EPOCHS, PATIENCE, NOTICEABLE_LOSS = 200, 8, 1e-4


@dataclass(frozen=True)
class Fitting:
    """The study's keys that say on which rows the models are fitted, and how."""

    seed: int
    agent_ids: tuple[str, ...] = ()
    is_balanced: bool = False
    is_capped: bool = False
    keeps_gaps: bool = False

    @property
    def fingerprint(self) -> dict[str, object]:
        return vars(self)


@dataclass(frozen=True)
class TrainingSet:
    scaling: Scaling
    inputs: Matrix
    labels: Mask
    is_balanced: bool
    seed: int
    sample_weights: Vector | None = None
    is_validation: Mask | None = None
    """Where people have several rows, the rows that stop training. Otherwise they are drawn one by one."""

    @classmethod
    def of(cls, people: People, fitting: Fitting) -> Self:
        """Measure the scaling on all training rows, and keep the labelled ones to learn from."""
        labelled = people.labelled
        labels = labelled.records["is_favourable"].to_numpy()
        if min(labels.sum(), (~labels).sum()) < 2:
            raise InputError(
                f"with seed {fitting.seed}, too few rows of one outcome are left to train on. Add rows, "
                "or try another seed."
            )
        scaling = Scaling.fit(people, fitting.is_capped)
        inputs = scaling.standardise(labelled.columns)
        weights = labelled.weights / labelled.weights.mean() if people.is_weighted else None
        is_validation = labelled.folds(round(1 / VALIDATION_SHARE)) == 0 if people.has_persons else None
        return cls(scaling, inputs, labels, fitting.is_balanced, fitting.seed, weights, is_validation)

    @property
    def rarer_count(self) -> int:
        return int(min(self.labels.sum(), (~self.labels).sum()))

    @property
    def weights(self) -> Matrix:
        share = np.average(self.labels, weights=self.sample_weights) if self.is_balanced else 0.5
        own = 1 if self.sample_weights is None else self.sample_weights
        return np.asarray(own * 0.5 / np.where(self.labels, share, 1 - share))

    @property
    def fingerprint(self) -> str:
        parts = self.inputs, self.labels, self.sample_weights, self.is_validation
        arrays = [
            it if it is None else hashlib.sha256(np.ascontiguousarray(it).data).hexdigest() for it in parts
        ]
        return digest(arrays, self.is_balanced, self.seed)


@dataclass(frozen=True)
class Trained:
    regression: Network
    truth: Network


def train(rows: TrainingSet) -> Trained:
    """Fit both. `h` is the regression too if a label is too rare for a network, or the network is worse."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # a second thread only spins on matrices this small
        regression = _fit_regression(rows.inputs, rows.labels, rows.weights)
        network = _fit_network(rows) if rows.rarer_count >= FEWEST_OF_A_LABEL else None
    return Trained(regression, network or regression)


def why_no_network(rows: TrainingSet, trained: Trained) -> str | None:
    """Say why `h` is a logistic regression, if it is one."""
    if len(trained.truth.layers) > 1:
        return None
    if rows.rarer_count < FEWEST_OF_A_LABEL:
        return f"one outcome has {rows.rarer_count:,} training rows, and a network needs {FEWEST_OF_A_LABEL}"
    return "a network predicted worse"


def _fit_regression(inputs: Matrix, labels: Mask, weights: Matrix) -> Network:
    from sklearn.linear_model import LogisticRegression  # scikit-learn is slow to import

    model = LogisticRegression(max_iter=1000).fit(inputs, labels, sample_weight=weights)
    return Network([np.vstack([model.intercept_, model.coef_.T])])


def _fit_network(rows: TrainingSet) -> Network | None:
    """Keep the epoch with the lowest validation log loss, unless the regression's is clearly lower.

    scikit-learn's own early stopping goes by accuracy, and so keeps the first epoch of a lopsided file.
    """
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier

    random = np.random.RandomState(rows.seed)
    if rows.is_validation is not None and 0 < rows.is_validation.mean() < 0.5:
        fitted, held = np.flatnonzero(~rows.is_validation), np.flatnonzero(rows.is_validation)
    else:
        fitted, held = train_test_split(
            np.arange(len(rows.labels)), test_size=VALIDATION_SHARE, stratify=rows.labels, random_state=random
        )
    (inputs, labels, weights), (held_inputs, held_labels, held_weights) = (
        (rows.inputs[it], rows.labels[it], rows.weights[it]) for it in (fitted, held)
    )

    def loss(network: Network) -> float:
        against = np.where(held_labels, -1, 1) * network.logit(held_inputs)
        return float(np.average(np.logaddexp(0, against), weights=held_weights))

    model = MLPClassifier(HIDDEN_UNITS, random_state=random, **_pace(len(rows.inputs)))
    epochs: list[tuple[float, Network]] = []
    while len(epochs) < MOST_EPOCHS and not _has_stalled([it for it, _ in epochs]):
        model.partial_fit(inputs, labels, sample_weight=weights, classes=[False, True])
        network = Network([np.vstack(layer) for layer in zip(model.intercepts_, model.coefs_, strict=True)])
        epochs.append((loss(network), network))
    lowest, best = min(epochs, key=lambda epoch: epoch[0])
    return best if lowest <= loss(_fit_regression(inputs, labels, weights)) * (1 + MOST_EXTRA_LOSS) else None


def _has_stalled(losses: list[float]) -> bool:
    return len(losses) > PATIENCE and min(losses[-PATIENCE:]) > min(losses[:-PATIENCE]) - NOTICEABLE_LOSS


def _pace(rows: int) -> dict[str, float]:
    """Choose smaller batches and larger steps for small data.

    Early stopping counts epochs, so there the default pace stops a network that has learnt little. Its flat
    scores would pass for a finding that improvement is mostly gaming.
    """
    return {} if rows >= SMALL_DATA_ROWS else {"batch_size": max(rows // 50, 4), "learning_rate_init": 0.003}
