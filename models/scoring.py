"""Evaluates the policies before and after each response. Differences and means are left to SQL."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from models.frames import Frames, Matrix, to_long, to_matrix
from models.policies import Policies
from models.study.policy import Policy
from models.theory.responders import unit_effort

RESPONSE = ("responder", "responder_kind", "agent_id", "repeat")
AUDIT = ("responder", "agent_id", "shown_group")


def score_responses(tables: Frames, own: Policy | None) -> Frames:
    policies = Policies(tables, own)
    long = pl.concat(
        [
            tables["theoretical_responses"].with_columns(repeat=1),
            tables["llm_responses"].with_columns(responder_kind=pl.lit("llm")),
        ],
        how="diagonal_relaxed",
    )
    responses, rows, chosen = _as_matrix(long, RESPONSE, tables, policies)
    before = policies.agents[rows]
    efforts = policies.usable(before, chosen)
    causal = efforts * policies.moves.is_causal
    matched = unit_effort(policies)[rows] * np.linalg.norm(efforts, axis=1, keepdims=True)
    scored = responses.with_columns(
        group_name=tables["agents"]["group_name"].gather(rows),
        score_before=policies.f(policies.agents)[rows],
        score_after=policies.f(before, efforts),
        qualification_after_s1=policies.f(before, causal),
        qualification_before_s2=policies.h(policies.agents)[rows],
        qualification_after_s2=policies.h(before, causal),
        score_after_matched=None if policies.is_feasible else policies.f(before, matched),
        is_out_of_range=policies.moves.is_out_of_range(before, efforts),
        is_wrong_way=policies.moves.is_wrong_way(chosen),
    )
    used = (
        to_long(responses, policies.moves.modifiable, efforts, "effort")
        if policies.is_feasible
        else pl.DataFrame()
    )
    return {"scored_responses": scored, "used_efforts": used, "audit_scores": _score_audits(tables, policies)}


def _score_audits(tables: Frames, policies: Policies) -> pl.DataFrame:
    """What the real agent would score by following advice that was given to them as one of another group."""
    if tables["audit_responses"].is_empty():
        return pl.DataFrame()
    audits, rows, chosen = _as_matrix(tables["audit_responses"], AUDIT, tables, policies)
    before = policies.agents[rows]
    return audits.with_columns(score_after=policies.f(before, policies.usable(before, chosen)))


def _as_matrix(
    long: pl.DataFrame, key: Sequence[str], tables: Frames, policies: Policies
) -> tuple[pl.DataFrame, np.typing.NDArray[np.uint32], Matrix]:
    """The responses, each one's row among the agents, and their efforts."""
    responses = long.filter(feature=policies.moves.modifiable[0]).select(key)
    agents = tables["agents"].select("agent_id").with_row_index("row")
    rows = responses.join(agents, on="agent_id", maintain_order="left")["row"].to_numpy()
    return responses, rows, to_matrix(responses, policies.moves.modifiable, long, "effort")
