"""Drafts what a user's policy can show: its inputs by asking it, and the rest by trying it on the file."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ingestion.draft import links, scores
from ingestion.draft.outline import Outline
from ingestion.draft.profiles import Profile
from ingestion.points_card import read_card
from models.frames import Vector
from models.policy.policy_checks import auc_with_error
from models.policy.user.card_bins import BASE
from models.policy.user.user_file import match_column
from models.policy.user.user_model import UntrustedError, UserModel
from models.spelling import column_key, is_summary, plain
from models.study.policy import PolicyKeys
from models.study.setting import Label

USUAL_DOUBLING = 20


@dataclass(frozen=True)
class Trial:
    scores: Vector | None = None
    """The policy's own for each row of the table, if it gives any. A row that is dropped has NaN."""

    unread: Sequence[str] = ()
    """The columns that change no score."""

    problem: str | None = None
    """What would stop a run."""


Trier = Callable[[Outline], Trial]


def with_policy(
    outline: Outline, source: dict[str, str], folder: Path, is_trusted: bool, try_out: Trier
) -> Outline:
    """Add a policy. `source` is the key that names it, relative to the `folder`."""
    try:
        names, scale = _ask(source, folder, is_trusted)
    except UntrustedError:
        problem = "the policy can run code, so it was not tried. With --trust-code, `init` finds its inputs."
        keys = source | {"threshold": 0.5, "high_is_good": True}
        return replace(
            outline, policy=keys, keeps_gaps=any(it.gap_share for it in outline.inputs), problem=problem
        )
    outline = _taking_named(replace(outline, policy=source | scale | {"high_is_good": True}), names)
    outline, trial = _first_that_scores(outline, try_out)
    if trial.scores is None:
        return replace(outline, problem=trial.problem)

    parts = [part for it in outline.derived.values() for part in it.parts]
    idle = [it for it in outline.inputs if it.name in trial.unread and it not in parts]
    lean = _keeping(outline, [it for it in outline.inputs if it not in idle])
    if idle and lean and try_out(lean).scores is not None:
        outline = lean
    is_known = np.isfinite(trial.scores + outline.labels)
    high_is_good = auc_with_error(trial.scores[is_known], outline.labels[is_known] == 1)[0] >= 0.5
    outline = _deciding(outline, trial.scores, high_is_good)
    merit = trial.scores if high_is_good else -trial.scores
    if not outline.holdout and (unseen := scores.find_unseen(merit, outline.labels, outline.spare)):
        outline = replace(outline, holdout=(unseen[0], [unseen[1]]), unsure=outline.unsure | {"holdout"})
    if column := scores.find_score_column(trial.scores, outline.spare):
        outline = replace(outline, policy=outline.policy | {"score_column": column.name})
    outline = outline.with_levers(merit, idle)
    return replace(outline, problem=try_out(outline).problem)


def _ask(
    source: dict[str, str], folder: Path, is_trusted: bool
) -> tuple[Sequence[str] | None, dict[str, Any]]:
    """Give the names of a policy's inputs if it knows them, and a threshold on its scale."""
    if card := source.get("points"):
        names = dict.fromkeys(row.input for row in read_card(folder / card))
        inputs = [it for it in names if column_key(it) not in BASE and not is_summary(it)]
        return inputs, {"threshold": 600, "points_to_double_odds": USUAL_DOUBLING}
    located = (
        source
        | {"folder": str(folder)}
        | ({"file": str(folder / source["file"])} if "file" in source else {})
    )
    keys = PolicyKeys.model_validate(located | {"threshold": 0.5, "high_is_good": True})
    found = UserModel.freeze(keys, is_trusted, Label(column="any", above=0)).predictor()
    is_unnamed = all(re.fullmatch(r"(Column_|x|f)\d+", it) for it in found.columns or ())
    return None if is_unnamed else found.columns, {"threshold": 0.5} | (
        {"log_odds": True} if found.gives_log_odds else {}
    )


def _taking_named(outline: Outline, names: Sequence[str] | None) -> Outline:
    if names is None:
        return outline
    free, header = [*outline.inputs, *outline.spare], [[it.name] for it in outline.profiles]
    places = {name: match_column(name, header) for name in names}
    named = [outline.profiles[place] for place in places.values() if place is not None]
    made = {name: links.find_indicator(name, outline.profiles) for name, it in places.items() if it is None}
    return outline.taking([it for it in free if it in named], {k: it for k, it in made.items() if it})


def _keeping(outline: Outline, inputs: Sequence[Profile]) -> Outline | None:
    if not any(it.numbers is not None for it in inputs):
        return None
    made = {name: it for name, it in outline.derived.items() if name not in outline.table.columns}
    return outline.taking(inputs, made)


def _first_that_scores(outline: Outline, try_out: Trier) -> tuple[Outline, Trial]:
    """Try the policy with gaps and without, and as probabilities and as points."""
    has_gaps = any(it.gap_share for it in outline.inputs)
    in_points = outline.policy | {"points_to_double_odds": USUAL_DOUBLING}
    policies = [outline.policy, *([in_points] if "function" in outline.policy else [])]
    tried = []
    for each in (
        replace(outline, policy=it, keeps_gaps=keeps)
        for it in policies
        for keeps in dict.fromkeys([has_gaps, False])
    ):
        tried.append((each, try_out(each)))
        if tried[-1][1].scores is not None:
            return tried[-1]
    return tried[0]


def _deciding(outline: Outline, own: Vector, high_is_good: bool) -> Outline:
    sign = 1 if high_is_good else -1
    threshold, decisions = scores.find_threshold(sign * own, outline.spare)
    keys: dict[str, Any] = {"threshold": plain(sign * threshold), "high_is_good": high_is_good}
    if "points_to_double_odds" in outline.policy:
        keys["points_to_double_odds"] = _doubling(own, outline.labels)
    share = float(np.mean(sign * own[~np.isnan(own)] >= threshold))
    return replace(outline, policy=outline.policy | keys, decisions=decisions, accepted_share=share)


def _doubling(points: Vector, labels: Vector) -> float:
    """Measure how many points double the odds, to two digits."""
    from sklearn.linear_model import LogisticRegression  # scikit-learn is slow to import

    is_known = np.isfinite(points + labels)
    if len(np.unique(labels[is_known])) < 2 or not np.ptp(points[is_known]):
        return USUAL_DOUBLING
    slope = LogisticRegression(solver="newton-cholesky").fit(points[is_known, None], labels[is_known]).coef_
    return plain(float(f"{math.log(2) / abs(slope.item()):.2g}"))
