"""A setting's figures: for each, a query, and the charts that its rows are drawn as."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter

from models.frames import Row
from warehouse.report.charts import Painter
from warehouse.report.content import Chart, Figure, Flag
from warehouse.report.flags import affecting, concerning
from warehouse.report.memo_charts import CurveFrame, curve
from warehouse.report.monitoring_charts import bunching, trend
from warehouse.report.query import ask
from warehouse.report.small_groups import Aggregates
from warehouse.report.styles import Styles
from warehouse.report.verdict import remedy_name
from warehouse.report.wording import capital, measure

MOST_CHARTS = 18
"""In one figure, so that a setting with a hundred features still makes a small file."""

LEVELS = {"s1": "Score from the causal features (s1)", "s2": "Qualification by a second model (s2)"}
METRICS = {
    "gamed_gain": "Score gained by gaming",
    "misreport": "Told to state something untrue",
    "refusal": "Refused, wholly or in part",
    "admitted_share": "Admitted so far",
    "effort": "Effort so far",
    "real_share": "Real share of the gain",
    "acceptance_rate": "Acceptance rate",
    "bad_rate": "Bad rate",
}


def _impact(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "metric"):
        yield paint.adoption(part[0]["metric"].replace("_", " ").capitalize(), part)


def _curves(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "metric"):
        yield curve(paint, part, CurveFrame.around(part))


def _trend(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "metric"):
        yield trend(paint, part)


def _bunching(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    yield bunching(paint, rows)


def _weak_spots(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    yield paint.shares("Who gets in by one feature alone", "share of the rejected", rows)


def _remedies(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "responder"):
        title = f"Bad rate, if {100 * part[0]['adoption']:g}% follow {part[0]['responder']}"
        names = [capital(remedy_name(it["policy"], facts["wordings"])) for it in part]
        named = [
            it | {"name": name if it["round"] is None else f"{name}, round {it['round']}"}
            for it, name in zip(part, names, strict=True)
        ]
        yield paint.shares(title, "difference from a higher bar", named, line=0)


def _told(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "metric"):
        if (metric := part[0]["metric"]) == "gamed_gain":
            yield paint.intervals(METRICS[metric], "mean rise in score", part, _span(part))
        else:
            named = [
                it | {"name": ", ".join(filter(None, [it["responder"], it["group_name"]]))} for it in part
            ]
            yield paint.shares(METRICS[metric], "share of the agents", named)


def _rounds(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "metric"):
        yield paint.rounds(METRICS[part[0]["metric"]], part, is_share=part[0]["metric"] != "effort")


def _efforts(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for bins in _split(rows, "feature"):
        first = bins[0]
        title = f"{first['wording']} ({'causal' if first['is_causal'] else 'not causal'})"
        yield paint.histograms(title, "units of effort", bins, first["theory_effort"])


def _distributions(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for bins in _split(rows, "measure"):
        scenario = bins[0]["measure"][-2:]
        cut = facts["qualified_from"] if scenario == "s2" else facts["threshold"]
        yield paint.histograms(
            LEVELS.get(scenario, "Score"), "probability of the favourable outcome", bins, cut
        )


def _estimates(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "measure"):
        yield paint.intervals(_measure(part[0]["measure"]), "mean change", part, _span(rows))


def _disparities(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "group_name", "metric"):
        first = part[0]
        title = f"{_measure(first['metric'])}: {first['group_name']} minus {first['reference_group']}"
        if any(row["estimate"] is not None for row in part):
            yield paint.intervals(title, "difference in mean change", part, _span(rows))


def _gains(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    yield paint.gains("Score gained for the effort spent", rows)


def _history(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    if len({row["run_number"] for row in rows}) > 1:
        for part in _split(rows, "metric"):
            yield paint.history(_measure(part[0]["metric"]), part)


@dataclass(frozen=True)
class FigureKind:
    query: str
    draw: Callable[[Painter, list[Row], Row], Iterator[Chart]]
    title: str
    note: str
    shows: tuple[str, ...] = ("all",)
    """Which flags it must carry."""

    is_by_agent: bool = True
    """Whether its figures are means over each responder's own agents."""

    is_of_monitoring: bool = False

    def charts(
        self, rows: list[Row], facts: Row, styles: Styles, labels: Mapping[str, str]
    ) -> Iterator[Chart]:
        """Draw rows under these labels. A responder with fewer agents than the setting's shows its number."""
        counts = facts["agents_of"] if self.is_by_agent else {}

        def label(name: str) -> str:
            count = counts.get(name, facts["agents"])
            return labels.get(name, name) + ("" if count == facts["agents"] else f" (n = {count:,})")

        subtitle = [labels.get(facts["setting"], facts["setting"])]
        subtitle += ["on SYNTHETIC data"] if facts["data_origin"] == "synthetic" else []
        subtitle += [f"{facts['agents']:,} agents"] if self.is_by_agent else []
        paint = Painter({label(name): style for name, style in styles.items()}, ", ".join(subtitle))
        if rows := [
            row | {"responder": label(row["responder"])} if "responder" in row else row for row in rows
        ]:
            yield from self.draw(paint, rows, facts)

    def flags(self, rows: Sequence[Row], flags: Sequence[Flag]) -> list[Flag]:
        """Keep a setting's flags on these rows, and those that say whose rows are withheld."""
        withheld = [flag.responder for flag in flags if flag.label == "withheld" and self.is_by_agent]
        shows = (*self.shows, "agents") if self.is_by_agent else self.shows
        return affecting(concerning(flags, [*withheld, *(row.get("responder") for row in rows)]), *shows)


