"""What a run redoes, asks and keeps, without the cost of Dagster and dbt."""

import random
import shutil
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

from dagster_project.pipeline.steps import DATASET
from tests.support.applicants import SETTING, applicants, write_csv, write_study
from tests.support.endpoint import error
from tests.support.loans import LEVERS, loans, write_loans
from tests.support.runs import fill_scores, fill_tables, opened, publish_without_views, table


def test_a_second_run_redoes_nothing_and_asks_nothing(tmp_path, endpoint):
    write_study(tmp_path)
    first = table(fill_tables(models=["m"], base_url=endpoint.url), "scored_responses")
    second = fill_tables(models=["m"], base_url=endpoint.url)
    assert second.progress.tasks == []
    assert len(endpoint.bodies) == 30
    assert table(second, "scored_responses").equals(first)


def test_shuffled_rows_give_the_same_numbers_in_a_new_home(tmp_path):
    write_study(tmp_path)
    first = table(fill_tables(no_llm=True), "scored_responses")
    shutil.rmtree("results")
    write_study(tmp_path, rows=random.Random(0).sample(applicants(), 800))
    assert table(fill_tables(no_llm=True), "scored_responses").equals(first)
    assert not table(fill_tables(no_llm=True, seed=1), "scored_responses").equals(first)


def test_a_changed_file_refits_its_own_setting_alone(tmp_path):
    write_study(tmp_path, "[settings.law_school]")
    fill_tables(no_llm=True)
    write_csv(tmp_path / "applicants.csv", applicants(810))
    tasks = fill_tables(no_llm=True).progress.tasks
    assert tasks[0] == ("Loading and checking data", 1)
    assert dict(tasks)["Fitting policies"] == 1


def test_an_advisor_left_out_loses_its_rows_but_not_its_replies(tmp_path, endpoint):
    write_study(tmp_path)
    fill_tables(models=["m"], base_url=endpoint.url)
    without = fill_tables(no_llm=True)
    assert table(without, "llm_responses").is_empty()
    assert "The advisor m is not in this run" in without.progress.notices[0]
    shutil.rmtree("results/.counterplay")
    assert table(fill_tables(models=["m"], base_url=endpoint.url), "llm_responses").height == 60
    assert len(endpoint.bodies) == 30


def test_identical_profiles_are_asked_once_and_repeats_each_time(tmp_path, endpoint):
    rows = [row | {"gpa": 3, "age": 30, "region": "coast", "essay": "fair"} for row in applicants()]
    write_study(tmp_path, f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nrepeats = 2', rows=rows)
    assert table(fill_tables(), "llm_calls").filter(status="valid").height == 60
    assert len(endpoint.bodies) == 3 * 2  # only the campus differs


def test_a_later_run_asks_only_for_the_calls_that_got_no_reply(tmp_path, endpoint):
    write_study(tmp_path, f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nconcurrency = 1')
    endpoint.behave = lambda body: (
        endpoint.moody(body) if len(endpoint.bodies) <= 20 else error(401, "expired")
    )
    first = fill_tables()
    assert table(first, "advisors")["advisor_status"].item() == "incomplete"
    assert "10 of 30 calls are left: the server refused the key" in str(
        list(map(str, first.record.failed_checks))
    )
    endpoint.behave = endpoint.helpful
    assert table(fill_tables(), "advisors")["advisor_status"].item() == "complete"
    assert len(endpoint.bodies) == 21 + 10


@pytest.mark.parametrize(
    ("setting", "allowance", "key"),
    [
        (SETTING, SETTING.replace("fixed =", "allow_remote = true\nfixed ="), "allow_remote"),
        ("[settings.law_school]", "allow_synthetic = true\n[settings.law_school]", "allow_synthetic"),
    ],
)
def test_a_remote_advisor_is_not_asked_unless_the_study_allows_it(tmp_path, setting, allowance, key):
    """The advisor's key is never set, so even an allowed run stops before it sends anything."""
    advisor = '[advisors.far]\nmodel = "m"\nbase_url = "https://far.invalid/v1"\napi_key_env = "UNSET"\n'
    write_study(tmp_path, setting=advisor + setting)
    status, reason = table(fill_tables(), "advisors").select("advisor_status", "reason").row(0)
    assert status == "withheld"
    assert f"set {key} = true" in reason
    write_study(tmp_path, setting=advisor + allowance)
    assert "is not set" in table(fill_tables(), "advisors")["reason"].item()


def test_asking_for_too_many_agents_gives_them_all_with_a_notice(tmp_path):
    write_study(tmp_path, agents=5000)
    run = fill_tables(no_llm=True)
    held_out = table(run, "policy_quality")["held_out_rows"][0]
    assert table(run, "agents").height == held_out
    assert run.progress.notices == [
        f"admissions: 5,000 agents were asked for, and there are {held_out} to draw from."
    ]


def refusal(options=None):
    with opened(options=options, settings=["law_school"]) as run:
        [result] = run.runner.run(DATASET)
    assert result.check.blocks
    return result.check.observed


def test_real_data_refuses_a_stand_in():
    assert "--real-data refuses a stand-in" in refusal({"real_data": True})


def test_a_stand_in_never_replaces_real_data_or_a_file_that_failed():
    rows = [
        {"lsat": 20 + n % 25, "ugpa": 3, "sex": 1 + n % 2, "pass_bar": int(n % 3 > 0)} for n in range(200)
    ]
    file = write_csv(Path("data/law_school/law.csv"), rows)
    publish_without_views(fill_tables(no_llm=True, settings=["law_school"]).home)
    file.write_text("")
    assert "law.csv: the file is empty" in refusal()
    file.unlink()
    assert "a stand-in never replaces" in refusal()


def test_data_docs_are_about_the_latest_data_and_keep_text_as_text(tmp_path):
    markup = "<img src=x>$y"

    def page(rows):
        write_study(tmp_path, rows=rows, setting=SETTING.replace("north", markup))
        with opened(no_llm=True) as run:
            run.runner.run(DATASET)
        [found] = run.home.data_docs("admissions").parent.glob("validations/**/*.html")
        return found.read_text()

    good = [row | {"campus": row["campus"].replace("north", markup)} for row in applicants()]
    assert "img src" in page(good)
    assert "<img src=x>" not in page(good)
    assert "44.5" in page([good[0] | {"gpa": 44.5}, *good[1:]])
    assert "44.5" not in page(good)


def test_taking_the_agents_a_few_at_a_time_changes_nothing(tmp_path, endpoint, monkeypatch):
    write_study(tmp_path, "[settings.law_school]")
    whole = table(fill_tables(models=["m"], base_url=endpoint.url), "scored_responses")
    shutil.rmtree("results/.counterplay")
    monkeypatch.setattr("warehouse.store.AGENTS_AT_ONCE", 7)
    assert_frame_equal(table(fill_tables(models=["m"], base_url=endpoint.url), "scored_responses"), whole)


def test_a_changed_reach_reads_no_file_and_moves_people_anew():
    write_loans(loans())
    first = table(fill_scores(no_llm=True), "scored_responses")
    write_loans(loans(), levers=LEVERS.replace("30%", "10%"))
    second = fill_scores(no_llm=True)
    assert "Loading and checking data" not in dict(second.progress.tasks)
    assert table(second, "scored_responses")["score_after"].mean() < first["score_after"].mean()
