"""Checks on the remedies: whether each could be made, and whether they can be compared."""

import math
from collections.abc import Mapping, Sequence

from models.checks import Check, warning

LARGEST_MISS = 0.02

CHECKS = {
    "challengers_exact": "Every challenger passes the error-level checks of a policy of your own.",
    "challengers_trusted": "No challenger has a warning of those that a policy of your own can have.",
    "remedies_made": "Every remedy that applies could be made, against every responder that was named.",
    "same_volume": f"Each remedy accepts today's share of people, within {100 * LARGEST_MISS:g} points "
    "or three standard errors.",
}


def check_challengers(checks: Mapping[str, Sequence[Check]]) -> list[Check]:
    """Sum up each challenger's own checks."""

    def failed(severity: str) -> str:
        return "; ".join(
            f"{name}: {check.observed}"
            for name, own in checks.items()
            for check in own
            if not check.passed and check.severity == severity
        )

    if not checks:
        return []
    errors, doubts = failed("error"), failed("warning")
    return [
        Check("challengers_exact", not errors, errors or "each scores as it does by itself"),
        warning("challengers_trusted", not doubts, doubts or "none has a warning"),
    ]


def check_made(lacking: Sequence[str]) -> Check:
    return warning("remedies_made", not lacking, "; ".join(dict.fromkeys(lacking)) or "all were made")


def is_off_volume(share: float, today: float, people: float) -> bool:
    return bool(abs(share - today) > max(LARGEST_MISS, 3 * math.sqrt(today * (1 - today) / people)))


def check_volumes(off: Sequence[str]) -> Check:
    observed = f"not like for like, being off today's volume: {', '.join(off)}"
    return warning("same_volume", not off, observed if off else "each is within chance of today's volume")
