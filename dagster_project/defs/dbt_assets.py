"""The dbt models as assets, and their data tests as asset checks."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtProject, dbt_assets

from dagster_project.defs import metadata
from dagster_project.defs.assets import HISTORY_VIEWS, Results, writers_of
from dagster_project.defs.checks import check_results
from dagster_project.pipeline.run import Run
from models.checks import CheckResult
from models.errors import RunError
from warehouse import dbt_project
from warehouse.dbt_runner import build_views
from warehouse.tables.schema import identifier


class _Translator(DagsterDbtTranslator):
    def get_asset_spec(
        self, manifest: Mapping[str, Any], unique_id: str, project: DbtProject | None
    ) -> dg.AssetSpec:
        spec = super().get_asset_spec(manifest, unique_id, project)
        if not (node := manifest["nodes"].get(unique_id)):
            return spec
        parents = list(dict.fromkeys(_parents(node, manifest["nodes"])))
        tables = [manifest["sources"][parent]["name"] for parent in parents if parent in manifest["sources"]]
        views = [
            dg.AssetKey(manifest["nodes"][parent]["name"])
            for parent in parents
            if parent in manifest["nodes"]
        ]
        return spec.replace_attributes(deps=[*writers_of(tables), *views], group_name=node["fqn"][1])

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return dg.AssetKey(dbt_resource_props["name"])


def _parents(node: Mapping[str, Any], nodes: Mapping[str, Any]) -> Iterator[str]:
    """List what a model reads. An ephemeral model is no asset, so what that reads stands in its place."""
    for parent in node["depends_on"]["nodes"]:
        is_ephemeral = parent in nodes and nodes[parent]["config"]["materialized"] == "ephemeral"
        yield from _parents(nodes[parent], nodes) if is_ephemeral else [parent]


def view_assets() -> dg.AssetsDefinition:
    project = dbt_project.prepare()

    @dbt_assets(
        manifest=project.manifest, exclude="sweep", name="views", dagster_dbt_translator=_Translator()
    )
    def views(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Results:
        """Run dbt in this process, where it has been imported already, and not in one of its own."""
        keys = {key.path[0]: key for key in context.selected_asset_keys}
        tested = {check.name: check.asset_key for check in context.selected_asset_check_keys}
        nodes = {node["name"]: node for node in project.nodes()}
        with run.record.watching():
            with run.progress.task("Building and testing the views"):
                build = build_views(run.home, run.store, [*keys, *tested] if context.is_subset else None)
            results = list(map(CheckResult, build.checks))
            run.record.add(results)
            for name in build.views:
                yield dg.MaterializeResult(asset_key=keys[name], metadata=_shown(run, nodes[name]))
            for asset in dict.fromkeys(tested.values()):
                yield from check_results(context, asset, results)
            if build.failures:
                raise RunError("; ".join(build.failures))

    return views


def _shown(run: Run, node: Mapping[str, Any]) -> metadata.Metadata:
    relation = f"{identifier(node['schema'])}.{identifier(node['alias'])}"
    if not node["columns"]:
        return metadata.columns(run, relation)
    return {} if node["name"] in HISTORY_VIEWS else metadata.contents(run, relation)
