"""Formulas and indicators: what they give, and what is refused."""

import re
from pathlib import Path

import numpy as np
import pytest

from dagster_project.pipeline.steps import ASSUMPTIONS
from models.errors import InputError
from tests.support.borrowers import lender, save
from tests.support.loans import HOME, loans, with_burden

AMOUNT = 'amount = { reach = { down = "30%" } }'


def loaded(keys, people=None, features=AMOUNT):
    save(loans(200) if people is None else people)
    return lender(None, features, keys, last=ASSUMPTIONS)


def refusal(*arguments):
    """Give what is said, whether the study is refused or the data fails its check."""
    with pytest.raises((InputError, AssertionError)) as raised:
        loaded(*arguments)
    assert raised.type is InputError or "passed=False" in str(raised.value)
    return str(raised.value)


def values_of(made, name):
    rows = made.tables["record_values"].filter(feature=name).join(made.tables["records"], "record_number")
    return rows[rows["record_id"].cast(int).arg_sort()]["value"].to_numpy()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Amount / INCOME", lambda it: it.amount / it.income),
        ("term / 24", lambda it: it.term / 24),
        ("(-amount) ^ 2 / 1e6 + ln(income)", lambda it: it.amount**2 / 1e6 + np.log(it.income)),
        ("least(amount, 9000, balance)", lambda it: np.minimum(it.amount, it.balance).clip(upper=9000)),
        ("case when job = 'a b' then amount else 0 end", lambda it: it.amount * (it.job == "a b")),
        ('amount between 1 and "card debt"', lambda it: it.amount <= it.balance),
    ],
)
def test_a_formula_gives_what_pandas_does(formula, expected):
    people = loans(200).assign(job=["a b", "c"] * 100, **{"card debt": lambda it: it.balance})
    made = loaded(f"derived.made = '''{formula}'''", people)
    assert values_of(made, "made") == pytest.approx(expected(people).to_numpy(float))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 + 2", "names no column"),
        ("amount / incme", "incme"),
        ("amount /", "cannot be read"),
        ("made + amount", "runs in a circle, made → made"),
        ("(select max(content) from read_text('secret.txt'))", "may hold only"),
        ("amount + length(getenv('HOME'))", "may hold only"),
        ("amount / sum(amount)", "may hold only"),
        ("amount; copy (select 1) to 'written.csv'", "may hold only"),
        ("amount * random()", "may hold only"),
        ("new.amount", "may hold only"),
        ("amount + 'a'", "is not compared"),
        ("case when 1 <= amount < 9 then 1 else 0 end", "chains comparisons in '1 <= amount < 9'"),
        ("exp(-(amount - 3)**2)", "needs brackets"),
        ("amount ^ 2 ^ 2", "needs brackets"),
        ("amount--balance", "holds a comment"),
        ("amount = balance = 0", "chains comparisons"),
        ("0 < amount between 1 and 9", "chains comparisons"),
        ("amount" + " + 1" * 600, "more than 2,000 characters"),
    ],
    ids=lambda it: it[:20],
)
def test_a_bad_formula_is_refused_with_its_name_and_the_cause(formula, cause):
    said = refusal(f'derived.made = """{formula}"""')
    assert "derived.made" in said
    assert cause in said
    assert not Path("written.csv").exists()


def test_a_formula_must_give_the_files_column_to_its_rounding():
    people = with_burden(loans(200)).round({"burden": 2})
    assert values_of(loaded('derived.burden = "amount / income"', people), "burden") == pytest.approx(
        people.burden.to_numpy()
    )
    people.loc[[4, 70], "burden"] += 0.02
    assert re.search(
        r"derived.burden: .* in 2 of 200 rows.* data row 5 .* data row 71 ",
        refusal('derived.burden = "amount / income"', people),
    )


@pytest.mark.parametrize(("digits", "is_rounded"), [(2, True), (5, False)])
def test_a_coarsely_rounded_input_is_rounded_after_a_move_too_and_theory_still_sees_its_slope(
    digits, is_rounded
):
    save(people := with_burden(loans(200)).round({"burden": digits}))
    policy = "intercept = 3, coefficients = { burden = -9 }, threshold = 0.5, high_is_good = true"
    made = lender(policy, AMOUNT, 'derived.burden = "amount / income"')
    game, movers = made.game, made.movers
    burden = 0.97 * people.amount / people.income
    moved = game.log_odds(movers.at(0.97 * movers.values))
    assert moved == pytest.approx(3 - 9 * (burden.round(digits) if is_rounded else burden).to_numpy())
    assert (game.slope(movers) < 0).mean() > 0.95


@pytest.mark.parametrize(("cell", "cause"), [(1, "so is another indicator"), (2, "is 0 or 1")])
def test_indicators_that_are_no_category_are_refused(cell, cause):
    people = loans(200)
    people.loc[people.home_own.idxmax(), "home_rent"] = cell
    assert re.search(f"home_rent.*{cause}", refusal("", people, HOME))


@pytest.mark.parametrize(("keys", "step"), [("", 2), (", integer = false", 2.5)])
def test_a_column_of_whole_numbers_moves_by_fractions_if_the_study_says_so(keys, step):
    save(loans(200).round({"amount": 0}))
    movers = lender(None, f"amount = {{ reach.up = 2.5{keys} }}").movers
    assert set((movers.after(np.ones((200, 1))).values - movers.values).ravel()) == {step}
