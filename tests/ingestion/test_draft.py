from pathlib import Path

import pytest

from ingestion.dataset import load_dataset
from ingestion.draft import Choices, write_draft
from ingestion.sources.data_source import Source
from models.errors import InputError
from models.study.study_file import load_study
from tests.support.applicants import applicants, write_csv

STUDY = Path("counterplay.toml")


def confirmed(rows, **choices):
    """The drafted setting, and its data, with every guess accepted."""
    write_draft(data := write_csv(Path("in put/Our applicants.csv"), rows), STUDY, Choices(**choices))
    STUDY.write_text(STUDY.read_text().replace("draft = true\n", ""))
    setting = load_study(STUDY).settings["our_applicants"]
    return setting, load_dataset(Source("file", (data,)), setting)


def test_a_draft_does_not_run_until_it_is_confirmed():
    assert write_draft(write_csv(Path("a.csv"), applicants()), STUDY) == 4
    with pytest.raises(InputError, match="still a draft"):
        load_study(STUDY)


def test_each_column_gets_a_sensible_role():
    rows = [{"": n, "name": f"Person {n}", "year": 2026} | row for n, row in enumerate(applicants())]
    setting, loaded = confirmed(rows)
    assert setting.id == "number"
    assert setting.label.column == "decision"
    assert setting.label.favourable == ["admit"]
    assert setting.group.column == "age"
    assert setting.group.above == 39
    assert list(setting.features) == ["gpa"]
    assert list(setting.fixed) == ["essay", "region", "campus"]
    assert loaded.tables["records"].height == 800


def test_for_a_bad_event_no_is_favourable():
    rows = [{"Defaulted": int(row.pop("decision") == "reject")} | row for row in applicants()]
    assert confirmed(rows)[0].label.favourable == ["0"]


def test_odd_names_and_values_stay_text():
    name = 'a "b" {{ 7*7 }} \\ <i>\n[x]'
    rows = [row | {name: row["gpa"] * 2, "region": f"={row['region']}\n#"} for row in applicants()]
    setting, loaded = confirmed(rows)
    assert name in setting.features
    assert name in loaded.tables["data_columns"]["feature"]


def test_an_existing_study_is_never_overwritten():
    STUDY.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        write_draft(write_csv(Path("a.csv"), applicants()), STUDY)
    assert STUDY.read_text() == "mine"


def test_nothing_is_causal_until_the_user_says_so():
    assert not confirmed(applicants())[0].features["gpa"].causal


def census_like():
    return [
        {"marital_status": ("married", "single")[n % 2], "late_code": n % 5, "hours": 20 + n % 31}
        | {"months": (-7, -8, *range(9))[n % 11], "pay": (">50K", "<=50K", "<=50K")[n % 3]}
        for n in range(200)
    ]


def test_without_good_evidence_the_outcomes_candidates_are_listed():
    with pytest.raises(
        InputError, match=r"Name it with --label\. The candidates are 'pay', 'marital_status'"
    ):
        confirmed(census_like())


def test_no_group_is_guessed_from_a_code_and_gap_codes_are_noticed():
    setting, loaded = confirmed(census_like(), label="PAY")
    assert not setting.has_group
    assert setting.label.favourable == [">50K"]
    assert setting.gaps == "impute"
    assert {name: it.missing for name, it in setting.inputs.items() if it.missing} == {"months": ["-8", "-7"]}
    assert setting.features["months"].min == 0
    assert loaded.tables["records"].height == 200


def test_the_group_and_the_policy_can_be_named():
    Path("card.csv").write_text("input,bin,points\nhours,0+,600\n")
    setting, _ = confirmed(census_like(), label="pay", group="marital_status", policy="card.csv")
    assert setting.group.column == "marital_status"
    assert setting.policy.kind == "points"
    assert setting.gaps == "keep"


def test_a_repeated_column_is_named_in_the_draft():
    Path("a.csv").write_text(
        "debt,pay,debt,repaid\n" + "".join(f"{n % 7},{n % 9},1,{n % 2}\n" for n in range(60))
    )
    write_draft(Path("a.csv"), STUDY)
    assert 'several columns are named "debt"' in STUDY.read_text()


def test_of_two_header_rows_the_second_names_the_columns():
    Path("a.csv").write_text(
        "X1,X2,Y\ndebt,pay,repaid\n" + "".join(f"{n % 7},{n % 9},{n % 2}\n" for n in range(60))
    )
    write_draft(Path("a.csv"), STUDY)
    assert 'label = { column = "repaid", favourable = "1" }' in STUDY.read_text()


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("repaid,sex\n", "{0},{0}\n", "a study needs a number that people can change"),
        ("", "{0},{1}.5,good\n", "looks like data"),
        ("debt repaid\n", "{1} {0}\n", "Only one column was found"),
    ],
)
def test_data_that_makes_no_study_is_refused_and_nothing_is_written(header, line, message):
    Path("a.csv").write_text(header + "".join(line.format(n % 2, n) for n in range(60)))
    with pytest.raises(InputError, match=message):
        write_draft(Path("a.csv"), STUDY)
    assert not STUDY.exists()


@pytest.mark.parametrize(("weight", "person"), [("Sampling Weight", "customer_id"), ("PWGTP", "ID")])
def test_a_weight_and_a_repeated_id_are_asked_about_and_are_no_inputs(weight, person):
    rows = [row | {weight: 1 + n % 7, person: 5000 + n // 4} for n, row in enumerate(applicants())]
    setting, loaded = confirmed(rows)
    assert setting.weight == weight
    assert setting.person == person
    assert not {weight, person} & setting.inputs.keys()
    assert loaded.tables["records"]["person_identity"].n_unique() == 200
    assert STUDY.read_text().count("# CONFIRM") == 6
