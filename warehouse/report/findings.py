"""Says in plain sentences what a responder's row of the findings query holds."""

from collections.abc import Iterable, Sequence

from models.frames import Row
from warehouse.report.content import Finding, Flag, Sentence

VERDICTS = {
    "equivalent": "Theory predicts this: it gives {}, which is equivalent.",
    "higher": "That is more than theory's {}.",
    "lower": "That is less than theory's {}.",
    "inconclusive": "It cannot be told whether that differs from theory's {}.",
}
AT_EQUAL_COST = {
    "higher": " At equal cost it gains more than theory.",
    "lower": " At equal cost it gains less than theory.",
    "equivalent": " At equal cost the two are equivalent.",
}

SILENCES = {
    "complete": "gave no usable advice.",
    "incomplete": "stopped before it gave any usable advice.",
    "pending": "has not answered yet.",
    "withheld": "was not asked, because the study does not allow it.",
    "unavailable": "was not asked, because the model could not be had.",
}


def describe(row: Row, flags: Iterable[Flag]) -> Finding:
    own = [flag for flag in flags if flag.responder in (None, row["responder"])]
    if row["estimate"] is None:
        texts = {"all": SILENCES[row["advisor_status"]]}
    else:
        texts = {
            "all": _score(row),
            "theory": _against_theory(row),
            "s1": _real_share(row),
            "s2": f"By a second model of the truth, qualification changes by {figure(row['s2'])}.",
            "disparity": _disparity(row),
            "ignored": (said := ignored_changes(row["ignored_share"], row["ignored_inputs"]))
            and f"It {said}",
        }
    return Finding(
        row["responder"],
        [Sentence(text, [flag for flag in own if flag.affects == on]) for on, text in texts.items() if text],
    )


def figure(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _score(row: Row) -> str:
    estimate, low, high = row["estimate"], row["ci_low"], row["ci_high"]
    if low is None:
        return f"changes one agent's score by {figure(estimate)}."
    if low <= 0 <= high:
        return f"has no clear effect on scores: {figure(estimate)} ± {figure(high - estimate)}."
    verb = "raises" if estimate > 0 else "lowers"
    return f"{verb} scores by {figure(abs(estimate))} ± {figure(high - estimate)}."


def _against_theory(row: Row) -> str:
    if not row["verdict"]:
        return ""
    nearest: str = f" Its efforts are nearest to {row['nearest_theory']}." * row["has_calls"]
    at_equal_cost = AT_EQUAL_COST.get(row["verdict_at_equal_cost"], "")
    return VERDICTS[row["verdict"]].format(figure(row["theory_estimate"])) + at_equal_cost + nearest


def ignored_changes(share: float | None, inputs: Sequence[str]) -> str:
    if not share:
        return ""
    *first, last = inputs
    names = " or ".join(filter(None, [", ".join(first), last]))
    return f"told {share:.{0 if share >= 0.01 else 1}%} to change their {names}, which was ignored."


def _real_share(row: Row) -> str:
    score, real = row["estimate"], row["s1"]
    if row["ci_low"] is None or row["ci_low"] <= 0:
        return f"Real qualification changes by {figure(real)}."
    if real <= 0:
        return f"All of the rise is gaming: real qualification changes by {figure(real)}."
    if real >= score:
        return f"All of the rise is real improvement, which is {figure(real)}."
    share = round(100 * real / score)
    return f"Of the rise, {share}% is real improvement ({figure(real)}) and {100 - share}% is gaming."


def _disparity(row: Row) -> str:
    if not row["has_groups"]:
        return ""
    if row["is_clear"] is None:
        return "There are too few agents to compare groups."
    if not row["is_clear"]:
        return "No group's gain clearly differs from the reference group's."
    ahead, behind = (row["group_name"], row["reference_group"])[:: 1 if row["disparity"] > 0 else -1]
    return f"The group “{ahead}” does better than “{behind}”, by {figure(abs(row['disparity']))}."
