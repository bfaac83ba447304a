"""Preparation and the expectations, from a file to tables or to a failed check."""

import json
import random
import re

import pytest
from polars.testing import assert_frame_equal

from ingestion.dataset import load_dataset
from ingestion.expectations import CHECKS
from ingestion.preparation import prepare
from ingestion.sources.data_source import Source
from models.study.study_file import load_study
from tests.support.applicants import SETTING, applicants, write_csv
from tests.support.tables import admissions, with_keys


def changed(count=None, **values):
    """The applicants, with these values in the first `count` rows, or in all."""
    rows = applicants()
    return [row | values for row in rows[:count]] + rows[count or len(rows) :]


def assert_same_records(first, second):
    for name in ("records", "record_values", "data_columns"):
        assert_frame_equal(first.tables[name], second.tables[name], check_exact=True)


def test_good_data_passes_every_check(tmp_path):
    _, loaded = admissions(tmp_path)
    assert {check.check_name for check in loaded.checks if check.passed} == set(CHECKS)
    assert dict(loaded.tables["data_columns"].select("feature", "levels").rows()) == {
        "age": None,
        "essay": ["weak", "fair", "strong"],
        "gpa": None,
        "region": ["coast", "hills", "plain"],
        "group": ["north", "east", "south"],
    }


def test_the_order_of_rows_and_columns_and_files_changes_nothing(tmp_path):
    rows = applicants() + applicants(50)
    setting, original = admissions(tmp_path, rows)
    random.Random(0).shuffle(rows)
    turned = [dict(reversed(row.items())) for row in rows[300:]]
    files = write_csv(tmp_path / "a.csv", rows[:300]), write_csv(tmp_path / "b.csv", turned)
    assert_same_records(load_dataset(Source("file", files), setting), original)


def test_spellings_of_the_same_value_are_one_value(tmp_path):
    rows = applicants()
    respelt = [
        row | {"decision": row["decision"].upper(), "campus": row["campus"].upper(), "age": f"{row['age']}.0"}
        for row in rows[:99]
    ]
    assert_same_records(admissions(tmp_path, respelt + rows[99:])[1], admissions(tmp_path)[1])


def test_rows_with_gaps_are_dropped_with_their_reason(tmp_path):
    rows = applicants()
    rows[1]["gpa"], rows[4]["decision"], rows[6]["campus"], rows[7]["number"] = "NA", "", "", ""
    assert admissions(tmp_path, rows)[1].tables["records"]["is_favourable"].null_count() == 1
    tables = admissions(tmp_path, rows, SETTING.replace("fixed =", 'unlabelled = "drop"\nfixed ='))[1].tables
    assert tables["omissions"].select("data_row", "reason").rows() == [
        (2, "gpa is missing"),
        (5, "decision is missing"),
        (7, "campus is missing"),
    ]
    assert tables["data_summaries"]["rows_read"].item() == 800
    assert tables["records"].height == 797


@pytest.mark.parametrize(
    ("rows", "check", "message"),
    [
        (
            changed(2, gpa="3,5"),
            "readable",
            "data row 1: 'gpa' is '3,5', which is not a number with the decimal",
        ),
        (changed(1, gpa="inf"), "readable", "'gpa' is 'inf', which is not a number"),
        (changed(1, age="2O"), "readable", "set categorical = true"),
        (changed(gpa="good"), "readable", "'good', which is text. Give its `levels`"),
        (changed(1, age="01234"), "readable", "'01234', which looks like a code"),
        (changed(99, decision="None"), "readable", "holds 'admit', 'none', 'reject'"),
        (changed(1, essay="superb"), "readable", "'superb', which is none of 'weak', 'fair', 'strong'"),
        (changed(1, decision="admitt"), "readable", "'decision' holds 'admit', 'admitt', 'reject'"),
        (
            [{k.replace("gpa", "gap"): v for k, v in r.items()} for r in applicants()],
            "columns",
            "no column 'gpa'",
        ),
        (applicants(49), "row_count", "49 rows kept"),
        (changed(gpa=""), "row_count", "0 rows kept"),
        (changed(3, gpa=40), "ranges", "to 40, with 3 rows above 4"),
        (changed(1, age=1e300), "ranges", "age runs from"),
        (changed(201, gpa=""), "dropped_share", "25.1% of 800 rows have a gap"),
        (changed(decision="admit"), "both_classes", "'decision' has 800 favourable and 0 unfavourable"),
        (changed(decision="reject"), "both_classes", "'decision' has 0 favourable"),
        (changed(campus="north"), "every_group", "800 in 'north'"),
        ([r for r in applicants() if r["campus"] != "north"], "every_group", "0 in 'north'"),
    ],
)
def test_bad_data_fails_a_check_that_names_the_cause(tmp_path, rows, check, message):
    _, loaded = admissions(tmp_path, rows)
    first = next(found for found in loaded.checks if found.blocks)
    assert first.check_name == check
    assert loaded.tables is None
    assert message in first.observed


