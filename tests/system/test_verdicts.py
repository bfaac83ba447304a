"""The verdict where the truth is known: in simulated worlds, and on real loans with hidden labels."""

from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from tests.support.impact import measured
from tests.support.runs import query

pytestmark = pytest.mark.system

GRAVEST_FIRST = ["harm", "harm_under_assumptions", "cannot_tell", "no_clear_harm"]
WORLDS = 100
WORLD = """
[settings.{name}]
data = "{name}.csv"
goal = "get a loan"
label = {{ column = "repaid", favourable = 1 }}
features = {{ skill = {{ causal = true }}, polish = {{}} }}
policy.intercept = {intercept}
policy.coefficients = {{ skill = 0.6, polish = 0.8 }}
policy.threshold = 0.5
policy.high_is_good = true
"""


def draw_world(seed):
    """Give a world's file, its policy's intercept, and the share by which its bad rate truly rises.

    Skill causes repaying, and polish only goes with it. The rejected within one deviation of the threshold
    take the shortest way there, of which 0.6 is skill.
    """
    random = np.random.default_rng(seed)
    base, strength, intercept = random.uniform(-0.5, 3.5), random.uniform(0.3, 1.6), random.uniform(-0.5, 1)
    skill, polish = random.normal(size=(2, 100_000))
    score = intercept + 0.6 * skill + 0.8 * polish
    of_skill = strength * random.uniform(0.2, 0.8)
    odds = base + of_skill * skill + 0.8 * strength * polish
    is_in, gets_in = score >= 0, 0.3 * ((score < 0) & (score >= -1))
    bad = is_in * expit(-odds) + gets_in * expit(-odds + of_skill * 0.6 * score)
    rise = bad.sum() / (is_in + gets_in).sum() / expit(-odds[is_in]).mean() - 1
    repaid = pd.Series(random.random(len(odds)) < expit(odds)).astype("Int64").mask(~is_in & (seed % 2 == 1))
    people = pd.DataFrame({"skill": skill.round(3), "polish": polish.round(3), "repaid": repaid})
    return people[: random.choice([500, 500, 1000, 2500, 8000])], intercept, rise


def test_where_the_bad_rate_rises_by_over_a_tenth_the_verdict_is_seldom_no_clear_harm():
    worlds = (it for it in map(draw_world, count()) if it[2] > 0.1 and (it[0].repaid == 0).sum() >= 8)
    study, rises = "agents = 1\n", []
    for number, (people, intercept, rise) in enumerate(islice(worlds, WORLDS)):
        people.to_csv(f"w{number}.csv", index=False)
        study += WORLD.format(name=f"w{number}", intercept=intercept)
        rises.append(rise)
    Path("counterplay.toml").write_text(study)
    verdicts = query(measured(no_llm=True), "from verdicts")["verdict"]
    assert np.median(rises) < 0.25  # these are the hard cases
    assert len(verdicts) == WORLDS
    assert (verdicts == "no_clear_harm").mean() <= 0.05
    assert (verdicts == "harm").mean() > 0.2


def lending_club(people):
    people["repaid"] = (people.loan_status == "Fully Paid").astype(int)
    return people, ["revol_util", "loan_amnt", "term", "annual_inc"], ["dti", "inq_last_6mths"], 0.3


def heloc(people):
    people["repaid"] = (people.RiskPerformance == "Good").astype(int)
    features = ["NetFractionRevolvingBurden", "NumInqLast6M", "PercentTradesWBalance"]
    fixed = ["ExternalRiskEstimate", "AverageMInFile", "PercentTradesNeverDelq"]
    return people[(people[features + fixed] >= 0).all(axis=1)], features, fixed, 0.45


@pytest.mark.parametrize("causal", ["false", "true"], ids=["gaming", "first feature causal"])
@pytest.mark.parametrize("prepare", [lending_club, heloc])
def test_hiding_the_labels_of_the_rejected_keeps_the_bad_rate_and_the_verdict(real_data, prepare, causal):
    if not (file := real_data / "public" / f"{prepare.__name__}.csv.xz").exists():
        pytest.skip(f"needs public/{file.name} in the real data")
    people, features, fixed, rejected = prepare(pd.read_csv(file))
    people = people[[*features, *fixed, "repaid"]].dropna()
    inputs = people[features + fixed]
    model = LogisticRegression(solver="newton-cholesky").fit(inputs, people.repaid)
    scores = model.predict_proba(inputs)[:, 1]
    threshold = np.quantile(scores, rejected)
    coefficients = ", ".join(f"{name} = {it}" for name, it in zip(inputs, model.coef_[0], strict=True))
    policy = f"policy = {{ intercept = {model.intercept_[0]}, coefficients = {{ {coefficients} }}, "
    policy += f"threshold = {threshold}, high_is_good = true }}"
    labels = {"known": people.repaid, "hidden": people.repaid.astype("Int64").mask(scores < threshold)}
    study, others = "agents = 30\n", ", ".join(f"{it} = {{}}" for it in features[1:])
    for name, repaid in labels.items():
        people.assign(repaid=repaid).to_csv(f"{name}.csv", index_label="id")
        study += f"""
            [settings.{name}]
            data = "{name}.csv"
            id = "id"
            goal = "get a loan"
            label = {{ column = "repaid", favourable = 1 }}
            features = {{ {features[0]}.causal = {causal}, {others} }}
            fixed = {fixed}
            {policy}
        """
    Path("counterplay.toml").write_text(study)
    file = measured(no_llm=True)
    hidden, known = query(file, "from verdicts").rows(named=True)
    assert hidden["bad_rate"] == pytest.approx(known["bad_rate"], abs=0.015)
    assert GRAVEST_FIRST.index(hidden["verdict"]) <= GRAVEST_FIRST.index(known["verdict"])
    assert known["verdict"] == "harm"
    warnings = query(file, "from policy_checks").filter(~pl.col("passed"), setting="hidden")["check_name"]
    assert not {"policy_decides", "policy_predicts"} & set(warnings)
