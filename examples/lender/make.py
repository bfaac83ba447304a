"""Makes up a lender: synthetic applicants, and the gradient-boosted model that scores their risk.

    python examples/lender/make.py [FOLDER]

No row is a real person. Declined applicants have no outcome, as in a real loan book.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

INPUTS = ["payment_ratio", "utilisation", "term", "income", "inquiries", "housing"]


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


def main(folder: Path) -> None:
    past = synthetic_applicants(20_000, seed=1)
    encoders = make_column_transformer(
        (OneHotEncoder(sparse_output=False), ["housing"]), remainder="passthrough"
    )
    model = make_pipeline(encoders, HistGradientBoostingClassifier(max_depth=3, max_iter=60, random_state=0))
    model.fit(past[INPUTS], past["outcome"] == "defaulted")
    skops.io.dump(model, folder / "risk_model.skops")

    applicants = synthetic_applicants(6_000, seed=2)
    is_declined = model.predict_proba(applicants[INPUTS])[:, 1] > 0.45
    applicants.loc[is_declined, "outcome"] = None
    applicants.to_csv(folder / "applicants.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
