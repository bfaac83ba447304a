"""The rows that a setting's headline and memo are worded from, and the scenario that leads them."""

from dataclasses import dataclass
from typing import Self

from models.frames import Row
from models.study.impact import USUAL_ADOPTION
from warehouse.reader import Reader
from warehouse.report.content import Answer
from warehouse.report.query import ask


@dataclass(frozen=True)
class Evidence:
    facts: Row
    lead: Row | None
    """A row of `adoptions`. It is None if impact was not measured."""

    answers: dict[str, Answer]

    @classmethod
    def read(cls, reader: Reader, facts: Row) -> Self:
        setting = facts["setting"]
        names = ("adoptions", "findings", "moves", "disparities", "spots", "policies")
        answers = {name: ask(reader, name, setting=setting) for name in names}
        if lead := _lead(answers["adoptions"].rows):
            scenario = {key: lead[key] for key in ("responder", "adoption")}
            answers["group_rates"] = ask(reader, "group_rates", setting=setting, **scenario)
        return cls(facts, lead, answers)

    def rows(self, name: str, responder: str | None = None) -> list[Row]:
        rows = self.answers[name].rows if name in self.answers else []
        return [row for row in rows if responder is None or row["responder"] == responder]

    @property
    def asked(self) -> str:
        """The responder of the agents that stands behind the lead, which may be a learned one."""
        if not self.lead:
            return "theory"
        name: str = self.lead["responder"]
        return name.partition(":")[2] if self.lead["responder_kind"] == "learned" else name

    @property
    def finding(self) -> Row:
        return self.rows("findings", self.asked)[0]

    @property
    def weak_spot(self) -> Row | None:
        """The feature that lets most in without being causal, or else the one that lets most in."""
        return min(self.rows("spots"), key=lambda row: row["is_causal"], default=None)

    @property
    def remedies(self) -> list[Row]:
        """The remedies against the lead, or else against the first responder that they were tried on."""
        tried = [row["responder"] for row in self.rows("policies")]
        preferred = [
            name for name in (self.lead and self.lead["responder"], "theory", *tried) if name in tried
        ]
        return self.rows("policies", preferred[0]) if preferred else []


def _lead(rows: list[Row]) -> Row | None:
    """Choose the advisor or rule that lets most in, or else theory, at the adoption nearest the usual."""

    def order(row: Row) -> tuple[float, float, bool, float]:
        nearness = round(abs(row["adoption"] - USUAL_ADOPTION), 9)
        return nearness, row["adoption"], row["responder"] == "theory", -row["accepted"]

    return min(rows, key=order, default=None)
