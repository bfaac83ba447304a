"""Picks the agents: the people who respond to the policy."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from models.checks import Check, warning
from models.errors import InputError, listing
from models.frames import Mask
from models.people.people import People
from models.people.split import split

SMALL_GROUP = 30
REJECTED_WITNESSES, ACCEPTED_WITNESSES = 400, 100

CHECKS = {
    "group_sizes": f"Every group has at least {SMALL_GROUP} agents.",
    "gaps_as_they_are": "A policy of your own gets no filled value in place of an agent's gap.",
}


def _unseen_records(training: pl.DataFrame, held_out: pl.DataFrame) -> pl.DataFrame:
    """List the records that the policies never saw, in the order in which they become agents.

    The held-out fifth comes first, since it is a fair sample. Then come the other unlabelled records.
    """
    return pl.concat([held_out, training.filter(pl.col("is_favourable").is_null())])


def training_records(records: pl.DataFrame, seed: int, agent_ids: Sequence[str]) -> pl.DataFrame:
    """List the records that are not held out, labelled or not. Agents whom the study names are left out."""
    training = split(records, seed)[0]
    return training.filter(~pl.col("record_id").is_in(list(agent_ids))) if agent_ids else training


def _named_records(records: pl.DataFrame, agent_ids: Sequence[str]) -> pl.DataFrame:
    wanted = pl.DataFrame({"record_id": agent_ids})
    if lacking := wanted.join(records, "record_id", "anti", maintain_order="left")["record_id"].to_list():
        raise InputError(
            f"agent_ids names {listing(lacking, limit=3)}, which no kept row has as its id. "
            "See the setting's `id`, and whether a gap or a filter has dropped those rows."
        )
    return wanted.join(records, "record_id", maintain_order="left")


def draw_agents(
    records: pl.DataFrame,
    seed: int,
    count: int,
    ids: Sequence[str],
    is_eligible: Callable[[pl.DataFrame], Mask] | None,
) -> pl.DataFrame:
    """Take the first eligible ones of the named records, or else of the unseen ones."""
    candidates = _named_records(records, ids) if ids else _unseen_records(*split(records, seed))
    if is_eligible and (candidates := candidates.filter(is_eligible(candidates))).is_empty():
        raise InputError('agents_from is "rejected", and the policy rejects none of the held-out rows.')
    return candidates.head(count).rename({"record_id": "agent_id"}).with_row_index("agent_number", offset=1)


def draw_witnesses(training: pl.DataFrame, is_rejected: Callable[[pl.DataFrame], Mask]) -> pl.DataFrame:
    """Take the training rows on which a search learns the lie of a policy, most of them rejected.

    They are the same whoever is searched for, so a person's response does not depend on who is beside them.
    """
    rejected = is_rejected(first := training.head(10 * (REJECTED_WITNESSES + ACCEPTED_WITNESSES)))
    return pl.concat(
        [first.filter(rejected).head(REJECTED_WITNESSES), first.filter(~rejected).head(ACCEPTED_WITNESSES)]
    )


def check_filled(agents: People) -> Check:
    """Count the agents whose gaps are filled, which a user's policy may have scored otherwise."""
    seen = agents.features.filter("is_in_model")["feature"]
    is_gap = np.isnan(np.column_stack([agents.columns[name] for name in seen]))
    names = [name for name, gaps in zip(seen, is_gap.T, strict=True) if gaps.any()]
    observed = f"{is_gap.any(axis=1).sum():,} of {len(is_gap):,} agents were scored with a filled value"
    if names:
        observed += f' for a gap in {listing(names)}. If your policy takes gaps itself, set gaps = "keep"'
    return warning("gaps_as_they_are", not names, observed)


def check_groups(records: pl.DataFrame, agents: pl.DataFrame) -> Check:
    sizes = dict.fromkeys(records["group_name"].unique(), 0)
    sizes |= dict(agents["group_name"].value_counts().rows())
    size, name = min((size, name) for name, size in sizes.items())
    observed = (
        f"the smallest group, {name!r}, has {size:,} agents; under {SMALL_GROUP} a disparity says little"
    )
    return warning("group_sizes", size >= SMALL_GROUP, observed)
