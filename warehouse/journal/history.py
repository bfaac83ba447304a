"""The journal's record of runs: how each ended, its checks, and what it published."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Any

from models.checks import CheckResult
from warehouse.journal.database import Journal, now

Row = dict[str, Any]

HEADLINE_METRICS = """
select * exclude (setting, data_origin, theory_estimate, reference_group, reference_agents, scenario)
from (
    select 'score_increase' as metric, * from score_increase
    union all by name
    select 'qualification_improvement_' || scenario as metric, * from qualification_improvement
    union all by name
    select * replace (metric || '_disparity' as metric) from group_disparities
)
where setting = ?
"""


@dataclass(frozen=True)
class Snapshot:
    """One setting as a run published it."""

    data_origin: str
    data_fingerprint: str
    metrics: list[Row]
    figures: dict[str, float]
    digests: dict[str, str]
    """Of what else its results came from, beside the data, the study and the code."""

    changes: str | None = None
    run_id: str | None = None
    """Of one that was stored."""


AS_JSON = ("metrics", "figures", "digests")


class History:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def start(
        self, trigger: str, study: str, versions: dict[str, str], study_file: str | None = None
    ) -> None:
        row = {"started_at": now(), "triggered_by": trigger, "study": study, "versions": json.dumps(versions)}
        self._journal.insert("runs", row | {"study_file": study_file})

    def end(self, outcome: str, run_id: str | None = None) -> None:
        update = "update runs set ended_at = ?, outcome = ? where run_id = ?"
        self._journal.connection.execute(update, [now(), outcome, run_id or self._journal.run_id])

    def unended(self) -> list[str]:
        return [row["run_id"] for row in self._rows("select run_id from runs where outcome is null")]

    def record_checks(self, results: Iterable[CheckResult]) -> None:
        earlier = "delete from check_results where (run_id, setting, responder, check_name) is (?, ?, ?, ?)"
        for each in results:
            about = {"setting": each.setting, "responder": each.responder}
            self._journal.connection.execute(
                earlier, [self._journal.run_id, *about.values(), each.check.check_name]
            )
            self._journal.insert("check_results", about | asdict(each.check))

    def record_settings(self, settings: Collection[str]) -> None:
        """Note all that the warehouse is about to hold."""
        update = "update runs set settings = ? where run_id = ?"
        self._journal.connection.execute(update, [json.dumps(sorted(settings)), self._journal.run_id])

    def published_settings(self) -> list[str]:
        """Name the settings that the warehouse held when it was last published."""
        query = "select settings from runs where outcome = 'published' order by rowid desc limit 1"
        return [name for row in self._rows(query) for name in json.loads(row["settings"])]

    def last_study_file(self) -> str | None:
        """Name the study file of the last run that published results of its own, if it had one."""
        query = "select study_file from runs where outcome = 'published' "
        query += "and run_id in (select run_id from snapshots) order by rowid desc limit 1"
        return next((row["study_file"] for row in self._rows(query)), None)

    def record_snapshot(self, setting: str, snapshot: Snapshot) -> None:
        row = asdict(snapshot) | {"setting": setting, "run_id": self._journal.run_id}
        earlier = "delete from snapshots where run_id = ? and setting = ?"  # a run may publish twice
        self._journal.connection.execute(earlier, [self._journal.run_id, setting])
        self._journal.insert("snapshots", row | {name: json.dumps(row[name]) for name in AS_JSON})

    def last_snapshot(self, setting: str) -> Snapshot | None:
        rows = self._rows(
            "select snapshots.* from snapshots join runs using (run_id) "
            "where setting = ? and outcome = 'published' order by runs.rowid desc limit 1",
            setting,
        )
        for row in rows:
            del row["setting"]
            return Snapshot(**row | {name: json.loads(row[name]) for name in AS_JSON})
        return None

    def run(self, run_id: str | None) -> Row:
        return self._rows("select * from runs where run_id = ?", run_id)[0]

    def tables(self) -> dict[str, list[Row]]:
        """Give the history of the warehouse: each published run, and this one."""
        chosen = "where outcome = 'published' or run_id = ? order by runs.rowid"
        runs = self._rows(f"select * from runs {chosen}", self._journal.run_id)
        snapshots = self._rows(
            f"select * from snapshots join runs using (run_id) {chosen}", self._journal.run_id
        )
        return {
            "published_runs": [row | {"run_number": number} for number, row in enumerate(runs, start=1)],
            "published_datasets": snapshots,
            "published_metrics": [
                {"run_id": row["run_id"], "setting": row["setting"]} | metric
                for row in snapshots
                for metric in json.loads(row["metrics"])
            ],
            "run_figures": [
                {"run_id": row["run_id"], "setting": row["setting"], "figure": name, "figure_value": value}
                for row in snapshots
                for name, value in json.loads(row["figures"]).items()
            ],
        }

    def latest_run(self) -> tuple[Row, list[Row]] | None:
        """Give the last run that was no dry run, and its checks."""
        runs = self._rows("select * from runs where outcome is not 'dry run' order by rowid desc limit 1")
        return (runs[0], self.checks_of(runs[0]["run_id"])) if runs else None

    def checks_of(self, run_id: str | None) -> list[Row]:
        """List a run's checks, failed ones first."""
        columns = "setting, responder, check_name, passed, severity, observed, failing_rows"
        query = f"select {columns} from check_results where run_id = ? order by passed, rowid"
        return [row | {"passed": bool(row["passed"])} for row in self._rows(query, run_id)]

    def has_same_study(self, run_id: str | None) -> bool:
        """Say whether that run had this one's study and versions."""
        query = "select study, versions from runs where run_id = ?"
        return self._rows(query, run_id) == self._rows(query, self._journal.run_id)

    def _rows(self, query: str, *parameters: str | None) -> list[Row]:
        cursor = self._journal.connection.execute(query, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]
