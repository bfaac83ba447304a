"""Tries a user's policy on their data before anything rests on it."""

import numpy as np
import polars as pl

from models.checks import Check, warning
from models.errors import listing
from models.frames import Row
from models.policy import exactness
from models.policy.grains import find_grain
from models.policy.model_scorer import ModelScorer
from models.policy.model_trials import choose_forms
from models.policy.points_scorer import PointsScorer
from models.policy.scorer import Scorer, UserScorer
from models.population import Population

ROWS_TO_TRY = 1000


def try_policy(scorer: Scorer, records: Population, cells: pl.DataFrame) -> tuple[list[Check], list[Row]]:
    """Check that the policy is scored exactly, and give the rows of `model_inputs`. This sets its forms."""
    values, checks, forms = scorer.seen(records), [], {}
    if isinstance(scorer, PointsScorer):
        scorer.require_bins(values)
    if isinstance(scorer, ModelScorer):
        unused, forms, first = choose_forms(scorer, values), scorer.forms, values[:ROWS_TO_TRY]
        exactness.require_one_score(scorer, first)
        exactness.require_points(scorer, scorer.own_scores(first))
        checks += exactness.check_own_threshold(scorer, first)
        if not scorer.policy.function or scorer.policy.columns:  # else it gets every input, wanted or not
            checks.append(_check_used(unused))
    checks += exactness.check_exact(scorer, records, cells)
    if not isinstance(scorer, UserScorer):
        return checks, []
    inputs = []
    for number, feature in enumerate(records.features.rows(named=True)):
        moves = feature["role"] == "modifiable" and not np.isnan(values[:, number]).all()
        grain = (
            vars(find_grain(scorer, values, number, feature))
            if moves
            else {"is_stepped": False, "stops": None}
        )
        inputs.append({"feature": feature["feature"], "form": forms.get(feature["feature"])} | grain)
    return checks, inputs


def _check_used(unused: list[str]) -> Check:
    if not unused:
        return warning("model_reads_text", True, "every column of text makes a difference to the model")
    return warning(
        "model_reads_text",
        False,
        f"the model gave the same scores for every value of {listing(unused)}. If it should use them, it "
        "knows other spellings than the file's: correct the file, or use policy.coded or a policy.function",
    )
