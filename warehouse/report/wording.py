"""Writes numbers and lists as the report's sentences have them."""

from collections.abc import Sequence

MEASURES = {"score": "score gain", "s1": "real gain (s1)", "s2": "real gain (s2)"}


def measure(name: str) -> str:
    """Name a view's metric or scenario in plain words."""
    return MEASURES.get(name[-2:], MEASURES["score"])


def figure(value: float, decimals: int = 3) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{figure(100 * share, decimals)}%"


def rough_percent(share: float) -> str:
    """Round to a whole percent, but never to 0% or 100% from what is not."""
    return percent(share, 0 if share in (0, 1) or 0.005 < abs(share) < 0.995 or share > 1.005 else 1)


def adoption(share: float) -> str:
    return f"{100 * share:g}%"


def points(change: float, low: float | None, high: float | None, decimals: int = 1) -> str:
    """Write a change of a rate in percentage points, with half the width of its interval."""
    margin = "" if low is None or high is None else f" ± {figure(50 * (high - low), decimals)}"
    return f"{100 * change:+z.{decimals}f}".replace("-", "−") + margin


def share_with_interval(share: float, low: float, high: float) -> str:
    decimals = 0 if high - low >= 0.03 else 1
    return f"{percent(share, decimals)} ({figure(100 * low, decimals)} to {figure(100 * high, decimals)})"


def threshold(value: float, unit: str) -> str:
    """Word a threshold in the policy's own unit. A risk runs against the score, so that gives both."""
    if unit == "points":
        return f"{value:,g} points"
    return f"{value:.3g} risk (score {1 - value:.3g})" if "unfavourable" in unit else f"{value:.3g}"


def series(words: Sequence[str], last: str = "and", limit: int | None = None) -> str:
    """Join words as a sentence does. Those beyond the limit are only counted."""
    if limit and len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
