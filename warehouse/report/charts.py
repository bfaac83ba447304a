"""The kinds of chart, as Vega-Lite. Each is narrow enough for a phone, and a page sets several in a row.

Users' names enter as data or as titles, and never as field names or expressions.
"""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from models.frames import Row
from warehouse.formats import printable
from warehouse.report.content import Chart
from warehouse.report.styles import Styles
from warehouse.report.wording import points as in_points

Spec = dict[str, Any]

PLOT_WIDTH, WIDE_PLOT_WIDTH, PLOT_HEIGHT = 215, 290, 210
HISTOGRAM_HEIGHT, INTERVAL_HEIGHT = 26, 19
TITLE_CHARACTERS, NOTE_CHARACTERS = 48, 76
RATES = {"accepted": ("Accepted", "#0072b2"), "bad_rate": ("Bad rate", "#d55e00")}
GUIDE = {"color": "#555555", "strokeDash": [4, 3], "strokeWidth": 1}
CONFIG = {
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "aria": False,
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "subtitleColor": "#555555", "subtitleFontSize": 11},
    "axis": {"labelFontSize": 11, "titleFontWeight": "normal", "gridColor": "#eeeeee", "tickCount": 4},
    "axisX": {"labelFlush": False, "labelSeparation": 6},
    "legend": {"orient": "bottom", "title": None, "labelFontSize": 11, "labelLimit": 0, "symbolLimit": 0},
}
OWN_COLOUR = {"field": "colour", "type": "nominal", "scale": None}


