"""Numbers and gaps as people write them."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingestion.cells import columns_of
from ingestion.readers.table import RawTable
from ingestion.readers.typed import from_values
from models.errors import InputError
from models.study.source import Format


def column(cells, beside=(), semicolons=False, **style):
    columns = {"x": pl.Series(cells), "other": pl.Series([*beside, *[""] * (len(cells) - len(beside))])}
    table = RawTable("a.csv", list(columns), columns, len(cells), is_semicolon_separated=semicolons)
    return columns_of(table, Format(**style))["x"]


@pytest.mark.parametrize(
    ("cells", "context", "expected"),
    [
        (["1,234.5", "1,234", "1e3", ".5", "+2"], {}, [1234.5, 1234, 1000, 0.5, 2]),
        (["1.234,5", "1.234", "0,125"], {}, [1234.5, 1234, 0.125]),
        (["1\xa0234,5", "1 234", "1'234"], {}, [1234.5, 1234, 1234]),
        (["12,34,567", "１２", "−3", "(4.5)"], {}, [1234567, 12, -3, -4.5]),
        (["$45,000", "-$5", "$ 7"], {}, [45000, -5, 7]),
        (["12,5 €", "3 €"], {}, [12.5, 3]),
        (["-999", "12%"], {"missing": [-999]}, [None, 0.12]),
        (["12.5%", "3 %"], {}, [0.125, 0.03]),
        (["1.234"], {}, [1.234]),
        (["1.234"], {"beside": ["2,5"]}, [1234]),
        (["1,234"], {"beside": ["2.5"]}, [1234]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1", "NA", "n/a", "#N/A", "NaN", "None", "?", "-", "."], {}, [1, *[None] * 8]),
        (["1", "-999", "-999.0"], {"missing": [-999]}, [1, None, None]),
    ],
)
def test_numbers_are_read_as_they_were_meant(cells, context, expected):
    assert column(cells, **context).numbers().to_list() == expected


@pytest.mark.parametrize(
    ("cells", "context", "message"),
    [
        (["7", "1,234"], {}, "data row 2: 'x' is '1,234', whose mark may part thousands or decimals"),
        (["1.234"], {"semicolons": True}, "Set format.decimal"),
        (["1.5", "2.5", "3,5"], {}, "'3,5', which is not a number with the decimal mark of the others"),
        (["1.5"], {"decimal": ","}, "see format.decimal"),
        (["5%", "0.05"], {}, "'0.05', which is in another unit"),
        (["$5", "€5"], {}, "'€5', which is in another unit"),
        *(
            (["1", cell], {}, "not a number")
            for cell in ("#DIV/0!", "about 5", "1,2,3", "1e999", "<5", "3-4")
        ),
    ],
)
def test_a_doubtful_number_is_neither_guessed_nor_a_gap(cells, context, message):
    with pytest.raises(InputError) as caught:
        column(cells, **context).numbers()
    assert message in str(caught.value)


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
)
def test_any_amount_survives_any_locale(cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert column(cells).numbers().to_list() == [amount / 100 for amount in cents]


def test_a_workbooks_own_numbers_follow_no_locale():
    table = from_values("a.xlsx", ["x"], {"x": 0}, {0: [1.234, "1.234", "2,5"]})
    assert columns_of(table, Format())["x"].numbers().to_list() == [1.234, 1234, 2.5]


def test_na_among_categories_is_settled_by_the_study_or_by_other_columns():
    cells = ["NA", "None", "n/a"]
    assert column(cells, missing=[]).categories().to_list() == ["NA", "None", None]
    assert column(cells, missing=["NA"]).categories().to_list() == [None, "None", None]
    assert column(cells, beside=["1", "NA"]).categories().to_list() == [None, "None", None]
    with pytest.raises(InputError, match=r"may be a gap or a category. Set format\.missing"):
        column(cells).categories()


def test_f_for_female_is_not_false():
    assert column(["F", "N"]).categories().to_list() == ["F", "N"]
