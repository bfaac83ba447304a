from pathlib import Path

import pytest

from ingestion.dataset import load_dataset
from ingestion.draft import write_draft
from ingestion.sources.data_source import Source
from models.errors import InputError
from models.study.study_file import load_study
from tests.support.applicants import applicants, write_csv

STUDY = Path("counterplay.toml")


def confirmed(rows):
    """The drafted setting, and its data, with every guess accepted."""
    write_draft(data := write_csv(Path("in put/Our applicants.csv"), rows), STUDY)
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
    assert (setting.id, setting.label.column, setting.label.favourable) == ("number", "decision", ["admit"])
    assert (setting.group.column, setting.group.above) == ("age", 39)
    assert (list(setting.features), list(setting.fixed)) == (["gpa"], ["essay", "region", "campus"])
    assert loaded.tables["records"].height == 800


def test_for_a_bad_event_no_is_favourable():
    rows = [{"Defaulted": int(row.pop("decision") == "reject")} | row for row in applicants()]
    assert confirmed(rows)[0].label.favourable == ["0"]


def test_odd_names_and_values_stay_text():
    name = 'a "b" {{ 7*7 }} \\ <i>\n[x]'
    rows = [row | {name: row["gpa"] * 2, "region": f"={row['region']}\n#"} for row in applicants()]
    setting, loaded = confirmed(rows)
    assert name in setting.features
    assert name in loaded.tables["features"]["feature"]


def test_an_existing_study_is_never_overwritten():
    STUDY.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        write_draft(write_csv(Path("a.csv"), applicants()), STUDY)
    assert STUDY.read_text() == "mine"


def test_data_that_makes_no_study_is_refused_and_nothing_is_written():
    with pytest.raises(InputError, match="a study needs an outcome, a group and a number"):
        write_draft(write_csv(Path("a.csv"), [{"a": n % 2} for n in range(60)]), STUDY)
    assert not STUDY.exists()
