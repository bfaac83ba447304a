"""The steps of a feature that takes only a few values."""

import numpy as np

from models.people.grain import Grain


def test_someone_beyond_the_stops_goes_no_further_than_they_set_out_to():
    start, end = np.array([[84, 84, 84, 12, 12, 60], [84, 70, 50, 12.5, 36, 30]])
    assert Grain(stops=[36, 60]).reached(start, end).tolist() == [84, 84, 60, 12, 36, 36]
