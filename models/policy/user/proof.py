"""Tries a user's policy on their data before anything rests on it."""

from models.checks import Check, warning
from models.errors import InputError
from models.frames import Row, Vector
from models.people.columns import Columns
from models.people.grain import Grain
from models.policy.scorer import Scorer, UserScorer
from models.policy.user import exactness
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
    file_scores = people.records["file_score"].to_numpy()
    has_scores, checks = bool(people.records["file_score"].count()), []
    if isinstance(scorer, PointsScorer):
        scorer.require_bins(values)
        if has_scores:
            scorer.settle_codes(values, file_scores)
        remedy = "A policy.score_column would settle that; else correct the card, or the input's `missing`"
        checks.append(_check_doubts([] if has_scores else scorer.doubts(values), remedy))
    if isinstance(scorer, ModelScorer):
        checks += _try_model(scorer, values, file_scores)
    if isinstance(scorer, UserScorer) and not has_scores and (asked := scorer.questions(values)):
        raise InputError(
            f"{user.model.source}: {'. Also, '.join(asked)}. That goes under `policy`. "
            "A score_column, which holds your own scores, would show it too."
        )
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
        form = list(scorer.usage.forms.get(feature["feature"], ())) or None
        inputs.append(
            {"feature": feature["feature"], "form": form, "trees": scorer.usage.trees} | vars(grain)
        )
    return checks, inputs


def _try_model(scorer: ModelScorer, values: Columns, file_scores: Vector) -> list[Check]:
    doubts, first = choose_forms(scorer, values, file_scores), values.take(slice(ROWS_TO_TRY))
    exactness.require_one_score(scorer, first)
    exactness.require_points(scorer, scorer.own_scores(first))
    checks = exactness.check_own_threshold(scorer, first)
    if scorer.keys.columns or scorer.predictor.columns:  # else it gets every input, wanted or not
        remedy = "A policy.score_column would settle that; else see policy.types and policy.coded"
        checks.append(_check_doubts(doubts, remedy))
    if (versions := scorer.saved.other_version) and not scorer.keys.score_column:
        observed = f"{versions}, so it may score otherwise here. A policy.score_column would show that"
        checks.append(warning("policy_version", False, observed))
    return checks


def _check_doubts(doubts: list[str], remedy: str) -> Check:
    observed = f"{'; '.join(doubts)}. {remedy}" if doubts else "no cell looks unknown to the policy"
    return warning("policy_knows_cells", not doubts, observed)
