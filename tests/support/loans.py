"""Made-up loans whose inputs follow from what people can move, under every kind of policy."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.support.borrowers import MODEL, save

INPUTS = ["burden", "used", "term", "home_own"]
COEFFICIENTS = {"burden": -7, "used": -0.02, "term": -0.03, "home_own": 0.6}
INTERCEPT = 4
CARD = {
    "burden": ([0.12, 0.2, 0.27, 0.35], [45, 30, 18, 5, -15]),
    "used": ([30, 50, 70], [22, 10, 0, -14]),
    "term": ([48], [12, -8]),
    "home_own": ([0.5], [0, 17]),
}
DERIVED = """
derived.burden = "amount / income"
derived.used = "old.used * balance / old.balance"
"""
HOME = 'home = { indicators = { own = "home_own", rent = "home_rent" } }'


def loans(count=600, seed=0):
    random = np.random.default_rng(seed)
    income, home = np.exp(random.normal(10.8, 0.35, count)).round(2), random.integers(3, size=count)
    people = pd.DataFrame(
        {
            "id": range(1, count + 1),
            "income": income,
            "amount": (income * random.uniform(0.05, 0.5, count)).round(2),
            "balance": random.gamma(3, 2000, count).round(2),
            "used": random.uniform(5, 99, count).round(1),
            "term": random.choice([36, 60], count),
            "home_own": 1 * (home == 0),
            "home_rent": 1 * (home == 1),
        }
    )
    return people.assign(repaid=1 * (logit(with_burden(people)) + random.logistic(size=count) > 0))


def with_burden(people):
    return people.assign(burden=people.amount / people.income)


def logit(rows):
    return INTERCEPT + sum(weight * rows[name] for name, weight in COEFFICIENTS.items())


def policy_of(kind, people):
    """Save the people and a policy. Give its keys, and a function that says whom it accepts by itself."""
    save(people)
    if kind == "fitted":
        return None, None
    if kind == "coefficients":
        listed = ", ".join(f"{name} = {weight}" for name, weight in COEFFICIENTS.items())
        keys = f"intercept = {INTERCEPT}, coefficients = {{ {listed} }}, threshold = 0.5, high_is_good = true"
        return keys, lambda rows: expit(logit(rows))
    if kind == "points":
        bins = [
            (name, f"[{low}, {high})", earned)
            for name, (cuts, points) in CARD.items()
            for low, high, earned in zip([-np.inf, *cuts], [*cuts, np.inf], points, strict=True)
        ]
        pd.DataFrame(bins, columns=["input", "bin", "points"]).to_csv(Path("card.csv"), index=False)

        def score(rows):
            total = sum(
                np.take(it[1], np.searchsorted(it[0], rows[name], "right")) for name, it in CARD.items()
            )
            return 1 / (1 + 2 ** ((39.5 - total) / 20))

        return 'points = "card.csv", threshold = 39.5, points_to_double_odds = 20, high_is_good = true', score
    model = {
        "regression": make_pipeline(StandardScaler(), LogisticRegression()),
        "trees": GradientBoostingClassifier(n_estimators=20, learning_rate=0.3, random_state=0),
    }[kind]
    save(people, model.fit(with_burden(people)[INPUTS], people.repaid))
    return MODEL, lambda rows: model.predict_proba(rows[INPUTS])[:, 1]


LEVERS = """
features.amount = { description = "the amount", reach = { down = "30%" }, causal = true, min = 0 }
features.balance = { reach = { down = "0.05 * income" }, min = 0 }
features.term = { reach = { down = 24 } }
misreports.income = { description = "income", reach = { up = "20%" }, max = 1e7 }
"""


def write_loans(people, kind="coefficients", levers=LEVERS, more="", top="agents = 60"):
    """Write the file, a policy and a study. Give the policy's own score of a frame of its inputs."""
    policy, score = policy_of(kind, people)
    Path("counterplay.toml").write_text(f"""
        {top}
        [settings.lender]
        data = "people.csv"
        goal = "get a loan"
        id = "id"
        label = {{ column = "repaid", favourable = 1 }}
        features.{HOME}
        {levers}
        {DERIVED}
        {f"policy = {{ {policy} }}" if policy else ""}
        {more}
    """)
    return score


def application(before, after):
    """Work the formulas out in pandas, from frames of people before and after their moves."""
    return with_burden(after).assign(used=before.used * after.balance / before.balance)
