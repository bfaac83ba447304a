"""Lays out all that a memo's controls can show, as finished text and places on its chart.

The page's script only picks from this, so no figure is worked out or worded in two places.
"""

from collections.abc import Callable, Sequence
from typing import Any

from models.frames import Row
from warehouse.report.content import Controls
from warehouse.report.memo_charts import CurveFrame
from warehouse.report.terms import explain
from warehouse.report.wording import adoption, amount, capital, impact_ratio, percent, rate

TITLES = {
    "acceptance_rate": "Accepted",
    "bad_rate": "Bad rate",
    "loss": "Loss",
    "profit": "Profit",
    "lowest_impact_ratio": "Impact ratio",
}
FORMS: dict[str, Callable[[float], str]] = {
    "acceptance_rate": percent,
    "bad_rate": rate,
    "loss": amount,
    "profit": amount,
}

Point = dict[str, Row]
"""The rows of one responder, adoption and threshold, by metric."""


def lay_out_controls(rows: Sequence[Row], verdict: Row, frame: CurveFrame) -> Controls | None:
    """Take the rows of the query `controls`. Where today's threshold is withheld, there are no controls."""
    points: dict[tuple[str, float, float], Point] = {}
    for row in rows:
        points.setdefault((row["responder"], row["adoption"], row["threshold"]), {})[row["metric"]] = row
    kinds = {row["responder"]: row["responder_kind"] for row in rows}
    shares, cutoffs = sorted({row["adoption"] for row in rows}), {it["threshold"]: it for it in rows}
    thresholds, metrics = sorted(cutoffs), [it for it in TITLES if any(row["metric"] == it for row in rows)]
    if not (today := [it for it in thresholds if cutoffs[it]["is_today"]]):
        return None

    def line(responder: str, share: float) -> dict[str, Any]:
        own = [points.get((responder, share, it), {}) for it in thresholds]
        drawn = [it[frame.metric] for it in own if frame.metric in it]
        return {
            "figures": [[_text(it.get(metric)) for metric in metrics] for it in own],
            "inferred": [int(any(row["rests_on_inferred_labels"] for row in it.values())) for it in own],
            "places": [frame.place(it[frame.metric]) if frame.metric in it else None for it in own],
            "best": next((frame.place(it) for it in drawn if it["is_most_profitable"]), None),
        }

    before = points.get((verdict["responder"], 0, today[0]), {})
    return Controls(
        {
            "adoption": list(map(adoption, shares)),
            "threshold": [cutoffs[it]["accepts_if"] for it in thresholds],
            "responder": list(kinds),
        },
        {
            "adoption": shares.index(verdict["adoption"]),
            "threshold": thresholds.index(today[0]),
            "responder": list(kinds).index(verdict["responder"]),
        },
        {TITLES[it]: _text(before.get(it), has_margin=False) for it in metrics},
        [f"{capital(explain(name, kind))}." for name, kind in kinds.items()],
        [[line(name, share) for share in shares] for name in kinds],
    )


def _text(row: Row | None, has_margin: bool = True) -> str:
    if not row:
        return "–"
    form = FORMS.get(row["metric"], impact_ratio)
    if not has_margin or row["ci_low"] is None:
        return form(row["estimate"])
    margin = max(row["ci_high"] - row["estimate"], row["estimate"] - row["ci_low"])  # one end may be cut
    digits = len(form(row["estimate"]).partition(".")[2].rstrip("%"))
    return f"{form(row['estimate'])} ± {margin * (100 if form in (percent, rate) else 1):,.{digits}f}"
