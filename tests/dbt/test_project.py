"""dbt itself, on a copy of the shared warehouse."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import polars as pl
import pytest

from dagster_project.pipeline.steps import SCORES
from tests.support.runs import query
from warehouse import dbt_project, dbt_runner, view_status
from warehouse.dbt_runner import build_views, invoke
from warehouse.dbt_sources import generated_files
from warehouse.home import Home
from warehouse.store import PER_SETTING, Store, record_digests


@pytest.fixture
def home(built, tmp_path):
    (home := Home(tmp_path / "results")).create()
    shutil.copy(built.home.working, home.working)
    return home


@pytest.mark.parametrize(("name", "text"), generated_files().items(), ids=list(generated_files()))
def test_what_is_generated_from_the_tables_is_current(name, text):
    assert (dbt_project.SOURCE / name).read_text() == text, "run `make docs`"


def test_the_unit_tests_pass_and_every_mart_has_one(home):
    project = dbt_project.prepare()
    invoke(home, ["run", "--select", "sweep"], project)
    results = invoke(home, ["test", "--select", "test_type:unit"], project)
    assert [result.message for result in results if result.status != "pass"] == []
    marts = {node["name"] for node in project.nodes() if node.get("columns")}
    assert {"score_increase", "sweep_spread"} < marts <= {it.node.unique_id.split(".")[2] for it in results}


def test_the_data_tests_notice_tampering(home):
    tests = [node["name"] for node in dbt_project.prepare().nodes() if node["resource_type"] == "test"]
    with closing(Store(home.working)) as store:
        with store.transaction() as connection:
            connection.execute("""
                update features set conversion = 2.001 where feature = 'essay';
                update llm_calls set status = 'valid' where status = 'refused';
                delete from records where record_number = 1;
                update scored_responses set score_after_matched = 0 where responder = 'campus';
                update policy_checks set passed = false, severity = 'error';
            """)
            record_digests(connection, PER_SETTING, store.settings())  # as if a step had written this
        build = build_views(home, store, tests)
        failed = {check.check_name: check for check in build.checks if check.blocks}
        assert set(view_status.last_build(store).unbuilt) >= set(failed)
    assert json.loads(failed["only_valid_replies_become_responses"].failing_rows)[0]["reason"] == "No."
    assert set(failed) == {
        "scores_follow_from_the_stored_coefficients",
        "only_valid_replies_become_responses",
        "theory_behaves_as_defined",
        "no_policy_has_failed_an_error_level_check",
        "every_row_is_kept_or_accounted_for",
    }


def test_building_one_view_keeps_the_others_results(built, home):
    with closing(Store(home.working)) as store:
        assert build_views(home, store, ["datasets"]).views == ["datasets"]
        assert view_status.obstacle(store) is None
    checks = "from view_checks order by all"
    assert query(home.working, checks).rows(named=True) == built.rows(checks)


@pytest.mark.parametrize(("rows", "threads"), [(10, 1), (dbt_runner.ROWS_SIDE_BY_SIDE, 2)])
def test_a_large_warehouse_is_built_one_model_at_a_time(home, monkeypatch, rows, threads):
    monkeypatch.setattr(dbt_runner, "ROWS_SIDE_BY_SIDE", rows)
    with closing(Store(home.working)) as store:
        assert build_views(home, store, ["datasets"]).views == ["datasets"]
    assert f"Concurrency: {threads} threads" in next(home.private.rglob("dbt.log")).read_text()


def test_a_view_that_someone_replaced_has_to_be_built_again_and_a_stray_one_goes(home):
    with duckdb.connect(home.working) as connection:
        connection.execute("create or replace view runs as select 1; create view stray as select 2")
    with closing(Store(home.working)) as store:
        build_views(home, store, ["datasets"])
        assert "runs" in view_status.last_build(store).unbuilt
        assert store.query("from duckdb_views() where view_name = 'stray'").is_empty()


def change_scores(store):
    tables = store.read(SCORES.writes, "loan")
    halved = tables["scored_responses"].with_columns(pl.col("qualification_after_s2") / 2)
    store.write(SCORES, "loan", "changed", [tables | {"scored_responses": halved}])


def test_only_what_a_change_reaches_is_built_and_tested_again(built, home):
    gain = (
        "select qualification_improvement_s2 from headlines where setting = 'loan' and responder = 'theory'"
    )
    with closing(Store(home.working)) as store:
        change_scores(store)
        assert view_status.obstacle(store)
        build = build_views(home, store)
        assert view_status.obstacle(store) is None
        assert store.query(gain).item() < -0.1
        assert store.query("show tables").equals(built.query("show tables"))
    assert len(build.checks) == built.query("from view_checks").height
    assert {"headlines", "impact", "stg_scores"} < set(build.views)
    ran = set(
        re.findall(
            r"(?:OK created .* model \w+\.|PASS )(\w+)", next(home.private.rglob("dbt.log")).read_text()
        )
    )
    assert ran > {"headlines", "int_metric_means", "scores_are_probabilities"}
    assert not ran & {"impact", "stg_scores", "effort_allocation", "efforts_are_finite"}


def test_a_table_is_never_filled_from_a_stale_one(home):
    with closing(Store(home.working)) as store:
        change_scores(store)
        assert build_views(home, store, ["qualification_improvement"]).views == ["qualification_improvement"]
        gain = (
            "from qualification_improvement where (setting, responder, scenario) = ('loan', 'theory', 's2')"
        )
        assert store.query(gain)["estimate"].item() < -0.1
        assert "headlines" in view_status.last_build(store).unbuilt


def test_a_mart_whose_rows_someone_changed_is_not_published(home):
    with duckdb.connect(home.working) as connection:
        connection.execute("update score_increase set estimate = 0")
    with closing(Store(home.working)) as store:
        assert view_status.last_build(store) is None


@pytest.mark.system
def test_a_damaged_cache_is_parsed_again(tmp_path, monkeypatch):
    shutil.copytree(dbt_project.prepare().folder.parent, tmp_path / "dbt")
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path))
    (manifest := dbt_project.prepare().manifest).write_text(manifest.read_text()[:1000])
    assert "score_increase" in {node["name"] for node in dbt_project.prepare().nodes()}


@pytest.mark.system
def test_an_engineer_adds_a_model_with_dbt_alone_and_a_run_then_builds_it(home, tmp_path, monkeypatch):
    project = shutil.copytree(dbt_project.SOURCE, tmp_path / "dbt")
    (project / "models" / "mine.sql").write_text("select count(*) as n from {{ ref('score_increase') }}")
    for command in (["build", "--exclude-resource-type", "unit_test"], ["docs", "generate"]):
        done = subprocess.run(
            [Path(sys.executable).with_name("dbt"), *command], cwd=project, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-3000:]
    assert query(home.working, "from mine").item() == 21
    assert "source.counterplay.tables.agents" in (project / "target" / "catalog.json").read_text()

    monkeypatch.setattr(dbt_project, "SOURCE", project)
    with closing(Store(home.working)) as store:
        assert store.settings() == {"admissions", "income", "loan"}
        assert "mine" in build_views(home, store).views
        assert view_status.obstacle(store) is None
