"""A made-up lender whose own policy is scored, from a file that pandas reads and writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import skops.io

from dagster_project.pipeline import steps
from dagster_project.pipeline.typed_tables import SettingTables
from ingestion.sources.data_source import Source
from models.study.study_file import load_study
from tests.support.tables import fitted, loaded_from, trusted

MODEL = 'file = "model.skops", threshold = 0.5, high_is_good = true'
FEATURES = "income = { causal = true }"


def borrowers(count=300, seed=0):
    random = np.random.default_rng(seed)
    people = pd.DataFrame(
        {
            "id": range(1, count + 1),
            "savings": random.gamma(2, 10, count).round(1),
            "income": random.normal(50, 12, count).round(2),
            "cards": random.integers(0, 4, count),
            "age": random.integers(20, 70, count),
            "home": random.choice(["rent", "own", "family"], count),
            "grade": random.choice(["low", "mid", "top"], count),
            "sex": random.choice(["man", "woman"], count),
        }
    )
    logit = (people.income - 50) / 8 + (people.savings - 20) / 20 + (people.home == "own") - 0.5
    logit += people.cards.map({0: -1, 1: 1, 2: 0, 3: -1}) + people.grade.map({"low": -1, "mid": 0, "top": 1})
    return people.assign(repaid=(logit + random.logistic(size=count) > 0).astype(int))


def save(people, model=None):
    """Write the file, and give it back as pandas reads it."""
    people.to_csv("people.csv", index=False)
    if model is not None:
        skops.io.dump(model, "model.skops")
    return pd.read_csv("people.csv")


@dataclass
class Lender:
    tables: dict
    setting: object

    def check(self, name):
        made = [self.tables[it] for it in ("policy_checks", "agent_checks") if it in self.tables]
        rows = [row for table in made for row in table.to_dicts()]
        return next(row for row in rows if row["check_name"] == name)

    @property
    def game(self):
        return SettingTables(self.tables).game(trusted(self.setting))

    @property
    def movers(self):
        """Every record at its levers, in the order of the file."""
        records = self.tables["records"]
        return self.game.movers(
            SettingTables(self.tables).records(records[records["record_id"].cast(int).arg_sort()]).columns
        )

    @property
    def scores(self):
        return self.game.score(self.movers)

    def moved(self, **by):
        """Score every record after moving features by so many of their own units."""
        game, movers = self.game, self.movers
        efforts = np.array([by.get(lever.name, 0) / lever.stride for lever in game.levers])
        return game.score(movers, movers.usable(np.tile(efforts, (len(movers), 1))))


def lender(
    policy=MODEL,
    features=FEATURES,
    keys="",
    label="favourable = 1",
    last=steps.AGENTS,
    agents=20,
    data="people.csv",
):
    Path("counterplay.toml").write_text(f"""
        [settings.lender]
        data = "{data}"
        goal = "get a loan"
        id = "id"
        label = {{ column = "repaid", {label} }}
        features = {{ {features} }}
        {f"policy = {{ {policy} }}" if policy else ""}
        {keys}
    """)
    setting = load_study(Path("counterplay.toml")).settings["lender"]
    loaded = loaded_from(Source("file", (Path(data),)), setting)
    return Lender(fitted(loaded, agents=agents, last=last), setting)
