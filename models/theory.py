"""Responders that need no model call: the theory's best responses and the paper's published means."""

from collections.abc import Callable

import numpy as np
import polars as pl

from models.frames import Frames, Matrix, to_long
from models.policies import Policies
from models.study.loading import BUILTIN_FOLDER
from models.study.policy import Policy

PUBLISHED_MEANS = BUILTIN_FOLDER / "published_mean_efforts.csv"
"""Table 1 of Xie, Rauch and Zhang, "How Strategic Agents Respond" (arXiv 2501.16355)."""


def unit_effort(policies: Policies) -> Matrix:
    """The effort of length 1 that raises the score fastest. The paper's tables hold this."""
    return _normalise(policies.slope(policies.agents))


def first_order(policies: Policies) -> Matrix:
    """The paper's Definition 2, with signed effort."""
    conversion = policies.moves.conversion
    return conversion * _normalise(policies.slope(policies.agents) / conversion)


THEORIES: dict[str, Callable[[Policies], Matrix]] = {"theory": unit_effort, "theory:first_order": first_order}


def theoretical_responses(tables: Frames, own: Policy | None) -> Frames:
    policies = Policies(tables, own)
    efforts = {(name, "theory"): respond(policies) for name, respond in THEORIES.items()}
    for model, means in published_means(tables["settings"]["paper_setting"].item()).items():
        effort = [means.get(feature, 0.0) for feature in policies.moves.modifiable]
        efforts[f"published:{model}", "published"] = np.tile(effort, (len(policies.agents), 1))

    responses = []
    for (name, kind), matrix in efforts.items():
        keys = tables["agents"].select("agent_id", responder=pl.lit(name), responder_kind=pl.lit(kind))
        responses.append(to_long(keys, policies.moves.modifiable, matrix, "effort"))
    return {"theoretical_responses": pl.concat(responses)}


def published_means(setting: str | None) -> dict[str, dict[str, float]]:
    """Each GPT model's mean effort by feature. Empty for a setting that the paper does not have."""
    table = pl.read_csv(PUBLISHED_MEANS).filter(pl.col("responder") != "theory", setting=setting or "")
    means: dict[str, dict[str, float]] = {}
    for model, feature, effort in table.select("responder", "feature", "mean_effort").rows():
        means.setdefault(model, {})[feature] = effort
    return means


def _normalise(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit: Matrix = np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)
    return unit
