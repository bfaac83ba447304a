"""Proves that a user's policy is scored as it scores itself, on the file's cells and in its scores."""

import json

import numpy as np
import pandas as pd
import polars as pl

from models.checks import Check, sample, warning
from models.errors import InputError, listing
from models.frames import Mask, Matrix
from models.people.columns import Columns
from models.people.people import People
from models.policy.scorer import Scorer
from models.policy.user import cell_forms
from models.policy.user.model_scorer import ModelScorer
from models.policy.user.points_scorer import PointsScorer

SAME = 1e-6
"""A model that computes in single precision may differ by this much with the size of the batch."""

FARTHEST_THRESHOLD = 5
"""In doublings of the odds, beyond every training row's score."""

PANDAS_READS = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*$"
MAY_MARK_THOUSANDS = r"^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$"


def require_one_score(scorer: ModelScorer, values: Columns) -> None:
    """Refuse a model whose score for a row is random, or depends on the rows around it."""
    rows = scorer.rows(values)
    first, half = scorer.ask(rows), len(rows) // 2
    if not _is_same(first, scorer.ask(rows)).all():
        raise InputError(
            f"{scorer.source}: gives the same rows different scores when it is asked twice, so no change "
            "in a score could be put down to a move. Give its probability of accepting, and not a draw."
        )
    if not _is_same(first[:half], scorer.ask(rows[:half][::-1].reset_index(drop=True))[::-1]).all():
        raise InputError(
            f"{scorer.source}: gives a row another score among other rows, as a rank or a mean over the "
            "batch would. Fix such figures beforehand, so that each row is scored by itself."
        )


def require_points(scorer: ModelScorer, own_scores: Matrix) -> None:
    """Refuse scores that cannot be points on the policy's scale."""
    policy, low, high = scorer.keys, own_scores.min(), own_scores.max()
    if not (doubling := policy.points_to_double_odds):
        return
    is_far = max(low - policy.threshold, policy.threshold - high) > FARTHEST_THRESHOLD * doubling
    if is_far or (high - low < doubling and max(-low, high) < 20):
        kind = (
            "probabilities"
            if 0 <= low <= high <= 1
            else "log-odds"
            if max(-low, high) < 50
            else "other units"
        )
        raise InputError(
            f"{scorer.source}: gives scores from {low:.4g} to {high:.4g}, which look like {kind} and not "
            f"like points with a threshold of {policy.threshold:g} that double the odds every {doubling:g}. "
            "Hand over its points with a policy.function, or remove points_to_double_odds and give a "
            "probability as the threshold."
        )


def check_exact(scorer: Scorer, people: People, filled: Columns, cells: pl.DataFrame) -> list[Check]:
    """Compare our unmoved scores with all that there is to compare them with.

    `cells` holds the first records as the file writes them.
    """
    assert scorer.keys
    found = []
    if isinstance(scorer, ModelScorer):
        found.append(_against_cells(scorer, people, filled, cells))
    if scorer.keys.score_column:
        found.append(_against_column(scorer, people, filled))
    if failed := [check for check in found if not check.passed]:
        return failed[:1]
    return [Check("policy_exact", True, "; ".join(it.observed for it in found))] if found else []


def check_own_threshold(scorer: ModelScorer, values: Columns) -> list[Check]:
    """Warn if the model decides at a threshold of its own, such as a tuned one, and the study has another."""
    classes, keys = getattr(scorer.model, "classes_", []), scorer.keys
    if not scorer.is_probability or len(classes) != 2 or keys.classes or keys.base_margin:
        return []
    rows = scorer.rows(values)
    try:
        is_second = np.ravel(scorer.model.predict(scorer.as_framed(rows))) == classes[1]
    except Exception:  # it is the user's code, and not every model decides
        return []
    if len(is_second) != len(rows) or is_second.all() or not is_second.any():
        return []
    scores = scorer.ask(rows)
    low, high = scores[~is_second].max(), scores[is_second].min()
    if low > high or low - SAME <= 0.5 <= high + SAME:
        return []
    observed = f"the model's own decisions change between {low:.4g} and {high:.4g}"
    is_ours = bool(low - SAME <= keys.threshold <= high + SAME)
    return [warning("own_threshold", is_ours, f"{observed}; policy.threshold is {keys.threshold:g}")]


