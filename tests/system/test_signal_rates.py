"""How often the signals sound, on real quarters and in simulation. `pytest -s` prints the rates."""

import importlib.util
import lzma
from collections import defaultdict
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

from dagster_project.pipeline import steps
from dagster_project.pipeline.typed_tables import SettingTables
from models.monitoring.applications import Applications
from models.monitoring.percentiles import Percentiles
from models.monitoring.signals import Bunching, Planting, tally
from models.monitoring.watch import Watch
from models.people.columns import Columns
from models.people.people import People
from models.policy.policy import Decision
from models.responders.theories import THEORIES
from models.scenarios.adoption import Adoption
from tests.support import months
from tests.support.runs import opened, run_steps

pytestmark = pytest.mark.system

TRIALS, POINTS_PER_LOG_ODDS = 200, 20 / np.log(2)


def bunches(baseline, period, cut):
    def decided(log_odds):
        people = People(pl.DataFrame({"record_number": range(len(log_odds))}), None, None)
        return Applications(people, Decision(expit(log_odds), log_odds >= cut, {}), None, None, None)

    before, now = decided(baseline), decided(period)
    scale = Percentiles.of(before.decision, before.people.weights)
    signal = Bunching(scale, scale.shares(before.decision, before.people.weights)["bin_share"].to_numpy())
    nobody = Planting(np.arange(0), 1, {})
    return signal.contrast.test(tally(signal, before, nobody), tally(signal, now, nobody))["is_alarm"]


def test_on_real_quarters_planted_responses_are_caught_and_drift_is_not(real_data):
    spec = importlib.util.spec_from_file_location("plant", real_data / "cases/lending-club/plant.py")
    spec.loader.exec_module(plant := importlib.util.module_from_spec(spec))
    loans, alarms = (
        lzma.decompress((real_data / "public/lending_club.csv.xz").read_bytes()),
        defaultdict(list),
    )
    for planted, *scores in plant.trials(BytesIO(loans)):
        alarms[planted].append(bunches(*scores))
        if planted == "nothing":
            in_points = (np.round(it * POINTS_PER_LOG_ODDS) / POINTS_PER_LOG_ODDS for it in scores)
            alarms["nothing, in whole points"].append(bunches(*in_points))
    print(rates := {name: np.mean(it) for name, it in alarms.items()})
    assert rates["nothing"] <= 0.04
    assert rates["nothing, in whole points"] < 0.05
    assert rates["10% stop just past"] >= 0.97
    assert rates["30% overshoot"] >= 0.97
    assert rates["30% move blindly"] >= 0.52


@pytest.fixture
def measure():
    """Give a function that measures a fresh baseline and period, where people only overstate income."""
    months.write_study()
    months.save_baseline()
    with opened() as run:
        run_steps(run, (*steps.upstream(steps.THEORY), steps.THEORY))
        tables = SettingTables(run.store.read(steps.THEORY.reads, "bank"))
        game = tables.game(run.plan.models["bank"])
    watch = Watch(game.only(~game.levers.is_real), tables.scaling, THEORIES[2:3], Adoption())

    def decided(month, count, seed, dress, **keys):
        earlier = months.applications("2025-01", count, seed=seed + int(month[:4]))
        rows = dress(pd.concat([earlier, months.applications(month, count, seed=seed, **keys)]))
        records = pl.DataFrame(
            {"day": rows["applied_on"].tolist(), "person_identity": rows["customer"].to_numpy()}
        )
        records = records.with_row_index("record_number").with_columns(
            pl.col("day").str.to_date().dt.replace(year=2025),
            sample_weight=rows.get("weight", 0 * rows["debt"] + 1).to_numpy(),
            identity="record_number",
            record_id=pl.col("record_number").cast(pl.String),
            is_favourable=True,
        )
        values = {name: rows[name].to_numpy() for name in ("income", "debt")}
        columns = Columns(values | dict.fromkeys(("home", "group"), np.zeros(len(rows))))
        people = replace(tables.agents, records=records, columns=columns)
        return Applications.decide(people, (rows["applied_on"] > "2025-02").to_numpy(), game.policy)

    def measured(seed, dress=lambda rows: rows, **keys):
        baseline = watch.measure_baseline(decided("2025-06", 6_000, seed, dress))
        found = watch.measure_period(decided("2026-06", 1_500, seed, dress, **keys), baseline)
        return (
            found["period_signals"]
            .join(found["signal_adoptions"], "signal")
            .rows_by_key("signal", named=True, unique=True)
        )

    return measured


@pytest.mark.parametrize("signal", ["bunching", "returners"])
def test_the_detectable_adoption_is_caught_about_four_times_in_five(measure, signal):
    caught = [
        measure(TRIALS + seed, gaming=measure(seed)[signal]["detectable_adoption"] or 1)[signal]["is_alarm"]
        for seed in range(TRIALS)
    ]
    print(signal, np.mean(caught))
    assert 0.7 <= np.mean(caught) <= 0.9


@pytest.mark.parametrize(("signal", "adoption"), [("bunching", 0.1), ("bunching", 0.4), ("returners", 0.6)])
def test_after_an_alarm_the_interval_covers_the_adoption(measure, signal, adoption):
    alarms = [it for seed in range(TRIALS) if (it := measure(seed, gaming=adoption)[signal])["is_alarm"]]
    covered = np.mean([it.get("ci_low", 1) <= adoption <= it.get("ci_high", 0) for it in alarms])
    print(signal, adoption, len(alarms), covered)
    assert len(alarms) > TRIALS / 2
    assert covered >= 0.9


@pytest.mark.parametrize(
    "dress",
    [
        lambda rows: rows,
        lambda rows: pd.concat([rows] * 4),
        lambda rows: rows.assign(weight=np.where(rows["outcome"] == "repaid", 10.0, 1)),
    ],
    ids=["plain", "each row four times", "weighted"],
)
def test_repeats_and_weights_raise_no_false_alarms(measure, dress):
    found = [measure(seed, dress) for seed in range(TRIALS)]
    print(
        rates := [np.mean([it[signal]["is_alarm"] for it in found]) for signal in ("bunching", "returners")]
    )
    assert max(rates) <= 0.04
