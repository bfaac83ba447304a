"""Shows the pipeline's checks as Dagster's asset checks."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import dagster as dg

from models.checks import CheckResult


def check_specs(
    key: dg.AssetKey, checks: Mapping[str, str], blocking: bool = False
) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=key, description=text, blocking=blocking)
        for name, text in checks.items()
    ]


def check_results(
    context: dg.AssetExecutionContext, asset: dg.AssetKey, results: Collection[CheckResult]
) -> Iterator[dg.AssetCheckResult]:
    """Give one result for each selected check, over all that it was run on. One that never ran gets none."""
    for name in dict.fromkeys(result.check.check_name for result in results):
        if dg.AssetCheckKey(asset, name) in context.selected_asset_check_keys:
            found = [result for result in results if result.check.check_name == name]
            is_error = any(result.check.severity == "error" for result in found)
            yield dg.AssetCheckResult(
                asset_key=asset,
                check_name=name,
                passed=all(result.check.passed for result in found),
                severity=dg.AssetCheckSeverity.ERROR if is_error else dg.AssetCheckSeverity.WARN,
                description=" ".join(
                    f"{it.subject}: {it.check.observed}" for it in found if not it.check.passed
                ),
                metadata=_evidence(found),
            )


def _evidence(results: list[CheckResult]) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    for result in results:
        metadata[f"{result.subject}: observed"] = dg.MetadataValue.text(result.check.observed)
        if rows := result.check.failing_rows:
            metadata[f"{result.subject}: failing rows"] = dg.MetadataValue.json(json.loads(rows))
    return metadata
