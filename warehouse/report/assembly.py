"""Reads the published views into a report."""

from collections.abc import Iterator, Sequence

from models.frames import Row
from warehouse.reader import Reader
from warehouse.report.content import Chapter, Flag, Report, Table
from warehouse.report.evidence import Evidence
from warehouse.report.figures import draw_figures
from warehouse.report.findings import describe
from warehouse.report.flags import affecting, read_flags
from warehouse.report.memo import write_memo
from warehouse.report.monitoring import write_monitoring
from warehouse.report.overview import define_responders, draw_overview, name_unmeasured, write_headline
from warehouse.report.query import ask
from warehouse.report.small_groups import Aggregates, withhold_small_groups
from warehouse.report.styles import Styles, assign_styles

OURS = "These figures are Counterplay's, and not the paper's."
CAPTIONS = {
    "table_1": (
        "Our results as in the paper's Table 1: mean effort on each feature",
        f"{OURS} The variance is that of the mean efforts' sizes, across features.",
    ),
    "table_2": (
        "Our results as in the paper's Table 2: score increase and qualification improvement",
        f"{OURS} They are means over the agents that each responder answered. Qualification improvement is "
        "the real gain: the policy itself measures it in s1, and a second model in s2.",
    ),
    "table_3": (
        "Our results as in the paper's Table 3: disparities",
        f"{OURS} Each is the first group's mean gain minus the second's.",
    ),
    "replication": (
        "The paper's figures beside ours",
        "From Xie, Rauch and Zhang, How Strategic Agents Respond (arXiv 2501.16355). Our data is not "
        "the authors'. A published mean gives everyone the same advice, so its "
        "disparities cannot be compared with the paper's.",
    ),
    "responder_gains": (
        "Who responds, and what do they gain?",
        "Means over each responder's agents. The margin gives the score gain's 95% interval. The real gain "
        "comes from the causal features alone: the policy itself measures it in s1, and a second model in "
        "s2. A move costs half its squared effort.",
    ),
    "decisions": (
        "What happens to decisions?",
        "The share of the rejected who become accepted, and how many of those the second model (s2) finds "
        "unqualified. Then the shares of the agents whose score falls, who are accepted though unqualified, "
        "who move out of range, and who are told to move a one-way feature the other way. Regret is how much "
        "more the best response would have gained, net of its cost.",
    ),
    "rules": (
        "Whom do the rules decline?",
        "The share of the population who fail each rule, and for whom it is the only reason. Then the shares "
        "of those who fail it who meet it after a response, and who get in.",
    ),
    "audit": (
        "Does the advisor treat groups alike?",
        "What changes when a profile shows this group in place of the reference, beside the distance "
        "between two plain repeats. The verdict tests both the score and the effort, each at 99%, so a 95% "
        "interval may exclude 0 beside a no.",
    ),
    "convergence": (
        "Does advice make people alike?",
        "The standard deviation of each lever among those who moved it, before and after. Under a ratio "
        "of 1, they grow alike.",
    ),
    "data": ("Data and policies", ""),
    "advice": ("Advisors' replies", "Only valid replies enter the results."),
    "checks": ("Checks", "A report is made only from tables that passed every error-level check."),
    "failed_checks": ("Checks that failed", ""),
    "sources": ("Sources", ""),
    "runs": ("Runs", "A setting's results are from the latest run that lists it."),
}


