import json
from datetime import date
from decimal import Decimal

from warehouse.formats import Format, render
from warehouse.reader import Result


def test_json_is_a_list_of_objects_that_any_parser_takes():
    result = Result(["a", "b"], [(0.1 + 0.2, None), (float("nan"), [Decimal("1.5")]), (2, date(2026, 1, 2))])
    assert json.loads(render(result, Format.JSON)) == [
        {"a": 0.30000000000000004, "b": None},
        {"a": None, "b": [1.5]},
        {"a": 2, "b": "2026-01-02"},
    ]


def test_csv_keeps_numbers_whole_and_text_from_becoming_a_formula():
    result = Result(["=a", "b"], [("=1+1", -0.123456789), ("a,b", None)])
    assert render(result, Format.CSV) == "'=a,b\n'=1+1,-0.123456789\n\"a,b\",\n"


def test_markup_in_text_is_escaped():
    result = Result(["a_b"], [("<b>|5% & $",)])
    assert r"| \<b\>\|5% \& \$ |" in render(result, Format.MARKDOWN)
    latex = render(result, Format.LATEX)
    assert r"a\_b" in latex
    assert r"\textless{}b\textgreater{}\textbar{}5\% \& \$" in latex


def test_a_table_shows_nulls_small_numbers_and_control_characters():
    result = Result(["x"], [(None,), (0.123456,), (0.00001234,), ("007",), ("\x1b[2J",)])
    assert render(result, Format.TABLE).split()[2:] == ["NULL", "0.1235", "1.23e-05", "007", r"\x1b[2J"]


def test_an_empty_result_keeps_its_header():
    assert render(Result(["a", "b"], []), Format.TABLE).split()[:2] == ["a", "b"]
