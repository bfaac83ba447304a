"""`counterplay sweep`: carries out a sweep, and ends with theory's spreads and any cell that failed."""

import sys

from counterplay.cli.dry_run import DryRun, describe
from counterplay.cli.run_command import FAILED, INTERRUPTED
from counterplay.cli.terminal import TerminalProgress
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.sweep.writer import Outcome, sweep
from models.advisors.prices import dollars
from models.errors import listing
from models.progress import Progress
from warehouse.formats import Format, printable, render
from warehouse.home import SweepHome
from warehouse.reader import reading

SPREADS = """
select setting, data_origin, variant, responder, cells, mean, deviation, lowest, highest
from sweep_spread
where metric = 'score_increase'
    and (responder = 'theory' or responder in (select responder from responders where has_calls))
"""


def run_sweep(options: Options, scheduler: str | None, workers: int | None) -> int:
    progress, home = TerminalProgress(), SweepHome(options.home.folder)
    try:
        outcome = sweep(options, progress, scheduler, workers)
    except KeyboardInterrupt:
        progress.bars.stop()
        print("Interrupted. The finished cells are kept, and the next sweep does the rest.", file=sys.stderr)
        return INTERRUPTED
    if options.dry_run:
        print(dry_run_of(outcome, progress).text)
        return 0
    if outcome.is_published:
        with reading(home) as reader:
            print("\nThe score increase, over seeds:\n" + render(reader.query(SPREADS), Format.TABLE))
        for notice in progress.notices:
            print(printable(notice))
        if outcome.asker and outcome.asker.budget.spent:
            print(f"This sweep's calls cost {dollars(outcome.asker.budget.spent)}.")
        print(f"{_counts(outcome)} Published {home.published}.")
        print("Query it with `counterplay sql --sweep`, and start with sweep_spread and sweep_verdicts.")
    for failure in failures_of(outcome):
        print(printable(f"Error: {failure}"), file=sys.stderr)
    if not outcome.is_published:
        print("Every cell failed, so nothing was published.", file=sys.stderr)
    return FAILED if outcome.failures else 0


def dry_run_of(outcome: Outcome, progress: Progress) -> DryRun:
    assert outcome.asker
    return describe(outcome.asker.expected, outcome.asker.budget, [*progress.notices, *failures_of(outcome)])


def failures_of(outcome: Outcome) -> list[str]:
    return [
        f"{listing((name for name, why in outcome.failures.items() if why == reason), limit=3)}: {reason}"
        for reason in dict.fromkeys(outcome.failures.values())
    ]


def _counts(outcome: Outcome) -> str:
    computed = len(outcome.cells) - outcome.reused - len(outcome.failures)
    return f"Cells: {computed:,} computed, {outcome.reused:,} done before, {len(outcome.failures):,} failed."
