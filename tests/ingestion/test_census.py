"""Other states and years of the American Community Survey."""

import zipfile

import pandas as pd
import pytest

from ingestion.dataset import load_dataset
from ingestion.sources.data_source import Source, find_source
from ingestion.sources.downloads import Downloader
from models.errors import InputError
from models.progress import Progress
from models.study.study_file import load_study
from tests.support.applicants import write_csv


def setting(tmp_path, census):
    (study := tmp_path / "study.toml").write_text(f'[settings.mine]\nlike = "income"\ncensus = {census}')
    return load_study(study).settings["mine"]


def load(tmp_path, census, highest_schooling=24, without=(), change=lambda row: {}, copies=()):
    rows = [
        {
            "SERIALNO": f"{(2018, 2021)[n % 2]}HU{n:07}",
            "STATE": ("02", "56", "54")[n % 3],
            "AGEP": 20 + n % 37,
        }
        | {"SCHL": 1 + n % highest_schooling, "SEX": 1, "WKHP": 40, "PINCP": 30_000 * (1 + n % 5)}
        for n in range(600)
    ]
    file = write_csv(
        tmp_path / "acs.csv",
        [{k: v for k, v in (row | change(row)).items() if k not in without} for row in rows],
    )
    for copy in copies:
        with zipfile.ZipFile(copy, "w") as archive:
            archive.write(file, "psam_p56.csv")
    return load_dataset(Source("file", (file, *copies)), setting(tmp_path, census))


def test_each_state_of_a_year_is_a_download(tmp_path):
    [mirror] = setting(tmp_path, '{ year = 2021, states = ["wy", "AK"] }').mirrors
    assert [each.url.split("pums/")[1] for each in mirror] == [
        "2021/1-Year/csv_pak.zip",
        "2021/1-Year/csv_pwy.zip",
    ]


def test_2020_has_an_address_of_its_own(tmp_path):
    [[download]] = setting(tmp_path, '{ year = 2020, states = "WY" }').mirrors
    assert download.url.endswith("/acs/experimental/2020/data/pums/1-Year/csv_pwy.zip")


def test_an_archive_beside_its_own_unpacked_file_counts_once(tmp_path):
    loaded = load(tmp_path, "{}", copies=[tmp_path / "csv_pwy.zip"])
    assert loaded.tables["records"].height == 600
    assert [check.check_name for check in loaded.checks if not check.passed] == ["distinct_files"]


@pytest.mark.parametrize(("later", "share"), [(2_000_000, 0.9), (1_000_000, 0.8)])
def test_incomes_of_several_years_are_adjusted(tmp_path, later, share):
    """A fifth earn 30,000, and doubling that takes the later half of them over 50,000."""
    loaded = load(
        tmp_path, "{}", change=lambda row: {"ADJINC": later if "2021" in row["SERIALNO"][:4] else 10**6}
    )
    assert loaded.tables["records"]["is_favourable"].mean() == share


def test_one_years_incomes_stay_raw(tmp_path):
    loaded = load(tmp_path, "{}", change=lambda row: {"ADJINC": 2_000_000})
    assert loaded.tables["records"]["is_favourable"].mean() == 0.8


def test_files_that_hold_more_are_filtered(tmp_path):
    tables = load(tmp_path, '{ year = 2021, states = ["WY", "AK"] }').tables
    assert tables["records"].height == 200
    assert dict(tables["omissions"]["reason"].value_counts().rows()) == {
        "the state is not AK or WY": 200,
        "the year is not 2021": 200,
    }


@pytest.mark.parametrize(
    ("census", "changes", "message"),
    [
        ("{}", {"highest_schooling": 16}, "its codes are from before 2008"),
        ("{}", {"change": lambda row: {"SCHL": "Bachelor's degree"}}, "SCHL holds text labels"),
        ('{ states = ["WY", "TX"] }', {}, "has no row from 'TX'"),
        ('{ states = "WY" }', {"without": ["STATE"]}, "census.states cannot be applied"),
        ("{ year = 2021 }", {"without": ["SERIALNO"]}, "census.year cannot be applied"),
    ],
)
def test_a_file_that_may_be_other_than_asked_for_is_refused(tmp_path, census, changes, message):
    assert message in load(tmp_path, census, **changes).checks[0].observed


def test_a_year_with_other_codes_is_refused(tmp_path):
    with pytest.raises(InputError, match="should be 2008 or later"):
        setting(tmp_path, "{ year = 2007 }")


def test_a_stand_in_does_not_pass_for_another_state(tmp_path):
    with pytest.raises(InputError, match="no data"):
        find_source(
            "mine", setting(tmp_path, '{ states = "WY" }'), tmp_path, Downloader(tmp_path, Progress()), True
        )


def test_a_setting_of_ones_own_can_take_the_person_weight(tmp_path, real_data):
    (study := tmp_path / "study.toml").write_text('[settings.mine]\nlike = "income"\nweight = "PWGTP"')
    file = real_data / "layouts" / "csv_pwy.zip"
    records = load_dataset(Source("file", (file,)), load_study(study).settings["mine"]).tables["records"]
    with zipfile.ZipFile(file) as archive:
        raw = pd.read_csv(archive.open("psam_p56.csv"), usecols=["AGEP", "PINCP", "WKHP", "PWGTP"])
    assert records["sample_weight"].sum() == raw.query("AGEP > 16 and PINCP > 100 and WKHP > 0").PWGTP.sum()
