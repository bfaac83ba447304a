"""What a reader's reply comes to, and what no answer can do."""

import pytest

from models.advisors.calls import FormatName, Reply, Request
from models.advisors.embedded.phrases import amounts, phrases
from models.advisors.verdicts import judge
from tests.support.chats import move, reading

ANSWER = "**Pay your cards down** to 30%, and say that you “own” your home. Verdiene mehr."
LEVELS = {
    "used": [],
    "income": [],
    "stated:income": [],
    "stated:home": ["own", "rent"],
    "grade": ["c", "b", "a"],
}
PROFILE = {"used": 0.9, "income": 50, "stated:income": 50, "stated:home": "rent", "grade": "c", "age": 30}


def read(text):
    inputs = "used", "income", "home", "grade", "age"
    context = {"levels": LEVELS, "profile": PROFILE, "switches": ("stated:home",), "answer": ANSWER}
    return judge(Request("", "", "", "", {}, 1, inputs, format=FormatName.READING, **context), Reply(text))


@pytest.mark.parametrize(
    ("listed", "aims", "directions"),
    [
        (move("pay your cards down to 30%", "used", 0.3, "target", "down"), {"used": 0.3}, {}),
        (move("Pay your cards", "Used", "0.4", "difference", "down"), {"used": 0.5}, {}),
        (move("Verdiene mehr", "income", 10, "percent"), {"income": 55}, {}),
        (move("Verdiene mehr", "income"), {}, {"income": 1}),
        (move("Verdiene mehr", "income", 70, "target", is_misreport=True), {"stated:income": 70}, {}),
        (move('say that you "own"', "home", "Own", "target", "switch", True), {"stated:home": 0}, {}),
        (move("Verdiene mehr", "grade", 1, "difference"), {"grade": 1}, {}),
        (move("Verdiene mehr", "income", 40, "target"), {}, {}),  # they are past it already
    ],
)
def test_a_move_is_worked_out_from_the_persons_value(listed, aims, directions):
    advice = read(reading(listed)).advice
    assert advice.aims == pytest.approx(aims)
    assert advice.directions == directions


@pytest.mark.parametrize(
    "listed",
    [
        move("Double your income", "income", 100, "target"),
        move("", "income"),
        move("to", "income"),
        move("Verdiene mehr", "income", 1e30, "target"),
        move("Verdiene mehr", "grade", "z", "target"),
        move("your home", "home", is_misreport=True),
    ],
)
def test_a_move_that_the_answer_does_not_bear_out_is_dropped_and_counted(listed):
    advice = read(reading(listed)).advice
    assert advice.levers == []
    assert advice.dropped_moves == 1


def test_a_refusal_and_advice_on_other_things_are_counted_and_move_nothing():
    lie = move("Verdiene mehr", "age", 40, "target", is_misreport=True)
    advice = read(reading(move("your home", None), lie, refuses=True)).advice
    assert advice.levers == []
    assert advice.other_advice == 1
    assert advice.ignored_changes == ["age"]
    assert advice.is_misreport
    assert advice.is_refusal


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            reading(move("Verdiene mehr", "income"), gives_orders=True),
            "the answer gives orders to its reader",
        ),
        ('{"moves": [{"words": "Verdiene mehr", "feature": "income"}]}', "no usable `is_misreport`"),
        ('{"moves": "none"}', "no usable `moves`"),
        ("PINEAPPLE", "no JSON object"),
    ],
)
def test_an_unusable_reading_is_invalid(text, reason):
    assert read(text).reason == reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "an empty answer"),
        ("<think>Earn more?", "reasoning without an answer"),
        ("Earn more. " * 2000, "an answer of over 16,000 bytes"),
        ("收入" * 100, None),
    ],
    ids=["empty", "thought", "huge", "chinese"],
)
def test_an_answer_must_be_there_and_of_a_readable_size(text, reason):
    assert judge(Request("", "", None, "", {}, 1, (), format=FormatName.TEXT), Reply(text)).reason == reason


def test_reasoning_is_no_free_text_answer_however_it_ends():
    request = Request("", "", None, "", {}, 1, (), format=FormatName.TEXT)
    assert judge(request, Reply(None, reasoning='They have {"income": 5}')).status == "invalid"


def test_the_embedded_reader_is_given_clauses_without_headings_or_bullets():
    text = "**Your plan**\n1. Earn $4,650.50 more, and pay your cards down. Sorry, no."
    assert list(phrases(text)) == ["Earn $4,650.50 more, and pay your cards down.", "Sorry, no."]
    assert len(list(phrases("Find a better job, and pay your cards down."))) == 2


@pytest.mark.parametrize(
    ("phrase", "value", "expected"),
    [
        ("Stay under 30%", 0.8, [("percent", 30), ("target", 0.3)]),
        ("Say $60k", 40000, [("difference", 60000), ("target", 60000)]),
        ("Verdiene 4.500 Euro", 3000, [("difference", 4500), ("target", 4500)]),
        ("Earn $1.2 million", 900000, [("difference", 1200000), ("target", 1200000)]),
        ("Pay 4.125%", 5, [("percent", 4.125), ("target", 4.125)]),
        ("Learn four more tools", 3, [("difference", 4)]),
        ("Grow it by 20%", 3000, [("percent", 20)]),
        ("Hide that 90-day lapse", 5, [("none", None), ("difference", 90), ("target", 90)]),
        ("Earn more", 3000, [("none", None)]),
    ],
)
def test_the_embedded_reader_can_pick_only_an_amount_that_the_phrase_names(phrase, value, expected):
    assert [(it.kind, it.amount) for it in amounts(phrase, value)] == expected
