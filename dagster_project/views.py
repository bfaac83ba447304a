"""The dbt models as assets, and their data tests as asset checks."""

from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtProject, dbt_assets

from dagster_project.assets import Results, writers_of
from dagster_project.metadata import contents, evidence
from dagster_project.run import Finding, Run
from warehouse import dbt_project
from warehouse.views import build_views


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

    @dbt_assets(manifest=manifest, exclude="sweep", name="views", dagster_dbt_translator=_Translator())
    def views(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Results:
        """dbt runs in this process, where it has been imported already, and not in one of its own."""
        keys = {key.path[0]: key for key in context.selected_asset_keys}
        tested = {check.name: check.asset_key for check in context.selected_asset_check_keys}
        selection = ["--indirect-selection", "empty", "--select", *keys, *tested]
        with run.progress.task("Building and testing the views"):
            build = build_views(run.options.home, run.store, selection, is_whole=not context.is_subset)
        run.record(build.checks)
        for name in build.views:
            spec = context.assets_def.specs_by_key[keys[name]]
            is_shown = spec.group_name == "marts" and spec.deps  # the history is filled only at publishing
            yield dg.MaterializeResult(asset_key=spec.key, metadata=contents(run, name) if is_shown else None)
        for check in build.checks:
            yield dg.AssetCheckResult(
                asset_key=tested[check.check_name],
                check_name=check.check_name,
                passed=check.passed,
                metadata=evidence([Finding(check, None, None)]),
            )
        if build.failures:
            raise RuntimeError("; ".join(build.failures))

    return views
