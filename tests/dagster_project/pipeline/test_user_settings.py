"""Settings with no group, with a split of the user's own, and with gaps that are kept."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from dagster_project.pipeline import steps
from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.prompt import profiles
from models.people.split import split
from tests.support.borrowers import MODEL, borrowers, lender, save


def test_the_users_own_split_holds_out_their_rows_alone():
    people = save(borrowers().assign(sample=lambda rows: np.where(rows.id % 3, "train", "Test")))
    tables = lender(None, keys='holdout = { column = "sample", value = "test" }', agents=500).tables
    assert sorted(tables["agents"]["agent_id"].cast(int)) == people.id[people.id % 3 == 0].to_list()
    assert tables["policy_quality"]["training_rows"].to_list() == [200, 200]


def test_without_a_group_an_advisor_sees_none_and_a_gap_code_is_a_gap():
    save(
        borrowers().assign(
            income=lambda rows: rows.income.mask(rows.id % 2 == 0, -7), savings=-7 + borrowers().cards
        )
    )
    found = lender(None, "income = { missing = [-7], min = 0 }, savings = {}", 'gaps = "keep"')
    agents = SettingTables(found.tables).agents
    shown = dict(zip(agents.records["agent_id"].cast(int), profiles(found.setting, agents), strict=True))
    assert {key for profile in shown.values() for key in profile} == {"income", "savings"}
    assert all((profile["income"] is None) == (number % 2 == 0) for number, profile in shown.items())
    assert min(profile["savings"] for profile in shown.values()) == -7


@pytest.mark.parametrize("feasible", ["true", "false"])
def test_no_theory_spends_effort_on_a_gap(feasible):
    save(borrowers().assign(income=lambda rows: rows.income.mask(rows.id % 2 == 0)))
    keys = f'gaps = "keep"\nfeasible = {feasible}'
    tables = lender(None, "income = {}, savings = {}", keys, last=steps.SCORES).tables
    moves = tables["moves"].filter(pl.col("agent_id").cast(int) % 2 == 0)
    assert moves.filter(feature="income").select("effort", "value_after").unique().rows() == [(0, None)]
    assert set(moves.filter(feature="savings", responder="theory")["effort"].round(9)) == {1}


def test_under_a_users_policy_as_many_are_qualified_as_it_accepts():
    people = borrowers()
    save(people, model := LogisticRegression().fit(people[["income"]], people.repaid))
    tables = SettingTables(lender(MODEL.replace("0.5", "0.75")).tables)
    training = tables.records(split(tables.frames["records"], 0)[0])
    rows = people.set_index("id").loc[training.records["record_id"].cast(int).to_list(), ["income"]]
    cut = tables.frames["decision_rules"]["qualified_from"].item()
    assert (
        (tables.truth(training.columns) >= cut - 1e-12).sum()
        == (model.predict_proba(rows)[:, 1] >= 0.75).sum()
        > 0
    )
