import numpy as np
import pytest

from models.policy.network import ROWS_AT_ONCE, Network


@pytest.mark.parametrize("rows", [0, 1, ROWS_AT_ONCE, 2 * ROWS_AT_ONCE + 1])
def test_any_number_of_rows_is_scored_in_order(rows):
    one_more_than_the_size = Network([np.array([[0.0, 0], [1, -1]]), np.array([[1.0], [1], [1]])])
    values = np.arange(rows) - 5.0
    assert np.array_equal(one_more_than_the_size.logit(values[:, None]), 1 + abs(values))
