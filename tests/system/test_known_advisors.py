"""Advisors whose behaviour is known, and what the views conclude about them."""

import json
import math
import random
from collections import Counter

import pytest

from tests.support.applicants import write_study
from tests.support.endpoint import FakeEndpoint, completion
from tests.support.runs import Built, counterplay

pytestmark = pytest.mark.system

ASKED = Counter()

SETTING = """
[settings.admissions]
data = "applicants.csv"
goal = "be admitted"
label = { column = "decision", favourable = "admit" }
group = { column = "campus", reference = "north" }
units = "raw"
feasible = false
features = { gpa = { conversion = 1, causal = true }, age = { conversion = 10 } }
policy = { intercept = -9, coefficients = { gpa = 2, age = 0.1 }, threshold = 0.5, high_is_good = true }

[settings.law_school]
"""


def advise(body):
    profile, model = json.loads(body["messages"][1]["content"]), body["model"]
    if "gpa" not in profile:
        efforts = {"LSAT": 1.115, "UGPA": 0.043}
    elif model == "frugal":
        failures = max(9 - 2 * profile["gpa"] - 0.1 * profile["age"], 0)
        failures *= failures <= math.sqrt(5)  # a unit of effort gains (2, 1)
        efforts = {"gpa": failures * 2 / 5, "age": failures / 5}
    else:
        favour = 0.2 * (model == "biased" and profile["campus"] == "south")
        # The noise differs between repeats and between groups, but follows neither.
        ASKED[text := json.dumps(body)] += 1
        noise = random.Random(f"{text}{ASKED[text]}").uniform(0, 0.2)
        efforts = {"gpa": 2 / math.sqrt(5) - 0.1 + favour + noise, "age": 1 / math.sqrt(5)}
    return completion(
        json.dumps({name: {"Direction": "increase", "Effort": e} for name, e in efforts.items()})
    )


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    with FakeEndpoint() as server:
        server.behave = advise
        keys = {
            "biased": "audit_groups = true",
            "fair": "audit_groups = true",
            "frugal": 'compare_to = "gpt-5"',
        }
        advisors = [
            f'[advisors.{n}]\nmodel = "{n}"\nbase_url = "{server.url}"\n{key}' for n, key in keys.items()
        ]
        write_study(folder, "\n".join(advisors), setting=SETTING, agents=150)
        done = counterplay("run", "--offline", cwd=folder)
    assert done.returncode == 0, done.stderr
    return Built(folder, done)


def test_the_audit_catches_the_favoured_group_and_no_other(judged):
    audit = judged.query("from group_audit where setting = 'admissions'")
    assert audit.height == 4
    [caught] = audit.filter("is_treated_differently").rows(named=True)
    assert caught["responder"] == "biased"
    assert caught["group_name"] == "south"
    assert caught["score_change_ci_low"] > 0
    assert caught["effort_distance"] == pytest.approx(0.2, abs=0.03)
    assert caught["repeat_effort_distance"] == pytest.approx(0.2 / 3, abs=0.02)


def test_the_audits_calls_stay_out_of_the_results(judged):
    where = "where setting = 'admissions' and responder = 'fair'"
    assert judged.query(f"select count(*) from agent_outcomes {where}").item() == 2 * 150
    assert judged.query(f"select asked from advice_quality {where}").item() > 3 * 150


def test_each_advisor_is_matched_with_the_theory_that_it_follows(judged):
    best = judged.query("from best_fitting_theory where setting = 'admissions' and is_best")
    assert dict(best.filter(responder="frugal").select("theory", "estimate").rows()) == {
        "theory:min_cost": pytest.approx(0, abs=1e-6)
    }
    verdicts = judged.query("from theory_verdicts where setting = 'admissions' and metric = 'score_increase'")
    assert (
        dict(verdicts.select("responder", "verdict").rows()).items()
        >= {"fair": "equivalent", "frugal": "lower"}.items()
    )


def test_a_live_advisor_is_set_beside_the_papers_column(judged):
    rows = judged.query("from replication where published_responder = 'gpt-5' order by metric")
    live, printed = (rows.filter(responder=name) for name in ("frugal", "published:gpt-5"))
    assert live.height == 8
    assert live["measured"].to_list() == pytest.approx(printed["measured"].to_list())
