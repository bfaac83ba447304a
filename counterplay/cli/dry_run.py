"""What `--dry-run` prints: each advisor's calls, tokens and cost, and one whole prompt."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from tabulate import tabulate

from dagster_project.pipeline.run import Run
from models.advisors.budget import Budget
from models.advisors.forecast import REASONING_TOKENS, Forecast, forecasts
from models.advisors.misses import explain_misses
from models.advisors.prices import dollars
from warehouse.formats import printable


@dataclass(frozen=True)
class DryRun:
    """Over all advisors and readers, with the most calls that there can be. A cost is None if unknown."""

    calls: int
    least_usd: float | None
    most_usd: float | None
    text: str


def dry_run_of(run: Run) -> DryRun:
    planned, asking = run.advisors.conversations, run.advisors.consultations
    misses = filter(None, (explain_misses(each, run.plan.study, run.journal) for each in asking))
    expected = forecasts(planned, run.plan.options.batch)
    return describe(expected, run.advisors.budget, [*misses, *run.progress.notices])


def describe(expected: Sequence[Forecast], budget: Budget, notes: Sequence[str]) -> DryRun:
    titles = dict.fromkeys(it.title for it in expected)
    merged = [reduce(Forecast.plus, (it for it in expected if it.title == title)) for title in titles]
    due = [it for it in merged if it.needed or it.later]
    calls, low, high = sum(len(it.needed) + it.later for it in due), None, None
    if all(it.price for it in due):
        low, high = sum(it.plain.cost_usd or 0 for it in due), sum(it.worst.cost_usd or 0 for it in due)
    total = (
        f"In all, {'up to ' if any(it.later for it in due) else ''}{calls:,} calls{_cost(low, high, budget)}"
    )
    text = "\n\n".join(
        [*map(_advisor, merged), *notes, total, "Nothing was sent, and nothing was published."]
    )
    return DryRun(calls, low, high, "\n".join(map(printable, text.split("\n"))))


def _advisor(expected: Forecast) -> str:
    advisor = expected.advisor
    counts = [f"{len(expected.needed):,} needed", f"{expected.stored:,} already stored"]
    counts += [f"{expected.pending:,} waiting in a batch"] if expected.pending else []
    counts += [f"{expected.withheld:,} withheld"] if expected.withheld else []
    lines = [f"Calls: {', '.join(counts)}. Identical requests count once."]
    if expected.later:
        lines.append(
            f"Up to {expected.later:,} more may follow from the replies. Any figures below count them."
        )
    lines += [f"Withheld for {setting}: {why}." for setting, why in expected.why_withheld.items()]
    if (expected.needed or expected.later) and advisor.is_served:
        lines += [_price(expected), "", _usage(expected, advisor.max_completion_tokens)]
    for message in expected.example.messages if expected.example and not advisor.file else []:
        lines += [
            "",
            f"The {message['role']} message of one call:",
            textwrap.indent(message["content"], "  "),
        ]
    return f"{expected.title} ({advisor.model}, {advisor.endpoint})\n" + textwrap.indent(
        "\n".join(lines), "  "
    )


def _price(expected: Forecast) -> str:
    if not (price := expected.price):
        return (
            "Price: unknown. Set price = { input = …, output = … } on the advisor, in USD per million tokens."
        )
    return f"Price: {dollars(price.input)} in and {dollars(price.output)} out, per million tokens."


def _usage(expected: Forecast, limit: int) -> str:
    cases = {
        "without reasoning, about": expected.plain,
        f"with {REASONING_TOKENS:,} reasoning tokens a call": expected.reasoning,
        f"at most, with {limit:,} tokens a reply": expected.worst,
    }
    rows = [
        [
            case,
            f"{use.input_tokens:,}",
            f"{use.output_tokens:,}",
            "?" if use.cost_usd is None else dollars(use.cost_usd),
        ]
        for case, use in cases.items()
    ]
    header = ["", "input tokens", "output tokens", "cost"]
    return tabulate(rows, header, disable_numparse=True, colalign=["left", "right", "right", "right"])


def _cost(low: float | None, high: float | None, budget: Budget) -> str:
    if low is None or high is None:
        return ", at a cost that is unknown."
    text = f" and {dollars(low)} to {dollars(high)}." if high else ", at no cost."
    if budget.is_capped:
        covers = "covers" if budget.room >= high else "may not cover"
        text += f" The budget allows {dollars(budget.room)}, which {covers} that."
    return text
