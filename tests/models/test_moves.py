import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from models.moves import Moves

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
MOVES = Moves(pl.DataFrame(FEATURES).with_columns(switch_effort=None), np.array([1.5, 0.2, 7, 3]))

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