def _against_cells(scorer: ModelScorer, people: People, values: Columns, cells: pl.DataFrame) -> Check:
    """Let pandas read the file's cells, and the model score those. A row with a filled gap cannot agree."""
    count = cells["record_number"].n_unique()
    values, frame = values.take(slice(count)), {}
    for name, column in scorer.columns.items():
        written = cells.filter(feature=column.feature["feature"]).sort("record_number")["written"]
        form = scorer.form_of(column)
        if column.levels:
            frame[name] = cell_forms.spell(column, form).take(pd.Index(column.written).get_indexer(written))
        else:
            # Where pandas would need telling about marks or units, the user has told it.
            is_plain = written.str.contains(PANDAS_READS) & ~written.str.contains(MAY_MARK_THOUSANDS)
            read = pd.to_numeric(cell_forms.read_cells(written.to_list()), errors="coerce")
            is_plain &= pl.Series(
                ~np.isnan(column.values(people.columns)[:count]) | ("gaps_as_nan" not in form)
            )
            frame[name] = cell_forms.dress(
                np.where(is_plain, read, column.values(people.columns)[:count]), column, form
            )
    if not (is_whole := ~_has_filled_gap(people.first(count), values)).any():
        return Check("policy_exact", True, "every row that was tried has a filled gap")
    rows = pd.DataFrame({name: it.reset_index(drop=True) for name, it in frame.items()})
    theirs, ours = scorer.ask(rows[is_whole].reset_index(drop=True)), scorer.own_scores(values.take(is_whole))
    ids = people.records["record_id"][:count].filter(is_whole)
    forms = [
        f"; it takes {column.name!r} as {json.dumps(form)}"
        for column in scorer.columns.values()
        if (form := scorer.form_of(column)) != cell_forms.AS_READ
    ]
    forms += [f"; it scores with {scorer.usage.trees} rounds"] if scorer.usage.trees else []
    return _compared(
        "the model's own on the file's cells", ids, ours, theirs, _is_same(ours, theirs), "".join(forms)
    )


def _against_column(scorer: Scorer, people: People, values: Columns) -> Check:
    assert scorer.keys
    name, is_given = repr(scorer.keys.score_column), people.records["file_score"].is_not_null().to_numpy()
    if not is_given.any():
        return Check("policy_exact", False, f"the score column {name} is empty")
    theirs, ours = people.records["file_score"].to_numpy()[is_given], scorer.own_scores(values.take(is_given))
    decimals = next((places for places in range(12) if (theirs.round(places) == theirs).all()), 12)
    if scorer.is_probability and decimals == 0 and theirs.max() <= 1 and (ours != ours.round()).any():
        return Check("policy_exact", False, f"the score column {name} holds decisions, and not scores")
    slack = 0.5 * 10**-decimals + SAME * np.maximum(np.abs(ours), 1)
    if np.abs(scorer.opposite(ours) - theirs).sum() < np.abs(ours - theirs).sum():
        ours = scorer.opposite(ours)
    ids, is_same = people.records["record_id"].filter(is_given), np.abs(ours - theirs) <= slack
    off = ~is_same
    if is_same.all():
        cause = ""
    elif _has_filled_gap(people, values)[is_given][off].all():
        cause = 'All of those have a gap that was filled: set gaps = "keep"'
    elif scorer.is_probability and not 0 <= theirs.min() <= theirs.max() <= 1:
        cause = "The column holds no probabilities"
    elif scorer.is_in_points and np.ptp(theirs - ours) <= 2 * slack.max():
        cause = f"Each is {np.mean(theirs - ours):.6g} more there, so the base points are missing or wrong"
    else:
        cause = _likely_cause(
            scorer, values.take(is_given).take(off), theirs[off], slack[off], ids.filter(off)
        )
    return _compared(f"the column {name}", ids, ours, theirs, is_same, cause and f". {cause}")


def _likely_cause(scorer: Scorer, values: Columns, theirs: Matrix, slack: Matrix, ids: pl.Series) -> str:
    """Say why these people's scores may differ from the file's."""
    if isinstance(scorer, PointsScorer) and (edges := scorer.rounded_edges_behind(values, theirs, slack)):
        in_order = sorted(map(str, ids), key=lambda it: (len(it), it))
        return (
            f"All {len(ids):,} lie {edges}, so the card rounds its edges. They are the ids "
            f"{listing(in_order)}. Save the card with all its digits, which in optbinning is "
            "fit(..., show_digits=8)"
        )
    if isinstance(scorer, ModelScorer) and (asked := scorer.questions(values)):
        return f"Perhaps {'. Or '.join(asked)}"
    if isinstance(scorer, ModelScorer) and scorer.saved.other_version:
        return scorer.saved.version_hint.strip()
    return "Was it written by this very policy, from these columns, and with these gap codes?"


def _has_filled_gap(people: People, values: Columns) -> Mask:
    return np.asarray((np.isnan(people.columns.matrix()) & ~np.isnan(values.matrix())).any(axis=1))


def _compared(other: str, ids: pl.Series, ours: Matrix, theirs: Matrix, is_same: Mask, more: str) -> Check:
    if is_same.all():
        return Check("policy_exact", True, f"{len(ours):,} scores equal {other}{more}")
    differing = pl.DataFrame({"record_id": ids, "our_score": ours, "their_score": theirs}).filter(~is_same)
    observed = f"{differing.height:,} of {len(ours):,} scores differ from {other}, by up to "
    observed += f"{np.abs(ours - theirs).max():.3g}{more}"
    return Check("policy_exact", False, observed, failing_rows=sample(differing.iter_rows(named=True)))


def _is_same(one: Matrix, other: Matrix) -> Mask:
    return np.isclose(one, other, rtol=SAME, atol=SAME)
