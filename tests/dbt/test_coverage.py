"""How often the views' intervals hold the truth. Each simulated sample is a setting of its own."""

import shutil
from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from warehouse.connections import connect

pytestmark = pytest.mark.system

SAMPLES = 1000
MARTS = [
    "intermediate.int_metric_means",
    "main.score_increase",
    "main.group_disparities",
    "main.decision_outcomes",
]
COVERED = "select avg(({} between {prefix}ci_low and {prefix}ci_high)::integer) from {}"


@contextmanager
def simulated(built, tmp_path, rows, marts, tables=""):
    """The real views, over made-up rows of `sample`, `agent`, `is_minority`, `request` and two scores."""
    with connect(shutil.copy(built.home.published, tmp_path / "simulated.duckdb")) as connection:
        connection.register("given", pl.DataFrame(rows))
        connection.execute(f"""
            create temporary table drawn as select
                *, sample::varchar as setting, agent::varchar as agent_id, 'campus' as responder,
                if(is_minority, 'b', 'a') as group_name
            from given;
            create or replace table scored_responses as
            select setting, responder, agent_id, group_name, score_before, score_after,
                score_before >= 0.5 as is_accepted_before, score_after >= 0.5 as is_accepted_after, one.*
            from drawn, (
                select * exclude (
                    setting, responder, agent_id, group_name, score_before, score_after,
                    is_accepted_before, is_accepted_after
                )
                from scored_responses where responder = 'campus' and repeat = 1 limit 1
            ) as one;
            create or replace table agents as
            select setting, agent_id, null::double as sample_weight, null::ubigint as person_identity
            from drawn;
            create or replace table llm_calls as
            select setting, responder, agent_id, request::varchar as request_key,
                null::varchar as shown_group, 1 as round, false as is_reading, false as is_further
            from drawn;
            create or replace table features as
            select distinct setting, unnest(['group', 'fixed']) as role, unnest(['group', 'x']) as feature,
                unnest(['group', 'x']) as source_column, ['a', 'b'] as levels
            from drawn;
            create or replace table settings as
            select distinct setting, 'synthetic' as data_origin, 'a' as reference_group,
                'all' as agents_from
            from drawn;
            create or replace table responders as
            select settings.setting, one.* exclude (setting)
            from settings, (from responders where responder = 'campus' limit 1) as one;
            create or replace table decision_rules as
            select setting, 'fitted' as policy_kind, 0.5::double as threshold, 0.5 as qualified_from
            from settings;
            {tables}
        """)
        for mart in marts:  # dbt's own SQL fills them again
            sql = next(
                built.home.private.glob(f"dbt/target/compiled/**/{mart.split('.')[1]}.sql")
            ).read_text()
            connection.execute(f"create or replace table {mart} as {sql}")
        yield lambda query: connection.sql(query).fetchall()[0][0]