def assemble(published: Reader) -> Report:
    reader = withhold_small_groups(published)
    run = ask(reader, "last_run").rows[0]
    if not (responders := ask(reader, "responders").rows):  # every setting has been forgotten
        return Report(run, {}, None, {}, "", [], {}, [])
    styles, flags, settings = assign_styles(responders), read_flags(reader), ask(reader, "settings").rows
    evidence = [Evidence.read(reader, facts) for facts in settings]
    chapters = [_chapter(reader, each, styles, flags) for each in evidence]
    built_in = [facts for facts in settings if facts["paper_setting"]]
    sections = {
        "Beside the paper": [
            *_paper_tables(reader, built_in, responders, flags),
            *_replication(reader, styles, flags),
        ],
        "Data quality": [
            t for name in ("data", "advice", "checks", "failed_checks") for t in _table(reader, name)
        ],
        "Provenance": [*_table(reader, "sources"), *_table(reader, "runs")],
    }
    return Report(
        run,
        {name: style.colour for name, style in styles.items()},
        draw_overview(evidence, [flag for chapter in chapters for flag in chapter.headline.flags]),
        define_responders(evidence),
        name_unmeasured(evidence),
        chapters,
        {heading: tables for heading, tables in sections.items() if tables},
        list(_paper_tables(reader, settings, responders, flags)),
    )


def _chapter(reader: Aggregates, evidence: Evidence, styles: Styles, flags: list[Flag]) -> Chapter:
    facts, setting = evidence.facts, evidence.facts["setting"]
    flags = [flag for flag in flags if flag.setting == setting]
    gaps = ask(reader, "disparities", setting=setting).rows
    findings = [
        describe(row, [it for it in gaps if it["responder"] == row["responder"]], facts, flags)
        for row in evidence.rows("findings")
        if row["responder"] == "theory" or row["responder_kind"] not in ("theory", "published")
    ]
    figures = list(draw_figures(reader, facts, styles, flags))
    return Chapter(
        setting,
        write_headline(evidence, flags),
        write_memo(evidence, flags),
        write_monitoring(reader, setting, [it for it in figures if it.is_of_monitoring]),
        {row["responder"]: row["responder_kind"] for row in evidence.rows("findings")},
        findings,
        evidence.answers["findings"].sql,
        figures,
        [
            *_table(reader, "responder_gains", affecting(flags, "all", "agents", "s2"), setting=setting),
            *_table(reader, "decisions", affecting(flags, "all", "agents", "s2"), setting=setting),
            *_table(reader, "rules", affecting(flags, "all", "impact"), setting=setting),
            *_table(reader, "convergence", affecting(flags, "all", "agents"), setting=setting),
            *_table(reader, "audit", affecting(flags, "all", "agents"), setting=setting),
        ],
        flags,
    )


def _paper_tables(
    reader: Aggregates, settings: Sequence[Row], responders: Sequence[Row], flags: list[Flag]
) -> Iterator[Table]:
    if not (names := [facts["setting"] for facts in settings]):
        return
    advisors = [row["responder"] for row in responders if row["responder_kind"] not in ("theory", "learned")]
    for name, columns, affected in (
        ("table_1", [*advisors, "theory"], ["all"]),
        ("table_2", ["theory", *advisors], ["all", "s2"]),
        ("table_3", ["theory", *advisors], ["all", "s2", "disparity"]),
    ):
        yield from _table(
            reader, name, affecting(flags, "agents", *affected), responders=columns, settings=names
        )


def _replication(reader: Aggregates, styles: Styles, flags: list[Flag]) -> Iterator[Table]:
    compared = {row["responder"] for row in ask(reader, "compared").rows}
    if in_paper := [name for name in styles if name in compared]:
        yield from _table(
            reader, "replication", affecting(flags, "all", "agents", "s2", "disparity"), responders=in_paper
        )


def _table(
    reader: Aggregates, name: str, flags: list[Flag] | None = None, **values: str | Sequence[str]
) -> Iterator[Table]:
    """Yield a query's table with the flags on what it shows, unless it has no rows."""
    if rows := (answer := ask(reader, name, **values)).rows:
        columns = [column.removesuffix("_ours") for column in answer.result.columns]
        shown = {(row.get("setting"), who) for row in rows for who in (None, row.get("responder"), *columns)}
        own = flags and [flag for flag in flags if (flag.setting, flag.responder) in shown]
        yield Table(name, *CAPTIONS[name], answer, own)
