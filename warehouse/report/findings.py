"""Says in plain sentences what a responder's rows of the findings and disparities queries hold."""

from collections.abc import Iterable, Mapping, Sequence

from models.frames import Row
from warehouse.report.content import Finding, Flag, Sentence
from warehouse.report.flags import affecting, concerning
from warehouse.report.wording import (
    MEASURES,
    figure,
    measure,
    percent,
    rough_percent,
    series,
    share_with_interval,
)

NOTABLE_GAP = 0.001

VERDICTS = {
    "equivalent": "That is equivalent to theory's {}",
    "higher": "That is more than theory's {}",
    "lower": "That is less than theory's {}",
    "inconclusive": "That cannot be told from theory's {}",
}
AT_EQUAL_COST = {
    "higher": " At equal cost it gains more than theory.",
    "lower": " At equal cost it gains less than theory.",
    "equivalent": " At equal cost the two are equivalent.",
    "inconclusive": " At equal cost the two cannot be told apart.",
}
TOLD = {
    "misreport": "told {} to state something untrue",
    "refusal": "refused {} wholly or in part",
    "vague_move": "gave no amount for {} of its moves",
}
SILENCES = {
    "complete": "gave no usable advice.",
    "incomplete": "stopped before it gave any usable advice.",
    "pending": "has not answered yet.",
    "withheld": "was not asked, because the study does not allow it.",
    "unavailable": "was not asked, because the model could not be had.",
}


def describe(row: Row, gaps: Sequence[Row], facts: Row, flags: Iterable[Flag]) -> Finding:
    own = concerning(flags, [row["responder"]])
    if row["estimate"] is None:
        texts = {"all agents": silence(row)}
    else:
        ignored = ignored_changes(row["ignored_share"], row["ignored_inputs"], facts["wordings"])
        texts = {
            "all agents": score_gain(row),
            "theory": _against_theory(row),
            "s1": real_share(row, facts) or f"The real gain (s1) is {figure(row['s1'])}.",
            "s2": f"By a second model (s2), the real gain is {figure(row['s2'])}.",
            "disparity": " ".join(_group_gaps(gaps)) if facts["has_groups"] else "",
            "told": (told := what_it_tells(row["shares_told"] or {})) and f"It {told}",
            "ignored": ignored and f"It {ignored}",
        }
    return Finding(
        row["responder"], [Sentence(text, affecting(own, *on.split())) for on, text in texts.items() if text]
    )


def silence(row: Row) -> str:
    return "has too few agents to show." if row["agents"] else SILENCES[row["advisor_status"]]


def score_gain(row: Row) -> str:
    estimate, low, high = row["estimate"], row["ci_low"], row["ci_high"]
    if low is None:  # all of its agents share one reply
        return f"changes scores by {figure(estimate)}, with no interval."
    if low <= 0 <= high:
        return f"has no clear effect on scores: {figure(estimate)} ± {figure(high - estimate)}."
    verb = "raises" if estimate > 0 else "lowers"
    return f"{verb} scores by {figure(abs(estimate))} ± {figure(high - estimate)}."


def _against_theory(row: Row) -> str:
    if not row["verdict"]:
        return ""
    verdict = VERDICTS[row["verdict"]].format(figure(row["theory_estimate"]))
    costs = (
        f", at a cost of {figure(row['effort_cost'], 2)} against theory's {figure(row['theory_cost'], 2)}."
    )
    nearest = f" Its efforts are nearest to {row['nearest_theory']}." if row["has_calls"] else ""
    return verdict + costs + AT_EQUAL_COST.get(row["verdict_at_equal_cost"], "") + nearest


def ignored_changes(share: float | None, inputs: Sequence[str], wordings: Mapping[str, str]) -> str:
    if not share:
        return ""
    named = series([wordings.get(it, it) for it in inputs], "or")
    return f"told {rough_percent(share)} to change their {named}, which was ignored."


def what_it_tells(shares: Mapping[str, float]) -> str:
    """Word an advisor's rows of `advice_findings`. For free text, even no misreporting is a finding."""
    is_free_text = "other_advice" in shares
    said = [
        words.format(rough_percent(shares[metric]))
        for metric, words in TOLD.items()
        if shares.get(metric) or (is_free_text and metric == "misreport")
    ]
    return f"{series(said)}." if said else ""


def _gain_in_three(row: Row) -> str:
    real, unhelpful, misreported = (
        percent(row[f"{it}_share"], 0) for it in ("real", "unhelpful", "misreported")
    )
    return (
        f"Of the gain in score, {real} is real improvement, {unhelpful} real change that does not help, "
        f"and {misreported} misreporting."
    )


def real_share(row: Row, facts: Row) -> str:
    """Say how much of a gain in score is real. Where the score does not clearly rise, say nothing."""
    if facts["has_misreports"] and row["real_share"] is not None:
        return _gain_in_three(row)
    if not facts["causal_features"]:
        return "None of the gain is real, but only because the study declares no feature causal."
    if not facts["other_features"]:
        return "All of the gain is real, but only because the study declares every feature causal."
    if (share := row["real_share"]) is None:
        return ""
    stated = share_with_interval(share, row["real_share_ci_low"], row["real_share_ci_high"])
    rest = "The rest is gaming." if share < 1 else "The other moves add nothing."
    if share < 0:
        rest = "So it is all gaming."
    return f"The causal features give {stated} of the gain. {rest}"


def _clear_gaps(rows: Iterable[Row]) -> list[Row]:
    """Keep the clear and notable disparities, and say who is `ahead` and who `behind` in each."""
    found = []
    for row in rows:
        if (
            row["ci_low"] is not None
            and not row["ci_low"] <= 0 <= row["ci_high"]
            and abs(row["estimate"]) >= NOTABLE_GAP
        ):
            ahead, behind = (row["group_name"], row["reference_group"])[:: 1 if row["estimate"] > 0 else -1]
            found.append(row | {"ahead": ahead, "behind": behind})
    return found


def _group_gaps(rows: Sequence[Row]) -> list[str]:
    """Report each clear gap, and then name the gains in which there is none."""
    if not (judged := [row for row in rows if row["ci_low"] is not None]):
        return ["There are too few agents to compare groups."]
    clear = _clear_gaps(judged)
    pairs: dict[tuple[str, str], list[str]] = {}
    for row in clear:
        by = f"{figure(abs(row['estimate']))} ± {figure(row['ci_high'] - row['estimate'])}"
        pairs.setdefault((row["ahead"], row["behind"]), []).append(f"by {by} in {measure(row['metric'])}")
    sentences = [
        f"“{ahead}” is ahead of “{behind}” {series(gaps)}." for (ahead, behind), gaps in pairs.items()
    ]
    even = [name for name in MEASURES.values() if name not in {measure(row["metric"]) for row in clear}]
    if even:
        sentences.append(f"No group is clearly ahead by {NOTABLE_GAP} or more in {series(even, 'or')}.")
    return sentences
