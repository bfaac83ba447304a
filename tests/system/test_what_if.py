"""A what-if gives what a full run of the changed study gives, and leaves the home alone."""

import gc
import pickle
import signal
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import tomlkit
from filelock import FileLock
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

import counterplay
from dagster_project.pipeline.publication import publish
from tests.support.endpoint import FakeEndpoint
from tests.support.loans import loans, write_loans
from tests.support.runs import children_with, kept_open, opened, query, run_steps
from warehouse.dbt_project import SOURCE
from warehouse.dbt_runner import build_views

pytestmark = pytest.mark.system

KINDS = {"fitted": (0.4, 0.6), "coefficients": (0.4, 0.7), "points": (25, 55), "regression": (0.4, 0.7)}
MORE = """
rules = { affordable = "burden < 0.42" }
money = { exposure = "amount", loss = "0.5 * amount", gain = "amount * term / 300" }
"""
LAST = ["weak_spots", "cutoff_curve", "sensitivity", "remedies", "remedy_comparisons", "verdicts"]
"""Asking for these sets off further work, which the others must not need."""

OF_THE_RUN = {"runs", "metric_history", "quality_checks", "advice_calls", "advice_quality"}
VIEWS = [*sorted({it.stem for it in SOURCE.glob("models/marts/*/*.sql")} - OF_THE_RUN - set(LAST)), *LAST]


def setting_of(kind):
    (folder := Path(kind)).mkdir()
    with chdir(folder):
        people = loans(500)
        write_loans(people.assign(cards=(people.id % 7).where(people.id % 11 > 0)), kind, more=MORE)
        table = tomlkit.parse(Path("counterplay.toml").read_text()).unwrap()["settings"]["lender"]
    for keys, key in ((table, "data"), *((table.get("policy", {}), it) for it in ("file", "points"))):
        keys |= {key: f"{kind}/{keys[key]}"} if key in keys else {}
    return table | ({"remedies": {"rounds": 0, "against": "theory"}} if kind == "fitted" else {})


def run_fully(home, settings, url, shares_models=True):
    advisor = {"model": "m", "base_url": url}
    agents = 150  # all who are held out, so that a rule which drops rows brings in nobody who was not asked
    Path("counterplay.toml").write_text(
        tomlkit.dumps({"agents": agents, "settings": settings, "advisors": {"m": advisor}})
    )
    with opened(home=home, options={"trust_code": True}, shares_models=shares_models) as run:
        run_steps(run)
        assert build_views(run.home, run.store).failures == []
        publish(run)
    return run.home.published.absolute()


def draw_changes(random, kind, table):
    """Give some changes, and the setting as someone would have edited it."""
    table, share = tomlkit.parse(tomlkit.dumps(table)).unwrap(), f"{random.integers(5, 50)}%"
    options = {
        "threshold": round(random.uniform(*KINDS[kind]), 2),
        "adoption": round(random.uniform(0.1, 0.9), 2),
        "causal": [it for it in table["features"] if random.random() < 0.5],
        "reach": {"amount": {"down": share}, "stated:income": {"up": share}},
        "rules": random.choice([{"affordable": None}, {"few": "cards < 6"}]),
        "money": {"loss": f"{random.uniform(0.2, 0.9):.2f} * amount"},
    }
    changes = {name: it for name, it in options.items() if name == "threshold" or random.random() < 0.6}
    table.setdefault("policy", {})["threshold"] = changes["threshold"]
    table |= {"adoption": changes["adoption"]} if "adoption" in changes else {}
    for name, keys in table["features"].items() if "causal" in changes else ():
        keys["causal"] = name in changes["causal"]
    if "reach" in changes:
        table["features"]["amount"]["reach"], table["misreports"]["income"]["reach"] = changes[
            "reach"
        ].values()
    table["rules"] = {name: it for name, it in (table["rules"] | changes.get("rules", {})).items() if it}
    table["money"] |= changes.get("money", {})
    return changes, table


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("what_if")), FakeEndpoint() as server:
        settings = {kind: setting_of(kind) for kind in KINDS}
        run_fully("results", settings, server.url, shares_models=False)  # so that no other test writes to it
        yield folder, settings, server, counterplay.open("results", trust_code=True)


def test_every_view_equals_that_of_a_full_run_of_the_changed_study(studied, monkeypatch):
    folder, settings, server, results = studied
    monkeypatch.chdir(folder)
    random = np.random.default_rng(0)
    drawn = {kind: draw_changes(random, kind, table) for kind, table in settings.items()}
    assert len({name for changes, _ in drawn.values() for name in changes}) == 6
    full = run_fully("changed", {kind: table for kind, (_, table) in drawn.items()}, server.url)
    asked = len(server.bodies)
    with kept_open(full), FileLock(next(results.home.rglob("*lock"))):
        stamps = {it: it.stat().st_mtime_ns for it in results.home.rglob("*")}
        assert any(it.parent.name == "trained" for it in stamps)
        for kind, (changes, _) in drawn.items():
            trial = results.what_if(kind, **changes)
            for view in VIEWS:
                rows = f"from {view} where setting = '{kind}' order by all"
                assert_frame_equal(trial.sql(rows), query(full, rows), rel_tol=1e-7, abs_tol=1e-8)
            assert trial.sql("from impact where responder_kind in ('llm', 'learned')").height
            assert not trial.verdicts.equals(query(results.home / "counterplay.duckdb", rows))
        assert {it: it.stat().st_mtime_ns for it in results.home.rglob("*")} == stamps
    assert len(server.bodies) == asked