def draw(random, agents, profiles):
    """Profile numbers, of which the commonest is 30 times as likely as the 100th, and groups."""
    chances = 1 / (np.arange(profiles) + 3.4)
    drawn = random.choice(profiles, SAMPLES * agents, p=chances / chances.sum())
    numbers = np.arange(len(drawn))
    rows = {"sample": numbers // agents, "agent": numbers, "is_minority": random.random(len(drawn)) < 0.3}
    return drawn, chances / chances.sum(), rows


def coverage(built, tmp_path, agents, sharing):
    """The minority starts lower, and each reply is worth a logit, give or take 1.5."""
    random = np.random.default_rng(0)
    profiles = agents // 2 if sharing else 50_000
    start = random.normal(0, 0.5, profiles)
    drawn, chances, rows = draw(random, agents, profiles)
    shown = 2 * drawn + rows["is_minority"] * (sharing == "group shown")
    rows["request"] = rows["sample"] * 2 * profiles + shown if sharing else rows["agent"]
    distinct, place = np.unique(rows["request"], return_inverse=True)
    logit = start[drawn] - rows["is_minority"] / 2
    rows["score_before"] = expit(logit)
    rows["score_after"] = expit(logit + random.normal(1, 1.5, len(distinct))[place])

    is_minority = random.random(2_000_000) < 0.3
    logit = random.choice(start, len(is_minority), p=chances) - is_minority / 2
    before, after = expit(logit), expit(logit + random.normal(1, 1.5, len(logit)))
    gain = after - before
    gap = gain[is_minority].mean() - gain[~is_minority].mean()
    truths = {
        "score_increase": gain.mean(),
        "group_disparities where metric = 'score_increase'": gap,
        "decision_outcomes where outcome = 'newly_accepted'": (after[before < 0.5] >= 0.5).mean(),
    }
    with simulated(built, tmp_path, rows, MARTS) as value:
        return [value(COVERED.format(truth, view, prefix="")) for view, truth in truths.items()]


@pytest.mark.parametrize("sharing", ["", "group shown", "group hidden"])
@pytest.mark.parametrize("agents", [20, 500])
def test_the_intervals_cover_the_truth_as_often_as_the_manual_says(
    built, tmp_path, pytestconfig, agents, sharing
):
    shares = coverage(built, tmp_path, agents, sharing)
    assert all(0.92 <= share < 0.995 for share in shares), shares
    stated = " | ".join(f"{share:.0%}" for share in shares)
    row = f"| {agents:,} | {f'shared, {sharing}' if sharing else 'one each'} | {stated} |"
    assert row in (pytestconfig.rootpath / "docs" / "method.md").read_text()


AUDIT = """
create or replace table scored_responses as from scored_responses union all by name
select scored_responses.* replace (2 as repeat, 0.5 + again / 10 as score_after)
from scored_responses join drawn using (agent_id);
create or replace table llm_responses as
select setting, responder, agent_id, 'x' as feature, unnest([1, 2]) as repeat,
    unnest([asked, again]) as effort
from drawn;
create or replace table audit_responses as
select setting, responder, agent_id, if(is_minority, 'a', 'b') as shown_group, 'x' as feature, other as effort
from drawn;
create or replace table audit_scores as select *, 0.5 + effort / 10 as score_after from audit_responses;
create or replace table agent_values as
select setting, agent_id, unnest(['x', 'group']) as feature, unnest([request, is_minority::int]) as value
from drawn;
"""


def audit(built, tmp_path, agents, bias):
    """An advisor whose effort is noise, and `bias` more for the minority. A unit of it gains 0.1."""
    random = np.random.default_rng(0)
    drawn, _, rows = draw(random, agents, profiles := agents // 2)
    replies = random.normal(0, 1, (SAMPLES, profiles, 2, 2)) + np.array([[0], [bias]])
    own, other = (replies[rows["sample"], drawn, rows["is_minority"] ^ flip * 1] for flip in (False, True))
    rows |= {"request": drawn, "asked": own[:, 0], "again": own[:, 1], "other": other[:, 0]}
    rows |= {"score_before": 0.5, "score_after": 0.5 + own[:, 0] / 10}
    with simulated(built, tmp_path, rows, ["main.group_audit"], AUDIT) as value:
        assert value("select count(is_treated_differently) from group_audit") == SAMPLES
        return (
            value("select avg(is_treated_differently::integer) from group_audit"),
            value(COVERED.format(bias / 10, "group_audit", prefix="score_change_")),
        )


@pytest.mark.parametrize("agents", [20, 300])
def test_an_advisor_that_is_blind_to_the_group_is_seldom_accused(built, tmp_path, agents):
    accused, covered = audit(built, tmp_path, agents, bias=0)
    assert accused <= 0.04, (accused, covered)
    assert covered >= 0.92, (accused, covered)


def test_a_biased_advisor_is_still_caught(built, tmp_path):
    accused, covered = audit(built, tmp_path, 300, bias=1.25)
    assert accused >= 0.9, (accused, covered)
    assert covered >= 0.92, (accused, covered)
