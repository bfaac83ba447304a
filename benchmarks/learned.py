"""How often a learned responder's intervals, from 20 answers, cover what the advisor would do to everyone.

    python benchmarks/learned.py

On synthetic borrowers, each of 100 made-up advisors follows one rule and answers 20 rejected agents of its
own. The truth is the mean impact of advisors who follow that rule and answer the whole population.
"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measuring import PROGRAM, measure, show

from warehouse.home import Home
from warehouse.reader import reading

ROWS, ADVISORS, ANSWERS, WHOLE_ADVISORS = 5000, 100, 20, 10
Rule = Callable[[pd.DataFrame, np.random.Generator], pd.Series]
RULES: dict[str, Rule] = {
    "a rule by steps": lambda people, _: (people.income // 5 + 2) * 5,
    "a rule with chance": lambda people, random: people.income + random.exponential(6, len(people)),
    "rare advice": lambda people, random: people.income + 12 * (random.random(len(people)) < 0.1),
}
STUDY = """
agents = 1000
adoption = 0.3
[settings.s]
data = "people.csv"
goal = "get a loan"
id = "agent_id"
holdout = { column = "is_held_out", value = 1 }
label = { column = "repaid", favourable = 1 }
agents_from = "rejected"
features = { income = { max = 200 }, savings = { causal = true } }
[settings.s.policy]
coefficients = { income = 0.1, savings = 0.02 }
intercept = -5.5
threshold = 0.5
high_is_good = true
"""
COVERAGE = """
with truth as (
    select metric, avg(change) as truth from impact where responder like 'whole%' and adoption > 0
    group by all
)
select metric, avg((truth between ci_low and ci_high)::integer), avg(ci_high - ci_low) / 2, any_value(truth)
from impact join truth using (metric)
where responder_kind = 'learned' and adoption > 0 and metric in ('acceptance_rate', 'bad_rate')
group by all order by all
"""


def simulate(name: str, rule: Rule, folder: Path) -> None:
    random = np.random.default_rng(0)
    people = pd.DataFrame(
        {"income": random.normal(50, 12, ROWS), "savings": random.gamma(2, 10, ROWS)}
    ).round(1)
    logit = -5.5 + 0.1 * people.income + 0.02 * people.savings
    people = people.assign(
        repaid=logit + 1 + random.logistic(size=ROWS) > 0, is_held_out=people.index < ROWS // 5
    )
    people.astype({"repaid": int, "is_held_out": int}).rename_axis("agent_id").to_csv(folder / "people.csv")
    rejected, study = people[people.is_held_out & (logit < -1e-9)], STUDY
    asked = {f"whole{it}": rejected for it in range(WHOLE_ADVISORS)}
    asked |= {f"few{it}": rejected.sample(ANSWERS, random_state=it) for it in range(ADVISORS)}
    for advisor, agents in asked.items():
        rule(agents, random).rename("income").rename_axis("agent_id").to_csv(folder / f"{advisor}.csv")
        study += f'[advisors.{advisor}]\nfile = "{advisor}.csv"\n'
    (folder / "counterplay.toml").write_text(study)
    measure(PROGRAM, "run", "--offline", folder=folder)
    with reading(Home(folder / "results")) as reader:
        for metric, covered, margin, truth in reader.query(COVERAGE).rows:
            note = f"the change is {100 * truth:.2f} points, and the mean margin {100 * margin:.2f}"
            show(f"{name}: {metric}", 100 * covered, 90, "%", note, at_least=True)


if __name__ == "__main__":
    for name, rule in RULES.items():
        with TemporaryDirectory() as temporary:
            simulate(name, rule, Path(temporary))
