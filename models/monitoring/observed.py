"""The responder `observed`: how returners really moved, beside how each responder would have moved them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from models.frames import Frames, Matrix, Vector, stack, to_long
from models.monitoring.applications import Applications
from models.people.columns import Columns
from models.people.levers import Lever
from models.policy.scaling import Scaling
from models.responders.responder import Responder, ResponderKind
from models.responders.response import Response

LONGEST_MOVE = 3
"""In deviations. A longer one counts as this, so that one typing error cannot choose the best responder."""

Responded = list[tuple[Responder, Response]]


def compare_returners(period: Applications, responded: Responded, scaling: Scaling) -> Frames:
    """Fill `returner_responses` and `observed_moves`, for the first returners, who have `responded`."""
    if not responded:
        return {}
    game, most = responded[0][1].game, len(responded[0][1].before)
    rows, before = period.returners[:most], period.previous.first(most)
    now, decision, scores = (
        period.people.take(rows),
        period.decision.take(rows),
        period.previous_decision.scores,
    )
    # A file cannot tell a real move from a misreport in the same column, so the first lever stands for both.
    levers = {lever.column: lever for lever in reversed(game.levers.listed)}
    observed = _moves(before.columns, now.columns, levers, scaling)
    keys = now.records.select(
        "record_number", "^(person_identity|sample_weight)$", score_before=scores[:most]
    )

    def compared(name: str, kind: ResponderKind, moves: Matrix, **outcome: Vector) -> pl.DataFrame:
        return keys.with_columns(
            **outcome,
            responder=pl.lit(name),
            responder_kind=pl.lit(kind.value),
            move_square=(moves**2).sum(axis=1),
            observed_square=(observed**2).sum(axis=1),
            move_product=(moves * observed).sum(axis=1),
        )

    kind, is_in = ResponderKind.OBSERVED, decision.is_accepted.astype(float)
    found = [compared(kind.value, kind, observed, score_after=decision.scores, acceptance=is_in)]
    for each, response in responded:
        moves = _moves(before.columns, response.as_stated, levers, scaling)
        found.append(
            compared(each.name, each.kind, moves, score_after=response.scores, acceptance=response.acceptance)
        )
    starts, ends = (np.column_stack([it.columns[name] for name in levers]) for it in (before, now))
    who = now.records.select("record_id", previous_id=before.records["record_id"], is_admitted=is_in > 0)
    moved = to_long(who, [it.name for it in levers.values()], value_before=starts, value_after=ends)
    return {
        "returner_responses": stack(found),
        "observed_moves": moved.filter(pl.col("value_before").ne_missing(pl.col("value_after"))),
    }


def _moves(before: Columns, after: Columns, levers: Mapping[str, Lever], scaling: Scaling) -> Matrix:
    """Give a row of moves for each person, in deviations. A switch is 1 in its new category's column."""
    moves = []
    for name, lever in levers.items():
        change = np.nan_to_num(after[name] - before[name])
        if lever.switches:
            moves += [(change != 0) & (after[name] == category) for category in lever.switches]
        else:
            moves.append((change / scaling.by_feature[name]["deviation"]).clip(-LONGEST_MOVE, LONGEST_MOVE))
    return np.column_stack(moves).astype(float)
