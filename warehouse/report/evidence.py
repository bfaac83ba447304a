"""The rows that a setting's headline and memo are worded from."""

from dataclasses import dataclass
from typing import Self

from models.frames import Row
from warehouse.report.content import Answer
from warehouse.report.query import ask
from warehouse.report.small_groups import Aggregates

QUERIES = (
    *("verdict", "adoptions", "group_rates", "moves", "advised_moves", "findings", "spots", "policies"),
    *("rules", "curve", "controls", "sensitivity", "break_even"),
)


@dataclass(frozen=True)
class Evidence:
    facts: Row
    answers: dict[str, Answer]

    @classmethod
    def read(cls, reader: Aggregates, facts: Row) -> Self:
        return cls(facts, {name: ask(reader, name, setting=facts["setting"]) for name in QUERIES})

    def rows(self, name: str, responder: str | None = None) -> list[Row]:
        return [row for row in self.answers[name].rows if responder is None or row["responder"] == responder]

    @property
    def verdict(self) -> Row | None:
        return next(iter(self.rows("verdict")), None)

    @property
    def beside_verdict(self) -> list[Row]:
        """The impact of every advisor and rule but the verdict's own, at the verdict's adoption."""
        return [
            row
            for row in self.rows("adoptions")
            if (verdict := self.verdict)
            and row["adoption"] == verdict["adoption"]
            and row["responder"] != verdict["responder"]
            and row["responder_kind"] != "theory"
        ]

    @property
    def unmeasured_advisors(self) -> list[Row]:
        """The findings of the advisors whose impact is not known, those who answered most first."""
        measured = {row["advisor"] for row in self.rows("adoptions")}
        advisors = [
            row for row in self.rows("findings") if row["has_calls"] and row["responder"] not in measured
        ]
        return sorted(advisors, key=lambda row: -(row["agents"] or 0))

    @property
    def weak_spot(self) -> Row | None:
        """The feature that lets most in without being causal, or else the one that lets most in."""
        return min(self.rows("spots"), key=lambda row: row["is_causal"], default=None)
