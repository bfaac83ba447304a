"""`counterplay check`: the latest run's checks, from the journal, so also those of a run that failed."""

import sys
from contextlib import closing

from models.checks import subject
from models.errors import InputError
from warehouse.formats import Format, printable, render
from warehouse.home import Home
from warehouse.journal.history import History, Row
from warehouse.journal.recovery import open_journal
from warehouse.querying import Result

VERDICTS = ("ok", "WARNING", "ERROR")


def show_checks(home: Home, style: Format) -> int:
    latest = None
    if home.journal.exists():
        with closing(open_journal(home)) as journal:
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
    outcome = run["outcome"] or "running, or killed"
    print(f"The run of {run['started_at']} ({run['triggered_by']}): {outcome}. {counts}.", file=sys.stderr)
    return int("error" in failures or run["outcome"] in ("failed", "killed"))


def _verdict(check: Row) -> str:
    return "ok" if check["passed"] else str(check["severity"]).upper()


def _describe(check: Row) -> str:
    about = subject(check["setting"], check["responder"])
    lines = [f"{_verdict(check):8}{about}: {check['check_name']}: {check['observed']}"]
    lines += [f"{'':8}for instance {check['failing_rows']}"] if check["failing_rows"] else []
    return "\n".join(map(printable, lines))
