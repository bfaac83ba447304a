"""Tries a user's policy on their data before anything rests on it."""

from models.checks import Check, warning
from models.errors import listing
from models.frames import Row
from models.people.grain import Grain
from models.policy.scorer import Scorer, UserScorer
from models.policy.user import exactness
from models.policy.user.cell_forms import AS_READ, Form, spell
from models.policy.user.form_search import choose_forms
from models.policy.user.grains import find_grain
from models.policy.user.model_scorer import ModelScorer
from models.policy.user.points_scorer import PointsScorer
from models.policy.user.user_model import UserPolicy
from models.study.input_tables import Role

ROWS_TO_TRY = 1000


def try_policy(scorer: Scorer, user: UserPolicy) -> tuple[list[Check], list[Row]]:
    """Check that the policy is scored exactly, and give the rows of `model_inputs`. This sets its forms."""
    people = user.people
    values = scorer.filled(people.columns) if isinstance(scorer, UserScorer) else people.columns
    checks = []
    forms: dict[str, Form] = {}
    if isinstance(scorer, PointsScorer):
        scorer.require_bins(values)
        checks.append(_check_doubts(scorer.doubts, "Correct the card, or the input's `missing`"))
    if isinstance(scorer, ModelScorer):
        doubts = choose_forms(scorer, values, people.records["file_score"].to_numpy())
        forms, first = scorer.forms, values.take(slice(ROWS_TO_TRY))
        exactness.require_one_score(scorer, first)
        exactness.require_points(scorer, scorer.own_scores(first))
        checks += exactness.check_own_threshold(scorer, first)
        if not scorer.is_function or scorer.keys.columns:  # else it gets every input, wanted or not
            remedy = "A policy.score_column would settle that; else see policy.types and policy.coded"
            checks.append(_check_doubts([*doubts, *_unsaved_gap_codes(scorer)], remedy))
    checks += exactness.check_exact(scorer, people, values, user.cells)
    if not isinstance(scorer, UserScorer):
        return checks, []
    inputs = []
    for feature in people.features.rows(named=True):
        grain = (
            find_grain(scorer, values, feature)
            if feature["role"] in (Role.MODIFIABLE, Role.FIXED)
            else Grain()
        )
        form = list(forms.get(feature["feature"], ())) or None
        inputs.append({"feature": feature["feature"], "form": form} | vars(grain))
    return checks, inputs


def _unsaved_gap_codes(scorer: ModelScorer) -> list[str]:
    """Note where XGBoost may have been told that a code is a gap, which its own file does not record."""
    coded = [
        it.name
        for it in scorer.columns.values()
        if not it.levels and it.name not in scorer.keys.types and spell(it, AS_READ).notna().any()
    ]
    if scorer.keys.kind != "xgboost" or scorer.keys.score_column or not coded:
        return []
    return [f'if XGBoost was fitted with `missing` set to a gap code, {listing(coded, 3)} need "gaps_as_nan"']


def _check_doubts(doubts: list[str], remedy: str) -> Check:
    observed = f"{'; '.join(doubts)}. {remedy}" if doubts else "no cell looks unknown to the policy"
    return warning("policy_knows_cells", not doubts, observed)
