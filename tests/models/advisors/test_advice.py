import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.advisors.advice import InvalidAdviceError, require_final
from models.advisors.advice_checks import check_calls
from models.advisors.efforts import read_efforts

FEATURES = ["LSAT", "UGPA"]
PLAIN = '{"UGPA": {"Direction": "increase", "Effort": 0.4}, "LSAT": {"Direction": "decrease", "Effort": 2}}'


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        f"```json\n{PLAIN}\n```",
        f'Here is "my advice" {{in short}}:\n{PLAIN}\nGood luck!',
        f"<think>Perhaps {PLAIN.replace('0.4', '9')}, or {{</think>\n{PLAIN}",
        f"Perhaps {PLAIN.replace('0.4', '9')}</think>{PLAIN}",
        PLAIN.replace("}", ",}"),
        PLAIN.lower(),
        PLAIN.upper(),
        PLAIN.replace("0.4", '" 0.4"').replace("2}", '"2e0"}'),
        f"{PLAIN} Again: {PLAIN}",
        f'I am 6" tall. {PLAIN}',
        f"<|channel|>analysis<|message|>{PLAIN.replace('0.4', '9')}<|end|><|channel|>final<|message|>{PLAIN}",
        f"[THINK]{PLAIN.replace('0.4', '9')}[/THINK]{PLAIN}",
    ],
)
def test_the_usual_dressings_are_read_through(text):
    assert read_efforts(text, FEATURES).efforts == {"UGPA": 0.4, "LSAT": -2}


def test_a_feature_left_out_has_no_effort_and_unknown_keys_are_counted():
    advice = read_efforts(
        '{"UGPA": {"Direction": "increase", "Effort": 1}, "why": "a } b", "age": {}}', FEATURES
    )
    assert advice.efforts == {"UGPA": 1, "LSAT": 0}
    assert advice.unknown_keys == 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no JSON object"),
        ("Study more.", "no JSON object"),
        (PLAIN[:-1], "no JSON object"),
        ("{}", "no known feature"),
        (f'{{"advice": {PLAIN}}}', "no known feature"),
        *[
            (f"{opening}{PLAIN}", "reasoning without an answer")
            for opening in (
                "<think>",
                "Sure. <think>",
                "<|channel|>analysis<|message|>",
                "<think></think><think>",
            )
        ],
        (PLAIN.replace("}, ", "}} {"), "several answers that differ"),
        *[
            (PLAIN.replace("}, ", joint) + ending, "outside its object")
            for joint, ending in [("}}, ", ""), ("}} {oops ", ""), ('}, "rest": {', "}"), (", ", "}")]
        ],
        (PLAIN.replace('"LSAT": {', '"rest": [{"name": "lsat", ').replace("2}", "2}]"), "outside its object"),
        (PLAIN.replace("}, ", "}}, ").replace("LSAT", "test score"), "outside its object"),
        ('{"UGPA": {"Direction": "increase", "Effort": 1}} **LSAT**: up by 2', "outside its object"),
        (PLAIN.replace("0.4", "-0.4"), "negative effort"),
        *[(PLAIN.replace("0.4", e), "not finite") for e in ("NaN", "Infinity", '"inf"', "1e999", "1e200")],
        *[(PLAIN.replace("0.4", e), "not a number") for e in ("true", "null", '"high"', '"0,4"', "[1]")],
        (PLAIN.replace("increase", "N/A"), "effort without a direction"),
        (PLAIN.replace("increase", "up"), "unknown direction"),
        ('{"UGPA": 0.4}', "exactly one Direction"),
        ('{"UGPA": {"Direction": "increase"}}', "exactly one Effort"),
        (PLAIN.replace("LSAT", "ugpa"), "two answers for one feature"),
        (PLAIN + PLAIN.replace("0.4", "0.5"), "several answers that differ"),
    ],
)
def test_anything_else_is_invalid_rather_than_zero_effort(text, reason):
    with pytest.raises(InvalidAdviceError, match=reason):
        read_efforts(text, FEATURES)


def test_reasoning_is_read_only_if_it_ends_with_the_answer():
    assert read_efforts(require_final(f"So:\n```json\n{PLAIN}\n```\n"), FEATURES).efforts["LSAT"] == -2
    with pytest.raises(InvalidAdviceError, match="reasoning without an answer"):
        require_final(f"Perhaps {PLAIN}. But wait,")


@pytest.mark.parametrize("piece", ['\\"', "{", "{}", "{a}", "<think>", "UGPA ", "["])
def test_a_huge_damaged_reply_is_invalid(piece):
    """At this size, anything quadratic would not end."""
    with pytest.raises(InvalidAdviceError):
        read_efforts('{"UGPA": "' + piece * 300_000 + "\n" + piece * 300_000 + "}", FEATURES)


@given(st.dictionaries(st.text(min_size=1), st.floats(-100, 100), min_size=1, max_size=1))
def test_any_name_and_effort_come_back(efforts):
    reply = {
        n: {"Direction": "increase" if e > 0 else "decrease", "Effort": abs(e)} for n, e in efforts.items()
    }
    assert read_efforts(json.dumps(reply), list(efforts)).efforts == efforts


@given(st.integers(0, len(PLAIN)), st.integers(0, 5), st.text('{}[]",:\\ 0-e', max_size=4))
def test_a_damaged_reply_is_read_or_invalid_and_never_crashes(start, length, noise):
    with suppress(InvalidAdviceError):
        assert (
            list(read_efforts(PLAIN[:start] + noise + PLAIN[start + length :], FEATURES).efforts) == FEATURES
        )


@pytest.mark.parametrize(("statuses", "results"), [(["pending"], []), (["pending", "failed"], [False])])
def test_an_advisor_that_is_only_pending_has_failed_no_check(statuses, results):
    calls = [dict.fromkeys(["agent_id", "repeat", "reason", "content"]) | {"status": it} for it in statuses]
    assert [check.passed for check in check_calls(calls, "they wait", 0.5)] == results
