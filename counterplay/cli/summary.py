"""What a published run ends with: the results, where the data came from, warnings, and what to try next."""

import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from tabulate import tabulate

from counterplay.cli.impact_summary import impact_lines, remedy_tables
from dagster_project.pipeline.run import Run
from models.advisors.prices import dollars
from models.checks import CheckResult
from models.frames import Row
from models.study.advisor import EMBEDDED_MODEL
from warehouse.formats import printable
from warehouse.home import DEFAULT_HOME
from warehouse.reader import Reader, reading
from warehouse.report.findings import ignored_changes, what_it_tells
from warehouse.report.latest_period import CHECKS as SIGNALS
from warehouse.report.latest_period import LatestPeriod
from warehouse.report.terms import EMBEDDED_READER, THEORIES
from warehouse.report.wording import rough_percent, series

Rows = list[tuple[Any, ...]]

WIDTH = 100
ORIGINS = {"file": "your files", "download": "downloaded", "synthetic": "SYNTHETIC"}
SMALL_MODEL = "It is far smaller than the chatbots that people ask, whose advice may differ."
TOY_MODEL = (
    "It shows the pipeline working. Its advice is poor and barely varies, so findings need a stronger model."
)

RESULTS = """
select *, ci_high - estimate as margin, disparity_ci_high - disparity as disparity_margin
from headlines
join responders using (setting, responder, responder_kind)
join datasets using (setting, data_origin)
order by setting, kind_number, responder
"""
CARRIED = """
select setting, strftime(started_at, '%Y-%m-%d') from settings left join setting_runs using (setting)
order by setting
"""
POINTS = """
select setting, any_value(threshold_points), avg(points_before), avg(points_after)
from decision_rules join agent_outcomes using (setting)
where threshold_points is not null and responder = 'theory'
group by all order by all
"""
EXAMPLES = """
select setting, responder, feature, share_moved, text_before, text_after from move_summaries
where responder_kind in ('llm', 'function') and share_moved > 0
qualify row_number() over (partition by setting, responder order by share_moved desc, feature) <= 2
order by setting, responder, share_moved desc, feature
"""
IGNORED = "select setting, responder, estimate, inputs from ignored_changes where estimate > 0"
TOLD = """
select setting, responder, map(list(metric), list(estimate)) from advice_findings where group_name is null
group by all order by setting, responder
"""
ROUNDS = """
select setting, responder, list(estimate order by round)
from advice_rounds join advisors using (setting, responder)
where metric = 'admitted_share' and advice_rounds.agents > 0 and advisor_status = 'complete'
group by all having count(*) > 1 order by setting, responder
"""
ADJUSTED = (
    "select distinct responder, adjustments from advice_calls where adjustments is not null order by all"
)


def summarise(run: Run) -> str:
    with reading(run.home) as reader:
        results = [
            row for row in reader.query(RESULTS).records() if row["setting"] in run.plan.study.settings
        ]

        def of_this_run(query: str) -> Rows:
            return [row for row in reader.query(query).rows if row[0] in run.plan.study.settings]

        # These read every response, so they are asked only where they can have an answer.
        study = run.plan.study
        has_points = any(it.policy and it.policy.points_to_double_odds for it in study.settings.values())
        points = of_this_run(POINTS) if has_points else []
        examples = of_this_run(EXAMPLES) if study.advisors or study.responders else []
        advice = _advice(examples, *map(of_this_run, (IGNORED, TOLD, ROUNDS)))
        warnings, monitoring = warnings_of(run, reader), [*_monitoring(run, reader)]
        others = [row for row in reader.query(CARRIED).rows if row[0] not in run.plan.study.settings]
        impact, remedies = impact_lines(reader, study.settings), [*remedy_tables(reader, study.settings)]
    sections = [
        _section("Monitoring", monitoring),
        _section("Verdict", impact),
        *(_section(table, notes) or table for table, notes in remedies),
        _table(results),
        _section("How to read it", _legend(results, run)),
        _section("Advice", advice),
        _section("In points", [_in_points(*row) for row in points]),
        _section("Data", _data(results, others)),
        _section("Spending", _spending(run)),
        _section("Warnings", warnings),
        _next_steps(run, results),
    ]
    return "\n" + "\n\n".join(filter(None, sections))


