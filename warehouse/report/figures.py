"""A setting's figures: for each, a query, and the charts that its rows are drawn as."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter

from models.frames import Row
from warehouse.reader import Reader
from warehouse.report.charts import Painter
from warehouse.report.content import Chart, Figure, Flag
from warehouse.report.query import ask
from warehouse.report.styles import Styles

MOST_CHARTS = 18
"""In one figure, so that a setting with a hundred features still makes a small file."""

MEASURES = {"s1": "Qualification, s1", "s2": "Qualification, s2"}


def _impact(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "metric"):
        yield paint.adoption(part[0]["metric"].replace("_", " ").capitalize(), part)


def _weak_spots(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    yield from (
        [paint.shares("Who gets in by one feature alone", "share of the rejected", rows)] if rows else []
    )


def _remedies(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "responder"):
        title = f"Bad rate, if {100 * part[0]['adoption']:g}% follow {part[0]['responder']}"
        yield paint.shares(title, "difference from a higher bar", part, guide=0)


def _efforts(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for bins in _split(rows, "feature"):
        first = bins[0]
        name = first["description"] or first["feature"]
        title = f"{name} ({'causal' if first['is_causal'] else 'not causal'})"
        yield paint.histograms(title, "effort", bins, first["theory_effort"])


def _distributions(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for bins in _split(rows, "measure"):
        measure = bins[0]["measure"]
        cut = facts["qualified_from"] if measure.endswith("s2") else facts["threshold"]
        yield paint.histograms(_measure(measure), "probability of the favourable outcome", bins, cut)


def _estimates(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "measure"):
        yield paint.intervals(_measure(part[0]["measure"]), "mean change", part, _span(rows))


def _disparities(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    for part in _split(rows, "group_name", "metric"):
        first = part[0]
        title = f"{_measure(first['metric'])}: {first['group_name']} less {first['reference_group']}"
        yield paint.intervals(title, "difference in mean change", part, _span(rows))


def _gains(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    yield paint.gains("Score gained for the effort spent", rows)


def _history(paint: Painter, rows: list[Row], facts: Row) -> Iterator[Chart]:
    if len({row["run_number"] for row in rows}) > 1:
        for part in _split(rows, "metric"):
            yield paint.history(_measure(part[0]["metric"]), part)


@dataclass(frozen=True)
class Kind:
    query: str
    draw: Callable[[Painter, list[Row], Row], Iterator[Chart]]
    title: str
    note: str
    shows: tuple[str, ...] = ("all",)
    """Which flags it must carry."""


KINDS = (
    Kind(
        "impact",
        _impact,
        "What happens to approvals and losses?",
        "The whole held-out population, as more of those who would adopt follow each responder. The bad "
        "rate is the expected share of unfavourable outcomes among the accepted.",
        ("all", "s2", "impact"),
    ),
    Kind(
        "weak_spots",
        _weak_spots,
        "Which inputs let people in?",
        "The twelve weakest at most, each moved within its bounds and the effort limit, with 95% intervals.",
        ("all", "impact"),
    ),
    Kind(
        "remedies",
        _remedies,
        "What should change?",
        "Each policy accepts as many as today's. Left of 0, it has fewer bad outcomes than today's score "
        "with a higher bar. The intervals are paired, at 95%.",
        ("all", "s2", "impact", "remedies"),
    ),
    Kind(
        "estimates",
        _estimates,
        "How much do scores rise, and how much of it is real?",
        "Means, with 95% intervals. An interval may be narrower than its marker.",
        ("all", "s2"),
    ),
    Kind(
        "efforts",
        _efforts,
        "Where does the effort go?",
        "Each responder's efforts, scaled to its tallest bar. The dashed line is theory's mean. "
        "Below 0, the feature is lowered.",
    ),
    Kind(
        "distributions",
        _distributions,
        "How do the distributions move?",
        "The outline is before responding, and the filled shape is the same agents after. "
        "The dashed line is the threshold.",
        ("all", "s2"),
    ),
    Kind(
        "disparities",
        _disparities,
        "Who gains more?",
        "A group's mean change less the reference group's, with 95% intervals. Right of 0, it gains more.",
        ("all", "s2", "disparity"),
    ),
    Kind(
        "gains",
        _gains,
        "Is the effort well spent?",
        "A grey line joins each responder to what the same efforts would gain in theory's direction, and the "
        "dashed frontier joins the best of those. With feasible moves neither is defined.",
    ),
    Kind(
        "history",
        _history,
        "How have the results moved?",
        "The last 30 runs at most. Synthetic and real data are never joined.",
        ("all", "history"),
    ),
)


def draw_figures(reader: Reader, facts: Row, styles: Styles, flags: list[Flag]) -> Iterator[Figure]:
    paint = Painter.of(styles, facts["setting"], facts)
    for kind in KINDS:
        answer = ask(reader, kind.query, setting=facts["setting"])
        charts = list(islice(kind.draw(paint, answer.rows, facts), MOST_CHARTS + 1))
        rest = f" Only the first {MOST_CHARTS} charts are shown." * (len(charts) > MOST_CHARTS)
        shown = [flag for flag in flags if flag.affects in kind.shows]
        if charts:
            yield Figure(kind.query, kind.title, kind.note + rest, answer.sql, charts[:MOST_CHARTS], shown)


def _split(rows: Sequence[Row], *keys: str) -> list[list[Row]]:
    return [list(part) for _, part in groupby(rows, itemgetter(*keys))]


def _measure(name: str) -> str:
    return MEASURES.get(name[-2:], "Score")


def _span(rows: Sequence[Row]) -> list[float]:
    """Find one axis for charts that are read side by side."""
    ends = [0.0, *(row[end] or 0 for row in rows for end in ("estimate", "ci_low", "ci_high"))]
    return [min(ends), max(ends)] if any(ends) else [-0.01, 0.01]
