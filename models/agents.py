"""Picks the agents: the people who respond to the policy."""

import polars as pl

from models.checks import Check, warning
from models.errors import InputError
from models.frames import Frames
from models.policies import Policies
from models.population import record_values, split
from models.study.policy import Policy

SMALL_GROUP = 30

CHECKS = {"group_sizes": f"Every group has at least {SMALL_GROUP} agents."}


def choose_agents(tables: Frames, own: Policy | None, count: int) -> Frames:
    """The first `count` records that the policies never saw, or all of them if there are fewer.

    The held-out fifth comes first, since it is a fair sample. Then come the other unlabelled records.
    """
    training, held_out = split(tables["records"], tables["policy_quality"]["seed"][0])
    unseen = pl.concat([held_out, training.filter(pl.col("is_favourable").is_null())])
    if tables["settings"]["agents_from"].item() == "rejected":
        policies = Policies(tables, own)
        unseen = unseen.filter(~policies.accepts(policies.f(policies.seen(record_values(tables, unseen)))))
        if unseen.is_empty():
            raise InputError('agents_from is "rejected", and the policy rejects none of the held-out rows.')
    agents = unseen.head(count).rename({"record_id": "agent_id"}).with_row_index("agent_number", offset=1)
    values = tables["record_values"].join(agents.select("record_number", "agent_id"), on="record_number")
    return {
        "agents": agents.drop("identity"),
        "agent_values": values.drop("record_number"),
        "agent_checks": pl.DataFrame([_check_groups(tables["records"], agents)]),
    }


def _check_groups(records: pl.DataFrame, agents: pl.DataFrame) -> Check:
    sizes = dict.fromkeys(records["group_name"].unique(), 0)
    sizes |= dict(agents["group_name"].value_counts().rows())
    size, name = min((size, name) for name, size in sizes.items())
    observed = (
        f"the smallest group, {name!r}, has {size:,} agents; under {SMALL_GROUP} a disparity says little"
    )
    return warning("group_sizes", size >= SMALL_GROUP, observed)
