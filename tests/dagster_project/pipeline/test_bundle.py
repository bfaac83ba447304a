"""A bundle tells a setting's files apart, whatever they are called."""

import shutil
from pathlib import Path

import pytest

from dagster_project.pipeline.bundle import check_against_bundle, write_bundle
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.plan import read_plan
from models.errors import InputError
from models.progress import Progress
from tests.support.loans import loans, write_loans
from warehouse.home import Home

CHALLENGER = """
[settings.lender.challengers.next]
points = "next/card.csv"
threshold = 30
points_to_double_odds = 20
high_is_good = true
"""


def plan_of(study):
    return read_plan(Options(Home(Path("results")), Path(study), offline=True)).with_data(Progress())


def test_two_cards_of_one_name_keep_their_folders_and_their_roles():
    write_loans(loans(100), "points", more=CHALLENGER)
    Path("next").mkdir()
    Path("next/card.csv").write_text(Path("card.csv").read_text().replace(",45", ",46"))
    write_bundle(Path("made"), plan_of("counterplay.toml"), [])
    Path("made/next").mkdir()
    for file in ("people.csv", "card.csv", "next/card.csv"):
        shutil.copy(file, f"made/{file}")
    check_against_bundle(plan_of("made/counterplay.toml"), Progress())

    shutil.copy("card.csv", "made/next")
    shutil.copy("next/card.csv", "made")
    with pytest.raises(InputError, match=r"lender\.policy: the bundle was made with 'card.csv'"):
        check_against_bundle(plan_of("made/counterplay.toml"), Progress())
