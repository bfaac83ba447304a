"""dbt itself, on a copy of the shared warehouse."""

import json
import shutil
import subprocess
from contextlib import closing

import duckdb
import pytest

from warehouse import dbt_project
from warehouse.home import Home
from warehouse.store import Store


@pytest.fixture
def home(built, tmp_path):
    home = Home(tmp_path)
    home.private.mkdir()
    shutil.copy(built.home.working, home.working)
    return home


def dbt_test(home, kind):
    project = dbt_project.install(home)
    command = [dbt_project.executable(), "test", "--select", f"test_type:{kind}"]
    return subprocess.run(command, cwd=project, capture_output=True, text=True), project / "target"


def test_the_unit_tests_pass_and_every_mart_has_one(home):
    done, target = dbt_test(home, "unit")
    assert done.returncode == 0, done.stdout
    tested = {
        result["unique_id"].split(".")[2]
        for result in json.loads((target / "run_results.json").read_text())["results"]
    }
    assert {path.stem for path in (dbt_project.SOURCE / "models" / "marts").glob("*.sql")} <= tested


def test_the_data_tests_notice_tampering(home):
    with duckdb.connect(home.working) as connection:
        connection.execute("""
            update features set conversion = 2.001 where feature = 'essay';
            update llm_calls set status = 'valid' where status = 'refused';
            delete from records where record_number = 1;
            update scored_responses set score_after_matched = 0 where responder = 'campus';
            update policy_checks set passed = false, severity = 'error';
        """)
    _, target = dbt_test(home, "data")
    with closing(Store(home.working, dbt_project.layout())) as store:
        failed = {check.check_name: check for check in dbt_project.read_checks(target, store) if check.blocks}
    assert json.loads(failed["only_valid_replies_become_responses"].failing_rows)[0]["reason"] == "No."
    assert set(failed) == {
        "scores_follow_from_the_stored_coefficients",
        "only_valid_replies_become_responses",
        "theory_behaves_as_defined",
        "no_policy_has_failed_an_error_level_check",
        "every_row_is_kept_or_accounted_for",
    }
