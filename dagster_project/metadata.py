"""What the Dagster UI shows of a table, a check and a run's progress."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from logging import Logger
from pathlib import Path
from typing import Any

import dagster as dg

from dagster_project.run import Finding, Run
from models.progress import Progress, Task
from warehouse.schema import Table

PREVIEW_ROWS, FEW_ROWS = 5, 10_000


class LoggedProgress(Progress):
    def __init__(self, log: Logger) -> None:
        super().__init__()
        self._log = log

    def notice(self, message: str) -> None:
        self._log.warning(message)

    @contextmanager
    def task(self, description: str, total: int | None = None) -> Iterator[Task]:
        self._log.info(description)
        yield Task()


def check_specs(
    key: dg.AssetKey, checks: Mapping[str, str], blocking: bool = False
) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=key, description=text, blocking=blocking)
        for name, text in checks.items()
    ]


def check_results(
    specs: Iterable[dg.AssetCheckSpec], run: Run, settings: Collection[str]
) -> Iterator[dg.AssetCheckResult]:
    """One result for each check, over all the settings and advisors that it was run on."""
    findings = [finding for finding in run.findings if finding.setting in settings]
    is_blocked = any(finding.check.blocks for finding in findings)
    for spec in specs:
        found = [finding for finding in findings if finding.check.check_name == spec.name]
        is_unknown = is_blocked and not found
        why = "not run, because another check failed" if is_unknown else "there was nothing to check"
        yield dg.AssetCheckResult(
            asset_key=spec.asset_key,
            check_name=spec.name,
            passed=not is_unknown and all(finding.check.passed for finding in found),
            severity=dg.AssetCheckSeverity.ERROR if spec.blocking and found else dg.AssetCheckSeverity.WARN,
            metadata=evidence(found) or {"observed": why},
        )


def evidence(findings: Iterable[Finding]) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    for finding in findings:
        metadata[f"{finding.subject}: observed"] = dg.MetadataValue.text(finding.check.observed)
        if rows := finding.check.failing_rows:
            metadata[f"{finding.subject}: failing rows"] = dg.MetadataValue.json(json.loads(rows))
    return metadata


def column_schema(table: Table) -> dict[str, dg.TableSchema]:
    columns = [dg.TableColumn(column.name, column.type, column.description) for column in table.columns]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def contents(run: Run, relation: str, settings: Collection[str] | None = None) -> dict[str, Any]:
    """A table's or a view's row count and first rows, perhaps of some settings alone."""
    chosen = [] if settings is None else [list(settings)]
    source = f"from {relation}" + (" where list_contains(?::varchar[], setting)" if chosen else "")
    # One pass gives both for a view of means, whose every pass reads all the responses.
    first = run.store.query(f"select left(columns(*)::varchar, 80) {source} limit {FEW_ROWS}", *chosen)
    is_whole = first.height < FEW_ROWS
    count = first.height if is_whole else run.store.query(f"select count(*) {source}", *chosen).item()
    records = [dg.TableRecord(row) for row in first.head(PREVIEW_ROWS).to_dicts()]
    schema = dg.TableSchema([dg.TableColumn(name) for name in first.columns])
    return {"dagster/row_count": count, "preview": dg.MetadataValue.table(records, schema)}


def file_metadata(file: Path) -> dict[str, Any]:
    return {"path": dg.MetadataValue.path(file), "bytes": file.stat().st_size}
