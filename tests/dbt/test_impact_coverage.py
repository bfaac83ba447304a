"""Impact in a simulated world, where each person's true outcome after the move is known."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

from models.outcomes.labels import move_labels
from tests.support.impact import build_impact, measured
from tests.support.runs import query
from warehouse.home import Home
from warehouse.store import Store

pytestmark = pytest.mark.system

SAMPLES, PEOPLE, ADOPTION = 600, 1000, 0.3
STUDY = """
agents = 30
[settings.world]
data = "people.csv"
goal = "get a loan"
label = { column = "repaid", favourable = 1 }
group = { column = "sex", reference = "man", in_model = false }
units = "raw"
balanced = true
population = 20000
features = { skill = { causal = true }, polish = {} }

[settings.world.policy]
intercept = -0.5
coefficients = { skill = 1.2, polish = 0.9 }
threshold = 0.5
high_is_good = true
"""


def world(random, count):
    """Polish only goes with repaying, and skill causes it. Theory adds 0.8 to skill and 0.6 to polish."""
    is_woman, luck = random.random((2, count))
    skill, polish = random.normal(size=count) - 0.4 * (is_woman < 0.4), random.normal(size=count)
    people = pd.DataFrame({"skill": skill, "polish": polish, "sex": np.where(is_woman < 0.4, "woman", "man")})
    return people.assign(
        logit=(logit := -0.5 + 1.2 * skill + 0.9 * polish),
        chance=(chance := expit(1 + skill + 0.7 * polish)),
        chance_after=(chance_after := expit(1.8 + skill + 0.7 * polish)),
        repaid=(luck < chance).astype(int),
        repaid_after=(luck < chance_after).astype(int),
        is_in=logit >= 0,
        gets_in=(logit < 0) & (logit >= -1.5),
    )


@pytest.fixture(scope="module")
def truth():
    people = world(np.random.default_rng(0), 3_000_000)
    accepted = people.is_in + ADOPTION * people.gets_in
    bad = people.is_in * (1 - people.repaid) + ADOPTION * people.gets_in * (1 - people.repaid_after)
    rates, today = (it.groupby(people.sex).mean() for it in (accepted, people.is_in))
    stakes = 100 + 10 * people.polish.abs()
    earned = people.is_in * (1.25 * people.repaid - 1), people.gets_in * (1.25 * people.repaid_after - 1)
    return {
        "profit": tuple(1000 * (stakes * (earned[0] + it * earned[1])).mean() for it in (ADOPTION, 0)),
        "acceptance_rate": (accepted.mean(), people.is_in.mean()),
        "bad_rate": (bad.sum() / accepted.sum(), 1 - people.repaid[people.is_in].mean()),
        "lowest_impact_ratio": (rates.woman / rates.man, today.woman / today.man),
    }


def test_the_predicted_bad_rate_is_right_and_the_intervals_cover_the_truth(truth, tmp_path):
    random = np.random.default_rng(1)
    world(random, 100_000)[["skill", "polish", "sex", "repaid"]].to_csv("people.csv", index=False)
    Path("counterplay.toml").write_text(STUDY)
    file = measured(no_llm=True)
    found = query(file, f"from impact where responder = 'theory' and adoption = {ADOPTION}")
    for metric in ("acceptance_rate", "bad_rate", "lowest_impact_ratio"):
        after, before = truth[metric]
        row = found.filter(metric=metric).row(0, named=True)
        assert row["estimate_ci_low"] < after < row["estimate_ci_high"]
        assert row["change"] == pytest.approx(after - before, abs=max(0.002, row["ci_high"] - row["ci_low"]))
    bound = found.filter(metric="bad_rate_if_none_causal")["estimate"].item()
    assert bound > truth["bad_rate"][0] + 0.02

    # The intervals hold h fixed, so in the many small samples it is the true chance.
    people = world(random, SAMPLES * PEOPLE)
    people["setting"] = (people.index // PEOPLE).astype(str)
    people["label_after"] = move_labels(people.repaid, people.chance, people.chance_after)
    # Each sample keeps all the bad and a third of the good, or has one to five copies of each person.
    weighted = people[(people.repaid == 0) | (random.random(len(people)) < 1 / 3)]
    repeated = people[people.index % 2 == 0]
    repeated = repeated.loc[repeated.index.repeat(random.integers(1, 6, len(repeated)))]
    designs = {
        "plain": people.assign(sample_weight=np.nan, person=np.nan),
        "weights": weighted.assign(sample_weight=1 + 2 * weighted.repaid, person=np.nan),
        "persons": repeated.assign(sample_weight=np.nan, person=repeated.index),
    }
    for design, rows in designs.items():
        (home := Home(tmp_path / design)).create()
        with closing(Store(shutil.copy(file, home.working))) as store:
            with store.transaction() as connection:
                connection.register("people", pl.from_pandas(rows).with_row_index("record_number"))
                connection.execute(MANY_SAMPLES)
            assert build_impact(home, store).errors == []
        found = query(home.working, "from impact")
        for metric, (after, before) in truth.items():
            samples = found.filter(metric=metric, adoption=ADOPTION)
            covered = samples.select(
                level=pl.lit(after).is_between("estimate_ci_low", "estimate_ci_high").mean(),
                change=pl.lit(after - before).is_between("ci_low", "ci_high").mean(),
            ).row(0)
            assert samples.height == SAMPLES
            assert min(covered) >= 0.92, (design, metric, covered)
            assert max(covered) < 0.985, (design, metric, covered)


MANY_SAMPLES = f"""
delete from internal.population;
insert into internal.population by name
select setting, record_number, sex as group_name, logit as score_before, is_in as is_accepted,
    true as is_labelled, repaid as label_before, 1 as adoption_factor,
    sample_weight, person as person_identity,
    100 + 10 * abs(polish) as exposure, exposure as loss_if_bad, exposure / 4 as gain_if_good
from people;
delete from internal.population_responses;
insert into internal.population_responses by name
select setting, 'theory' as responder, 0 as replicate, record_number, logit + 1.5 as score_after,
    gets_in as is_accepted_after, label_after, logit + 0.96 as score_after_causal,
    100 + 10 * abs(polish) as exposure, exposure as loss_if_bad, exposure / 4 as gain_if_good
from people where not is_in;
delete from internal.adoptions where adoption not in (0, {ADOPTION});
delete from internal.population_responders where responder != 'theory';
""" + "".join(
    f"create or replace table {table} as select * from (select distinct setting from people), "
    f"(select * exclude (setting) from {table});"
    for table in ("settings", "decision_rules", "internal.adoptions", "internal.population_responders")
)
