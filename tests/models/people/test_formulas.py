"""Formulas, against DuckDB."""

import duckdb
import numpy as np
import pytest

from models.people.columns import Columns
from models.people.formulas import BoundFormula

COLUMNS = {"x": {"source_column": "x", "role": "fixed", "levels": None, "is_categorical": False}}


@pytest.mark.parametrize(
    "text",
    [
        "x * power(10, 10)",
        "x * power(2, -1) + 1 / 12",
        "x * (1 + 0.05 / 12) ^ 36",
        "x + ln(2) + exp(0.5) + sqrt(2)",
        "round(x / 7, 2) + greatest(x, 3) + nullif(x, 0)",
        "case when x in (-1, 120) then 0.1 when x between 2 and 3 then -2 else 3 end",
    ],
)
def test_a_formula_gives_what_sql_gives(text):
    people = Columns({"x": np.array([120, 2.5, 7])})
    expected = [
        float(duckdb.sql(f"select {text} from (select {x}::double x)").fetchall()[0][0]) for x in people["x"]
    ]
    assert BoundFormula("f", text, COLUMNS)(people, people) == pytest.approx(expected, rel=1e-14)
