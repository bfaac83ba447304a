"""Expected labels after a move, and the least move of one feature."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from dagster_project.pipeline import steps
from dagster_project.pipeline.typed_tables import SettingTables
from models.outcomes.labels import move_labels
from models.scenarios.impact_checks import check_impact
from tests.support.borrowers import borrowers, lender, save


def test_a_label_moves_as_far_as_its_chance_does():
    labels, before = np.array([0, 1, 0, 1, 0.6]), np.full(5, 0.6)
    assert move_labels(labels, before, np.array([0.7, 0.7, 0.3, 0.3, 0.9])) == pytest.approx(
        [0.25, 1, 0, 0.5, 0.9]
    )


def test_with_balanced_training_the_unlabelled_get_a_true_chance():
    people = borrowers(3000)
    people["repaid"] = ((people.income > 62) ^ (people.id % 20 == 0)).astype(int)
    save(people.assign(repaid=people.repaid.astype("Int64").mask(people.id % 3 == 0)))
    tables = lender(None, keys='balanced = true\nunlabelled = "keep"', last=steps.IMPACT).tables
    unlabelled = tables["population"].filter(~pl.col("is_labelled"))
    assert unlabelled["label_before"].mean() == pytest.approx(people.repaid.mean(), abs=0.05)
    assert not tables["impact_checks"].filter(check_name="outcomes_known")["passed"].item()


def test_the_share_without_a_label_goes_by_weight():
    people = pl.DataFrame({"is_favourable": [True] * 80 + [None] * 20, "sample_weight": [1] * 80 + [10] * 20})
    _, known = check_impact(people.with_columns(is_accepted=True), {})
    assert not known.passed
    assert known.observed.startswith("71% of the population")  # 200 of 280


def test_a_cards_weak_spots_are_its_nearest_better_bins_and_categories():
    people = borrowers(600)
    people = save(people.assign(home=people.home.mask(people.id % 9 == 0))).set_index("id")
    card = [("base", "", 570), ("cards", "< 1", 0), ("cards", "1", 30), ("cards", "2+", 0)]
    card += [
        ("home", "own", 30),
        ("home", "missing", 0),
        ("home", "rent", 0),
        ("home", "family", 0),
        ("income", "< 55", 0),
        ("income", "55+", 30),
    ]
    pd.DataFrame(card, columns=["input", "bin", "points"]).to_csv("card.csv", index=False)
    features = "cards = { conversion = 1.5 }, home = { categorical = true }, "
    features += "income = { conversion = 10, direction = 'down' }"
    policy = 'points = "card.csv", threshold = 600, points_to_double_odds = 20, high_is_good = true'
    tables = lender(policy, features, 'units = "raw"\ngaps = "keep"', last=steps.IMPACT).tables

    population = tables["population"].join(tables["records"], "record_number")
    rejected = people.loc[population.filter(~pl.col("is_accepted"))["record_id"].cast(int).to_list()]
    moves = tables["single_moves"]
    assert set(moves.select("feature", "value_after").rows()) == {("cards", 1), ("home", 1)}  # own is second
    assert moves.filter(feature="cards").height == rejected.cards.isin([0, 2]).sum() > 10
    assert moves.filter(feature="home").height == rejected.home.count() < len(rejected)


def test_the_declined_follow_the_trend_of_the_labelled_with_the_score_and_move_as_the_truth_does():
    people = borrowers(1500)
    is_booked = people.income >= 48
    save(people.assign(repaid=people.repaid.astype("Int64").where(is_booked)))
    policy = "intercept = -4.8, coefficients = { income = 0.1 }, threshold = 0.5, high_is_good = true"
    tables = lender(policy, last=steps.IMPACT).tables
    trend = LogisticRegression(C=np.inf, tol=1e-9).fit(
        people[is_booked][["income"]] - 48, people.repaid[is_booked]
    )
    declined = tables["population"].filter(~pl.col("is_labelled")).join(tables["records"], "record_number")
    incomes = people.set_index("id").loc[declined["record_id"].cast(int).to_list(), ["income"]]
    assert declined["label_before"].to_numpy() == pytest.approx(
        trend.predict_proba(incomes - 48)[:, 1], abs=2e-3
    )

    moved = declined.join(tables["population_responses"].filter(responder="theory"), "record_number")
    typed = SettingTables(tables)
    values = typed.records(moved).columns
    after = values.replacing({"income": values["income"] + typed.levers[0].stride})
    gain = typed.truth.logit(after) - typed.truth.logit(values)
    assert moved["label_after"].to_numpy() == pytest.approx(
        expit(logit(moved["label_before"].to_numpy()) + gain)
    )
