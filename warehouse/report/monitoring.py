"""Writes a monitored setting's page: whether gaming has begun, the evidence, and what to do."""

from collections.abc import Iterator

from models.frames import Row
from warehouse.report.content import Figure, Memo, MemoPart
from warehouse.report.latest_period import LatestPeriod, before_and_after, dated_level_name
from warehouse.report.small_groups import Aggregates
from warehouse.report.wording import capital, figure, percent, share_with_interval

MOST_LEVELS = 10
OUTCOMES = ("acceptance_rate", "bad_rate", "labelled_share", "left_out_share")


def write_monitoring(reader: Aggregates, setting: str, figures: list[Figure]) -> Memo | None:
    queries = [figure.sql for figure in figures]

    def query(sql: str) -> list[Row]:
        queries.append(sql)
        return reader.query(sql).records()

    if not (latest := LatestPeriod.read(setting, query)):
        return None
    lead = (latest.alarms or latest.signals)[0]
    charts = [chart for figure in figures for chart in figure.charts]
    flags = figures[0].flags if figures else []
    parts = [_levels(latest), *_signals(latest, lead)]
    return Memo(
        f"{latest.label} in {latest.name}",
        latest.describe(lead),
        latest.action,
        charts,
        parts,
        flags,
        queries,
    )


def _levels(latest: LatestPeriod) -> MemoPart:
    outcomes = [row for metric in OUTCOMES for row in latest.levels if row["metric"] == metric]
    inputs = [row for row in latest.levels if row["feature"] and (row["is_lever"] or row["is_shifted"])]
    inputs = [row for row in inputs if row["metric"] in ("median", "mean") or row["is_clear"]]
    rows = [
        [
            capital(dated_level_name(row)) + (" (shifted)" if row["is_shifted"] else ""),
            *before_and_after(row),
            percent(row["predicted"]),
        ]
        for row in [*outcomes, *inputs][:MOST_LEVELS]
    ]
    note = (
        "The baseline is the year before the policy came into force, and today's policy scores both. The "
        "prediction adds the change that the stress test's verdict found."
    )
    return MemoPart(
        "levels", "Levels", [latest.describe_levels(), note], ["", "Baseline", latest.name, "Predicted"], rows
    )


def _signals(latest: LatestPeriod, lead: Row) -> Iterator[MemoPart]:
    for signal in latest.signals:
        sentences = [] if signal is lead else [latest.describe(signal)]
        if signal["signal"] == "bunching":
            sentences.append(
                "Just past the cut-off means within five of the baseline's percentiles. Bunching shows that "
                "people sort around the cut-off, and not why: staff who round cases up would cause it too."
            )
            yield MemoPart("bunching", "Bunching", sentences)
            continue
        rows = [
            [
                row["responder"] + (" (most alike)" if row["is_best"] else ""),
                share_with_interval(*(row[f"admitted_share{it}"] for it in ("", "_ci_low", "_ci_high"))),
                *(
                    "–" if row[it] is None else figure(row[it], 2)
                    for it in ("alignment", "baseline_alignment")
                ),
            ]
            for row in latest.returners
        ]
        if rows:
            sentences.append(
                "Each responder is tried on the returners' previous applications. Alignment is 1 if its "
                "moves point the way of those that were observed, and 0 if they are unrelated."
            )
        yield MemoPart(
            "returners", "Returners", sentences, ["Responder", "Get in", "Alignment", "In the baseline"], rows
        )
