"""The outcome of a data check, whichever tool ran it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, Literal

SAMPLE_ROWS = 5


@dataclass(frozen=True)
class Check:
    check_name: str
    passed: bool
    observed: str
    severity: Literal["error", "warning"] = "error"
    failing_rows: str | None = None
    """A few of the rows that made it fail, as JSON. Some checks are about no row in particular."""

    @property
    def blocks(self) -> bool:
        """Whether this outcome stops the run from publishing."""
        return not self.passed and self.severity == "error"


@dataclass(frozen=True)
class CheckResult:
    """A check, and the setting and advisor that it was about."""

    check: Check
    setting: str | None = None
    responder: str | None = None

    @property
    def subject(self) -> str:
        return subject(self.setting, self.responder)

    def __str__(self) -> str:
        return f"{self.subject}: check {self.check.check_name} failed: {self.check.observed}"


def as_checks(rows: Iterable[Mapping[str, Any]]) -> list[Check]:
    return [Check(**{field.name: row[field.name] for field in fields(Check)}) for row in rows]


def as_results(rows: Sequence[Mapping[str, Any]], setting: str | None = None) -> list[CheckResult]:
    """Read stored checks, which are about `setting` unless they name their own."""
    return [
        CheckResult(check, row.get("setting", setting), row.get("responder"))
        for check, row in zip(as_checks(rows), rows, strict=True)
    ]


def warning(name: str, passed: bool, observed: str, culprits: Iterable[Mapping[str, Any]] = ()) -> Check:
    return Check(name, passed, observed, "warning", None if passed else sample(culprits))


def sample(rows: Iterable[Mapping[str, Any]]) -> str | None:
    first = list(islice(rows, SAMPLE_ROWS))
    return json.dumps(first, ensure_ascii=False, default=str) if first else None


def subject(setting: str | None, responder: str | None) -> str:
    """Say in words what a check was about."""
    return ", ".join(filter(None, [setting, responder])) or "all settings"
