"""The study's keys for monitoring: each application's date, and since when the policy is in force."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from models.study.section import Section, Text

BASELINE = "baseline"
"""The year before `since`, where it stands among the periods."""


def _as_day(day: Any) -> str:
    try:
        return date.fromisoformat(str(day)).isoformat()
    except ValueError:
        raise ValueError('should be a day, such as "2026-01-01"') from None


class PeriodKeys(Section):
    column: Text
    since: Annotated[str, BeforeValidator(_as_day)]
    every: Literal["month", "quarter", "year"] = "month"
    format: Text | None = None
    """How the dates are written, as for `strptime`, where they can be read in two ways."""