def _monitoring(run: Run, reader: Reader) -> Iterator[str]:
    for name, setting in run.plan.study.settings.items():
        if not setting.period:
            continue
        if latest := LatestPeriod.read(name, lambda sql: reader.query(sql).records()):
            yield f"{name}: {latest.label} in {latest.name}."
            yield from (f"{check.check_name}: {check.observed}" for check in latest.checks)
            yield f"What to do: {latest.action}"
        else:
            yield f"{name}: no row is dated {setting.period.since} or later yet."


def _table(results: list[Row]) -> str:
    def figure(value: float | None, margin: float | None = None) -> str:
        return "-" if value is None else f"{value:z.3f}" + ("" if margin is None else f" ±{margin:.3f}")

    lines = []
    for setting, rows in groupby(results, key=lambda row: row["setting"]):
        for number, row in enumerate(rows):
            mark = "SYNTHETIC" if number == 1 and row["data_origin"] == "synthetic" else ""
            names = [printable(setting) if number == 0 else mark, printable(row["responder"])]
            score = figure(row["estimate"], row["margin"])
            disparity = figure(row["disparity"], row["disparity_margin"])
            figures = [
                f"{row['agents']:,}",
                score,
                *(figure(row[f"qualification_improvement_{each}"]) for each in ("s1", "s2")),
                disparity,
            ]
            lines.append([*names, *figures, "" if row["disparity"] is None else printable(row["group_name"])])
    header = ["setting", "responder", "agents", "score gain", "real s1", "real s2", "gap", "group"]
    return tabulate(lines, header, disable_numparse=True, colalign=["left"] * 2 + ["right"] * 5 + ["left"])


def _legend(results: list[Row], run: Run) -> list[str]:
    lines = [
        f"A responder is a way of responding to the policy. theory {THEORIES['theory']}. The bad rate is the "
        "share of unfavourable outcomes among the accepted.",
        f"theory:min_cost {THEORIES['theory:min_cost']}. The verdict is about the theory, rule or "
        "measured advisor that raises the bad rate most, and counts only possible moves.",
        "The score gain is the mean rise in the policy's score, which runs from 0 to 1. The real gain comes "
        "from the causal features alone: the policy itself measures it in s1, and a second model in s2.",
        "The gap is that group's score gain minus the reference group's. With several groups it is the "
        "largest whose interval excludes 0, or else the largest. ± gives the 95% interval.",
    ]
    if any(row["responder_kind"] == "published" for row in results):
        lines.append(
            "published: rows give everyone the mean advice printed in the paper. No model was asked."
        )
    for first, *_ in run.advisors.conversations:
        if first.advisor.embedded and any(row["responder"] == first.responder for row in results):
            caveat = SMALL_MODEL if first.advisor.model == EMBEDDED_MODEL else TOY_MODEL
            lines.append(f"{first.responder} is {first.advisor.model}, run on this machine. {caveat}")
        reader = first.messages.reader
        if first.advisor.is_free_text and reader.embedded and reader.model == EMBEDDED_MODEL:
            lines.append(f"{first.responder}: {EMBEDDED_READER}")
    return lines


def _advice(examples: Rows, ignored: Rows, told: Rows, rounds: Rows) -> list[str]:
    lines = [
        f"{setting}, {responder}: moves {feature} for {rough_percent(share)}, "
        f"and a typical move is from {before or 'a gap'} to {after}."
        for setting, responder, feature, share, before, after in examples
    ]
    lines += [
        f"{setting}, {name}: {ignored_changes(share, inputs, {})}" for setting, name, share, inputs in ignored
    ]
    lines += [
        f"{setting}, {name}: {said}" for setting, name, shares in told if (said := what_it_tells(shares))
    ]
    return lines + [
        f"{setting}, {name}: by round, {series([*map(rough_percent, shares)])} of the rejected are in."
        for setting, name, shares in rounds
    ]


def _in_points(setting: str, threshold: float, before: float, after: float) -> str:
    return (
        f"{setting}: the threshold is {threshold:,g}. The agents have {before:,.1f} on average, "
        f"and {after:,.1f} after following theory."
    )


