from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dagster_project.pipeline import steps
from models.people.columns import Columns
from models.people.levers import Terms, make_lever
from models.people.moves import Levers, apply
from models.policy.scaling import EXTENT
from models.study.inputs import Feature
from tests.support.borrowers import borrowers, lender, save
from tests.support.runs import fill_tables, table


def levers_of(**keys):
    """Each is given as its keys in the study, and what the data shows of it."""
    unknown = dict.fromkeys([*EXTENT, "levels", "cap", "fill", "is_integer"])
    columns = {name: unknown | data for name, (_, data) in keys.items()}
    terms = Terms(is_feasible=True, effort_limit=1, is_in_raw_units=False, keeps_gaps=True, columns=columns)
    return Levers([make_lever(name, name, Feature(**own), None, terms) for name, (own, _) in keys.items()], 1)


LEVERS = levers_of(
    cards=({"conversion": 2, "min": 0}, {"deviation": 1.5, "is_integer": True}),
    debt=({"conversion": 0.5, "min": 0, "max": 1, "direction": "down"}, {"deviation": 0.2}),
    school=({"conversion": 1, "min": 1, "max": 24, "direction": "up"}, {"deviation": 3, "is_integer": True}),
)


def person_of(values):
    columns = dict(
        zip(["cards", "debt", "fixed", "school"], np.array(values, dtype=float)[:, None], strict=True)
    )
    return LEVERS.movers(Columns(columns), are_capped=False)


people = st.tuples(st.integers(0, 9), st.floats(0, 1), st.floats(-9, 9), st.integers(1, 24)).map(person_of)
efforts = arrays(float, (1, 3), elements=st.floats(-50, 50))


def test_only_the_effort_that_moves_something_is_used():
    person = person_of([4, 0.05, 0, 16])
    # Strides are 3 cards, 0.1 of debt and 3 years: 1.5 cards are 1, debt stops at 0, and school cannot fall.
    assert person.usable(np.array([[-0.5, -2, -1]]))[0] == pytest.approx([-1 / 3, -0.5, 0])


@given(people, efforts)
def test_a_fixed_input_never_moves(person, effort):
    assert apply(person.after(effort), np.ones(3, bool))["fixed"] == person.people["fixed"]


@given(people, efforts)
def test_feasible_moves_stay_in_bounds_and_cost_no_more(person, effort):
    used = person.usable(effort)
    cards, debt, school = person.after(used).values[0].round(9)
    assert cards % 1 == 0
    assert school % 1 == 0
    assert cards >= 0
    assert 0 <= debt <= person.values[0, 1] + 1e-9
    assert person.values[0, 2] <= school <= 24
    assert (np.abs(used) <= np.abs(effort) + 1e-9).all()
    assert person.usable(used) == pytest.approx(used)


def test_by_default_moves_keep_to_the_datas_range_its_whole_numbers_and_its_few_values():
    people = borrowers(600)
    save(people.assign(term=np.where(people.income < 45, 60, np.where(people.id % 2, 36, 12))))
    tables = lender(None, "savings = {}, age = {}, term = {}", "effort_limit = 3", last=steps.IMPACT).tables
    ends = dict(tables["adopter_moves"].group_by("feature").agg("value_after").rows())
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
    levers = levers_of(
        late=({}, {"deviation": 0.25, "is_whole": True, "distinct_values": [0.0, 1, 2, 3, 98]})
    )
    movers = levers.movers(Columns({"late": np.array([2.0, 98])}), are_capped=False)
    assert movers.after(np.array([[-1.0], [-1]])).values.ravel().tolist() == [1, 3]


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
