"""What a setting's keys do to its tables."""

import random

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.prompt import profiles, system_prompt
from models.people.split import split
from tests.support.applicants import SETTING, applicants
from tests.support.tables import admissions, fitted, game_of, scored, with_keys


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_columns_and_of_features_changes_no_result(tmp_path, seed):
    rows, (head, *features) = applicants(300), SETTING.split("\n\n")
    names = random.Random(seed).sample(list(rows[0]), len(rows[0]))
    turned = "\n\n".join([head.replace('"region", "age"', '"age", "region"'), *reversed(features)])
    first = scored(tmp_path, rows)
    second = scored(tmp_path, [{name: row[name] for name in names} for row in rows], turned)
    for name in ("scored_responses", "theoretical_responses", "policy_parameters"):
        assert_frame_equal(first[name], second[name], check_exact=True)


def test_a_hidden_group_reaches_neither_policies_nor_advisors_and_nor_does_the_id(tmp_path):
    hidden = with_keys("").replace('"north" }', '"north", in_model = false, in_prompt = false }')
    setting, loaded = admissions(tmp_path, setting=hidden)
    tables = fitted(loaded)
    assert "group" not in tables["policy_scaling"]["feature"]
    assert set(profiles(setting, SettingTables(tables).agents)[0]) == {"age", "essay", "gpa", "region"}
    assert tables["agents"]["group_name"].n_unique() == 3


def test_a_hidden_age_is_hidden_even_as_a_fixed_input(tmp_path):
    by_age = SETTING.replace('"campus", reference = "north"', '"age", above = 35, in_prompt = false')
    setting, loaded = admissions(tmp_path, setting=by_age)
    assert "age" not in profiles(setting, SettingTables(fitted(loaded)).agents)[0]
    assert "- age" not in system_prompt(setting)


def test_a_gap_is_the_training_median_to_the_policy_and_a_gap_to_the_advisor(tmp_path):
    rows = [row | {"gpa": "", "region": ""} if n % 3 == 0 else row for n, row in enumerate(applicants())]
    setting, loaded = admissions(tmp_path, rows, with_keys('gaps = "impute"'))
    tables = fitted(loaded)
    training = set(split(tables["records"], 0)[0]["record_id"])
    grades = sorted(row["gpa"] for row in rows if row["number"] in training and row["gpa"])
    place = next(n for n, name in enumerate(tables["agents"]["agent_id"]) if int(name[1:]) % 3 == 0)
    _, values = game_of(tables)
    assert tables["records"].height == 800
    assert values.values[place, 1] == grades[(len(grades) - 1) // 2]
    assert (
        profiles(setting, SettingTables(tables).agents)[place].items()
        >= {"gpa": None, "region": None}.items()
    )


def test_unlabelled_rows_are_agents_and_count_in_the_deviations(tmp_path):
    rows = [row | {"decision": ""} if n >= 500 else row for n, row in enumerate(applicants())]
    kept = fitted(admissions(tmp_path, rows, with_keys(""))[1], agents=1000)
    without = fitted(admissions(tmp_path, rows[:500], with_keys(""))[1], agents=1000)
    assert kept["policy_quality"]["training_rows"].equals(without["policy_quality"]["training_rows"])
    training = set(split(kept["records"], 0)[0]["record_id"])
    grades = [row["gpa"] for row in rows if row["number"] in training]
    assert kept["policy_scaling"].filter(feature="gpa")["deviation"].item() == pytest.approx(np.std(grades))
    assert set(kept["agents"]["agent_id"]) == {
        *without["agents"]["agent_id"],
        *(r["number"] for r in rows[500:]),
    }


def test_agents_can_be_the_rejected_alone(tmp_path):
    everyone, rejected = (
        scored(tmp_path, setting=with_keys(f'agents_from = "{who}"'), agents=1000)["scored_responses"]
        for who in ("all", "rejected")
    )
    assert set(rejected["agent_id"]) == set(everyone.filter(pl.col("score_before") < 0.5)["agent_id"])


def test_with_feasible_moves_the_best_essay_gets_no_effort(tmp_path):
    tables = scored(tmp_path, setting=with_keys("feasible = true"))
    essays = tables["moves"].filter(responder="theory", feature="essay")
    essays = essays.join(tables["agent_values"], on=["agent_id", "feature"])
    assert dict(essays.select("value", pl.col("effort") > 0).unique().rows()) == {0: True, 1: True, 2: False}
