"""`counterplay run`: carries out a run, and turns how it went into words and an exit code."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from counterplay.cli.dry_run import dry_run_of
from counterplay.cli.summary import summarise
from counterplay.cli.terminal import TerminalProgress
from dagster_project.pipeline.bundle import HOLDS_PROFILES, write_bundle
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.publication import end_if_unchanged
from dagster_project.pipeline.run import Run, open_run
from ingestion.expectations import ABOUT_THE_FILE
from models.errors import InputError, RunError
from warehouse import dbt_project
from warehouse.failures import describe_error
from warehouse.formats import printable

NEEDED_LATER = ("great_expectations", "models.policy.fit", "warehouse.report.page")
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def run_study(options: Options) -> int:
    progress = TerminalProgress()
    try:
        return _run(options, progress)
    except KeyboardInterrupt:
        progress.bars.stop()
        print(
            "Interrupted. The replies so far are kept, and the next run goes on from there.", file=sys.stderr
        )
        return INTERRUPTED


def _run(options: Options, progress: TerminalProgress) -> int:
    with open_run(options, progress) as run:
        if not bring_up_to_date(run):
            code, reasons, outcome = explain_failure(run)
            print(*(f"Error: {printable(reason)}" for reason in reasons), outcome, sep="\n", file=sys.stderr)
            return code
        if options.dry_run:
            print(dry_run_of(run).text)
            return 0
        print(summarise(run))
        if options.bundle:
            write_bundle(options.bundle, run.plan, run.advisors.conversations)
            print(f"\nWrote the bundle {options.bundle}. {HOLDS_PROFILES}")
        return FAILED if incomplete_advisors(run) else 0


def incomplete_advisors(run: Run) -> list[str]:
    """Say where an advisor of this run failed or reached the budget, and why."""
    query = "select setting, responder, reason from advisors where advisor_status = 'incomplete' order by all"
    rows = run.store.query(query).rows()
    return [f"{setting}, {name}: {why}" for setting, name, why in rows if setting in run.plan.study.settings]


def bring_up_to_date(run: Run) -> bool:
    """Do whatever work is left, and say whether it succeeded."""
    if end_if_unchanged(run):
        return True
    with run.progress.task("Starting"), ThreadPoolExecutor(1) as beside:
        parsing = beside.submit(dbt_project.prepare)
        from dagster_project.defs.definitions import materialise

        for module in NEEDED_LATER:  # on a first run, these load while dbt parses its project
            if not parsing.done():
                import_module(module)
    return materialise(run)


def _what_is_left(run: Run) -> str:
    if run.record.is_partial:
        return "The first results stay published, without the advice that they were waiting for."
    if run.record.outcome == "published":
        return "The warehouse was published, but no report."
    return "Nothing was published." + (
        " The last results are untouched." if run.home.published.exists() else ""
    )


def explain_failure(run: Run) -> tuple[int, list[str], str]:
    """Give the exit code, the reasons, and what the user is left with."""
    blocking, errors = run.record.blocking_checks, run.record.errors
    bad_input = [error for error in errors if isinstance(error, InputError)]
    reasons = [str(reason) for reason in (*blocking, *bad_input)]
    if not reasons:
        reasons = list(dict.fromkeys(map(describe_error, errors)))
        if not all(isinstance(error, RunError) for error in errors):
            reasons[-1] += f" The details are in {run.home.log}"
    outcome = _what_is_left(run)
    if any(result.check.failing_rows for result in blocking):
        outcome = f"`counterplay check` shows some of the failing rows.\n{outcome}"
    is_bad_file = any(result.check.check_name in ABOUT_THE_FILE for result in blocking)
    return BAD_INPUT if bad_input or is_bad_file else FAILED, reasons, outcome
