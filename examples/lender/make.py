"""Makes up a lender: synthetic applicants, and the gradient-boosted model that scores their risk.

    python examples/lender/make.py [FOLDER]

No row is a real person. Declined applicants have no outcome, as in a real loan book. `applicants.csv` is for
the stress test, and `applications/` for monitoring: the year before the model came into force, and two years
of months after it. From `GAMING_STARTS`, some who would be declined adjust their application until it passes.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

INPUTS = ["payment_ratio", "utilisation", "term", "income", "inquiries", "housing"]
THRESHOLD, IN_FORCE, GAMING_STARTS, GAMING_SHARE = 0.2, "2025-01", "2026-04", 0.3


def synthetic_applicants(count: int, seed: int) -> pd.DataFrame:
    random = np.random.RandomState(seed)
    group = random.choice(3, count, p=[0.5, 0.3, 0.2])
    income = np.exp(random.normal(10.9 - 0.15 * group, 0.4)).round(-2)
    amount = np.exp(random.normal(9.4, 0.5, count)).round(-2)
    term = np.where(random.random_sample(count) < amount / 40_000, 60, 36)
    limit = (income * random.uniform(0.15, 0.5, count)).round(-2)
    balance = (limit * random.beta(2 + 0.3 * group, 2.5)).round()
    inquiries, rents = random.poisson(1, count), random.random_sample(count) < 0.55
    payment_ratio, utilisation = (amount / term) / (income / 12), balance / limit
    risk = 13 * np.minimum(payment_ratio, 0.25) + 3 * np.maximum(utilisation - 0.3, 0) + 0.8 * (term == 60)
    risk += 0.3 * inquiries + 0.3 * rents - 0.8 * (np.log(income) - 10.8) - 4.3
    return pd.DataFrame(
        {
            "application_id": [f"synthetic-{number:05}" for number in range(count)],
            "income": income.astype(int),
            "amount": amount.astype(int),
            "term": term,
            "card_balance": balance.astype(int),
            "card_limit": limit.astype(int),
            "payment_ratio": payment_ratio.round(4),
            "utilisation": utilisation.round(3),
            "inquiries": inquiries,
            "housing": np.where(rents, "rent", "own"),
            "group": np.take(["city", "town", "country"], group),
            "outcome": np.where(risk + random.logistic(size=count) > 0, "defaulted", "repaid"),
        }
    )


def with_ratios(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        payment_ratio=((rows["amount"] / rows["term"]) / (rows["income"] / 12)).round(4),
        utilisation=(rows["card_balance"] / rows["card_limit"]).round(3),
    )


def risks(model: Pipeline, rows: pd.DataFrame) -> np.ndarray:
    return model.predict_proba(rows[INPUTS])[:, 1]


def gamed(model: Pipeline, rows: pd.DataFrame, is_gaming: np.ndarray) -> pd.DataFrame:
    """Have people state more income and ask for less, a little at a time. If that fails, they do not."""
    for share in np.linspace(0.05, 1, 20):
        income, amount = rows["income"] * (1 + 0.2 * share), rows["amount"] * (1 - 0.3 * share)
        tried = with_ratios(
            rows.assign(income=income.round(-2).astype(int), amount=amount.round(-2).astype(int))
        )
        passes = is_gaming & (risks(model, rows) > THRESHOLD) & (risks(model, tried) <= THRESHOLD)
        rows = pd.concat([rows[~passes], tried[passes]]).sort_index()
    return rows


def synthetic_months(model: Pipeline) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each month's applications. A third of the declined come back in the next, much as they were."""
    random, declined = np.random.RandomState(3), synthetic_applicants(0, seed=0)
    for number, month in enumerate(pd.period_range("2024-01", "2026-12", freq="M")):
        new = synthetic_applicants(600, seed=100 + number)
        new["customer_id"] = [f"synthetic-{number:02}{it:03}" for it in range(len(new))]
        back = declined.sample(frac=1 / 3, random_state=random)
        back["amount"] = (back["amount"] * random.lognormal(0, 0.1, len(back))).round(-2).astype(int)
        rows = with_ratios(pd.concat([new, back], ignore_index=True))
        rows["application_id"] = [f"synthetic-{month}-{it:03}" for it in range(len(rows))]
        rows["applied_on"] = [f"{month}-{day:02}" for day in random.randint(1, 29, len(rows))]
        if str(month) >= GAMING_STARTS:
            rows = gamed(model, rows, random.random_sample(len(rows)) < GAMING_SHARE)
        declined = rows[risks(model, rows) > THRESHOLD]
        is_known = risks(model, rows) <= (THRESHOLD if str(month) >= IN_FORCE else 0.45)
        rows = rows.assign(outcome=rows["outcome"].where(is_known))
        yield str(month), rows if str(month) < "2026-07" else rows.drop(columns="outcome")


def main(folder: Path) -> None:
    past = synthetic_applicants(20_000, seed=1)
    encoders = make_column_transformer(
        (OneHotEncoder(sparse_output=False), ["housing"]), remainder="passthrough"
    )
    model = make_pipeline(encoders, HistGradientBoostingClassifier(max_depth=3, max_iter=60, random_state=0))
    model.fit(past[INPUTS], past["outcome"] == "defaulted")
    skops.io.dump(model, folder / "risk_model.skops")

    applicants = synthetic_applicants(6_000, seed=2)
    applicants.loc[risks(model, applicants) > 0.45, "outcome"] = None
    applicants.to_csv(folder / "applicants.csv", index=False)

    (folder / "applications").mkdir(exist_ok=True)
    for month, rows in synthetic_months(model):
        rows.to_csv(folder / "applications" / f"{month}.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
