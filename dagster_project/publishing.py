"""The last step: compares the results with the previous run's, adds them to the history, and publishes."""

import polars as pl

from dagster_project.run import Run
from dagster_project.steps import STEPS
from models import drift
from models.digests import digest
from warehouse import publishing
from warehouse import tables as t
from warehouse.journal.history import HEADLINE_METRICS, Snapshot


def publish(run: Run) -> None:
    if obstacles := run.store.obstacles(STEPS):
        raise RuntimeError(f"The tables do not line up, so nothing is published: {'; '.join(obstacles)}.")
    with run.progress.task("Publishing"):
        for name in sorted(run.study.settings.keys() & run.store.count(t.SETTINGS).keys()):
            _remember(run, name)
        rows = run.history.tables()
        run.store.load(
            {table: pl.DataFrame(rows[table.name], infer_schema_length=None) for table in t.HISTORY}
        )
        run.store.set_state("booked_usd", str(run.journal.total_charged()))
        publishing.publish(run.options.home)
    run.is_published = True


def _remember(run: Run, name: str) -> None:
    tables = run.store.read([t.SETTINGS, t.SOURCES, t.FEATURES], name)

    def values_of(feature: str) -> pl.Series:
        query = "select value from record_values where setting = ? and feature = ?"
        return run.store.query(query, name, feature).to_series()

    snapshot = Snapshot(
        data_origin=tables[t.SETTINGS.name]["data_origin"].item(),
        data_fingerprint=digest(sorted(tables[t.SOURCES.name]["sha256"])),
        metrics=run.store.query(HEADLINE_METRICS, name).to_dicts(),
        distributions=drift.distributions(tables[t.FEATURES.name], values_of),
    )
    checks = []
    if last := run.history.last_snapshot(name):
        checks.append(drift.check_features(last.distributions, snapshot.distributions))
        checks.append(drift.check_metrics(last.metrics, snapshot.metrics))
    run.record(checks, name)
    run.history.record_snapshot(name, snapshot, checks)
