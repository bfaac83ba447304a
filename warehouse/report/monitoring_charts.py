"""The charts of a monitored setting: a figure's trend, and the scores around the threshold."""

from collections.abc import Sequence

from models.frames import Row
from warehouse.report.charts import GUIDE, OWN_COLOUR, WIDE_PLOT_WIDTH, Painter, Spec, guide, layer, number
from warehouse.report.content import Chart
from warehouse.report.memo_charts import AFTER, BEFORE, QUIET

HEIGHT, MOST_LABELS = 150, 4
TITLES = {"acceptance_rate": "Accepted", "just_accepted_share": "Just past the cut-off"}
PERCENT = {"axis": {"format": ".1~%"}}


def trend(paint: Painter, rows: Sequence[Row]) -> Chart:
    """Draw a figure by period, against the baseline and what the stress test predicted."""
    first, names = rows[0], [row["period"] for row in rows]
    points = [
        row
        | {
            "colour": AFTER if row["is_alarm"] else BEFORE,
            "shape": "diamond" if row["is_alarm"] else "circle",
        }
        for row in rows
    ]
    labelled = names[:: -(len(names) // MOST_LABELS + 1)]
    x: Spec = {
        "field": "period",
        "type": "ordinal",
        "title": None,
        "axis": {"values": labelled, "labelAngle": 0},
    }
    y = number("estimate", "share of the applications", zero=False, padding=14) | PERCENT
    lines = [
        {"estimate": first[key], "name": key} for key in ("baseline", "predicted") if first[key] is not None
    ]
    note = {"type": "text", "align": "left", "x": WIDE_PLOT_WIDTH + 3, "fontSize": 11, "color": QUIET}
    shape = {"field": "shape", "type": "nominal", "scale": None}
    layers = [
        layer({"type": "rule", **GUIDE}, lines, y=y),
        layer(note, lines, y=y, text={"field": "name"}),
        layer({"type": "rule"}, x=x, y=y | {"field": "low"}, y2={"field": "high"}, color=OWN_COLOUR),
        layer(
            {"type": "point", "filled": True, "opacity": 1, "size": 45},
            x=x,
            y=y,
            color=OWN_COLOUR,
            shape=shape,
        ),
    ]
    title = TITLES[first["metric"]] + (", ◆ with an alarm" if any(row["is_alarm"] for row in rows) else "")
    return paint.chart(title, points, layers, WIDE_PLOT_WIDTH, HEIGHT)


def bunching(paint: Painter, rows: Sequence[Row]) -> Chart:
    """Draw the latest period's scores as bars, with the baseline's as a line over them."""
    period = rows[0]["period"]
    bars = [row | {"end": row["score_bin"] + 1} for row in rows]
    line = [*bars, bars[-1] | {"score_bin": bars[-1]["end"]}]
    axis = f"percentiles from the cut-off; {rows[0]['accepts_if']} is on the right"
    x, y = number("score_bin", axis, nice=False), number("share", "share of the applications") | PERCENT
    scale = {"domain": [period, "baseline"], "range": [BEFORE, "#222222"]}

    def colour(name: str) -> Spec:
        return {"datum": name, "type": "nominal", "scale": scale, "legend": {"orient": "top", "offset": 2}}

    layers = [
        layer({"type": "rect"}, x=x, x2={"field": "end"}, y=y, y2={"datum": 0}, color=colour(period)),
        layer(
            {"type": "line", "interpolate": "step-after", "strokeWidth": 1.5},
            line,
            x=x,
            y=y | {"field": "baseline_share"},
            color=colour("baseline"),
        ),
        *guide(0),
    ]
    return paint.chart("Scores around the cut-off", bars, layers, WIDE_PLOT_WIDTH, HEIGHT)
