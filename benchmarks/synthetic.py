"""Made-up applicants with any number of features and groups, and a study of them."""

from pathlib import Path

import numpy as np
import pandas as pd


def applicants(rows: int, features: int, groups: int = 2, seed: int = 0) -> pd.DataFrame:
    """Draw correlated features of falling weight. The outcome also has a product and a bend in it."""
    random = np.random.default_rng(seed)
    values = 0.5 * random.normal(size=(rows, 1)) + random.normal(size=(rows, features))
    weights = 1 / np.sqrt(np.arange(1, features + 1)) * (-1) ** np.arange(features)
    log_odds = values @ weights + 0.5 * values[:, 0] * values[:, 1] - 0.4 * np.abs(values[:, -1]) + 0.5
    return pd.DataFrame((50 + 10 * values).round(2), columns=names(features)).assign(
        region=[f"r{number}" for number in random.integers(groups, size=rows)],
        repaid=1 * (log_odds + random.logistic(size=rows) > 0),
    )


def names(features: int) -> list[str]:
    return [f"x{number:02}" for number in range(features)]


def write_study(folder: Path, people: pd.DataFrame, agents: int, keys: str = "", tables: str = "") -> None:
    """Write the data and its study. `keys` are the setting's, and every other feature is causal."""
    folder.mkdir(parents=True, exist_ok=True)
    people.to_parquet(folder / "synthetic.parquet")
    columns = people.filter(regex=r"^x\d+$").columns
    features = "\n".join(
        f"features.{name}.causal = {str(number % 2 == 0).lower()}" for number, name in enumerate(columns)
    )
    (folder / "counterplay.toml").write_text(f"""
        agents = {agents}
        [settings.synthetic]
        data = "synthetic.parquet"
        goal = "get a loan"
        label = {{ column = "repaid", favourable = 1 }}
        group = {{ column = "region", reference = "r0", in_model = false }}
        {features}
        {keys}
        {tables}
    """)
