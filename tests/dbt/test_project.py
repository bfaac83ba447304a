"""dbt itself, on a copy of the shared warehouse."""

import json
import shutil
from contextlib import closing

import duckdb
import pytest

from warehouse import dbt_project
from warehouse.home import Home
from warehouse.store import Store
from warehouse.views import build_views, invoke


@pytest.fixture
def home(built, tmp_path):
    home = Home(tmp_path)
    home.private.mkdir()
    shutil.copy(built.home.working, home.working)
    return home


def test_the_unit_tests_pass_and_every_mart_has_one(home):
    invoke(home, ["run", "--select", "sweep"])
    results = invoke(home, ["test", "--select", "test_type:unit"])
    assert [result.message for result in results if result.status != "pass"] == []
    marts = [*dbt_project.SOURCE.glob("models/marts/*.sql"), *dbt_project.SOURCE.glob("models/sweep/*.sql")]
    assert {path.stem for path in marts} <= {result.node.unique_id.split(".")[2] for result in results}


def test_the_data_tests_notice_tampering(home):
    with duckdb.connect(home.working) as connection:
        connection.execute("""
            update features set conversion = 2.001 where feature = 'essay';
            update llm_calls set status = 'valid' where status = 'refused';
            delete from records where record_number = 1;
            update scored_responses set score_after_matched = 0 where responder = 'campus';
            update policy_checks set passed = false, severity = 'error';
        """)
    with closing(Store(home.working, dbt_project.layout())) as store:
        build = build_views(home, store, ["--select", "test_type:data", "--exclude", "sweep"])
        assert "the dbt tests have not passed on these tables" in store.obstacles([])
    failed = {check.check_name: check for check in build.checks if check.blocks}
    assert json.loads(failed["only_valid_replies_become_responses"].failing_rows)[0]["reason"] == "No."
    assert set(failed) == {
        "scores_follow_from_the_stored_coefficients",
        "only_valid_replies_become_responses",
        "theory_behaves_as_defined",
        "no_policy_has_failed_an_error_level_check",
        "every_row_is_kept_or_accounted_for",
    }
