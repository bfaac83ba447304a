"""Hard caps on spending. A request's worst case is booked before it is sent, and corrected after.

The booking is in the journal, so a request that a kill leaves unanswered still counts.
"""

from math import inf
from typing import Protocol

from models.advisors.prices import dollars


class Ledger(Protocol):
    def book(self, usd: float) -> int:
        """Commit a provisional charge, and return its number."""

    def settle(self, charge: int, usd: float) -> float:
        """Make a charge final, and return what it was before."""

    def total_charged(self) -> float: ...


class Budget:
    def __init__(self, ledger: Ledger, run_cap: float | None = None, total_cap: float | None = None) -> None:
        self._ledger, self._run_cap, self._total_cap = ledger, run_cap, total_cap
        self._total = ledger.total_charged()
        self._open: dict[int, float] = {}
        self.spent = 0.0
        """What this run's own requests are known to have cost."""

    @property
    def is_capped(self) -> bool:
        return self._run_cap is not None or self._total_cap is not None

    @property
    def unsettled(self) -> float:
        """The most that this run's unanswered requests may yet cost."""
        return sum(self._open.values())

    @property
    def room(self) -> float:
        return max(min(self._run_room(), self._total_room()), 0.0)

    def reserve(self, usd: float) -> int | None:
        """Book a worst case that fits in `room`. Nothing is booked for a free request."""
        if not usd:
            return None
        charge = self._ledger.book(usd)
        self._open[charge] = usd
        self._total += usd
        return charge

    def settle(self, charge: int | None, usd: float | None) -> None:
        """Replace a worst case by the real cost. With `usd` unknown, the worst case stands.

        An earlier run's batch counts towards the total only.
        """
        if usd is None or (charge := charge or self.reserve(usd)) is None:
            return
        self._total += usd - self._ledger.settle(charge, usd)
        if self._open.pop(charge, None) is not None:
            self.spent += usd

    def refusal(self, usd: float, left: float) -> str:
        """Say why a request with this worst case is not sent."""
        is_run = self._run_room() <= self._total_room()
        name, cap = ("--budget", self._run_cap) if is_run else ("total_budget", self._total_cap)
        return (
            f"the budget is reached: {dollars(left)} of {name} {dollars(cap or 0)} is left, and the next "
            f"call could cost {dollars(usd)}. Run again with more, and only what is left is asked"
        )

    def _run_room(self) -> float:
        return inf if self._run_cap is None else self._run_cap - self.spent - self.unsettled

    def _total_room(self) -> float:
        return inf if self._total_cap is None else self._total_cap - self._total
