"""Says how groups fare when people respond, from the rows of the query `group_rates`."""

import math
from collections.abc import Sequence
from itertools import permutations

from models.frames import Row
from warehouse.report.content import MemoPart
from warehouse.report.wording import LOW_IMPACT_RATIO, figure, impact_ratio, percent, points, series

NOTABLE_GAP = 0.01
"""A group gains more than another only by at least this much acceptance, however clear the gap."""

MOST_ROWS, MOST_NAMES = 4, 3


def _widest_gap(rates: Sequence[Row]) -> tuple[Row, Row] | None:
    """Find the two groups whose gains in acceptance differ most, if by a clear and notable amount."""

    def gap(pair: tuple[Row, Row]) -> float:
        return float(pair[0]["change"] - pair[1]["change"])

    clear = [
        it
        for it in permutations(rates, 2)
        if gap(it) > max(NOTABLE_GAP, math.hypot(*(row["change_margin"] or 0 for row in it)))
    ]
    return max(clear, key=gap, default=None)


def adverse_impact(rates: Sequence[Row], has_groups: bool) -> MemoPart:
    sentences = ["No group is large enough to show." if has_groups else "The study names no groups."]
    if rates:
        sentences = [
            "The impact ratio is a group's acceptance over the highest of any group of 2% or more.",
            _low_ratios(rates),
        ]
    if len(compared := [row for row in rates if row["is_main"] and not row["is_small"]]) > 1:
        sentences.append(_gains(compared))
    main, others = ([row for row in rates if row["is_main"] == side] for side in (True, False))
    shown = main[:MOST_ROWS] + others[: max(MOST_ROWS - len(main), 1)]
    if len(shown) < len(rates):
        sentences.append(f"The table has {len(shown)} of {len(rates)} groups.")
    rows = [
        [
            _name(row),
            f"{row['people']:,}",
            f"{percent(row['accepted_today'])} → {percent(row['accepted'])}",
            _ratio(row),
        ]
        for row in shown
    ]
    return MemoPart(
        "groups", "Adverse impact", sentences, ["Group", "People", "Accepted", "Impact ratio"], rows
    )


def _low_ratios(rates: Sequence[Row]) -> str:
    def low(column: str) -> str:
        names = [
            f"“{_name(row)}”" for row in rates if row[column] is not None and row[column] < LOW_IMPACT_RATIO
        ]
        return series(names, limit=MOST_NAMES) or "none shown"

    today, later = low("impact_ratio_today"), low("impact_ratio")
    who = f"{today}, today and after" if today == later else f"{today} today, and {later} after"
    return f"Under the usual screen of {LOW_IMPACT_RATIO}: {who}."


def _gains(rates: Sequence[Row]) -> str:
    if not (pair := _widest_gap(rates)):
        names = series([f"“{_name(row)}”" for row in rates], limit=MOST_NAMES)
        return f"Of {names}, none clearly gains a point more acceptance than another."
    ahead, behind = (points(row["change"], None, None) for row in pair)
    return (
        f"“{_name(pair[0])}” gains more acceptance than “{_name(pair[1])}”: {ahead} against {behind} points."
    )


def _name(row: Row) -> str:
    return str(row["group_name"]) if row["is_main"] else f"{row['attribute']}: {row['group_name']}"


def _ratio(row: Row) -> str:
    ratios = f"{impact_ratio(row['impact_ratio_today'])} → {impact_ratio(row['impact_ratio'])}"
    return (
        ratios if row["ratio_margin"] is None else f"{ratios} ± {figure(max(row['ratio_margin'], 0.01), 2)}"
    )
