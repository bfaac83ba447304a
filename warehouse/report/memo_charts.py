"""The memo's two charts: the cut-off curve, and the verdict under each change of one assumption."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from models.frames import Row
from warehouse.report.charts import GUIDE, OWN_COLOUR, Painter, Spec, guide, labels, layer, number, places
from warehouse.report.content import Chart
from warehouse.report.wording import adoption, capital

CURVE_WIDTH, CURVE_HEIGHT, CASE_WIDTH, CASE_HEIGHT = 340, 105, 170, 14
X_PADDING, Y_PADDING = 8, 12
BEFORE, AFTER, QUIET = "#0072b2", "#d55e00", "#555555"
METRICS = {
    "profit": "profit for 1,000",
    "bad_rate": "bad rate",
    "acceptance_rate": "accepted",
    "lowest_impact_ratio": "lowest impact ratio",
}
VARIATIONS = {
    ("none", None): "as assumed",
    ("reach", "half"): "half the reach",
    ("reach", "twice"): "twice the reach",
    ("causality", "none"): "no move causal",
    ("causality", "all"): "all real moves causal",
    ("declined_odds", "better"): "the declined better",
    ("declined_odds", "worse"): "the declined worse",
}


def variation(row: Row) -> str:
    return VARIATIONS.get((row["assumption"], row["variation"]), f"{adoption(row['adoption'])} following")


@dataclass(frozen=True)
class CurveFrame:
    """A curve's axes. They are fixed, so that a memo's controls can draw other lines between them."""

    metric: str
    thresholds: list[float]
    estimates: list[float]
    """Each is the lowest and the highest."""

    @classmethod
    def around(cls, rows: Sequence[Row]) -> Self:
        """Make room for these rows, which are of one metric."""
        spans = ([end(row[key] for row in rows) for end in (min, max)] for key in ("threshold", "estimate"))
        return cls(rows[0]["metric"], *spans)

    def place(self, row: Row) -> str:
        """Give a row's x and y in pixels."""
        x = _pixel(row["threshold"], self.thresholds, X_PADDING, CURVE_WIDTH - X_PADDING)
        return f"{x:.1f},{_pixel(row['estimate'], self.estimates, CURVE_HEIGHT - Y_PADDING, Y_PADDING):.1f}"


def _pixel(value: float, span: Sequence[float], start: float, end: float) -> float:
    low, high = span
    return start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def curve(paint: Painter, rows: Sequence[Row], frame: CurveFrame) -> Chart:
    """Draw one metric by threshold, with a line for each adoption."""
    metric, unit = rows[0]["metric"], rows[0]["money_unit"]
    names = {
        it: f"{adoption(it)} follow" if it else "nobody responds"
        for it in sorted({r["adoption"] for r in rows})
    }
    points = [row | {"line": names[row["adoption"]]} for row in rows]
    scale = {"domain": list(names.values()), "range": [BEFORE, AFTER]}
    form = {"profit": "~s", "lowest_impact_ratio": ".2~f"}.get(metric, ".1~%")
    title = f"{unit} for 1,000".strip() if metric == "profit" else METRICS[metric]
    each: Spec = {
        "x": number(
            "threshold",
            f"accepts at {rows[0]['accepts_if'].rpartition(' ')[0]}",
            domain=frame.thresholds,
            zero=False,
            nice=False,
            padding=X_PADDING,
        ),
        "y": number("estimate", title, domain=frame.estimates, zero=False, nice=False, padding=Y_PADDING)
        | {"axis": {"format": form}},
        "color": {
            "field": "line",
            "type": "nominal",
            "scale": scale,
            "legend": {"orient": "top", "offset": 2},
        },
    }
    note = {"type": "text", "fontSize": 11, "color": QUIET, "align": "left", "dx": 3, "y": CURVE_HEIGHT - 7}
    today = [{"threshold": row["threshold"]} for row in rows if row["is_today"]][:1]
    layers = [
        *_inferred_stretch(rows, each["x"], note),
        layer({"type": "rule", **GUIDE}, today, x=each["x"]),
        layer(note | {"text": "today", "y": 7}, today, x=each["x"]),
        layer({"type": "line", "strokeWidth": 1.5}, **each) | {"name": "lines"},
    ]
    if best := [point for point in points if point["is_most_profitable"]]:
        dot = {"type": "point", "filled": True, "size": 55, "opacity": 1}
        layers.append(layer(dot, best, **each) | {"name": "best"})
    heading = f"{capital(METRICS[metric].removesuffix(' for 1,000'))} at each cut-off"
    return paint.chart(
        heading + (", ● most profit" if best else ""), points, layers, CURVE_WIDTH, CURVE_HEIGHT
    )


def _inferred_stretch(rows: Sequence[Row], x: Spec, note: Spec) -> list[Spec]:
    if not (inferred := [row["threshold"] for row in rows if row["rests_on_inferred_labels"]]):
        return []
    span = [{"threshold": min(inferred), "end": max(inferred)}]
    return [
        layer(
            {"type": "rect", "color": "#ececec", "stroke": "#ececec", "strokeWidth": 3},
            span,
            x=x,
            x2={"field": "end"},
        ),
        layer(note | {"text": "outcomes inferred"}, span, x=x),
    ]


def sensitivity(paint: Painter, rows: Sequence[Row]) -> Chart:
    """Draw the change in the bad rate under each variation. One that overturns the verdict stands out."""
    names = [variation(row) + (" ✕" if row["overturns_verdict"] else "") for row in rows]
    points = [
        {key: None if row[key] is None else 100 * row[key] for key in ("change", "ci_low", "ci_high")}
        | {"y": len(rows) - place - 0.5, "colour": AFTER if row["overturns_verdict"] else "#222222"}
        for place, row in enumerate(rows)
    ]
    each, axis = {"y": places("y", names), "color": OWN_COLOUR}, "change in the bad rate, in points"
    layers = [
        *guide(0),
        layer({"type": "rule", "strokeWidth": 2}, **each, x=number("ci_low", axis), x2={"field": "ci_high"}),
        layer({"type": "point", "filled": True, "opacity": 1}, **each, x=number("change", axis, padding=6)),
        labels(names, 0.5),
    ]
    title = "One assumption varied" + (
        ", ✕ overturns" if any(row["overturns_verdict"] for row in rows) else ""
    )
    return paint.chart(title, points, layers, CASE_WIDTH, max(CASE_HEIGHT * len(rows), CURVE_HEIGHT))
