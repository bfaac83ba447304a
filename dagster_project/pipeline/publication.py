"""What follows the steps: the views, the gate, the signals' checks, and publishing."""

from collections.abc import Collection, Mapping
from dataclasses import asdict

import polars as pl

from dagster_project.pipeline.changes import Refresh, record_refresh
from dagster_project.pipeline.options import UNATTENDED
from dagster_project.pipeline.run import Run
from dagster_project.pipeline.runner import RUN_IT_ALL
from dagster_project.pipeline.steps import ADVICE, STEPS, upstream
from models.checks import CheckResult, as_results
from models.errors import RunError
from warehouse import tables as t
from warehouse import view_status
from warehouse.publish import is_as_published, replace_published
from warehouse.report.latest_period import LatestPeriod


def publish(run: Run) -> dict[str, Refresh]:
    """Publish, if every step is current for the plan and every error-level check has passed on it.

    It gives what has changed for each selected setting.
    """
    if reason := run.runner.obstacle():
        raise RunError(f"Nothing is published. {reason}")
    if reason := view_status.obstacle(run.store):
        raise RunError(f"Nothing is published, since {reason}. {RUN_IT_ALL}")
    store, history = run.store, run.record.history
    with run.progress.task("Publishing"):
        for step in STEPS:  # an earlier run may have made some of them
            run.runner.checks(step)
        run.record.add(as_results(store.query(f"from {t.VIEW_CHECKS.name}").to_dicts()))
        run.record.add(signals := signal_checks(latest_periods(run)))
        refreshes = {name: record_refresh(run, name) for name in run.plan.study.settings}
        history.record_settings(store.settings())
        rows = history.tables()
        rows[t.SIGNAL_CHECKS.name] = [asdict(it.check) | {"setting": it.setting} for it in signals]
        tables = (*t.HISTORY, t.SIGNAL_CHECKS)
        store.load({table: pl.DataFrame(rows[table.name], infer_schema_length=None) for table in tables})
        _record_origins(run, run.plan.study.settings)
        store.set_state("booked_usd", str(run.journal.total_charged()))
        replace_published(run.home, store)
    run.record.outcome, run.record.is_partial = "published", False
    return refreshes


def latest_periods(run: Run) -> dict[str, LatestPeriod]:
    """Read the latest period of every monitored setting, also of those that are carried over."""
    return {
        name: latest
        for name in sorted(run.store.count(t.PERIOD_SPANS))
        if (latest := LatestPeriod.read(name, lambda sql: run.store.query(sql).to_dicts()))
    }


def signal_checks(periods: Mapping[str, LatestPeriod]) -> list[CheckResult]:
    return [CheckResult(check, name) for name, latest in periods.items() for check in latest.checks]


def publish_first_results(run: Run) -> None:
    """Publish what is known, if an embedded model is about to keep the user waiting for minutes."""
    run.runner.require_current(upstream(ADVICE))
    if run.plan.trigger in UNATTENDED or not run.advisors.need_embedded_model:
        return
    run.advisors.postpone()
    run.runner.run_all()
    if view_status.obstacle(run.store) or not is_as_published(run.home, run.store):
        publish_without_dagster(run)
    run.record.is_partial = True
    run.progress.tell(
        f"First results are in {run.home.report} and {run.home.published}. The embedded model's advice "
        "follows. Ctrl-C keeps them, and the replies so far."
    )


def publish_without_dagster(run: Run) -> None:
    """Build and test the views, publish, and write the report."""
    from warehouse.dbt_runner import build_views  # dbt is slow to import

    with run.progress.task("Building and testing the views"):
        build_views(run.home, run.store)
    publish(run)
    write_report(run)


def write_report(run: Run) -> None:
    from warehouse.report.page import write_page  # its chart library is slow to import

    with run.progress.task("Writing the report"):
        write_page(run.home)


def end_if_unchanged(run: Run) -> bool:
    """End the run if the published warehouse and its report are what it would make again."""
    home, record = run.home, run.record
    if run.plan.options.dry_run or not record.history.has_same_study(record.last_published):
        return False
    if not is_as_published(home, run.store) or view_status.obstacle(run.store):
        return False
    if run.runner.obstacle() or not run.advisors.have_answered:
        return False
    if not home.report.exists() or home.report.stat().st_mtime < home.published.stat().st_mtime:
        return False
    record.add(as_results(record.history.checks_of(record.last_published), None))
    record.outcome = "unchanged"
    return True


def _record_origins(run: Run, selected: Collection[str]) -> None:
    query = f"""
        select setting, run_id, started_at, study from {t.SETTING_RUNS.name} where list_contains(?, setting)
        union all
        select unnest(?::varchar[]), run_id, started_at, study from {t.PUBLISHED_RUNS.name} where run_id = ?
    """
    run.store.load(
        {t.SETTING_RUNS: run.store.query(query, run.carried_over, [*selected], run.journal.run_id)}
    )
