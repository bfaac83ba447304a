"""`counterplay check`: the latest run's checks, from the journal, so also those of a run that failed."""

import sys
from datetime import UTC, datetime

from models.checks import subject
from models.errors import InputError
from warehouse.formats import Format, printable, render
from warehouse.home import Home
from warehouse.journal.history import History, Row
from warehouse.journal.recovery import reading_journal
from warehouse.lock import is_in_use
from warehouse.reader import Result, reading
from warehouse.report.latest_period import ALARMS

VERDICTS = ("ok", "WARNING", "ERROR")
FAILURES = ("failed", "interrupted", "killed")
FAILED, ALARM = 1, 3


def show_checks(home: Home, style: Format, fails_on_alarm: bool) -> int:
    latest, was_in_use = None, home.private.exists() and is_in_use(home)
    if home.journal.exists():
        with reading_journal(home) as journal:
            latest = History(journal).latest_run()
    if not latest:
        raise InputError(f"{home.folder}: no run has been made here. Use `counterplay run`, or --home.")
    run, checks = latest
    if style == Format.TABLE:
        worst_last = sorted(checks, key=lambda check: VERDICTS.index(_verdict(check)))
        print("\n".join(map(_describe, worst_last)), flush=True)
    else:
        sys.stdout.write(
            render(Result(list(checks[0]) if checks else [], [(*c.values(),) for c in checks]), style)
        )

    failures = [check["severity"] for check in checks if not check["passed"]]
    counts = f"{len(checks)} checks; errors: {failures.count('error')}, warnings: {failures.count('warning')}"
    outcome = run["outcome"] or ("running" if was_in_use else "killed")
    print(f"The run of {run['started_at']} ({run['triggered_by']}): {outcome}. {counts}.", file=sys.stderr)
    if "error" in failures or outcome in FAILURES or _has_failed_in_dagster(home, run):
        return FAILED
    return ALARM if fails_on_alarm and _has_alarm(home) else 0


def _has_alarm(home: Home) -> bool:
    """Go by the published signals, since the latest run may be of some assets only, or still going."""
    with reading(home) as reader:
        checks = reader.query("from quality_checks where subject = 'signals'").records()
    if not checks:
        raise InputError(
            f"{home.folder}: no setting has a period to raise an alarm. See `period` in the study."
        )
    alarms = [check for check in checks if check["check_name"] in ALARMS and not check["passed"]]
    for check in alarms:
        print(printable(f"Alarm for {check['setting']}: {check['observed']}"), file=sys.stderr)
    return bool(alarms)


def _has_failed_in_dagster(home: Home, run: Row) -> bool:
    """Look for what the journal cannot know, such as a run that was terminated while it was starting."""
    if home.is_read_only or not home.ui_log.exists():
        return False
    from dagster_project.defs.instance import last_failure

    if not (failure := last_failure(home)):
        return False
    launched, run_id = failure.create_timestamp.replace(tzinfo=UTC), failure.dagster_run.run_id
    if run_id != run["run_id"] and launched < datetime.fromisoformat(run["started_at"]):
        return False
    print(f"In the UI, the run {run_id[:8]} failed or was terminated.", file=sys.stderr)
    return True


def _verdict(check: Row) -> str:
    return "ok" if check["passed"] else str(check["severity"]).upper()


def _describe(check: Row) -> str:
    about = subject(check["setting"], check["responder"])
    lines = [f"{_verdict(check):8}{about}: {check['check_name']}: {check['observed']}"]
    lines += [f"{'':8}for instance {check['failing_rows']}"] if check["failing_rows"] else []
    return "\n".join(map(printable, lines))
