"""Warnings about an advisor's replies in one setting."""

from collections import Counter
from collections.abc import Iterator, Mapping

from models.advisors.template import as_json
from models.checks import Check, warning
from models.errors import listing
from models.frames import Row

UNANSWERED = ("failed", "not_sent", "pending")
MOST_ALIKE = 0.9
FEWEST_TO_COMPARE = 10
EXAMPLE_CHARACTERS = 200

CHECKS = {
    "advisor_complete": "Every call has a reply. It is not judged while the others are only waiting.",
    "valid_share": "At least min_valid_share of the replies are valid.",
    "known_keys": "No valid reply has a key that names no feature.",
    "one_served_model": "All of an advisor's replies came from one served model.",
    "advice_varies": f"At most {MOST_ALIKE:.0%} of the valid replies give the very same advice.",
}


def check_calls(calls: list[Row], reason: str | None, min_valid_share: float) -> Iterator[Check]:
    """Check an advisor's calls. A check that has nothing to judge is left out, rather than passed."""
    left = [call for call in calls if call["status"] in UNANSWERED]
    if calls and {call["status"] for call in left} != {"pending"}:  # waiting for a reply is no failure
        observed = f"{len(left):,} of {len(calls):,} calls are left: {reason}"
        yield warning(
            "advisor_complete", not left, observed if left else "every call has a reply", _brief(left)
        )
    if answered := [call for call in calls if call["status"] not in UNANSWERED]:
        unusable = [call for call in answered if call["status"] != "valid"]
        share = (len(answered) - len(unusable)) / len(answered)
        observed = (
            f"{share:.1%} of {len(answered):,} replies are valid; min_valid_share is {min_valid_share:g}"
        )
        for why, count in Counter(call["reason"] for call in unusable).most_common(3):
            observed += f"; {count:,} with {listing([why])}"
        if not share:
            observed += f". One of them: {as_json((unusable[0]['content'] or '')[:EXAMPLE_CHARACTERS])}"
        yield warning("valid_share", share >= min_valid_share, observed, _brief(unusable))

        strays = [call for call in answered if call["unknown_keys"]]
        observed = f"{len(strays):,} valid replies have a key that names no feature"
        observed += ". If it is a misspelt feature, that feature got no effort" if strays else ""
        yield warning("known_keys", not strays, observed, _brief(strays))


def check_served_models(models: set[str]) -> Iterator[Check]:
    if models:
        yield warning("one_served_model", len(models) == 1, f"served by {listing(sorted(models))}")


def check_variety(efforts: list[Mapping[str, float]]) -> Iterator[Check]:
    if len(efforts) >= FEWEST_TO_COMPARE:
        [(commonest, count)] = Counter(tuple(advice.items()) for advice in efforts).most_common(1)
        varies = count / len(efforts) <= MOST_ALIKE
        observed = f"{count / len(efforts):.0%} of the valid replies give the very same advice"
        yield warning("advice_varies", varies, observed, [dict(commonest)])


def _brief(calls: list[Row]) -> Iterator[Row]:
    for call in calls:
        content = call["content"] and call["content"][:EXAMPLE_CHARACTERS]
        yield {name: call[name] for name in ("agent_id", "repeat", "status", "reason")} | {"content": content}
