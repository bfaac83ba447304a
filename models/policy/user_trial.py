"""Tries a user's policy on their data before anything rests on it."""

import numpy as np
import polars as pl

from models.checks import Check, warning
from models.errors import listing
from models.frames import Row
from models.policy import exactness
from models.policy.cell_forms import AS_READ, Form, spell
from models.policy.grains import find_grain
from models.policy.model_scorer import ModelScorer
from models.policy.model_trials import choose_forms
from models.policy.points_scorer import PointsScorer
from models.policy.scorer import Scorer, UserScorer
from models.population import Population

ROWS_TO_TRY = 1000


def try_policy(scorer: Scorer, records: Population, cells: pl.DataFrame) -> tuple[list[Check], list[Row]]:
    """Check that the policy is scored exactly, and give the rows of `model_inputs`. This sets its forms."""
    values, checks = scorer.seen(records), []
    forms: dict[str, Form] = {}
    if isinstance(scorer, PointsScorer):
        scorer.require_bins(values)
        checks.append(_check_doubts(scorer.doubts, "Correct the card, or the input's `missing`"))
    if isinstance(scorer, ModelScorer):
        doubts = choose_forms(scorer, values, records.people["file_score"].to_numpy())
        forms, first = scorer.forms, values[:ROWS_TO_TRY]
        exactness.require_one_score(scorer, first)
        exactness.require_points(scorer, scorer.own_scores(first))
        checks += exactness.check_own_threshold(scorer, first)
        if not scorer.is_function or scorer.policy.columns:  # else it gets every input, wanted or not
            remedy = "A policy.score_column would settle that; else see policy.types and policy.coded"
            checks.append(_check_doubts([*doubts, *_unsaved_gap_codes(scorer)], remedy))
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
        inputs.append(
            {"feature": feature["feature"], "form": list(forms.get(feature["feature"], ())) or None} | grain
        )
    return checks, inputs


def _unsaved_gap_codes(scorer: ModelScorer) -> list[str]:
    """Note where XGBoost may have been told that a code is a gap, which its own file does not record."""
    coded = [
        it.name
        for it in scorer.columns.values()
        if not it.levels and it.name not in scorer.policy.types and spell(it, AS_READ).notna().any()
    ]
    if scorer.policy.kind != "xgboost" or scorer.policy.score_column or not coded:
        return []
    return [f'if XGBoost was fitted with `missing` set to a gap code, {listing(coded, 3)} need "gaps_as_nan"']


def _check_doubts(doubts: list[str], remedy: str) -> Check:
    observed = f"{'; '.join(doubts)}. {remedy}" if doubts else "no cell looks unknown to the policy"
    return warning("policy_knows_cells", not doubts, observed)
