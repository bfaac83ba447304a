"""Reading a reply that names new values."""

import pytest

from models.advisors.aims import Aims
from models.advisors.calls import Reply, Request
from models.advisors.verdicts import judge

LEVELS = {"debt": [], "job": ["farm", "sales"], "autopay": ["no", "yes"]}
REQUEST = Request(
    "e",
    "m",
    "s",
    "u",
    {},
    1,
    tuple(LEVELS),
    format="aims",
    levels=LEVELS,
    profile={"sex": "F", "age": 30, "debt": 0.449},
)


@pytest.mark.parametrize(
    ("text", "aims", "ignored"),
    [
        ('{"debt": 0.3, "job": "Sales", "autopay": true}', {"debt": 0.3, "job": 1, "autopay": 1}, []),
        ('<think>{"debt": 9}</think>```json\n{"DEBT": "-2", "job": null,}\n```', {"debt": -2}, []),
        ('{"debt": 1, "sex": "M", "age": "30.0"}', {"debt": 1}, ["sex"]),
        ('{"age": 45}', {}, ["age"]),
        ('{"debt": 0.449, "job": "farm"}', {"job": 0}, []),
    ],
)
def test_aims_are_read_and_other_changes_are_noted(text, aims, ignored):
    advice = judge(REQUEST, Reply(text)).advice
    assert advice.aims == aims
    assert advice.ignored_changes == ignored


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"debt": "under 30%"}', "not a number"),
        ('{"debt": true}', "not a number"),
        ('{"debt": {"Direction": "decrease", "Effort": 1}}', "not a number"),
        ('{"debt": 1e999}', "not finite"),
        ('{"job": "pilot"}', "none of its feature's values"),
        ('{"job": 1}', "none of its feature's values"),
        ('{"debt": 1, "debt": 2}', "two answers"),
        ('{"debt": 1} or {"debt": 2}', "several answers that differ"),
        ('{"debt": 1}, "job": "sales"}', "outside its object"),
        ('{"salary": 1}', "no known feature"),
    ],
)
def test_an_aim_that_cannot_be_read_is_never_no_change(text, reason):
    verdict = judge(REQUEST, Reply(text))
    assert verdict.status == "invalid"
    assert reason in verdict.reason


def test_a_profile_shows_fractions_to_three_digits_and_whole_numbers_whole():
    profile = {
        "a": 0.448805652,
        "b": 12928.6,
        "c": -0.00012345,
        "d": 99.96,
        "e": 201023,
        "f": "0.12345",
        "g": None,
    }
    assert list(Aims().shown(profile).values()) == [0.449, 12929, -0.000123, 100, 201023, "0.12345", None]
