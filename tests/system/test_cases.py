"""Whole runs with real moves, against figures that were worked out without Counterplay."""

import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.support.loans import LEVERS, application, loans, with_burden, write_loans
from tests.support.runs import counterplay, query

pytestmark = pytest.mark.system

WAREHOUSE = "results/counterplay.duckdb"


def run(*arguments):
    done = counterplay("run", "--offline", "--no-llm", *arguments)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def lay_out(real_data, monkeypatch):
    """Copy one of the reference cases here, and have it make its files."""

    def lay_out(name):
        shutil.copytree(real_data / "cases" / name, ".", copy_function=shutil.copyfile, dirs_exist_ok=True)
        Path().chmod(0o700)
        monkeypatch.setattr(sys, "argv", ["make.py", str(real_data)])
        runpy.run_path("make.py")

    return lay_out


def test_each_lever_admits_its_known_share_of_real_loans(lay_out):
    lay_out("lending-club")
    study = Path("counterplay.toml")
    study.write_text(study.read_text().partition("rules =")[0])
    run()
    spots = query(
        WAREHOUSE, "select feature, round(share_admitted, 4), rejected from weak_spots order by all"
    )
    shares = {"loan_amnt": 0.1565, "revol_bal": 0.2546, "stated:annual_inc": 0.0868, "term": 0.6112}
    assert spots.rows() == [(*it, 3354) for it in shares.items()]
    admitted = (
        "select count(distinct agent_id) from population_moves where is_accepted_after and responder = ?"
    )
    assert round(query(WAREHOUSE, admitted, "theory:min_cost").item() / 3354, 3) == 0.95


def test_a_ratio_follows_its_parts(lay_out):
    lay_out("derived-column")
    run()
    found = query(WAREHOUSE, Path("compare.sql").read_text())
    assert found.rows() == [("debt", 69, 35, 0.5072, 0), ("income", 69, 31, 0.4493, 0)]


def test_everyone_ends_in_one_home(lay_out):
    lay_out("dummy-columns")
    run()
    found = query(WAREHOUSE, Path("compare.sql").read_text())
    assert found.drop("responder").rows() == [(200, 200, 0, 61)] * 4


def test_a_headline_can_be_traced_to_its_people_when_some_are_caught():
    people = loans(1500).set_index("id")
    levers = LEVERS.replace("max = 1e7", "max = 1e7, caught = 0.4")
    score = write_loans(people.reset_index(), levers=levers, top="agents = 300")
    run("--remedies")

    moves = query(WAREHOUSE, "from population_moves where responder = 'theory:min_cost'")
    own = query(WAREHOUSE, "from agent_moves where responder = 'theory:min_cost' and effort != 0")
    columns = ["agent_id", "feature", "value_after", "text_after"]
    assert moves.select(columns).sort(columns).equals(own.select(columns).sort(columns))

    held_out = people.loc[query(WAREHOUSE, "from agents")["agent_id"].cast(int).to_list()]
    after = held_out.assign(stated=held_out.income)
    for agent, lever, value, text in moves.select(columns).rows():
        if lever == "home":
            after.loc[int(agent), ["home_own", "home_rent"]] = [int(text == "own"), int(text == "rent")]
        else:
            after.loc[int(agent), lever.removesuffix(":income")] = value
    unseen, caught = (
        score(application(held_out, it)) >= 0.5 - 1e-9 for it in (after.assign(income=after.stated), after)
    )
    assert unseen.mean() > caught.mean() + 0.1
    found = query(WAREHOUSE, "from impact where metric = 'acceptance_rate' and adoption = 1").filter(
        responder="theory:min_cost"
    )
    assert found["baseline"].item() == pytest.approx(np.mean(score(with_burden(held_out)) >= 0.5))
    assert found["estimate"].item() == pytest.approx(0.6 * unseen.mean() + 0.4 * caught.mean())

    shares = query(WAREHOUSE, "select real_share, unhelpful_share, misreported_share from verdicts")
    assert min(shares.row(0)) > 0
    assert shares.select(pl.sum_horizontal(pl.all())).item() == pytest.approx(1)
    remedies = set(query(WAREHOUSE, "from remedies")["policy"])
    assert "verified:stated:income" in remedies
    assert (
        f"and {shares['misreported_share'].item():.0%} misreporting."
        in Path("results/report.html").read_text()
    )
