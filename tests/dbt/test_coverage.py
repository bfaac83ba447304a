"""How often the views' 95% intervals hold the truth. Each simulated sample is a setting of its own."""

import shutil

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from warehouse.connections import connect

SAMPLES = 1500


def coverage(built, agents):
    """In a population where the smaller group starts lower, and everyone gains one logit."""
    random = np.random.default_rng(0)
    is_minority = random.random(400_000) < 0.3
    logit = random.normal(0.5 - is_minority, 1.5)
    before, after = expit(logit), expit(logit + 1)
    gain = after - before
    truths = {
        "score_increase": gain.mean(),
        "group_disparities where metric = 'score_increase'": gain[is_minority].mean()
        - gain[~is_minority].mean(),
        "decision_outcomes where outcome = 'newly_accepted'": (after[before < 0.5] >= 0.5).mean(),
    }
    drawn = random.integers(len(logit), size=SAMPLES * agents)
    columns = {"score_before": before[drawn], "score_after": after[drawn], "is_minority": is_minority[drawn]}
    with connect(
        shutil.copy(built.home.published, built.folder.parent / f"coverage_{agents}.duckdb")
    ) as connection:
        connection.register("drawn", pl.DataFrame(columns).with_row_index("number"))
        connection.execute(f"""
            create or replace table scored_responses as
            select
                drawn.* exclude (is_minority), (number // {agents})::varchar as setting,
                number::varchar as agent_id, if(is_minority, 'b', 'a') as group_name,
                one.* exclude (setting, agent_id, group_name, score_before, score_after)
            from drawn, (from scored_responses where responder = 'theory' limit 1) as one;
            create or replace table features as
            select range::varchar as setting, 'group' as role, ['a', 'b'] as levels from range({SAMPLES});
            create or replace table settings as
            select setting, 'synthetic' as data_origin, 'a' as reference_group from features;
            create or replace table decision_rules as
            select setting, 'fitted' as policy_kind, 0.5::double as threshold from features;
        """)
        covered = "select avg(({} between ci_low and ci_high)::integer) from {}"
        return [
            connection.sql(covered.format(truth, view)).fetchall()[0][0] for view, truth in truths.items()
        ]


@pytest.mark.parametrize("agents", [20, 1000])
def test_the_intervals_cover_the_truth_as_often_as_the_manual_says(built, pytestconfig, agents):
    shares = coverage(built, agents)
    assert agents == 20 or shares == pytest.approx([0.95] * 3, abs=0.02)
    stated = " | ".join(f"{share:.0%}" for share in shares)
    assert f"| {agents:,} | {stated} |" in (pytestconfig.rootpath / "docs" / "method.md").read_text()
