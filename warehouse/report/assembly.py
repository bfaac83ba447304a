"""Reads the published views into a report."""

from collections.abc import Iterator, Sequence

from models.agents import SMALL_GROUP
from models.frames import Row
from models.study.advisor import EMBEDDED_MODEL
from warehouse.reader import Reader
from warehouse.report.content import Chapter, Flag, Report, Table
from warehouse.report.figures import draw_figures
from warehouse.report.findings import describe
from warehouse.report.query import ask
from warehouse.report.styles import Styles, assign_styles

MUCH_READ = (
    "score_increase",
    "qualification_improvement",
    "group_disparities",
    "headlines",
    "effort_allocation",
    "effort_alignment",
    "advice_efficiency",
    "advice_quality",
    "theory_verdicts",
    "best_fitting_theory",
    "decision_outcomes",
    "effort_histograms",
    "outcome_histograms",
    "group_audit",
    "replication",
)
"""Views that are computed once, and not again for each setting."""

CAPTIONS = {
    "table_1": (
        "Table 1. Mean effort on each feature",
        "The variance is that of the mean efforts' sizes, across features.",
    ),
    "table_2": (
        "Table 2. Score increase and qualification improvement",
        "Means over the agents that each responder answered.",
    ),
    "table_3": ("Table 3. Disparities", "A group's mean change less the reference group's."),
    "replication": (
        "The paper's figures beside ours",
        "From Xie, Rauch and Zhang, How Strategic Agents Respond (arXiv 2501.16355). Our data is not "
        "the authors'. A published mean gives everyone the same advice, so its "
        "disparities cannot be compared with the paper's.",
    ),
    "decisions": (
        "What happens to decisions?",
        "The share of the rejected who become accepted, and how many of those s2 finds unqualified. Then the "
        "shares of the agents whose score falls, who are accepted though unqualified, who move out of range, "
        "and who are told to move a one-way feature the other way.",
    ),
    "audit": (
        "Does the advisor treat groups alike?",
        "What changes when a profile shows this group in place of the reference, beside the distance "
        "between two plain repeats. The verdict tests both the score and the effort, each at 99%, so a 95% "
        "interval may exclude 0 beside a no.",
    ),
    "data": ("Data and policies", ""),
    "advice": ("Advisors' replies", "Only valid replies enter the results."),
    "checks": ("Checks", "A report is made only from tables that passed every error-level check."),
    "failed_checks": ("Checks that failed", ""),
    "sources": ("Sources", ""),
    "runs": ("Runs", "A setting's results are from the latest run that lists it."),
}


def assemble(reader: Reader) -> Report:
    reader.remember(MUCH_READ)
    if not (responders := ask(reader, "responders").rows):  # every setting has been forgotten
        return Report(ask(reader, "last_run").rows[0], {}, [], {})
    styles = assign_styles(responders)
    flags = read_flags(reader)
    on_results = _about(flags, "all", "s2", "disparity")
    advisors = [row["responder"] for row in responders if row["responder_kind"] not in ("theory", "learned")]
    compared = {row["responder"] for row in ask(reader, "compared").rows}
    in_paper = [name for name in styles if name in compared]
    sections = {
        "The paper's tables": [
            *_table(reader, "table_1", _about(flags, "all"), responders=[*advisors, "theory"]),
            *_table(reader, "table_2", _about(flags, "all", "s2"), responders=["theory", *advisors]),
            *_table(reader, "table_3", on_results, responders=["theory", *advisors]),
        ],
        "Replication": [*_table(reader, "replication", on_results, responders=in_paper)] if in_paper else [],
        "Data quality": [
            t for name in ("data", "advice", "checks", "failed_checks") for t in _table(reader, name)
        ],
        "Provenance": [*_table(reader, "sources"), *_table(reader, "runs")],
    }
    return Report(
        ask(reader, "last_run").rows[0],
        {name: style.colour for name, style in styles.items()},
        [_chapter(reader, facts, styles, flags) for facts in ask(reader, "settings").rows],
        {heading: tables for heading, tables in sections.items() if tables},
    )


def read_flags(reader: Reader) -> list[Flag]:
    return [
        Flag(**row)
        for row in ask(reader, "flags", small_group=SMALL_GROUP, default_model=EMBEDDED_MODEL).rows
    ]


def _chapter(reader: Reader, facts: Row, styles: Styles, flags: list[Flag]) -> Chapter:
    setting = facts["setting"]
    flags = [flag for flag in flags if flag.setting == setting]
    findings = ask(reader, "findings", setting=setting)
    return Chapter(
        setting,
        facts,
        _about(flags, "history"),
        [describe(row, flags) for row in findings.rows],
        findings.sql,
        list(draw_figures(reader, facts, styles, flags)),
        [
            *_table(reader, "decisions", _about(flags, "all", "s2"), setting=setting),
            *_table(reader, "audit", _about(flags, "all"), setting=setting),
        ],
    )


def _about(flags: list[Flag], *affected: str) -> list[Flag]:
    return [flag for flag in flags if flag.affects in affected]


def _table(
    reader: Reader, name: str, flags: list[Flag] | None = None, **values: str | Sequence[str]
) -> Iterator[Table]:
    """Yield a query's table, unless it has no rows."""
    if (answer := ask(reader, name, **values)).rows:
        yield Table(name, *CAPTIONS[name], answer, flags)