def test_a_third_outcome_is_accepted_once_the_study_names_it(tmp_path):
    setting = SETTING.replace('"admit" }', '"admit", unfavourable = ["reject", "wait"] }')
    rows = changed(100, decision="wait")
    records = admissions(tmp_path, rows, setting)[1].tables["records"]
    assert records["is_favourable"].sum() == sum(row["decision"] == "admit" for row in rows)


def test_a_repeated_id_is_refused(tmp_path):
    _, loaded = admissions(
        tmp_path, changed(2, number="A"), SETTING.replace("fixed =", 'id = "number"\nfixed =')
    )
    assert "data row 2: the id 'number' is 'A', as in an earlier row" in loaded.checks[0].observed


def census(tmp_path, pincp, study=None):
    rows = [
        {"AGEP": 17 + n % 50, "SCHL": "09", "SEX": 1, "WKHP": 40, "PWGTP": 5, "PINCP": pincp[n % 2]}
        for n in range(60)
    ]
    rows += [rows[0] | change for change in ({"AGEP": 16}, {"WKHP": ""}, {"PWGTP": 0}, {"SCHL": ""})]
    return load_dataset(
        Source("file", (write_csv(tmp_path / "acs.csv", rows),)), load_study(study).settings["income"]
    )


@pytest.mark.parametrize("pincp", [(50_000, 50_001), (0, 1)], ids=["amounts", "prepared label"])
def test_the_census_filter_keeps_workers(tmp_path, pincp):
    tables = census(tmp_path, pincp).tables
    assert tables["records"]["is_favourable"].mean() == 0.5
    assert tables["records"].filter(group_name="up_to_35").height == 29  # ages 17 to 35, and 17 to 26
    assert tables["omissions"].select("reason", "is_filtered").rows() == [
        ("AGEP is not above 16", True),
        ("WKHP is not above 0", True),
        ("PWGTP is not above 0", True),
        ("SCHL is missing", False),
    ]


def test_a_prepared_label_is_not_used_for_another_threshold(tmp_path):
    (study := tmp_path / "study.toml").write_text("[settings.income.label]\nabove = 30000")
    assert (
        "says only whether the amount is above 50,000" in census(tmp_path, (0, 1), study).checks[0].observed
    )


@pytest.mark.parametrize(
    ("name", "file", "kept"),
    [
        ("income", "csv_pwy.zip", 3064),
        ("public_assistance", "csv_pwy.zip", 3064),
        ("hiring", "stackoverflow_full_first_200.csv", 200),
        ("law_school", "law_school_clean.csv.gz", 20_798),
    ],
)
def test_the_sources_load_as_users_have_them(real_data, name, file, kept):
    loaded = load_dataset(Source("file", (real_data / "layouts" / file,)), load_study().settings[name])
    assert loaded.tables["records"].height == kept


@pytest.mark.parametrize(
    ("column", "male", "female"), [("male", 1.0, 0.0), ("male", True, False), ("Gender", "Male", "Female")]
)
def test_a_male_column_is_read_the_right_way_round(tmp_path, column, male, female):
    rows = [{"lsat": 30, "ugpa": 3, column: male if n < 40 else female, "pass_bar": n % 2} for n in range(60)]
    source = Source("file", (write_csv(tmp_path / "law.csv", rows),))
    records = load_dataset(source, load_study().settings["law_school"]).tables["records"]
    assert records.filter(group_name="male").height == 40


