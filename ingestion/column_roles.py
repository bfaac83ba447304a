"""Guesses which column is the outcome and which the group, but only on good evidence."""

import re
from collections.abc import Sequence

from ingestion.column_profiles import MOST_CATEGORIES, MOST_GROUPS, Profile, words_in
from models.spelling import TRUTH, canonical, column_key

GOOD_WORDS = {
    "accept",
    "accepted",
    "admit",
    "admitted",
    "approve",
    "approved",
    "eligible",
    "employed",
    "good",
}
GOOD_WORDS |= {"granted", "hire", "hired", "paid", "pass", "passed", "repaid", "selected", "success"}
BAD_WORDS = {"bad", "declined", "default", "defaulted", "delinquent", "denied", "fail", "failed", "fraud"}
BAD_WORDS |= {"charged", "dropout", "reject", "rejected", "serious"}
LABEL_WORDS = {"decision", "label", "outcome", "target"}
LABEL_NAMES = {"class", "result", "status", "y"}
"""These name an outcome only by themselves. `marital_status` and `work_class` are none."""

GROUP_WORDS = ("race", "ethnicity", "sex", "gender", "nationality", "religion")
AGE_NAMES = ({"age"}, {"age", "years"}, {"age", "in", "years"}, {"applicant", "age"}, {"person", "age"})
"""The age of an account is no group."""

WEIGHT_NAME = re.compile(r"(sampl(e|ing)|survey|person|case|final|row|obs|freq|fnl|p)?(weight|wgt|wt)[sp]?")
PERSON_NAME = re.compile(
    r"(person|customer|cust|client|member|borrower|applicant|account|user|student|subject)(id|no|number|key)?|id"
)


def label_candidates(profiles: Sequence[Profile]) -> list[Profile]:
    """List the columns that could be the outcome, likeliest first."""
    few = [it for it in profiles if len(it.values) == 2 or (len(it.values) <= MOST_GROUPS and _evidence(it))]
    return sorted(few, key=_evidence)[::-1]


def guess_label(profiles: Sequence[Profile]) -> Profile | None:
    """Find the one column whose name or values say most clearly that it is an outcome."""
    evidence = [*map(_evidence, candidates := label_candidates(profiles)), 0]
    return candidates[0] if candidates and evidence[0] > evidence[1] else None


def guess_favourable(label: Profile) -> str:
    def goodness(value: str) -> int:
        said = words_in(value)
        stated = bool(said & GOOD_WORDS) - bool(said & BAD_WORDS)
        is_yes = TRUTH.get(canonical(value), value.startswith(">"))
        return (-stated if "not" in said else stated) or int(is_yes != bool(label.words & BAD_WORDS))

    return max(label.values, key=goodness)


def group_candidates(profiles: Sequence[Profile]) -> list[Profile]:
    return [found for found in profiles if len(found.values) <= MOST_GROUPS and found.kind != "number"]


def guess_group(profiles: Sequence[Profile]) -> Profile | None:
    """Find a column that is named for a protected attribute."""
    few = [found for found in profiles if len(found.values) <= MOST_GROUPS]
    named = [found for found in few if found.words in ({"group"}, {"age", "group"})]
    named += [found for word in GROUP_WORDS for found in few if word in found.words]
    named += [it for it in profiles if it.words in AGE_NAMES and (it in few or it.numbers is not None)]
    return next(iter(named), None)


def guess_weight(profiles: Sequence[Profile]) -> Profile | None:
    """Find a column of positive numbers that is named like a sampling weight."""
    named = [it for it in profiles if WEIGHT_NAME.fullmatch(column_key(it.name)) and it.numbers is not None]
    return next((it for it in named if it.numbers is not None and (it.numbers >= 0).all()), None)


def guess_person(profiles: Sequence[Profile]) -> Profile | None:
    """Find a column that is named like a person's id, and has many values, some of them repeated."""
    named = [it for it in profiles if PERSON_NAME.fullmatch(column_key(it.name))]
    return next((it for it in named if not it.is_unique and len(it.values) > MOST_CATEGORIES), None)


def is_unchangeable(found: Profile) -> bool:
    return found.kind == "category" or bool(found.words & {"age", "group", *GROUP_WORDS})


def _evidence(found: Profile) -> int:
    said = set().union(*map(words_in, found.values))
    is_named = bool(found.words & LABEL_WORDS) or (len(found.words) == 1 and found.words <= LABEL_NAMES)
    is_event = len(found.values) == 2 and bool(found.words & (GOOD_WORDS | BAD_WORDS))
    has_both_sides = bool(said & GOOD_WORDS) and bool(said & (BAD_WORDS | {"not"}))
    return 2 * is_named + is_event + 2 * has_both_sides
