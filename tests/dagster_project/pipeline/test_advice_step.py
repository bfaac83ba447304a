"""Experiments, checks and dry runs, through the real steps."""

import json
import re

import pytest

from counterplay.cli.dry_run import dry_run_of
from models.errors import InputError
from tests.support.applicants import SETTING, applicants, write_csv, write_study
from tests.support.endpoint import advice, completion
from tests.support.runs import fill_scores, fill_tables, opened, table


def advisor(endpoint, keys=""):
    return f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\n{keys}'


def failed(run):
    return {
        result.check.check_name: result.check.observed
        for result in run.record.failed_checks
        if result.responder
    }


def test_what_changes_the_question_asks_afresh_and_nothing_else_does(tmp_path, endpoint):
    (tmp_path / "mine.jinja").write_text("Help. {{ form }}")
    afresh = ["", "epoch = 1", 'prompt = "informed"', 'prompt = "mine.jinja"', "extra = { seed = 1 }"]
    for keys in [*afresh, "concurrency = 2\nprice = 0\ntimeout = 9"]:
        write_study(tmp_path, advisor(endpoint, keys), agents=2)
        fill_scores()
    assert len(endpoint.bodies) == 2 * len(afresh)
    assert endpoint.bodies[6]["messages"][0]["content"].startswith('Help. {"essay"')


def test_few_valid_replies_and_a_change_of_model_raise_warnings(tmp_path, endpoint):
    def drifting(body):
        is_late = len(endpoint.bodies) > 8
        return completion("Hm." if is_late else advice(body), model="new" if is_late else "old")

    endpoint.behave = drifting
    write_study(tmp_path, advisor(endpoint, "concurrency = 1"), agents=10)
    run = fill_tables()
    assert failed(run) == {
        "valid_share": "80.0% of 10 replies are valid; min_valid_share is 0.9; 2 with 'no JSON object'",
        "one_served_model": "served by 'new', 'old'",
    }
    assert table(run, "advisors")["advisor_status"].item() == "complete"
    write_study(tmp_path, advisor(endpoint, "min_valid_share = 0.8"), agents=10)
    assert "valid_share" not in failed(fill_tables())


def test_a_misspelt_feature_raises_a_warning(tmp_path, endpoint):
    endpoint.behave = lambda body: completion(advice(body).replace("gpa", "grades"))
    write_study(tmp_path, advisor(endpoint), agents=5)
    assert failed(fill_tables())["known_keys"].startswith("5 valid replies have a key that names no feature")


def test_a_pending_batch_is_no_failure_and_is_remembered(tmp_path, endpoint):
    write_study(tmp_path, advisor(endpoint))
    run = fill_tables(options={"batch": True})
    assert table(run, "advisors")["advisor_status"].item() == "pending"
    assert "A batch for m is not collected yet" in fill_tables(no_llm=True).progress.notices[-1]


def test_a_budget_with_an_unknown_price_is_refused_before_anything_happens(tmp_path, endpoint):
    write_study(tmp_path, advisor(endpoint), top="total_budget = 5")
    with pytest.raises(InputError, match="A budget needs prices, and that of a is unknown"):
        fill_tables(shares_models=False)
    assert not (tmp_path / "results").exists()


def test_a_plan_counts_the_calls_that_a_run_then_makes_and_brackets_their_cost(tmp_path, endpoint):
    keys = "price = { input = 0, output = 1000 }\nmax_completion_tokens = 2000"
    write_study(tmp_path, advisor(endpoint, f"{keys}\nagents = 10"))
    fill_tables()
    write_study(tmp_path, advisor(endpoint, keys))
    with opened(options={"budget": 5.0}) as run:
        shown = dry_run_of(run).text
    assert len(endpoint.bodies) == 10
    assert "Calls: 20 needed, 10 already stored." in shown
    # Two features make an answer of about 40 tokens.
    assert re.findall(r"([\d,]+) +(\$[\d.]+)\n", shown) == [
        ("800", "$0.80"),
        ("20,800", "$20.80"),
        ("40,000", "$40.00"),
    ]
    assert "The budget allows $5.00, which may not cover that." in shown

    fill_tables()
    assert len(endpoint.bodies) == 30
    for message in endpoint.bodies[10]["messages"]:
        assert " ".join(message["content"].split()) in " ".join(shown.split())


def test_collected_advice_is_an_advisor_like_any_other(tmp_path):
    write_study(tmp_path, '[advisors.people]\nfile = "advice.csv"')
    first, second = table(fill_tables(no_llm=True), "agents")["agent_id"][:2]
    rows = [f"{first},gpa,-0.5", f"{second},gpa,", "stranger,gpa,1"]
    (tmp_path / "advice.csv").write_text("\n".join(["agent_id,feature,effort", *rows]))
    run = fill_tables()
    responses = table(run, "llm_responses").select("responder", "agent_id", "feature", "effort")
    assert responses.rows() == [("people", first, "essay", 0), ("people", first, "gpa", -0.5)]
    assert sorted(table(run, "llm_calls")["status"]) == ["invalid", "valid"]
    assert run.progress.notices == ["advice.csv: not agents of admissions, so left out: 'stranger'."]
    with pytest.raises(InputError, match="none of its ids"):
        fill_tables(seed=3, agents=1)


def test_advice_that_is_the_same_for_everyone_raises_a_warning(tmp_path, endpoint):
    write_study(tmp_path, advisor(endpoint))
    assert failed(fill_tables()) == {"advice_varies": "100% of the valid replies give the very same advice"}
    endpoint.behave = endpoint.moody
    write_study(tmp_path, advisor(endpoint, "epoch = 1\nmin_valid_share = 1"))
    run = fill_tables()
    assert "advice_varies" not in failed(run)
    sample = table(run, "advisor_checks").filter(check_name="valid_share")["failing_rows"].item()
    assert {row["status"] for row in json.loads(sample)} <= {"invalid", "refused", "cut_off"}


@pytest.mark.parametrize(
    ("trigger", "top", "price", "is_asked"),
    [
        ("schedule", "", "{ input = 1, output = 1 }", False),
        ("sensor", "", "{ input = 1, output = 1 }", False),
        ("schedule", "total_budget = 5", "{ input = 1, output = 1 }", True),
        ("schedule", "", "0", True),
        ("ui", "", "{ input = 1, output = 1 }", True),
    ],
)
def test_an_unattended_run_spends_only_under_total_budget(tmp_path, trigger, top, price, is_asked):
    """The advisor's key is never set, so even an allowed run stops before it sends anything."""
    far = (
        f'[advisors.a]\nmodel = "m"\nbase_url = "https://far.invalid"\napi_key_env = "UNSET"\nprice = {price}'
    )
    write_study(tmp_path, far, top=top, setting=SETTING.replace("fixed =", "allow_remote = true\nfixed ="))
    reason = table(fill_tables(trigger=trigger, options={"budget": 9.0}), "advisors")["reason"].item()
    assert ("is not set" if is_asked else "set total_budget") in reason


def test_ten_more_rows_in_one_setting_ask_about_ten_of_its_agents_at_most(tmp_path, endpoint):
    write_study(tmp_path, "[settings.law_school]\n" + advisor(endpoint), agents=150)
    fill_scores()
    endpoint.bodies.clear()
    write_csv(tmp_path / "applicants.csv", applicants(810))
    fill_scores()
    assert 0 < len(endpoint.bodies) <= 10
    assert all("graduate programme" in body["messages"][0]["content"] for body in endpoint.bodies)
