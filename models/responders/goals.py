"""What the optimising theories seek, both for a search and for the exact solution on a line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from models.frames import Vector
from models.people.grain import ROUNDING
from models.policy.network import log_odds
from models.policy.policy import TIE, Policy
from models.responders import linear

LONGEST_EFFORT = 20
NOTICEABLE_EFFORT = 1e-5
"""Combinations of cuts are added up in single precision, which must not lose one that is just in reach."""


@dataclass(frozen=True)
class Goal:
    merit: Callable[[Vector, Vector], Vector]
    """How good a response is, from its score and its length."""

    longest: Callable[[Vector], Vector]
    """The length beyond which no response can beat this merit."""

    on_a_line: linear.Solution


MOST_USEFUL = Goal(
    lambda score, length: score - length**2 / 2, lambda merit: np.sqrt(2 * (1 - merit)), linear.most_useful
)


def cheapest(policy: Policy) -> Goal:
    """Seek the shortest effort that is accepted."""
    return Goal(
        lambda score, length: np.where(policy.accepts(score), -length, -np.inf),
        lambda merit: np.minimum(-merit, LONGEST_EFFORT),
        partial(linear.cheapest, float(log_odds(np.array(policy.threshold - TIE / 2)))),
    )


def highest(limit: float) -> Goal:
    """Seek the highest score, with an effort of at most this length."""
    return Goal(
        lambda score, length: np.where(length <= limit + ROUNDING, score, -np.inf),
        lambda merit: np.full_like(merit, limit + NOTICEABLE_EFFORT),
        partial(linear.highest, limit),
    )
