"""The dbt models as assets, and their data tests as asset checks."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import dagster as dg
import polars as pl
from dagster_dbt import DagsterDbtTranslator, DbtCliResource, DbtProject, dbt_assets

from dagster_project.assets import writers_of
from dagster_project.metadata import contents, evidence
from dagster_project.run import Run
from warehouse import dbt_project


class _Translator(DagsterDbtTranslator):
    def get_asset_spec(
        self, manifest: Mapping[str, Any], unique_id: str, project: DbtProject | None
    ) -> dg.AssetSpec:
        spec = super().get_asset_spec(manifest, unique_id, project)
        if not (node := manifest["nodes"].get(unique_id)):
            return spec
        parents = node["depends_on"]["nodes"]
        tables = [manifest["sources"][parent]["name"] for parent in parents if parent in manifest["sources"]]
        views = [
            dg.AssetKey(manifest["nodes"][parent]["name"])
            for parent in parents
            if parent in manifest["nodes"]
        ]
        return spec.replace_attributes(deps=[*writers_of(tables), *views], group_name=node["fqn"][1])

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey(dbt_resource_props["name"])


def view_assets() -> dg.AssetsDefinition:
    manifest = dbt_project.prepare() / "target" / "manifest.json"

    @dbt_assets(manifest=manifest, name="views", dagster_dbt_translator=_Translator())
    def views(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Any]:
        run.store.close()
        project = dbt_project.install(run.options.home)
        dbt = DbtCliResource(project, profiles_dir=project, dbt_executable=dbt_project.executable())
        command, target = ["build", "--exclude-resource-type", "unit_test"], project / "build"
        with run.progress.task("Building and testing the views"):
            invocation = dbt.cli(command, context=context, target_path=target, raise_on_error=False)
            events = list(invocation.stream())
        if (target / "run_results.json").exists():
            checks = dbt_project.read_checks(target, run.store)
            run.record(checks)
            is_tested = invocation.is_successful() and not context.is_subset
            run.store.record_view_checks(pl.DataFrame(map(asdict, checks)), is_tested)
        yield from (_with_details(event, run, context) for event in events)
        if error := invocation.get_error():
            raise error

    return views


def _with_details(event: Any, run: Run, context: dg.AssetExecutionContext) -> Any:
    """dbt reports neither a test's failing rows nor what a view holds."""
    if isinstance(event, dg.AssetCheckResult):
        found = [finding for finding in run.findings if finding.check.check_name == event.check_name]
        return event.with_metadata({**event.metadata, **evidence(found)})
    if isinstance(event, dg.Output):
        spec = context.assets_def.specs_by_key[context.asset_key_for_output(event.output_name)]
        if spec.group_name == "marts" and spec.deps:  # the history's views are filled only at publishing
            return event.with_metadata({**event.metadata, **contents(run, spec.key.path[0])})
    return event