@dataclass(frozen=True)
class Painter:
    styles: Styles
    subtitle: str
    """Stands on every chart, so that one that is copied elsewhere still says what its data is."""

    def adoption(self, title: str, rows: Sequence[Row]) -> Chart:
        keyed, percent = self._keyed(rows), {"axis": {"format": ".1~%"}}
        each = {
            "x": number("adoption", "share who follow", padding=8, nice=False) | percent,
            "y": number("estimate", title.lower(), zero=False, padding=8) | percent,
        }
        layers = [
            layer({"type": "line", "strokeWidth": 1}, **each, color=keyed["color"]),
            layer({"type": "point", "filled": True, "opacity": 0.9}, **each, **keyed),
        ]
        return self.chart(title, rows, layers, WIDE_PLOT_WIDTH, PLOT_HEIGHT)

    def shares(self, title: str, axis: str, rows: Sequence[Row], line: float | None = None) -> Chart:
        """Draw an interval for each row, under its `name`, which may be long."""
        points = [
            row | {"y": len(rows) - place - 0.75, "above": len(rows) - place - 0.3}
            for place, row in enumerate(rows)
        ]
        names, percent = [row["name"] for row in rows], {"axis": {"format": ".2~%"}}
        label = {"type": "text", "align": "left", "x": 2, "fontSize": 11, "limit": WIDE_PLOT_WIDTH}
        y = places("y", names)
        layers = [
            *guide(line),
            layer(
                {"type": "rule", "strokeWidth": 2},
                y=y,
                x=number("ci_low", axis) | percent,
                x2={"field": "ci_high"},
            ),
            layer(
                {"type": "point", "filled": True, "opacity": 1, "color": "black"},
                y=y,
                x=number("estimate", axis) | percent,
            ),
            layer(label, y=places("above", names), text={"field": "name"}),
        ]
        return self.chart(title, points, layers, WIDE_PLOT_WIDTH, 30 * len(rows))

    def histograms(self, title: str, axis: str, bins: Sequence[Row], line: float | None) -> Chart:
        """Draw a row for each responder, scaled to its tallest bar, with any `share_before` in outline."""
        names, points = self._among(bins), []
        for place, name in enumerate(reversed(names)):
            own = [row for row in bins if row["responder"] == name]
            scale = 0.85 / max(max(row["share"], row.get("share_before", 0)) for row in own)
            edges = [*((row["bin_low"], row) for row in own), (own[-1]["bin_high"], own[-1])]
            points += [
                {"x": x, "base": place, "top": place + row["share"] * scale}
                | {"outline": place + row.get("share_before", 0) * scale, "colour": self.styles[name].colour}
                for x, row in edges
            ]
        x = number("x", axis, domain=[points[0]["x"], points[-1]["x"]], nice=False)
        each = {"x": x, "detail": {"field": "base"}}
        layers = [
            layer(
                {"type": "area", "interpolate": "step-after", "opacity": 0.75},
                **each,
                y=places("top", names),
                y2={"field": "base"},
                color=OWN_COLOUR,
            ),
            layer(
                {"type": "line", "interpolate": "step-after", "strokeWidth": 1}
                | {"color": "#222222" if "share_before" in bins[0] else "#cccccc"},
                **each,
                y=places("outline", names),
            ),
            *guide(line),
            labels(names, 0.3),
        ]
        return self.chart(title, points, layers, PLOT_WIDTH, HISTOGRAM_HEIGHT * len(names))

    def intervals(self, title: str, axis: str, rows: Sequence[Row], span: list[float]) -> Chart:
        names = self._among(rows)
        points = [
            row
            | vars(self.styles[row["responder"]])
            | {"y": len(names) - names.index(row["responder"]) - 0.5}
            for row in rows
        ]
        each = {"y": places("y", names), "color": OWN_COLOUR}
        layers = [
            *guide(0),
            layer(
                {"type": "rule", "strokeWidth": 2}, **each, x=number("ci_low", axis), x2={"field": "ci_high"}
            ),
            layer(
                {"type": "point", "filled": True, "opacity": 1, "size": 45},
                **each,
                x=number("estimate", axis, domain=span, padding=8, nice=False),
                shape={"field": "shape", "type": "nominal", "scale": None},
            ),
            labels(names, 0.5),
        ]
        missing = [point for point in points if point["estimate"] is None]
        note = {"type": "text", "text": "too few agents", "color": "#555555", "x": PLOT_WIDTH / 2}
        layers += [layer(note, missing, y=places("y", names))] if missing else []
        return self.chart(title, points, layers, PLOT_WIDTH, INTERVAL_HEIGHT * len(names))

    def gains(self, title: str, rows: Sequence[Row]) -> Chart:
        cost, gain = number("effort_cost", "mean cost of effort", padding=8), "mean score increase"
        actual, matched = number("score_increase", gain, padding=8), number("cost_matched_score", gain)
        layers = []
        if frontier := [row for row in rows if row["is_on_frontier"]]:
            origin = {"effort_cost": 0, "cost_matched_score": 0}
            drop = {"type": "rule", "color": "#bbbbbb"}
            layers.append(layer({"type": "line", **GUIDE}, [origin, *frontier], x=cost, y=matched))
            layers.append(layer(drop, x=cost, y=actual, y2={"field": "cost_matched_score"}))
        dots = {"type": "point", "filled": True, "opacity": 0.9, "size": 70}
        layers.append(layer(dots, x=cost, y=actual, **self._keyed(rows)))
        return self.chart(title, rows, layers, WIDE_PLOT_WIDTH, PLOT_HEIGHT)

    def history(self, title: str, rows: Sequence[Row]) -> Chart:
        run = {"field": "run_number", "type": "ordinal", "title": "run"}
        each: Spec = {"x": run | {"axis": {"labelAngle": 0, "labelOverlap": True}}}
        each["y"], keyed = number("estimate", "mean change", padding=8), self._keyed(rows)
        layers = [
            layer({"type": "line", "strokeWidth": 1}, **each, color=keyed["color"]),
            layer({"type": "point", "filled": True, "opacity": 0.9}, **each, **keyed),
        ]
        return self.chart(title, rows, layers, WIDE_PLOT_WIDTH, PLOT_HEIGHT)

    def rounds(self, title: str, rows: Sequence[Row], is_share: bool) -> Chart:
        keyed, axis = self._keyed(rows), {"axis": {"format": ".1~%"}} if is_share else {}
        each: Spec = {
            "x": {"field": "round", "type": "ordinal", "axis": {"labelAngle": 0}},
            "xOffset": {"field": "responder", "type": "nominal", "scale": {"paddingOuter": 1.5}},
        }
        y = number("estimate", title.lower(), zero=False, padding=8) | axis
        layers = [
            layer({"type": "line", "strokeWidth": 1}, **each, y=y, color=keyed["color"]),
            layer(
                {"type": "rule"},
                **each,
                y=y | {"field": "ci_low"},
                y2={"field": "ci_high"},
                color=keyed["color"],
            ),
            layer({"type": "point", "filled": True, "opacity": 0.9}, **each, y=y, **keyed),
        ]
        return self.chart(title, rows, layers, WIDE_PLOT_WIDTH, PLOT_HEIGHT)

    def _among(self, rows: Sequence[Row]) -> list[str]:
        present = {row["responder"] for row in rows}
        return [name for name in self.styles if name in present]

    def _keyed(self, rows: Sequence[Row]) -> Spec:
        """Encode colour and shape by responder, with one legend for both."""
        names = self._among(rows)
        columns = 2 if max(map(len, names)) <= 24 else 1
        return {
            channel: {
                "field": "responder",
                "type": "nominal",
                "legend": {"columns": columns, "symbolOpacity": 1},
                "scale": {
                    "domain": list(map(printable, names)),
                    "range": [getattr(self.styles[name], part) for name in names],
                },
            }
            for channel, part in (("color", "colour"), ("shape", "shape"))
        }

    def chart(self, title: str, rows: Sequence[Row], layers: list[Spec], width: int, height: int) -> Chart:
        heading = {"text": _lines(title), "subtitle": _lines(self.subtitle)}
        spec = {"title": heading, "data": _data(rows), "layer": layers, "width": width, "height": height}
        return Chart(title, spec | {"config": CONFIG})


