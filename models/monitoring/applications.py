"""A period's applications as the policy decides them, and which of them are returners'."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from models.frames import Mask, Places, Vector
from models.people.people import People
from models.policy.policy import Decision, Policy

LONGEST_WAIT = 365
"""Whoever comes back after more days than this is a new applicant."""


@dataclass(frozen=True)
class Applications:
    people: People
    decision: Decision
    returners: Places
    """The rows whose person's previous application is rejected."""

    previous: People
    """Those applications, in the same order."""

    previous_decision: Decision
    left_out: int = 0
    """How many more applications could not be scored."""

    @classmethod
    def decide(cls, everyone: People, is_of_period: Mask, policy: Policy, left_out: int = 0) -> Self:
        """Decide a period's rows. `everyone` has its people's earlier applications too, with their `day`."""
        decision, own = policy.decide(everyone.columns), np.flatnonzero(is_of_period)
        previous = _previous_rows(everyone)[own]
        returners = np.flatnonzero((previous >= 0) & ~decision.is_accepted[previous])
        before = everyone.take(previous[returners]), decision.take(previous[returners])
        return cls(everyone.take(own), decision.take(own), returners, *before, left_out)

    @property
    def is_returner(self) -> Mask:
        return np.isin(np.arange(len(self.people)), self.returners)

    @property
    def waits(self) -> Vector:
        """For each returner, the days since their previous application."""
        days = self.people.records["day"].gather(self.returners) - self.previous.records["day"]
        return days.dt.total_days().to_numpy()

    def count(self, rows: Mask | Places) -> int:
        """Count the different people in these rows."""
        key = "person_identity" if self.people.has_persons else "record_number"
        return len(np.unique(self.people.records[key].to_numpy()[rows]))


def _previous_rows(everyone: People) -> Places:
    """Find each row's person's latest row on an earlier day, or -1."""
    if not everyone.has_persons:
        return np.full(len(everyone), -1)
    rows = everyone.records.select("person_identity", "day", "identity").with_row_index("row")
    rows = rows.sort("day", "identity")
    linked = rows.join_asof(
        rows.rename({"row": "previous"}),
        on="day",
        by="person_identity",
        tolerance=f"{LONGEST_WAIT}d",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return linked.sort("row")["previous"].cast(pl.Int64).fill_null(-1).to_numpy()
