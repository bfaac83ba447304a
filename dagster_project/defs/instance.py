"""Opens a home's Dagster instance, which holds the history that the UI shows."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dagster as dg
import yaml

from warehouse.home import Home
from warehouse.quick_commits import quick_commits

SETTINGS: dict[str, Any] = {
    "telemetry": {"enabled": False},
    # The default takes over the process's output, where the progress is drawn.
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    },
}


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    """Open it through a link with a plain name, since Dagster takes its path for a glob and for a URL."""
    draft = home.dagster / f"dagster.{os.getpid()}"  # the UI's processes may be reading the real one
    draft.write_text(yaml.safe_dump(SETTINGS), encoding="utf-8")
    draft.replace(home.dagster / "dagster.yaml")
    with TemporaryDirectory(prefix="counterplay-") as folder:
        (link := Path(folder, "dagster")).symlink_to(home.dagster)
        with quick_commits(link), dg.DagsterInstance.local_temp(str(link)) as instance:
            yield instance


def close_killed_runs(instance: dg.DagsterInstance, run_ids: Iterable[str]) -> None:
    """Mark these runs as failed. Dagster would show them as running for ever, and count them in its queue."""
    for killed in map(instance.get_run_by_id, run_ids):
        if killed and not killed.is_finished:
            instance.report_run_failed(killed, "The run was killed.")


def last_failure(home: Home) -> dg.RunRecord | None:
    """Find the latest run that failed or was terminated, even before it could write to the journal."""
    statuses = [dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED, dg.DagsterRunStatus.CANCELING]
    with open_instance(home) as instance:
        return next(iter(instance.get_run_records(dg.RunsFilter(statuses=statuses), limit=1)), None)
