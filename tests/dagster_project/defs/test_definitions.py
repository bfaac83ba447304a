import dagster as dg
import pytest

from dagster_project.defs.definitions import build_definitions
from dagster_project.defs.instance import open_instance

DATASETS = {f"{name}_dataset" for name in ("hiring", "income", "law_school", "loan", "public_assistance")}


@pytest.fixture(scope="module")
def graph():
    return build_definitions(dg.ResourceDefinition.none_resource()).resolve_asset_graph()


def test_everything_leads_to_the_report(graph):
    upstream = dg.AssetSelection.assets("report").upstream().resolve(graph)
    assert upstream == graph.get_all_asset_keys()
    roots = {key.to_user_string() for key in upstream if not graph.get(key).parent_keys}
    assert roots == DATASETS | {"user_datasets", "runs", "metric_history"}  # history comes from the journal


def test_every_dataset_has_blocking_checks(graph):
    for name in DATASETS:
        specs = [graph.get_check_spec(key) for key in graph.get(dg.AssetKey(name)).check_keys]
        assert {"columns", "row_count", "ranges", "dropped_share", "both_classes", "every_group"} <= {
            spec.name for spec in specs if spec.blocking
        }


def test_a_command_line_run_is_a_dagster_run_with_its_checks(built):
    with open_instance(built.home) as instance:
        [run] = instance.get_runs()
        events = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    assert run.is_success
    checked = {event.dagster_event.event_specific_data.check_name for event in events}
    assert checked == {row["check_name"] for row in built.rows("from quality_checks")}


def test_assets_show_their_features_and_columns(built):
    with open_instance(built.home) as instance:
        shown = {
            name: instance.get_latest_materialization_event(dg.AssetKey(name)).asset_materialization.metadata
            for name in ("user_datasets", "stg_efforts", "int_decisions")
        }
    [first, *_] = shown["user_datasets"]["admissions: preview"].records
    assert first.data["essay"] in ("weak", "fair", "strong")
    assert 1 <= float(first.data["gpa"]) <= 4
    for name, column in (("stg_efforts", "effort"), ("int_decisions", "acceptance")):
        assert column in [each.name for each in shown[name]["dagster/column_schema"].schema.columns]