def changes(title: str, rows: Sequence[Row], scaled_for: Sequence[Row], is_synthetic: bool) -> Chart:
    """Draw the change in each rate as a bar, with its interval and its figure, for each row's `name`."""
    parts = [f"{key}_{part}" for key in RATES for part in ("change", "ci_low", "ci_high")]
    ends = [0, *(row[part] or 0 for row in scaled_for for part in parts)]
    bars = [
        {"rate": rate, "change": change, "y": len(rows) - place - 0.3 - 0.38 * order}
        | {"low": row[f"{key}_ci_low"], "high": row[f"{key}_ci_high"], "text": in_points(change, None, None)}
        | {"end": max(row[f"{key}_ci_high"] or change, 0)}
        for place, row in enumerate(rows)
        for order, (key, (rate, _)) in enumerate(RATES.items())
        if (change := row[f"{key}_change"]) is not None
    ]
    names = [row["name"] for row in rows]
    y, x = places("y", names), number("change", "", domain=[min(ends), max(ends) or 0.01]) | {"axis": None}
    domain, colours = zip(*RATES.values(), strict=True)
    colour = {"field": "rate", "type": "nominal", "scale": {"domain": domain, "range": colours}}
    layers = [
        layer({"type": "rule", "strokeWidth": 12}, y=y, x=x, x2={"datum": 0}, color=colour),
        layer({"type": "rule"}, y=y, x=x | {"field": "low"}, x2={"field": "high"}),
        layer(
            {"type": "text", "align": "left", "dx": 4}, y=y, x=x | {"field": "end"}, text={"field": "text"}
        ),
        labels(names, 0.5),
    ]
    heading = {"text": title, "subtitle": "with SYNTHETIC data" if is_synthetic else ""}
    spec = {
        "title": heading,
        "data": _data(bars),
        "layer": layers,
        "width": PLOT_WIDTH,
        "height": 36 * len(rows),
    }
    return Chart(
        title, spec | {"config": CONFIG | {"legend": {"orient": "top", "title": None, "labelFontSize": 11}}}
    )


def footer(notes: Iterable[str], characters: int = NOTE_CHARACTERS) -> Spec:
    """Make the title that sets notes under a chart."""
    lines = [line for note in notes for line in textwrap.wrap(printable(note), characters)]
    title = {"text": lines, "orient": "bottom", "fontSize": 11, "fontWeight": "normal", "offset": 10}
    return {"title": title} if lines else {}


def panel(chart: Chart) -> Spec:
    """Give a chart as a part of a larger one."""
    return {key: part for key, part in chart.spec.items() if key != "config"}


def footnoted(chart: Chart, notes: Iterable[str]) -> Spec:
    return {"vconcat": [panel(chart)], "config": chart.spec["config"]} | footer(notes)


def _lines(text: str) -> list[str]:
    return textwrap.wrap(printable(text), TITLE_CHARACTERS)


def _data(rows: Sequence[Row]) -> Spec:
    return {
        "values": [
            {key: printable(value) if isinstance(value, str) else value for key, value in row.items()}
            for row in rows
        ]
    }


def layer(mark: Spec, rows: Sequence[Row] | None = None, /, **encoding: Spec) -> Spec:
    return {"mark": mark, "encoding": encoding} | ({} if rows is None else {"data": _data(rows)})


def number(field: str, title: str, **scale: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, "scale": scale}


def places(field: str, names: list[str]) -> Spec:
    """Encode a vertical place, in rows from the bottom."""
    scale = {"domain": [0, len(names)], "nice": False}
    return {"field": field, "type": "quantitative", "axis": None, "scale": scale, "stack": None}


def labels(names: list[str], height: float) -> Spec:
    rows = [{"name": name, "y": place + height} for place, name in enumerate(reversed(names))]
    mark = {"type": "text", "align": "right", "x": -6, "fontSize": 11}
    return layer(mark, rows, y=places("y", names), text={"field": "name"})


def guide(x: float | None) -> list[Spec]:
    place = {"datum": x, "type": "quantitative"}
    return [] if x is None else [layer({"type": "rule", **GUIDE}, [{}], x=place)]
