"""Says what the evidence supports doing about a setting. A remedy is named only if it is clearly better."""

from dataclasses import dataclass

from models.frames import Row
from warehouse.report.evidence import Evidence
from warehouse.report.wording import adoption, capital, figure, percent, series, threshold

NAMES = {"stricter": "raise the bar", "causal_only": "use causal inputs only", "retrained": "retrain"}
VERBS = {"verified": "verify", "ignored": "ignore"}
TRY_THEM = "Run again with --remedies to compare that with the other changes."


@dataclass(frozen=True)
class Action:
    short: str
    long: str


def remedy_name(policy: str) -> str:
    kind, _, feature = policy.partition(":")
    return NAMES.get(policy) or (f"{VERBS[kind]} {feature}" if kind in VERBS else f"switch to {policy}")


def recommend(evidence: Evidence) -> Action:
    if not (lead := evidence.lead):
        return Action("", "")
    if (lead["bad_rate_ci_low"] or 0) <= 0:
        return _without_clear_harm(lead)
    if remedies := evidence.remedies:
        return _among(remedies)
    spot = evidence.weak_spot
    if spot and not spot["is_causal"]:
        return Action("Test verifying that input", f"Test verifying {spot['feature']}. {TRY_THEM}")
    return Action("Test a higher bar", f"Test a higher bar. {TRY_THEM}")


def _without_clear_harm(lead: Row) -> Action:
    if (lead["bound_ci_low"] or 0) > 0:
        return Action(
            "Check what is causal",
            "Check which features are really causal. As declared, the bad rate does not clearly rise, but if "
            f"none is, it rises to {percent(lead['bad_rate_if_none_causal'])}.",
        )
    return Action(
        "No clear harm", "The bad rate does not clearly rise, even if no feature is causal. Watch the volume."
    )


def _among(remedies: list[Row]) -> Action:
    [stricter] = [row for row in remedies if row["policy"] == "stricter"]
    scenario = f"If {adoption(stricter['adoption'])} follow {stricter['responder']},"
    better = [
        row for row in remedies if (row["ci_high"] or 0) < 0 and "like for like" not in (row["caveat"] or "")
    ]
    if not better:
        bar = threshold(stricter["own_threshold"], stricter["threshold_unit"])
        return Action(
            f"Move the bar to {bar}",
            f"Move the threshold to {bar}. {scenario} that holds the volume, at a bad rate of "
            f"{percent(stricter['bad_rate'])}. No other remedy is clearly better.",
        )
    best = [row for row in better if row["rank"] == better[0]["rank"]]
    names = [remedy_name(row["policy"]) for row in best]
    first, tie = best[0], " The data cannot tell these apart." * (len(best) > 1)
    return Action(
        capital(series(names, "or")) if len(names) <= 2 else f"One of {len(names)} remedies",
        f"{capital(series(names, 'or', limit=3))}.{tie} {scenario} {'the first' if tie else 'that'} holds "
        f"the volume at a bad rate of {percent(first['bad_rate'])}, which is "
        f"{figure(-100 * first['difference'], 2)} ± "
        f"{figure(100 * (first['ci_high'] - first['difference']), 2)} points under a higher bar's.",
    )
