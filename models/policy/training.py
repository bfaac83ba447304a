"""Trains the logistic regression and the network `h`. They depend on nothing but a `TrainingSet`."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from models.digests import digest
from models.errors import InputError
from models.frames import Mask, Matrix
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.population import Population

HIDDEN_UNITS = (32, 16)
SMALL_DATA_ROWS = 10_000
ATTEMPTS = 4
MOST_EXTRA_TRAINING_LOSS = 0.02


@dataclass(frozen=True)
class TrainingSet:
    scaling: Scaling
    inputs: Matrix
    labels: Mask
    is_balanced: bool
    seed: int

    @classmethod
    def of(cls, people: Population, seed: int, *, is_balanced: bool, is_capped: bool) -> Self:
        labels = people.people["is_favourable"].to_numpy()
        if min(labels.sum(), (~labels).sum()) < 2:
            raise InputError(
                f"with seed {seed}, too few rows of one outcome are left to train on. Add rows, or try "
                "another seed."
            )
        scaling = Scaling.fit(people, is_capped)
        inputs = scaling.standardise(scaling.cap(scaling.fill(people.values)))
        return cls(scaling, inputs, labels, is_balanced, seed)

    @property
    def fingerprint(self) -> str:
        arrays = [
            hashlib.sha256(np.ascontiguousarray(it).data).hexdigest() for it in (self.inputs, self.labels)
        ]
        return digest(arrays, self.is_balanced, self.seed)


@dataclass(frozen=True)
class Trained:
    regression: Network
    truth: Network


def train(rows: TrainingSet) -> Trained:
    """Fit both, and start `h` again if it fits the training rows clearly worse than the regression.

    Early stopping keeps the epoch with the best accuracy, which by chance may be one of the first. That
    network ranks people well, but its scores are flat, and would understate every improvement.
    """
    from sklearn.linear_model import LogisticRegression  # scikit-learn is slow to import
    from sklearn.metrics import log_loss
    from sklearn.neural_network import MLPClassifier
    from sklearn.utils.class_weight import compute_sample_weight
    from threadpoolctl import threadpool_limits

    inputs, labels, tries = rows.inputs, rows.labels, []
    weights = compute_sample_weight("balanced", labels) if rows.is_balanced else None

    def loss(network: Network) -> float:
        return float(log_loss(labels, network(inputs), sample_weight=weights))

    with threadpool_limits(1):  # a second thread only spins on matrices this small
        plain = LogisticRegression(max_iter=1000).fit(inputs, labels, sample_weight=weights)
        regression = Network([np.vstack([plain.intercept_, plain.coef_.T])])
        good_enough = loss(regression) * (1 + MOST_EXTRA_TRAINING_LOSS)
        for attempt in range(ATTEMPTS):
            state = (rows.seed + attempt * 1_000_003) % 2**32
            h = MLPClassifier(HIDDEN_UNITS, early_stopping=True, random_state=state, **_pace(len(inputs)))
            h.fit(inputs, labels, sample_weight=weights)
            tries.append(Network([np.vstack(layer) for layer in zip(h.intercepts_, h.coefs_, strict=True)]))
            if len(inputs) < SMALL_DATA_ROWS or loss(tries[-1]) <= good_enough:
                break
        return Trained(regression, min(tries, key=loss) if len(tries) > 1 else tries[0])


def _pace(rows: int) -> dict[str, float]:
    """Choose smaller batches and larger steps for small data.

    Early stopping counts epochs, so there the default pace stops a network that has learnt little. Its flat
    scores would pass for a finding that improvement is mostly gaming.
    """
    return {} if rows >= SMALL_DATA_ROWS else {"batch_size": max(rows // 50, 4), "learning_rate_init": 0.003}
