"""What an advisor may be told of the policy: its decision, and a rejection's main reasons."""

import numpy as np

from models.frames import Matrix
from models.policy.network import log_odds
from models.policy.scorer import Scorer
from models.population import Population

MOST_REASONS = 4
NEAREST_SHARE = 0.1
MOST_COMPARED = 200
"""Of the nearest tenth, so many rows stand for all, evenly spaced by their score."""

ROWS_AT_ONCE = 200_000


def decisions(scorer: Scorer, agents: Population, training: Population | None) -> list[str]:
    """Say what became of each agent, and with the `training` rows, why the rejected were rejected."""
    values = scorer.seen(agents)
    is_accepted = scorer.accepts(scorer(values))
    told = [
        f"The system has {'accepted' if accepted else 'rejected'} this person." for accepted in is_accepted
    ]
    if training is not None and not is_accepted.all():
        words = [it["description"] or it["feature"] for it in agents.features.rows(named=True)]
        found = reasons(scorer, values[~is_accepted], training)
        for row, numbers in zip(np.flatnonzero(~is_accepted), found, strict=True):
            if numbers:
                told[row] += (
                    f" Its main reasons, the weightiest first: {'; '.join(words[it] for it in numbers)}."
                )
    return told


def reasons(scorer: Scorer, rejected: Matrix, training: Population) -> list[list[int]]:
    """List the inputs that would gain most log-odds if they alone were like the barely accepted's."""
    rows = scorer.seen(training)
    scores = scorer(rows)
    accepted = rows[scorer.accepts(scores)][np.argsort(scores[scorer.accepts(scores)], kind="stable")]
    nearest = accepted[: int(np.ceil(len(accepted) * NEAREST_SHARE))]
    nearest = nearest[np.linspace(0, len(nearest) - 1, min(len(nearest), MOST_COMPARED)).round().astype(int)]
    features = training.features
    is_group = features["source_column"].is_in(features.filter(role="group")["source_column"].implode())
    gains, before = np.zeros((len(rejected), features.height)), log_odds(scorer(rejected))
    for number in np.flatnonzero(~is_group.to_numpy()) if len(nearest) else ():
        cells = slice(number, None, features.height)  # the value, and its spelling if the scorer has one
        for start in range(0, len(rejected), size := ROWS_AT_ONCE // len(nearest)):
            part = slice(start, start + size)
            tried = rejected[part].repeat(len(nearest), axis=0)
            tried[:, cells] = np.tile(nearest[:, cells], (len(rejected[part]), 1))
            gains[part, number] = (
                log_odds(scorer(tried)).reshape(-1, len(nearest)).mean(axis=1) - before[part]
            )
    order = np.argsort(-gains, axis=1, kind="stable")[:, :MOST_REASONS]
    return [[int(it) for it in best if gain[it] > 1e-9] for best, gain in zip(order, gains, strict=True)]
