"""Each theory's effort for each agent, and the tables that hold them."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
import polars as pl

from models.frames import Frames, Matrix, normalise, to_long
from models.policies import Policies
from models.population import record_values, split
from models.study.policy import Policy
from models.theory import exact, search


def unit_effort(policies: Policies) -> Matrix:
    """The effort of length 1 that raises the score fastest. The paper's tables hold this."""
    return normalise(policies.slope(policies.agents))


def first_order(policies: Policies) -> Matrix:
    """The paper's Definition 2, with signed effort."""
    conversion = policies.moves.conversion
    return conversion * normalise(policies.slope(policies.agents) / conversion)


def utility_max(policies: Policies) -> Matrix:
    """The paper's Definition 1: the effort whose score, less its cost, is highest."""
    efforts: Matrix = _solver(policies).best_efforts(policies, policies.agents)
    return efforts


def min_cost(policies: Policies) -> Matrix:
    """The cheapest move to acceptance, for those who are rejected and within the effort limit of it."""
    efforts = _solver(policies).least_efforts(policies, policies.agents)
    return np.where(np.linalg.norm(efforts, axis=1, keepdims=True) <= policies.effort_limit, efforts, 0)


THEORIES: dict[str, Callable[[Policies], Matrix]] = {
    "theory": unit_effort,
    "theory:first_order": first_order,
    "theory:min_cost": min_cost,
    "theory:utility_max": utility_max,
}


def theoretical_responses(tables: Frames, own: Policy | None) -> Frames:
    policies = Policies(tables, own)
    features = policies.moves.modifiable
    efforts = {(name, "theory"): respond(policies) for name, respond in THEORIES.items()}
    advisors = tables["published_efforts"].filter(pl.col("published_responder") != "theory")
    for (model,), rows in advisors.group_by("published_responder", maintain_order=True):
        means = dict(rows.select("feature", "published").rows())
        effort = [means.get(feature, 0.0) for feature in features]
        efforts[f"published:{model}", "published"] = np.tile(effort, (len(policies.agents), 1))

    responses = []
    for (name, kind), matrix in efforts.items():
        keys = tables["agents"].select("agent_id", responder=pl.lit(name), responder_kind=pl.lit(kind))
        responses.append(to_long(keys, features, matrix + 0.0, "effort"))
    return {"theoretical_responses": pl.concat(responses)}


def least_efforts(tables: Frames, own: Policy | None) -> Frames:
    """How far acceptance is, for the agents and for everyone held out who deserves it."""
    policies = Policies(tables, own)
    deserving = split(tables["records"], tables["policy_quality"]["seed"][0])[1].filter("is_favourable")
    agents = tables["agents"]["record_number"]
    lengths = []
    # The agents go by themselves, as for `min_cost`: a search also looks at what helps the others.
    for numbers in (
        agents,
        deserving["record_number"].filter(~deserving["record_number"].is_in(agents.implode())),
    ):
        if len(numbers):
            values = policies.seen(record_values(tables, numbers.to_frame()))
            length = np.linalg.norm(_solver(policies).least_efforts(policies, values), axis=1)
            lengths.append(numbers.to_frame().with_columns(least_effort=pl.Series(length, nan_to_null=True)))
    is_deserving = pl.col("record_number").is_in(deserving["record_number"].implode())
    return {"least_efforts": pl.concat(lengths).with_columns(is_deserving=is_deserving)}


def _solver(policies: Policies) -> ModuleType:
    return exact if policies.is_linear and not policies.is_feasible else search
