"""Evaluates the policies before and after each response. Differences and means are left to SQL."""

import polars as pl

from models.frames import Frames, to_matrix
from models.policies import Policies

RESPONSE = ("responder", "responder_kind", "agent_id", "repeat")


def score_responses(tables: Frames) -> Frames:
    policies = Policies(tables)
    long = pl.concat(
        [
            tables["theoretical_responses"].with_columns(repeat=1),
            tables["llm_responses"].with_columns(responder_kind=pl.lit("llm")),
        ],
        how="diagonal_relaxed",
    )
    responses = long.select(RESPONSE).unique().sort(RESPONSE)
    efforts = to_matrix(responses, policies.modifiable, long, "effort")

    agents = tables["agents"].select("agent_id").with_row_index("row")
    rows = responses.join(agents, on="agent_id", maintain_order="left")["row"].to_numpy()
    before = policies.agents[rows]
    after_causal = policies.move(before, efforts * policies.is_causal)
    scored = responses.with_columns(
        score_before=policies.f(before),
        score_after=policies.f(policies.move(before, efforts)),
        qualification_after_s1=policies.f(after_causal),
        qualification_before_s2=policies.h(before),
        qualification_after_s2=policies.h(after_causal),
    )
    return {"scored_responses": scored}
