"""A period's texts get the numbers that the stress test's had."""

import numpy as np
import polars as pl

from ingestion.periods.numbering import number_rows


def test_a_third_answer_costs_its_own_rows_and_not_the_yeses_and_noes():
    feature = {"feature": "owner", "source_column": "owner", "is_categorical": True, "is_in_model": False}
    features = pl.DataFrame([feature | {"levels": ["no", "yes"]}])
    rows = pl.DataFrame({"day": [1, 2, 3], "value owner": ["Y", "N", "U"]})
    people = number_rows(rows, features, pl.DataFrame(), ()).people
    np.testing.assert_equal(people.columns["owner"], [1, 0, np.nan])
    assert people.records["reason"].is_null().to_list() == [True, True, False]