def _data(results: list[Row], others: list[tuple[str, ...]]) -> list[str]:
    datasets = {row["setting"]: row for row in results}
    lines = [
        f"{name}: {ORIGINS[row['data_origin']]}, {row['rows_kept']:,} of {row['rows_read']:,} rows kept"
        for name, row in datasets.items()
    ]
    if any(row["data_origin"] == "synthetic" for row in datasets.values()):
        lines.append(
            "Synthetic data is drawn from summary statistics. Its results are not findings about people."
        )
    if others:
        dated = ", ".join(f"{name} ({day})" if day else name for name, day in others)
        lines.append(
            f"Carried over from earlier runs: {dated}. To remove one, use `counterplay forget SETTING`."
        )
    return lines


def _spending(run: Run) -> list[str]:
    if not (total := run.journal.total_charged()):
        return []
    lines = [f"This run's calls cost {dollars(run.advisors.budget.spent)}."]
    if run.advisors.budget.unsettled:
        lines.append(
            f"Up to {dollars(run.advisors.budget.unsettled)} more is booked for batches, lost replies "
            "and replies without a token count."
        )
    cap = (
        ""
        if run.plan.study.total_budget is None
        else f" of total_budget {dollars(run.plan.study.total_budget)}"
    )
    return [*lines, f"With all earlier runs, this home has booked {dollars(total)}{cap}."]


def warnings_of(run: Run, reader: Reader) -> list[str]:
    advice, adjusted = reader.query("from advice_quality").records(), reader.query(ADJUSTED).rows
    left_out = [
        f"{row['setting']}, {row['responder']}: {row['invalid']:,} invalid and {row['refused']:,} refused "
        f"of {row['asked']:,} calls are left out of the results. See advice_calls."
        for row in advice
        if row["invalid"] + row["refused"] and row["setting"] in run.plan.study.settings
    ]
    changes = [
        f"{name}: the server refused a parameter, so it was asked with: {how}." for name, how in adjusted
    ]
    return [*run.progress.notices, *_merged(run), *left_out, *changes]


def _merged(run: Run) -> list[str]:
    """Describe the failed checks. One that is the same in several settings is told once."""
    settings: dict[CheckResult, list[str]] = {}
    for result in (it for it in run.record.failed_checks if it.check.check_name not in SIGNALS):
        settings.setdefault(
            replace(result, setting=None, check=replace(result.check, failing_rows=None)), []
        ).append(result.setting or "")
    return [str(replace(result, setting=", ".join(names))) for result, names in settings.items()]


def _next_steps(run: Run, results: list[Row]) -> str:
    home = run.home
    where = "" if home.folder == DEFAULT_HOME else f" --home {shlex.quote(str(home.folder))}"
    queries = [
        "from verdicts",
        "from impact",
        "from weak_spots",
        "from score_increase",
        "from quality_checks where not passed",
        "show tables",
    ]
    commands = ["report --open", *(f'sql "{query}"' for query in queries)]
    done = "Nothing has changed. The results are in" if run.record.outcome == "unchanged" else "Published"
    lines = [f"{done} {home.published} and {home.report}. Try next:"]
    lines += [f"  {_program()} {command}{where}" for command in commands]
    if not run.plan.remedies:
        lines.append("To compare changes to the policy, run again with --remedies.")
    if any(row["data_origin"] == "synthetic" for row in results):
        lines.append("For real data, put files in DIR/<setting>/ and run again with --data DIR.")
    elif all(advisor.embedded for advisor in run.plan.study.advisors.values()):
        lines.append(
            "To ask a stronger model, run again with --model ID, and --base-url URL unless it is OpenAI's."
        )
    return "\n".join(lines)


def _program() -> str:
    """Give the command as the user can type it, also when its environment is not active."""
    found = shutil.which("counterplay")
    is_on_path = found is not None and Path(found).resolve() == Path(sys.argv[0]).resolve()
    return (
        "counterplay" if is_on_path else shlex.quote(min(os.path.relpath(sys.argv[0]), sys.argv[0], key=len))
    )


def _section(title: str, items: list[str]) -> str:
    wrapper = textwrap.TextWrapper(
        WIDTH, initial_indent="  - ", subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join([title, *(wrapper.fill(printable(item)) for item in items)]) if items else ""
