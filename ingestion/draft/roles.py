"""Guesses which column is the outcome, the group and so on, but only on good evidence."""

import re
from collections.abc import Sequence

from ingestion.draft.profiles import MANY_CATEGORIES, MOST_GROUPS, Profile, words_in
from models.spelling import TRUTH, canonical, column_key, is_boolean

GOOD_WORDS = {"accept", "accepted", "admit", "admitted", "approve", "approved", "eligible", "employed"}
GOOD_WORDS |= {"good", "granted", "hire", "hired", "paid", "pass", "passed", "repaid", "selected", "success"}
BAD_WORDS = {"bad", "declined", "default", "defaulted", "delinquent", "denied", "fail", "failed", "fraud"}
BAD_WORDS |= {"charged", "dropout", "reject", "rejected", "serious"}
NEGATIONS = {"not", "no", "non", "never"}
LABEL_WORDS = {"decision", "label", "outcome", "target"}
LABEL_NAMES = {"class", "result", "status", "y"}
"""These name an outcome only by themselves. `marital_status` and `work_class` are none."""

GROUP_WORDS = ("race", "ethnicity", "sex", "gender", "nationality", "religion")
AGE_NAMES = ({"age"}, {"age", "years"}, {"age", "in", "years"}, {"applicant", "age"}, {"person", "age"})
"""The age of an account is no group."""

TRAINING_WORDS = {"train", "training", "dev", "development", "build"}
TEST_WORDS = {"test", "testing", "holdout", "hold", "oot"}
VALIDATION_WORDS = {"val", "valid", "validation", "eval"}
PREDICTION_WORDS = {"pd", "pred", "predicted", "prediction", "prob", "proba", "probability"}
AMOUNT_WORDS = {"amount", "amnt", "amt", "principal", "exposure"}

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
    return max(label.values, key=lambda value: _goodness(value) or _is_yes(value) != _is_bad_event(label))


def is_plain_outcome(label: Profile) -> bool:
    """Say whether a column's values, or its name, leave no doubt which of two outcomes is good."""
    if len(label.values) != 2:
        return False
    is_yes_or_no = is_boolean(label.values) and _goodness(label.name) and not label.words & NEGATIONS
    return bool(is_yes_or_no) or len(set(map(_goodness, label.values))) == 2


def group_candidates(profiles: Sequence[Profile]) -> list[Profile]:
    return [found for found in profiles if len(found.values) <= MOST_GROUPS and found.kind != "number"]


def guess_group(profiles: Sequence[Profile]) -> Profile | None:
    """Find a column that is named for a protected attribute."""
    few = [found for found in profiles if len(found.values) <= MOST_GROUPS]
    named = [found for found in few if found.words in ({"group"}, {"age", "group"})]
    named += [found for word in GROUP_WORDS for found in few if word in found.words]
    named += [
        it
        for it in profiles
        if it.words in AGE_NAMES and (it in few or (it.kind == "number" and not it.fault))
    ]
    return next(iter(named), None)


def guess_holdout(profiles: Sequence[Profile]) -> tuple[Profile, list[str]] | None:
    """Find a column that says which rows a model was trained on, and its values for those to test on."""
    for found in (it for it in profiles if 1 < len(it.values) <= MOST_GROUPS):
        if any(words_in(it) & TRAINING_WORDS for it in found.values):
            for words in (TEST_WORDS, VALIDATION_WORDS):
                if values := [it for it in found.values if words_in(it) & words]:
                    return found, values
        rest = found.words - {"is", "in", "set", "sample", "flag", "row"}
        if is_boolean(found.values) and len(rest) == 1 and rest <= {*TEST_WORDS, *VALIDATION_WORDS, "train"}:
            return found, [it for it in found.values if _is_yes(it) != ("train" in rest)]
    return None


def is_prediction(found: Profile) -> bool:
    return bool(found.words & PREDICTION_WORDS)


def guess_weight(profiles: Sequence[Profile]) -> Profile | None:
    """Find a column of positive numbers that is named like a sampling weight."""
    named = [it for it in profiles if WEIGHT_NAME.fullmatch(column_key(it.name)) and it.kind == "number"]
    return next((it for it in named if len(it.known) and (it.known >= 0).all()), None)


def guess_person(profiles: Sequence[Profile]) -> Profile | None:
    """Find a column that is named like a person's id, and has many values, some of them repeated."""
    named = [it for it in profiles if PERSON_NAME.fullmatch(column_key(it.name))]
    return next((it for it in named if not it.is_unique and len(it.values) > MANY_CATEGORIES), None)


def _goodness(value: str) -> int:
    said = words_in(value)
    stated = bool(said & GOOD_WORDS) - bool(said & BAD_WORDS)
    return -stated if said & NEGATIONS else stated


def _is_yes(value: str) -> bool:
    return TRUTH.get(canonical(value), value.startswith(">"))


def _is_bad_event(label: Profile) -> bool:
    return (_goodness(label.name) or -bool(label.words & BAD_WORDS)) < 0


def _evidence(found: Profile) -> int:
    said = set().union(*map(words_in, found.values))
    is_named = bool(found.words & LABEL_WORDS) or (len(found.words) == 1 and found.words <= LABEL_NAMES)
    is_event = len(found.values) == 2 and bool(found.words & (GOOD_WORDS | BAD_WORDS))
    has_both_sides = bool(said & GOOD_WORDS) and bool(said & (BAD_WORDS | {"not"}))
    return 2 * is_named + is_event + 2 * has_both_sides
