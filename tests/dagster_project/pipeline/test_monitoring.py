"""Periods through the real steps, without the views."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from polars.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ingestion.sources import data_source
from models.errors import InputError
from tests.support import months
from tests.support.months import applications, log_odds, save, save_baseline, write_study
from tests.support.runs import fill_tables, query, table
from warehouse import tables as t

pytestmark = pytest.mark.system


@pytest.fixture(autouse=True)
def baseline():
    write_study()
    return save_baseline(150)


def levels(run, period):
    rows = query(run.store.path, "from internal.period_levels where period = ?", period)
    return {(it["metric"], it["feature"], it["category"]): it["level"] for it in rows.rows(named=True)}


def acceptance(run, period):
    return levels(run, period)["acceptance_rate", None, None]


def test_a_periods_levels_are_those_of_its_rows_and_only_earlier_rows_are_tested(baseline):
    rows = applications("2026-01", richer=1.1)
    rows.loc[:99, "outcome"] = None
    save("january", rows)
    run = fill_tables()
    found, accepted = levels(run, "2026-01"), rows[log_odds(rows) >= 0]
    assert found["acceptance_rate", None, None] == pytest.approx(len(accepted) / len(rows))
    assert found["bad_rate", None, None] == pytest.approx((accepted["outcome"].dropna() != "repaid").mean())
    assert found["labelled_share", None, None] == pytest.approx(accepted["outcome"].notna().mean())
    assert found["median", "stated:income", None] == rows["income"].quantile(interpolation="lower")
    assert found["share", "home", "rent"] == pytest.approx((rows["home"] == "rent").mean())
    assert acceptance(run, "baseline") == pytest.approx((log_odds(baseline) >= 0).mean())
    assert set(table(run, "records")["record_id"]) == set(baseline["id"])


def test_a_returner_is_whoever_was_rejected_last_time_and_within_a_year():
    def application(customer, day, income):
        return {"id": f"{customer}{day}", "customer": customer, "applied_on": day, "income": income}

    rows = [
        *(application("back", day, it) for day, it in [("2025-12-20", 45_000), ("2026-01-05", 51_000)]),
        *(
            application("in", day, it)
            for day, it in [("2025-11-01", 1), ("2025-12-01", 60_000), ("2026-01-02", 9)]
        ),
        *(application("late", day, 45_000) for day in ("2025-01-02", "2026-01-03")),
        *(application("twice", day, 30_000) for day in ("2026-01-10", "2026-01-20")),
    ]
    save("few", pd.DataFrame(rows).assign(debt=5_000, home="own", outcome=None))
    run = fill_tables()
    moves = table(run, "internal.observed_moves").filter(period="2026-01")
    assert moves.select("previous_id", "feature", "value_before", "value_after", "is_admitted").rows() == [
        ("back2025-12-20", "stated:income", 45_000, 51_000, True)
    ]
    admitted = query(
        run.store.path,
        "select responder, count(*), sum(acceptance) from internal.returner_responses "
        "where period = '2026-01' and responder in ('observed', 'theory:min_cost') group by all order by all",
    )
    assert admitted.rows() == [("observed", 2, 1), ("theory:min_cost", 2, 1)]  # 45,000 is within reach
    assert table(run, "internal.period_signals")["z"].to_list() == [None, None]


def test_a_new_file_is_all_that_is_read_and_nothing_is_fitted_or_asked(endpoint, monkeypatch):
    write_study(top=f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nprice = 0')
    for month in ("2026-01", "2026-02"):
        save(month, applications(month, 100))
    fill_tables()
    asked, read, reading = len(endpoint.bodies), [], data_source.read_tables
    monkeypatch.setattr(
        data_source, "read_tables", lambda path, *it: read.append(path.name) or reading(path, *it)
    )
    save("2026-03", applications("2026-03", 100).drop(columns="outcome"))
    run = fill_tables()
    assert set(read) == {"2026-03.csv"}
    assert {task for task, _ in run.progress.tasks} == {"Measuring new periods"}
    assert len(endpoint.bodies) == asked > 0
    assert ("bad_rate", None, None) not in levels(run, "2026-03")

    read.clear()
    save("2026-01", applications("2026-01", 100).assign(outcome="defaulted"))
    assert levels(fill_tables(), "2026-01")["bad_rate", None, None] == 1
    assert set(read) == {"2026-01.csv"}


def test_new_rows_in_the_one_file_fit_nothing_again(baseline):
    save("2025", pd.concat([baseline, applications("2026-01", 100)]))
    fill_tables()
    save("2025", pd.concat([applications("2026-02", 100), baseline, applications("2026-01", 100)]))
    assert {task for task, _ in fill_tables().progress.tasks} == {
        "Loading and checking data",
        "Measuring new periods",
    }


@pytest.mark.parametrize("seed", range(2))
def test_adding_changing_and_removing_periods_equals_a_fresh_run(seed):
    random = np.random.default_rng(seed)
    write_study(keys=months.NAMED if seed else 'person = "customer"')
    for step, number in enumerate([*random.permutation(3), *random.integers(3, size=2)]):
        rows = applications(f"2026-0{number + 1}", 150, gaming=random.random(), seed=step)
        for part, own in enumerate(np.array_split(random.permutation(len(rows)), 2)):
            save(f"{number}-{part}", rows.iloc[own].drop(columns=["outcome"] if step < 2 else []))
        if step == 4:
            Path(f"months/{(number + 1) % 3}-0.csv").unlink()
        grown = fill_tables()
    fresh = fill_tables(home="fresh")
    for each in t.BY_PERIOD:
        assert table(fresh, each.path).height
        assert_frame_equal(table(grown, each.path), table(fresh, each.path))


def test_a_new_threshold_scores_both_sides_anew(baseline):
    rows = save("january", applications("2026-01", 1_000))
    fill_tables()
    write_study(months.POLICY.replace("0.5", "0.6"))
    run = fill_tables()
    assert acceptance(run, "2026-01") == pytest.approx((log_odds(rows) >= np.log(1.5)).mean())
    assert acceptance(run, "baseline") == pytest.approx((log_odds(baseline) >= np.log(1.5)).mean())
    assert not table(run, "internal.period_signals")["is_alarm"].any()


def test_a_damaged_or_lost_copy_of_a_period_is_made_again():
    save("january", applications("2026-01", 100))
    before = levels(run := fill_tables(), "2026-01")
    for number, file in enumerate(sorted(run.home.periods("bank").rglob("*.zip"))):
        file.write_bytes(b"" if number % 2 else file.read_bytes().replace(b"ARROW", b"ERROR"))
    save("february", applications("2026-02", 100))
    assert levels(fill_tables(), "2026-01") == before


JANUARY = applications("2026-01", 100)


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        (JANUARY[:10], months.NAMED, r"2026-01 is loaded twice: 10 ids, .* in both .*/a\.csv and .*/b\.csv"),
        (JANUARY.assign(applied_on="2026-04-01"), months.NAMED, r"100 ids .* 2026-01 and 2026-04.*b\.csv"),
        (JANUARY[:10], "", r"2026-01 is loaded twice: 20 rows in .*/a\.csv and .*/b\.csv"),
        (JANUARY.rename(columns={"debt": "debts"}), "", r"b\.csv: no column 'debt' .*'debts'"),
        (JANUARY.drop(columns="applied_on"), "", r"b\.csv: no column 'applied_on' \(the date"),
        (JANUARY.assign(applied_on="02/03/2026"), "", r"b\.csv: data row 1: .* may be"),
        (
            applications("2026-02", 9).assign(outcome="pending"),
            "",
            r"b\.csv: data row 1: 'outcome' is 'pending'",
        ),
        (applications("2026-02", 9).assign(debt="some"), "", r"b\.csv: data row 1: 'debt' is 'some'"),
        (applications("2026-02", 9).assign(home="boat"), "", "2026-02: 9 of 9 rows .* 'home' is 'boat'"),
        (
            pd.concat([applications("2026-02", 9), applications("2026-03", 9).assign(income="?!")]),
            "",
            r"b\.csv: data row 10: 'income'",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_cause(rows, keys, message):
    write_study(keys=keys)
    save("a", JANUARY)
    save("b", rows)
    with pytest.raises(InputError, match=message):
        fill_tables()


def test_a_file_that_has_lost_its_leading_zeros_has_the_same_people_and_applications():
    def padded(rows, start):
        return rows.assign(
            id=[f"{start + it:06}" for it in range(len(rows))], customer=rows["customer"].map("{:06}".format)
        )

    save("january", padded(JANUARY, 0))
    save("february", padded(applications("2026-02", 100), 100))
    assert (returners := table(fill_tables(), "internal.period_signals")["people"].to_list())[-1] > 5
    resaved = save("february", pd.read_csv("months/february.csv").astype({"customer": float}))
    assert table(fill_tables(), "internal.period_signals")["people"].to_list() == returners
    save("february again", padded(resaved.astype({"customer": int}), 100))
    with pytest.raises(InputError, match="2026-02 is loaded twice: 100 ids"):
        fill_tables()


def test_a_formula_may_name_a_category_that_a_period_lacks():
    write_study(keys="derived.owed = \"case when home = 'own' then debt else 2 * debt end\"")
    save("january", JANUARY.assign(home="Rent"))
    save("february", february := applications("2026-02", 100).assign(home="OWN"))
    run = fill_tables()
    for period, owed in (("2026-01", 2 * JANUARY["debt"]), ("2026-02", february["debt"])):
        assert levels(run, period)["median", "owed", None] == owed.quantile(interpolation="lower")


def test_what_only_a_rule_reads_is_watched_and_so_is_the_share_left_out(baseline):
    write_study(months.POLICY + ', rules = { clean = "arrears <= 1" }')
    save("2025", baseline.assign(arrears=np.arange(len(baseline)) % 3))
    save("january", JANUARY.assign(arrears=0, debt=JANUARY["debt"].mask(JANUARY.index < 20)))
    run = fill_tables()
    for period, arrears, left_out in (("baseline", 1, 0), ("2026-01", 0, 0.2)):
        assert levels(run, period)["mean", "arrears", None] == arrears
        assert levels(run, period)["left_out_share", None, None] == left_out


def test_a_period_must_be_whole_where_the_study_says_so():
    write_study(keys="features.income = { integer = true }")
    save("january", JANUARY.assign(income=JANUARY["income"].mask(JANUARY.index == 3, 52.5)))
    with pytest.raises(InputError, match=r"january\.csv: data row 4: 'income' is 52\.5, which is not whole"):
        fill_tables()


def test_rows_to_ignore_must_name_one_of_the_files():
    save("january", JANUARY)
    write_study(keys='format.ignore_rows = { "january.csv" = [1, 2] }')
    assert table(fill_tables(), "period_spans").filter(period="2026-01")["applications"].item() == 98
    for rows, message in (('{ "januray.csv" = [1] }', "names no file.*january"), ("[1]", "out of 2 tables")):
        write_study(keys=f"format.ignore_rows = {rows}")
        with pytest.raises(InputError, match=message):
            fill_tables()


@pytest.mark.parametrize(("since", "message"), [("2020", "no row is dated before"), ("2027", "the baseline")])
def test_a_study_without_a_baseline_is_refused(since, message):
    write_study(period=months.PERIOD.replace("2026", since))
    save("later", applications("2027-01", 50))
    with pytest.raises(InputError, match=message):
        fill_tables()


def test_a_users_model_gets_a_periods_own_cells_with_a_category_that_the_study_never_saw():
    past = applications("2020-01", 600).assign(home=["own", "rent", "boat"] * 200)
    encoders = make_column_transformer((OneHotEncoder(), ["home"]), (StandardScaler(), ["income", "debt"]))
    inputs, is_good = ["income", "debt", "home"], (log_odds(past) > 0) & (past["home"] != "boat")
    skops.io.dump(
        model := make_pipeline(encoders, LogisticRegression()).fit(past[inputs], is_good), "m.skops"
    )
    write_study('file = "m.skops", threshold = 0.5, high_is_good = true')
    rows = save("january", applications("2026-01", 60).assign(home=["boat", "rent"] * 30))
    assert acceptance(run := fill_tables(), "2026-01") == pytest.approx(model.predict(rows[inputs]).mean())
    assert table(run, "period_spans")["left_out"].sum() == 0


def test_no_copy_of_a_periods_rows_outlives_the_key():
    save("january", applications("2026-01", 100))
    assert (folder := fill_tables().home.periods("bank")).exists()
    study = Path("counterplay.toml")
    study.write_text(study.read_text().replace("period =", "# period ="))
    shutil.move("months/january.csv", ".")
    assert table(fill_tables(), "period_spans").is_empty()
    assert not folder.exists()
