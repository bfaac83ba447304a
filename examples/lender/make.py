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
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

SAVINGS = ["none", "some", "ample"]
INPUTS = ["income", "debt_ratio", "open_accounts", "savings", "has_autopay", "housing"]


def synthetic_applicants(count: int, seed: int) -> pd.DataFrame:
    random = np.random.RandomState(seed)
    group = random.choice(3, count, p=[0.5, 0.3, 0.2])
    income = np.exp(random.normal(10.8 - 0.15 * group, 0.4)).round(-2)
    debt_ratio = random.beta(2 + 0.3 * group, 5).round(3)
    accounts, savings = random.poisson(4, count), random.binomial(2, 0.45 - 0.05 * group)
    has_autopay, rents = random.random_sample((2, count)) < [[0.4], [0.55]]
    risk = -1.4 * (np.log(income) - 10.7) + 6 * np.maximum(debt_ratio - 0.3, 0) - 0.6 * savings
    risk += 0.18 * accounts - 0.5 * has_autopay + 0.3 * rents - 1.5
    return pd.DataFrame(
        {
            "application_id": [f"synthetic-{number:05}" for number in range(count)],
            "income": income.astype(int),
            "debt_ratio": debt_ratio,
            "open_accounts": accounts,
            "savings": np.take(SAVINGS, savings),
            "has_autopay": np.where(has_autopay, "yes", "no"),
            "housing": np.where(rents, "rent", "own"),
            "group": np.take(["city", "town", "country"], group),
            "outcome": np.where(risk + random.logistic(size=count) > 0, "defaulted", "repaid"),
        }
    )


def main(folder: Path) -> None:
    past = synthetic_applicants(20_000, seed=1)
    encoders = make_column_transformer(
        (OrdinalEncoder(categories=[SAVINGS]), ["savings"]),
        (OneHotEncoder(sparse_output=False), ["has_autopay", "housing"]),
        remainder="passthrough",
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