def test_a_failed_check_gives_rows_to_look_at(tmp_path):
    rows = applicants()
    rows[6]["gpa"] = 40
    [failed] = [check for check in admissions(tmp_path, rows)[1].checks if check.blocks]
    assert json.loads(failed.failing_rows) == [
        {"file": str(tmp_path / "applicants.csv"), "data_row": 7, "feature": "gpa", "value": 40}
    ]


def test_a_row_of_totals_and_listed_rows_are_left_out_with_their_reason(tmp_path):
    rows = applicants()
    units, totals = dict.fromkeys(rows[0], "unit"), rows[0] | {"number": "Total", "gpa": 3}
    loaded = admissions(tmp_path, [units, *rows, totals], with_keys("format.ignore_rows = 1"))[1]
    assert loaded.tables["omissions"].select("data_row", "reason").rows() == [
        (1, "it is listed in format.ignore_rows"),
        (802, "it holds totals"),
    ]
    assert_same_records(loaded, admissions(tmp_path, rows, with_keys(""))[1])


def two_files(tmp_path, rows, study=SETTING):
    files = write_csv(tmp_path / "a.csv", rows[:300]), write_csv(tmp_path / "b.csv", rows[300:])
    return load_dataset(Source("file", files), admissions(tmp_path, applicants(), study)[0])


def test_a_listed_row_is_left_out_of_its_own_file_alone(tmp_path):
    loaded = two_files(tmp_path, applicants(), with_keys('format.ignore_rows = { "b.csv" = [2] }'))
    assert loaded.tables["omissions"].select("file", "data_row").rows() == [(str(tmp_path / "b.csv"), 2)]
    [refusal] = two_files(tmp_path, applicants(), with_keys("format.ignore_rows = [2]")).checks
    assert re.search(r'out of 2 tables.*\{ "a.csv" = \[2\] \}', refusal.observed)


@pytest.mark.parametrize(("first", "second"), [("{}%", "{}"), ("{}", "{}%"), ("${}", "€{}")])
def test_files_in_different_units_are_refused(tmp_path, first, second):
    rows = [
        row | {"age": (first if n < 300 else second).format(row["age"])} for n, row in enumerate(applicants())
    ]
    [refusal] = two_files(tmp_path, rows).checks
    assert re.search(r"b.csv: data row 1: 'age' .* another unit than the rows of .*a.csv", refusal.observed)


@pytest.mark.parametrize("column", ["region", "campus"])
def test_a_third_answer_in_one_file_splits_no_category(tmp_path, column):
    rows = [row | {column: "YNU"[n % (3 if n < 300 else 2)]} for n, row in enumerate(applicants())]
    study = SETTING.replace('"north"', '"Y"') if column == "campus" else SETTING
    setting, whole = admissions(tmp_path, rows, study)
    files = write_csv(tmp_path / "a.csv", rows[:300]), write_csv(tmp_path / "b.csv", rows[300:])
    assert_same_records(load_dataset(Source("file", files), setting), whole)

    known = {row["feature"]: row for row in whole.tables["data_columns"].rows(named=True)}
    period = prepare(Source("file", files[1:]).read(setting), setting, known=known)
    assert {*(period.rows["group_name"] if column == "campus" else period.inputs[column])} == {"Y", "N"}


def test_yes_and_no_are_read_in_any_spelling(tmp_path):
    setting = SETTING.replace('"admit"', "true") + "[settings.admissions.features.tutor]"

    def load(yes, no):
        rows = [
            row
            | {
                "decision": (yes if row["decision"] == "admit" else no)[n % 2],
                "tutor": (no, yes)[n % 3 > 0][n % 2],
            }
            for n, row in enumerate(applicants())
        ]
        return admissions(tmp_path, rows, setting)[1].tables

    mixed, digits = load(["Y", "TRUE"], ["no", "0"]), load("11", "00")
    for name in ("records", "record_values"):
        assert_frame_equal(mixed[name], digits[name])


def test_an_integer_feature_must_hold_whole_numbers(tmp_path):
    _, loaded = admissions(tmp_path, setting=SETTING.replace("max = 4", "max = 4\ninteger = true"))
    [failed] = [check for check in loaded.checks if check.blocks]
    assert "gpa is set to be an integer, and holds 2.91" in failed.observed
