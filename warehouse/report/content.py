"""What a report is made of. The page and the export are two ways to write it down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from models.frames import Row
from warehouse.reader import Result


@dataclass(frozen=True)
class Answer:
    """A query as a reader could run it, and what it gave."""

    sql: str
    result: Result

    @property
    def rows(self) -> list[Row]:
        return self.result.records()


@dataclass(frozen=True)
class Flag:
    """A reason to doubt a number."""

    setting: str
    responder: str | None
    """None if it is about every responder."""

    affects: str
    """`all`, `agents` (the figures on them alone), `s2`, `disparity`, `impact` or `remedies`."""

    label: str
    detail: str
    amount: str | None = None

    @property
    def badge(self) -> str:
        return f"{self.label}: {self.amount}" if self.amount else self.label


@dataclass(frozen=True)
class Sentence:
    text: str
    flags: list[Flag]


@dataclass(frozen=True)
class Finding:
    responder: str
    sentences: list[Sentence]


@dataclass(frozen=True)
class Chart:
    title: str
    spec: dict[str, Any]
    """Vega-Lite, with its data."""


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    note: str
    sql: str
    charts: list[Chart]
    flags: list[Flag]
    is_of_monitoring: bool = False
    """Whether it stands on that page, and not among the details."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    answer: Answer
    flags: list[Flag] | None
    """None for a table that holds no results."""


@dataclass(frozen=True)
class Headline:
    """A setting's row on the first screen."""

    setting: str
    scenario: str
    cells: dict[str, str]
    notes: dict[str, list[str]]
    """By the column's title, a cell and the small print under it."""

    flags: list[Flag]


@dataclass(frozen=True)
class MemoPart:
    name: str
    title: str
    sentences: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Controls:
    """A memo's what-ifs."""

    choices: dict[str, list[str]]
    start: dict[str, int]
    """By control, all that it can be set to, and the place of the study's own."""

    today: dict[str, str]
    """By title, each figure under today's policy with nobody responding."""

    meanings: list[str]
    """Of the responders."""

    lines: list[list[dict[str, Any]]]
    """By responder and adoption: each threshold's figures, and its place on the chart."""


@dataclass(frozen=True)
class Memo:
    """One printed page about a setting."""

    verdict: str
    answer: str
    action: str
    charts: list[Chart]
    parts: list[MemoPart]
    flags: list[Flag]
    queries: list[str]
    controls: Controls | None = None


@dataclass(frozen=True)
class Chapter:
    """All about one setting."""

    setting: str
    headline: Headline
    memo: Memo
    monitoring: Memo | None
    responder_kinds: dict[str, str]
    findings: list[Finding]
    findings_sql: str
    figures: list[Figure]
    tables: list[Table]
    flags: list[Flag]


@dataclass(frozen=True)
class Report:
    run: Row
    colours: dict[str, str]
    overview: Figure | None
    first_responders: dict[str, str]
    """What each responder on the first screen does. Advisors that are alike in this share an entry."""

    unmeasured: str
    chapters: list[Chapter]
    sections: dict[str, list[Table]]
    """Tables about all settings, under their headings."""

    paper_tables: list[Table]
    """The paper's three tables with users' settings too, which only the export has."""
