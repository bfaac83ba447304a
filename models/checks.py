"""The outcome of a data check, whichever tool ran it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    check_name: str
    passed: bool
    observed: str
    severity: Literal["error", "warning"] = "error"

    @property
    def blocks(self) -> bool:
        """Whether this outcome stops the run from publishing."""
        return not self.passed and self.severity == "error"