KINDS = (
    FigureKind(
        "impact",
        _impact,
        "What happens to approvals and losses?",
        "The whole held-out population, as more of those who would adopt follow each responder. The bad "
        "rate is the expected share of unfavourable outcomes among the accepted.",
        ("all", "s2", "impact"),
        is_by_agent=False,
    ),
    FigureKind(
        "curve",
        _curves,
        "What would another cut-off give?",
        "Each threshold with nobody responding, and once people have followed the verdict's responder "
        "against it. The most profitable one is no remedy, as gaming need not be why it earns more.",
        ("all", "s2", "impact"),
        is_by_agent=False,
    ),
    FigureKind(
        "weak_spots",
        _weak_spots,
        "Which inputs let people in?",
        "The twelve weakest at most, each moved within its reach or the effort limit, with 95% intervals.",
        ("all", "impact"),
        is_by_agent=False,
    ),
    FigureKind(
        "remedies",
        _remedies,
        "What should change?",
        "Left of 0, a policy has fewer bad outcomes than today's score with its bar moved. "
        "The intervals are paired, at 95%.",
        ("all", "s2", "impact", "remedies"),
        is_by_agent=False,
    ),
    FigureKind(
        "retraining",
        _rounds,
        "Does retraining settle?",
        "Each round's model is fitted on people as they responded to the one before, and is shown once they "
        "have responded to it. Round 0 is today's. The intervals are at 95%.",
        ("all", "s2", "impact", "remedies"),
        is_by_agent=False,
    ),
    FigureKind(
        "estimates",
        _estimates,
        "How much do scores rise, and how much of it is real?",
        "Means, with 95% intervals, which may be narrower than their markers. The real gain comes from the "
        "causal features alone: the policy itself measures it in s1, and a second model in s2.",
        ("all", "s2"),
    ),
    FigureKind(
        "told",
        _told,
        "What are people told?",
        "By advisor and by group, over all rounds, with 95% intervals. Gaming is any gain that the causal "
        "features do not give, whether by a real move or by a misreport.",
    ),
    FigureKind(
        "rounds",
        _rounds,
        "What does asking again bring?",
        "Whoever is still rejected asks again, and their moves add up. The admitted are a share of those who "
        "were rejected at first. The intervals are at 95%.",
    ),
    FigureKind(
        "efforts",
        _efforts,
        "Where does the effort go?",
        "Each responder's efforts, scaled to its tallest bar. The dashed line is theory's mean. "
        "The bar that touches 0 has those who stay put, and below it the feature is lowered. "
        "One unit of effort is its conversion, or its whole reach.",
    ),
    FigureKind(
        "distributions",
        _distributions,
        "How do the distributions move?",
        "The outline is before responding, and the filled shape is the same agents after. The dashed line "
        "is the threshold. Where a misreport may be caught, a score is the mean of both cases.",
        ("all", "s2"),
    ),
    FigureKind(
        "disparities",
        _disparities,
        "Who gains more?",
        "A group's mean gain minus the reference group's, with 95% intervals. Right of 0, it gains more.",
        ("all", "s2", "disparity"),
    ),
    FigureKind(
        "gains",
        _gains,
        "Is the effort well spent?",
        "A grey line joins each responder to what the same efforts would gain in theory's direction, and the "
        "dashed frontier joins the best of those. Where moves are cut short, it is no bound.",
    ),
    FigureKind(
        "history",
        _history,
        "How have the results moved?",
        "The last 30 runs at most. Synthetic and real data are never joined.",
        ("all", "agents"),
        is_by_agent=False,
    ),
    FigureKind(
        "trend",
        _trend,
        "Is it happening?",
        "Each period under today's policy, with the 95% interval of its change from the baseline.",
        is_by_agent=False,
        is_of_monitoring=True,
    ),
    FigureKind(
        "bunching",
        _bunching,
        "Do scores bunch at the cut-off?",
        "The latest period, on the baseline's scale. Those who fail a rule are left out.",
        is_by_agent=False,
        is_of_monitoring=True,
    ),
)


def draw_figures(reader: Aggregates, facts: Row, styles: Styles, flags: list[Flag]) -> Iterator[Figure]:
    for kind in KINDS:
        answer = ask(reader, kind.query, setting=facts["setting"])
        if charts := list(islice(kind.charts(answer.rows, facts, styles, {}), MOST_CHARTS + 1)):
            cut = f" Only the first {MOST_CHARTS} charts are shown." if len(charts) > MOST_CHARTS else ""
            shown = charts[:MOST_CHARTS], kind.flags(answer.rows, flags), kind.is_of_monitoring
            yield Figure(kind.query, kind.title, kind.note + cut, answer.sql, *shown)


def _split(rows: Sequence[Row], *keys: str) -> list[list[Row]]:
    return [list(part) for _, part in groupby(rows, itemgetter(*keys))]


def _measure(name: str) -> str:
    return capital(measure(name))


def _span(rows: Sequence[Row]) -> list[float]:
    """Find one axis for charts that are read side by side."""
    ends = [0.0, *(row[end] or 0 for row in rows for end in ("estimate", "ci_low", "ci_high"))]
    return [min(ends), max(ends)] if any(ends) else [-0.01, 0.01]
