"""`counterplay run`: carries out a run, and turns how it went into words and an exit code."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from counterplay.cli.dry_run import describe_plan
from counterplay.cli.summary import summarise
from counterplay.cli.terminal import TerminalProgress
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
        if not end_if_unchanged(run) and not _materialise(run):
            return _explain_failure(run)
        if options.dry_run:
            print(describe_plan(run))
            return 0
        print(summarise(run))
        statuses = run.store.query("select setting from advisors where advisor_status = 'incomplete'")
        return FAILED if run.plan.study.settings.keys() & set(statuses["setting"]) else 0


def _materialise(run: Run) -> bool:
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
    return "Nothing was published." + " The last results are untouched." * run.home.published.exists()


def _explain_failure(run: Run) -> int:
    blocking, errors = run.record.blocking_checks, run.record.errors
    bad_input = [error for error in errors if isinstance(error, InputError)]
    reasons = [str(reason) for reason in (*blocking, *bad_input)]
    if not reasons:
        reasons = list(dict.fromkeys(map(describe_error, errors)))
        if not all(isinstance(error, RunError) for error in errors):
            reasons[-1] += f" The details are in {run.home.log}"
    for reason in reasons:
        print(f"Error: {printable(reason)}", file=sys.stderr)
    if any(result.check.failing_rows for result in blocking):
        print("`counterplay check` shows some of the failing rows.", file=sys.stderr)
    print(_what_is_left(run), file=sys.stderr)
    is_bad_file = any(result.check.check_name in ABOUT_THE_FILE for result in blocking)
    return BAD_INPUT if bad_input or is_bad_file else FAILED
