"""A made-up lender whose applications arrive by the month, under a policy that can be worked out by hand.

It accepts where income / 10,000 − debt / 5,000 ≥ 4. People can overstate their income by a fifth.
"""

from pathlib import Path

import numpy as np
import pandas as pd

POLICY = (
    "intercept = -4, coefficients = { income = 0.0001, debt = -0.0002 }, threshold = 0.5, high_is_good = true"
)
PERIOD = 'column = "applied_on", every = "month", since = "2026-01-01"'
NAMED = 'id = "id"\nperson = "customer"'


def study(policy=POLICY, period=PERIOD, keys=NAMED, top=""):
    return f"""
        agents = 20
        {top}
        [settings.bank]
        data = "months"
        goal = "get a loan"
        label = {{ column = "outcome", favourable = "repaid" }}
        period = {{ {period} }}
        policy = {{ {policy} }}
        fixed = ["home"]
        features.debt = {{ reach = {{ down = "10%" }}, causal = true }}
        misreports.income = {{ reach = {{ up = "20%" }} }}
        {keys}
    """


def write_study(*arguments, **keys):
    Path("counterplay.toml").write_text(study(*arguments, **keys))


def log_odds(rows):
    return rows["income"] / 10_000 - rows["debt"] / 5_000 - 4


def applications(month, count=400, gaming=0.0, richer=1.0, seed=0):
    """A share `gaming` of the rejected state just the income that they need, if that is within reach."""
    random = np.random.default_rng([seed, int(month.replace("-", ""))])
    rows = pd.DataFrame(
        {
            "id": [f"{month}/{number}" for number in range(count)],
            "customer": random.choice(3 * count, count, replace=False),
            "applied_on": [f"{month}-{day:02}" for day in random.integers(1, 29, count)],
            "income": (richer * random.lognormal(np.log(52_000), 0.25, count)).round(),
            "debt": random.gamma(4, 1_000, count).round() + 0.5,
            "home": random.choice(["own", "rent"], count),
        }
    )
    rows["outcome"] = np.where(log_odds(rows) + random.logistic(size=count) > -1, "repaid", "defaulted")
    needed = 40_000.5 + 2 * rows["debt"]
    games = (random.random(count) < gaming) & needed.between(rows["income"], 1.2 * rows["income"])
    return rows.assign(income=rows["income"].mask(games, needed))


def save(name, rows):
    Path("months").mkdir(exist_ok=True)
    rows.to_csv(f"months/{name}.csv", index=False)
    return rows


def save_baseline(count=400):
    return save("2025", pd.concat(applications(f"2025-{month:02}", count) for month in (3, 6, 9, 12)))