def test_a_point_of_the_curve_is_the_impact_at_that_threshold_and_adoption(studied):
    *_, results = studied
    curve = results.sql(
        "from cutoff_curve where setting = 'coefficients' and cutoff_number = 8 and adoption = 0.7"
    )
    trial = results.what_if("coefficients", threshold=curve["threshold"][0], adoption=0.7)
    impact = trial.sql("select responder, adoption, metric, estimate, estimate_ci_high from impact")
    both = curve.join(impact, ["responder", "adoption", "metric"]).filter(responder_kind="theory")
    both = both.filter(both["responder"] != "theory:min_cost")  # which takes a shortcut on the curve
    assert both.height >= 8
    assert both["estimate"].to_list() == pytest.approx(both["estimate_right"].to_list(), rel=1e-6)
    margins = [(both[high] - both["estimate"]).to_list() for high in ("ci_high", "estimate_ci_high")]
    assert margins[0] == pytest.approx(margins[1], rel=0.01)


def test_two_what_ifs_do_not_mix_and_one_outlives_an_interrupt(studied):
    *_, results = studied
    lenient, strict = (results.what_if("coefficients", threshold=it) for it in (0.3, 0.8))
    rates = [it.verdicts["acceptance_rate_today"].item() for it in (lenient, strict, lenient)]
    assert rates[0] == rates[2] > rates[1]
    signal.signal(signal.SIGALRM, signal.default_int_handler)  # what Ctrl-C does
    signal.alarm(1)
    with pytest.raises(KeyboardInterrupt):
        strict.sql("select sum(hash(range)) from range(20000000000)")
    assert strict.verdicts["acceptance_rate_today"].item() == rates[1]
    assert results.what_if("fitted", remedies=False).sql("from remedies").is_empty()


@pytest.mark.parametrize(
    ("setting", "changes", "message"),
    [
        ("fited", {}, "no setting 'fited'.*'fitted'"),
        ("fitted", {"threshold": 86}, "threshold: should be less than 1"),
        ("coefficients", {"threshold": 86}, "threshold should be a probability"),
        ("fitted", {"adoption": 50}, "adoption.*less than or equal to 1"),
        ("fitted", {"causal": ["amuont"]}, "'amuont' is not a feature.*'amount'"),
        ("fitted", {"reach": {"income": {"up": 1}}}, "'income' is not a lever.*'stated:income'"),
        ("fitted", {"reach": {"amount": {"down": "-3%"}}}, "reach.amount.down"),
        ("fitted", {"rules": {"cheap": None}}, "'cheap' is not a rule"),
        ("fitted", {"rules": {"cheap": "price < 3"}}, "price"),
        ("fitted", {"money": {"los": 3}}, "unknown key 'los'"),
    ],
)
def test_a_mistake_is_named_at_once(studied, setting, changes, message):
    with pytest.raises(counterplay.InputError, match=message):
        studied[-1].what_if(setting, **changes)


def test_a_changed_card_or_file_is_refused(studied):
    folder, *_ = studied
    results, card, data = (
        counterplay.open(folder / "results"),
        folder / "points/card.csv",
        folder / "fitted/people.csv",
    )
    before = {file: file.read_text() for file in (card, data)}
    card.write_text(before[card].replace(",45", ",46"))
    data.write_text(before[data].rsplit("\n", 2)[0])
    with pytest.raises(counterplay.InputError, match="policy of points has changed"):
        results.what_if("points", adoption=0.5)
    with pytest.raises(counterplay.InputError, match="data of fitted has changed"):
        results.what_if("fitted", rules={"few": "cards < 6"})
    for file, text in before.items():
        file.write_text(text)


def test_frames_and_models_from_python_are_kept_for_a_what_if_whose_process_ends_with_the_results():
    people = loans(400)
    model = LogisticRegression().fit(people[["used", "term"]], people.repaid)
    bank = {"data": people, "goal": "get a loan", "label": {"column": "repaid", "favourable": 1}}
    bank |= {"features": {"used": {}}, "fixed": ["term"]}
    bank |= {"policy": {"model": model, "threshold": 0.5, "high_is_good": True}}
    others = children_with("counterplay.worker")
    results = counterplay.run({"agents": 20, "settings": {"bank": bank}}, no_llm=True, offline=True)
    model.coef_ *= 0  # what was published is what counts
    trial = results.what_if("bank", adoption=np.float64(1), money={"exposure": 1, "loss": 1, "gain": 1})
    accepted = (
        "select estimate from impact where adoption = 1 and metric = 'acceptance_rate' order by responder"
    )
    assert trial.sql(accepted).equals(results.sql(accepted))
    assert trial.verdicts["profit"].item()
    with pytest.raises(counterplay.InputError, match="and not 'income'"):
        results.what_if("bank", rules={"rich": "income > 3"})
    with pytest.raises(counterplay.InputError, match="frames or models from Python"):
        counterplay.open().what_if("bank")
    assert pickle.loads(pickle.dumps(trial)).changes == trial.changes

    del results, trial
    gc.collect()
    assert children_with("counterplay.worker") <= others
