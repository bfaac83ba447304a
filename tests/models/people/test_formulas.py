"""Formulas, against DuckDB."""

import duckdb
import numpy as np
import pytest

from models.errors import InputError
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x / x >= 0.6", [0, 1, 1]),
        ("not (2 * (x / x) + 1 < 0)", [0, 1, 1]),
        ("1 / x > 1", [1, 0, 0]),
        ("sqrt(x) between 0 and 9", [1, 1, 0]),
        ("coalesce(x / x, 7) = 7", [1, 0, 0]),
        ("round(ln(x) / 2) > -1", [0, 1, 0]),
    ],
)
def test_what_is_no_number_meets_no_comparison(text, expected):
    assert BoundFormula("f", text, COLUMNS).holds(Columns({"x": np.array([0, 4, -4.0])})).tolist() == expected


def of_each_level(text, levels):
    people = Columns({"x": np.array([0, 1, 2, np.nan])})
    return BoundFormula("f", text, {"x": COLUMNS["x"] | {"levels": levels}})(people, people)


MONTHS = ["12 months", "24 months", "36 months"]


@pytest.mark.parametrize(
    ("text", "levels", "expected"),
    [
        ("x / 12", ["12", "24", "60"], [1, 2, 5]),
        ("x >= 2", ["1", "2", "3"], [0, 1, 1]),
        ("x = '1.5'", ["2", "1.5", "1"], [0, 1, 0]),
        ("10 * x", ["low", "mid", "top"], [0, 10, 20]),
        ("x between 'mid' and 'top'", ["low", "mid", "top"], [0, 1, 1]),
        ("x < '36 months'", MONTHS, [1, 1, 0]),
        (
            "case x when '12 months' then 12 when '24 months' then 24 when '36 months' then 36 end",
            MONTHS,
            [12, 24, 36],
        ),
    ],
)
def test_levels_count_as_what_they_say(text, levels, expected):
    assert of_each_level(text, levels) == pytest.approx([*expected, np.nan], nan_ok=True)


@pytest.mark.parametrize("text", ["x / 12", "x >= 24", "x = 1"])
def test_levels_that_hold_a_number_among_words_are_no_amount(text):
    with pytest.raises(InputError, match="'x' has `levels`, which are text"):
        of_each_level(text, MONTHS)
