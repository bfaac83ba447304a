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
        if Path("make.py").exists():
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


def test_real_loans_under_a_rule_give_the_known_shares_and_money(lay_out):
    lay_out("lending-club")
    study = Path("counterplay.toml")
    whole = study.read_text()
    before, _, rest = whole.partition("[settings.club.features]")
    lying = before.replace('"inq_last_6mths"', '"inq_last_6mths", "term"') + rest[rest.index("[settings") :]
    caught = lying.replace('"20%" }', '"20%" }, caught = 0.8')
    study.write_text(whole + lying.replace(".club", ".lying") + caught.replace(".club", ".caught"))
    run()

    spots = (
        "select feature, round(share_admitted, 4), round(bad_rate, 4) from weak_spots where setting = 'club'"
    )
    assert query(WAREHOUSE, f"{spots} and rejected = 3691 order by all").rows() == [
        ("loan_amnt", 0.1338, 0.1761),
        ("revol_bal", 0.2241, 0.1971),
        ("stated:annual_inc", 0.1664, 0.1547),
        ("term", 0.5205, 0.2192),
    ]
    impact = query(WAREHOUSE, "from impact where responder = 'theory:min_cost'")
    for setting, adoption, rates, money, tolerance in [
        ("club", 0, (0.6856, 0.1092), (269_577, 641_758), 0.002),
        ("lying", 0.3, (0.7013, 0.1102), (280_277, 660_539), 0.002),
        ("caught", 0.3, (0.6888, 0.1094), (271_717, 645_514), 0.002),
        ("club", 0.3, (0.7749, 0.1220), (384_000, 748_000), 0.015),
    ]:
        found = dict(impact.filter(setting=setting, adoption=adoption)["metric", "estimate"].rows())
        assert (found["acceptance_rate"], found["bad_rate"]) == pytest.approx(rates, abs=0.0002)
        assert (found["loss"], found["profit"]) == pytest.approx(money, rel=tolerance)
    today = impact.filter(setting="club", adoption=0, metric="exposure")
    assert today["estimate"].item() == pytest.approx(6_472_673, abs=1)
    everyone = impact.filter(setting="club", adoption=1, metric="acceptance_rate")
    assert everyone["change"].item() * 11_741 / 3691 == pytest.approx(0.947, abs=0.002)
    assert "Yet gaming pays: the profit clearly rises" in Path("results/report.html").read_text()


def test_weights_undo_a_sample_with_too_many_bad_loans(lay_out):
    lay_out("sample-weights")
    run()
    found = query(WAREHOUSE, Path("compare.sql").read_text())
    assert found.rows() == [("acceptance_rate", 0.6969), ("bad_rate", 0.035)]


def test_five_rows_of_one_person_count_as_one(lay_out):
    lay_out("several-rows-each")
    run()
    found = query(WAREHOUSE, Path("compare.sql").read_text())
    monthly, drawn, one_row = found.sort("setting").rows(named=True)
    assert monthly["people_on_both_sides"] == drawn["people_on_both_sides"] == 0
    assert monthly["people_held_out"] == 200
    for row in (monthly, one_row):
        assert row["acceptance_width"] == pytest.approx(0.138, abs=0.005)
        assert row["score_increase_width"] == pytest.approx(0.027, abs=0.002)
    assert drawn["acceptance_width"] == pytest.approx(0.22, abs=0.03)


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
    report = Path("results/report.html").read_text()
    assert "the misreports that are caught: 40% of stated " in report
    assert "the share of the accepted whose “repaid” is not “1”." in report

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
