"""What `run --dry-run` prints: each advisor's calls, tokens and cost, and one whole prompt."""

import textwrap
from dataclasses import dataclass

from tabulate import tabulate

from dagster_project.pipeline.run import Run
from models.advisors.consultation import Consultation
from models.advisors.forecast import REASONING_TOKENS, Forecast, forecast
from models.advisors.misses import explain_misses
from models.advisors.prices import dollars
from warehouse.formats import printable


@dataclass(frozen=True)
class Total:
    """Over all advisors. A cost is None if a price is unknown."""

    calls: int
    least_usd: float | None
    most_usd: float | None


def total_of(run: Run) -> Total:
    return _add_up(
        [forecast(each, run.journal, run.plan.options.batch) for each in run.advisors.consultations]
    )


def describe_plan(run: Run) -> str:
    sections, forecasts = [], []
    for consultations in run.advisors.consultations:
        forecasts.append(forecast(consultations, run.journal, run.plan.options.batch))
        sections.append(_advisor(consultations, forecasts[-1]))
        sections += filter(
            None, (explain_misses(each, run.plan.study, run.journal) for each in consultations)
        )
    sections += [
        *run.progress.notices,
        _total(run, _add_up(forecasts)),
        "Nothing was sent, and nothing was published.",
    ]
    return "\n".join(map(printable, "\n\n".join(sections).split("\n")))


def _advisor(consultations: list[Consultation], expected: Forecast) -> str:
    advisor = consultations[0].advisor
    counts = [f"{len(expected.needed):,} needed", f"{expected.stored:,} already stored"]
    counts += [f"{expected.pending:,} waiting in a batch"] if expected.pending else []
    counts += [f"{expected.withheld:,} withheld"] if expected.withheld else []
    lines = [f"Calls: {', '.join(counts)}. Identical requests count once."]
    lines += [f"Withheld for {each.setting}: {each.withheld}." for each in consultations if each.withheld]
    if expected.needed and advisor.is_served:
        lines += [_price(expected), "", _usage(expected, advisor.max_completion_tokens)]
    examples = expected.needed or [call.request for each in consultations for call in each.calls]
    for message in examples[0].messages if examples and not advisor.file else []:
        lines += [
            "",
            f"The {message['role']} message of one call:",
            textwrap.indent(message["content"], "  "),
        ]
    title = f"{consultations[0].responder} ({advisor.model}, {advisor.endpoint})"
    return f"{title}\n" + textwrap.indent("\n".join(lines), "  ")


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


def _add_up(forecasts: list[Forecast]) -> Total:
    calls = sum(len(each.needed) for each in forecasts)
    if any(each.needed and not each.price for each in forecasts):
        return Total(calls, None, None)
    return Total(
        calls,
        sum(it.plain.cost_usd or 0 for it in forecasts),
        sum(it.worst.cost_usd or 0 for it in forecasts),
    )


def _total(run: Run, total: Total) -> str:
    text, low, high = f"In all, {total.calls:,} calls", total.least_usd, total.most_usd
    if low is None or high is None:
        return f"{text}, at a cost that is unknown."
    text += f" and {dollars(low)} to {dollars(high)}." if high else ", at no cost."
    if run.advisors.budget.is_capped:
        room = run.advisors.budget.room
        text += (
            f" The budget allows {dollars(room)}, which {'covers' if room >= high else 'may not cover'} that."
        )
    return text
