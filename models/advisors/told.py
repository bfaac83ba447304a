"""What an advisor may be told of the policy: its decision, and a rejection's main reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.frames import Matrix
from models.people.columns import Columns
from models.people.formulas import BoundFormula
from models.people.people import People, quantile
from models.policy.network import log_odds
from models.policy.policy import Policy
from models.spelling import column_key
from models.study.setting import Setting

MOST_REASONS = 4
NEAREST_SHARE = 0.1
MOST_COMPARED = 200
"""Of the nearest tenth, so many rows stand for all, evenly spaced by their score."""

ROWS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Notice:
    """What one person hears from the policy."""

    is_accepted: bool
    reasons: Sequence[str] = ()

    @property
    def decision(self) -> str:
        return "accepted" if self.is_accepted else "rejected"

    def __str__(self) -> str:
        why = f" Its main reasons, the weightiest first: {'; '.join(self.reasons)}." if self.reasons else ""
        return f"The system has {self.decision} this person.{why}"


def notices(policy: Policy, setting: Setting, applications: Columns, training: People | None) -> list[Notice]:
    """Say what became of each application, and with the `training` rows, why the rejected were rejected."""
    is_accepted = (decision := policy.decide(applications)).is_accepted
    told = list(map(Notice, is_accepted.tolist()))
    if training is not None and not is_accepted.all():
        names = [name for name in setting.inputs if name not in setting.group_inputs]
        columns = [[name, *setting.inputs[name].indicator_columns] for name in names]
        gains = _gains(policy, applications.take(~is_accepted), _barely_accepted(policy, training), columns)
        rules = [name for name in policy.rules if not _reads_the_group(policy.rules[name], setting)]
        for row, own in zip(np.flatnonzero(~is_accepted), gains, strict=True):
            reasons = [f"it fails the rule {name}" for name in rules if decision.fails[name][row]]
            if not policy.accepts(decision.scores[row]):
                best = [names[it] for it in np.argsort(-own, kind="stable") if own[it] > 1e-9]
                reasons += [setting.inputs[name].description or name for name in best]
            told[row] = Notice(False, reasons[:MOST_REASONS])
    return told


def _reads_the_group(rule: BoundFormula, setting: Setting) -> bool:
    return any(
        column_key(setting.column_of(it.name)) == column_key(setting.group.column) for it in rule.reads
    )


def _barely_accepted(policy: Policy, training: People) -> Columns:
    decision = policy.decide(training.columns)
    accepted = np.flatnonzero(decision.is_accepted)[
        np.argsort(decision.scores[decision.is_accepted], kind="stable")
    ]
    if not training.is_weighted or not len(accepted):
        count = int(np.ceil(len(accepted) * NEAREST_SHARE))
        places = np.linspace(0, count - 1, min(count, MOST_COMPARED)).round().astype(int)
    else:
        shares = np.linspace(0, NEAREST_SHARE, MOST_COMPARED)
        places = quantile(np.arange(len(accepted), dtype=float), training.weights[accepted], shares).astype(
            int
        )
    return training.columns.take(accepted[places])


def _gains(policy: Policy, rejected: Columns, nearest: Columns, inputs: list[list[str]]) -> Matrix:
    """Give the log-odds that each person would gain, if one input alone were like the barely accepted's."""
    gains, before = np.zeros((len(rejected), len(inputs))), log_odds(policy.decide(rejected).scores)
    size = ROWS_AT_ONCE // max(len(nearest), 1)
    for start in range(0, len(rejected) if len(nearest) else 0, size):
        rows = np.arange(len(rejected))[start : start + size]
        own = rejected.take(rows.repeat(len(nearest)))
        others = nearest.take(np.tile(np.arange(len(nearest)), len(rows)))
        for number, columns in enumerate(inputs):
            after = log_odds(policy.decide(own.borrowing(columns, others)).scores)
            gains[rows, number] = after.reshape(len(rows), -1).mean(axis=1) - before[rows]
    return gains
