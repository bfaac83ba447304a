from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dagster_project.pipeline import steps
from models.moves import Moves
from models.policy.scaling import EXTENT
from tests.support.borrowers import borrowers, lender, save
from tests.support.runs import fill_tables, table

FEATURES = {
    "feature": ["cards", "debt", "fixed", "school"],
    "role": ["modifiable", "modifiable", "fixed", "modifiable"],
    "conversion": [2.0, 0.5, None, 1.0],
    "is_causal": True,
    "is_integer": [True, False, None, True],
    "direction": ["any", "down", None, "up"],
    "min_value": [0.0, 0.0, None, 1.0],
    "max_value": [None, 1.0, None, 24.0],
}
UNKNOWN = dict.fromkeys([*EXTENT, "switch_effort", "levels"]) | {"is_conversion_stated": True}
MOVES = Moves(pl.DataFrame(FEATURES | UNKNOWN), np.array([1.5, 0.2, 7, 3]), is_feasible=True)

people = st.tuples(st.integers(0, 9), st.floats(0, 1), st.floats(-9, 9), st.integers(1, 24)).map(
    lambda values: np.array([values], dtype=float)
)
efforts = arrays(float, (1, 3), elements=st.floats(-50, 50))


def test_only_the_effort_that_moves_something_is_used():
    person = np.array([[4, 0.05, 0, 16]])
    # Strides are 3 cards, 0.1 of debt and 3 years: 1.5 cards are 1, debt stops at 0, and school cannot fall.
    assert MOVES.project(person, np.array([[-0.5, -2, -1]]))[0] == pytest.approx([-1 / 3, -0.5, 0])


@given(people, efforts)
def test_a_fixed_input_never_moves(person, effort):
    assert MOVES.apply(person, effort)[0, 2] == person[0, 2]


@given(people, efforts)
def test_feasible_moves_stay_in_bounds_and_cost_no_more(person, effort):
    used = MOVES.project(person, effort)
    cards, debt, _, school = MOVES.apply(person, used)[0].round(9)
    assert (cards % 1, school % 1) == (0, 0)
    assert cards >= 0
    assert 0 <= debt <= person[0, 1] + 1e-9
    assert person[0, 3] <= school <= 24
    assert (np.abs(used) <= np.abs(effort) + 1e-9).all()
    assert MOVES.project(person, used) == pytest.approx(used)


def test_by_default_moves_keep_to_the_datas_range_its_whole_numbers_and_its_few_values():
    people = borrowers(600)
    save(people.assign(term=np.where(people.income < 45, 60, np.where(people.id % 2, 36, 12))))
    tables = lender(None, "savings = {}, age = {}, term = {}", "effort_limit = 3", last=steps.IMPACT).tables
    ends = dict(tables["population_moves"].group_by("feature").agg("value_after").rows())
    assert people.savings.min() <= min(ends["savings"]) <= max(ends["savings"]) <= people.savings.max()
    assert set(ends["age"]) <= set(range(20, 70))
    assert set(ends["term"]) == {12, 36}


@pytest.mark.parametrize(("term", "admitted"), [("{}", 1), ("{ conversion = 1 }", 0)])
def test_one_step_of_a_term_is_within_reach_unless_the_study_says_what_effort_buys(term, admitted):
    people = borrowers(600)
    save(people.assign(term=np.where(people.income < 42, 60, 36)))
    policy = "intercept = 5, coefficients = { term = -0.1 }, threshold = 0.5, high_is_good = true"
    tables = lender(policy, f"term = {term}", "effort_limit = 0.7", last=steps.IMPACT).tables
    responses = tables["population_responses"].filter(responder="theory:min_cost")
    assert responses["is_accepted_after"].mean() == admitted
    assert tables["single_moves"].height == admitted * responses.height


def test_a_rare_far_value_does_not_make_the_other_steps_cheap():
    extent = {"least": 0.0, "greatest": 98.0, "is_whole": True, "distinct_values": [[0.0, 1, 2, 3, 98]]}
    late = pl.DataFrame(FEATURES | UNKNOWN)[:1].with_columns(pl.DataFrame(extent), is_conversion_stated=False)
    moves = Moves(late, np.array([0.25]), is_feasible=True)
    assert moves.apply(np.array([[2.0], [98]]), np.array([[-1.0], [-1]])).ravel().tolist() == [1, 3]


def test_free_moves_are_out_of_range_beyond_the_data_though_the_study_gives_no_bound():
    save(borrowers())
    tables = lender(None, "savings = { conversion = 20 }", "feasible = false", last=steps.SCORES).tables
    assert tables["scored_responses"].filter(responder="theory")["is_out_of_range"].all()


@pytest.mark.parametrize("has_card", [False, True])
def test_a_study_whose_features_are_all_categorical_runs(has_card):
    save(borrowers(600))
    Path("card.csv").write_text("input,bin,points\nbase,,590\nhome,own,20\nhome,rent,0\nhome,family,0\n")
    card = 'points = "card.csv", threshold = 600, points_to_double_odds = 20, high_is_good = true'
    lender(card if has_card else None, "home = { categorical = true }, grade = { categorical = true }")
    moves = table(fill_tables(no_llm=True, remedies=True), "internal.population_responses")
    assert moves.filter(responder="theory:min_cost")["is_accepted_after"].mean() > 0.5
