"""`counterplay run`: carries out a run, and turns how it went into words and an exit code."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from dagster_project.cli.dry_run import describe_plan
from dagster_project.cli.summary import summarise
from dagster_project.cli.terminal import TerminalProgress
from dagster_project.options import Options
from dagster_project.refreshing import is_up_to_date
from dagster_project.run import Run, open_run
from ingestion.expectations import ABOUT_THE_FILE
from models.errors import InputError
from warehouse import dbt_project
from warehouse.formats import printable

NEEDED_LATER = ("great_expectations", "models.training", "warehouse.report.page")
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
        if is_up_to_date(run):
            run.stand_by_the_last()
        elif not _materialise(run):
            return _explain_failure(run)
        print(describe_plan(run) if options.dry_run else summarise(run))
        return FAILED if run.has_incomplete_advisor else 0


def _materialise(run: Run) -> bool:
    with run.progress.task("Starting"), ThreadPoolExecutor(1) as beside:
        parsing = beside.submit(dbt_project.prepare)
        from dagster_project.definitions import materialise

        for module in NEEDED_LATER:  # on a first run, these load while dbt parses its project
            if not parsing.done():
                import_module(module)
    return materialise(run)


def _explain_failure(run: Run) -> int:
    blocking = [finding for finding in run.failed_checks if finding.check.blocks]
    bad_input = [error for error in run.errors if isinstance(error, InputError)]
    reasons = [str(reason) for reason in (*blocking, *bad_input)]
    if not reasons:
        first_lines = [f"{type(error).__name__}: {error}".splitlines()[0] for error in run.errors]
        reasons = [f"{' '.join(first_lines)} The details are in {run.options.home.log}"]
    for reason in reasons:
        print(f"Error: {printable(reason)}", file=sys.stderr)
    if any(finding.check.failing_rows for finding in blocking):
        print("`counterplay check` shows some of the failing rows.", file=sys.stderr)
    kept = " The last results are untouched." if run.options.home.published.exists() else ""
    outcome = (
        "The warehouse was published, but no report." if run.is_published else f"Nothing was published.{kept}"
    )
    print(outcome, file=sys.stderr)
    is_bad_file = any(finding.check.check_name in ABOUT_THE_FILE for finding in blocking)
    return BAD_INPUT if bad_input or is_bad_file else FAILED
