"""Other states and years of the American Community Survey."""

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


def load(tmp_path, census, highest_schooling=24, without=()):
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
        tmp_path / "acs.csv", [{k: v for k, v in row.items() if k not in without} for row in rows]
    )
    return load_dataset(Source("file", (file,)), setting(tmp_path, census))


def test_each_state_of_a_year_is_a_download(tmp_path):
    [mirror] = setting(tmp_path, '{ year = 2021, states = ["wy", "AK"] }').mirrors
    assert [each.url.split("pums/")[1] for each in mirror] == [
        "2021/1-Year/csv_pak.zip",
        "2021/1-Year/csv_pwy.zip",
    ]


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
