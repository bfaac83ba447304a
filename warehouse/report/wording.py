"""Writes numbers and lists as the report's sentences have them."""

import textwrap
from collections.abc import Sequence

MEASURES = {"score": "score gain", "s1": "real gain (s1)", "s2": "real gain (s2)"}
LOW_IMPACT_RATIO = 0.8
MOST_DECIMALS = 4
LONGEST_FORMULA = 60


def measure(name: str) -> str:
    """Name a view's metric or scenario in plain words."""
    return MEASURES.get(name[-2:], MEASURES["score"])


def figure(value: float, decimals: int = 3) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{figure(100 * share, decimals)}%"


def rough_percent(share: float) -> str:
    """Round to a whole percent, but never to 0% or 100% from what is not."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return percent(share, 0 if share in (0, 1) or 0.005 < abs(share) < 0.995 or share > 1.005 else 1)


def adoption(share: float) -> str:
    return f"{100 * share:g}%"


def rate(share: float | None) -> str:
    return percent(share, _decimals_for(share))


def _decimals_for(share: float | None) -> int:
    return 2 if share and share < 0.1 else 1


def from_to(before: float | None, after: float | None) -> tuple[str, str]:
    """Write two shares, with as many decimals as it takes to tell them apart."""
    written = [
        (percent(before, it), percent(after, it)) for it in range(_decimals_for(before), MOST_DECIMALS + 1)
    ]
    return next((pair for pair in written if pair[0] != pair[1]), written[0])


def points(change: float | None, low: float | None, high: float | None) -> str:
    """Write a change of a rate in percentage points, with half the width of its interval.

    It has the decimals that show the margin, and whether the interval excludes 0.
    """
    if change is None:
        return "–"
    margin = 0 if low is None or high is None else (high - low) / 2
    for decimals in range(2 if 0 < abs(change) < 0.01 else 1, MOST_DECIMALS + 1):
        size, spread = (round(100 * abs(it), decimals) for it in (change, margin))
        if bool(spread) == bool(margin) and (size > spread) == (abs(change) > margin):
            break
    written = f"{100 * change:+z.{decimals}f}".replace("-", "−")
    return f"{written} ± {figure(100 * margin, decimals)}" if margin else written


def share_with_interval(share: float, low: float, high: float) -> str:
    """Write a share, with its interval if that is wide enough to show."""
    decimals = 0 if high - low >= 0.03 else 1
    ends = figure(100 * low, decimals), figure(100 * high, decimals)
    return percent(share, decimals) + ("" if ends[0] == ends[1] else f" ({ends[0]} to {ends[1]})")


def impact_ratio(ratio: float | None, says_if_low: bool = False) -> str:
    """Write a ratio to two decimals. One that is under the screen is never rounded up to it."""
    if ratio is None:
        return "–"
    if ratio >= LOW_IMPACT_RATIO:
        return figure(ratio, 2)
    written = figure(min(ratio, LOW_IMPACT_RATIO - 0.01), 2)
    return f"{written} (under {LOW_IMPACT_RATIO})" if says_if_low else written


def series(words: Sequence[str], last: str = "and", limit: int | None = None) -> str:
    """Join words as a sentence does. Those beyond the limit are only counted."""
    if limit and len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str) -> str:
    return textwrap.shorten(text, LONGEST_FORMULA, placeholder=" …")


def amount(value: float | None, is_change: bool = False) -> str:
    """Write money, with decimals only if it is small."""
    if value is None:
        return "–"
    decimals = 0 if abs(value) >= 100 or value == round(value) else 2
    return f"{value:{'+' if is_change else ''}z,.{decimals}f}".replace("-", "−")


def in_own_units(value: float) -> str:
    """Write a figure of any size to three digits, but keep all those before the point."""
    return (f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z.3g}").replace("-", "−")


def in_unit(text: str, unit: str | None) -> str:
    return f"{text} {unit or ''}".strip()
