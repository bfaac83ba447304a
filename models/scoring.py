"""Evaluates the policies before and after each response. Differences and means are left to SQL."""

import polars as pl

from models.frames import Frames, to_long, to_matrix
from models.policies import Policies
from models.study.policy import Policy

RESPONSE = ("responder", "responder_kind", "agent_id", "repeat")


def score_responses(tables: Frames, own: Policy | None) -> Frames:
    policies = Policies(tables, own)
    features = policies.moves.modifiable
    long = pl.concat(
        [
            tables["theoretical_responses"].with_columns(repeat=1),
            tables["llm_responses"].with_columns(responder_kind=pl.lit("llm")),
        ],
        how="diagonal_relaxed",
    )
    responses = long.select(RESPONSE).unique().sort(RESPONSE)
    chosen = to_matrix(responses, features, long, "effort")

    agents = tables["agents"].select("agent_id").with_row_index("row")
    rows = responses.join(agents, on="agent_id", maintain_order="left")["row"].to_numpy()
    before = policies.agents[rows]
    efforts = policies.usable(before, chosen)
    causal = efforts * policies.moves.is_causal
    scored = responses.with_columns(
        score_before=policies.f(before),
        score_after=policies.f(before, efforts),
        qualification_after_s1=policies.f(before, causal),
        qualification_before_s2=policies.h(before),
        qualification_after_s2=policies.h(before, causal),
    )
    used = to_long(responses, features, efforts, "effort") if policies.is_feasible else pl.DataFrame()
    return {"scored_responses": scored, "used_efforts": used}
