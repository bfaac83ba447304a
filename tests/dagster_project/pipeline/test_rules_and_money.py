"""Rules among the reasons, and mistakes in rules and money."""

from pathlib import Path

import pytest

from dagster_project.pipeline.steps import AGENTS, IMPACT, POLICIES, upstream
from dagster_project.pipeline.typed_tables import SettingTables
from models.advisors.told import notices
from models.errors import InputError
from tests.support.loans import loans, write_loans
from tests.support.runs import fill_up_to, opened, run_steps, table
from warehouse import tables as t

MONEY = 'money = { exposure = "amount", loss = "0.5 * amount", gain = "amount * rate" }'


def borrowers():
    return loans(1000).assign(rate=lambda rows: 0.1 + rows.id % 7 / 50)


def test_a_fitted_policy_takes_rules_and_a_failed_one_is_the_first_reason():
    write_loans(borrowers(), "fitted", more='policy.rules = { affordable = "burden < 0.35" }')
    with opened(no_llm=True) as run:
        run_steps(run, (*upstream(AGENTS), AGENTS))
        tables = SettingTables(run.store.read((*AGENTS.reads, *AGENTS.writes, t.DATA_COLUMNS), "lender"))
        setting, agents = run.plan.study.settings["lender"], tables.agents
        told = list(map(str, notices(tables.policy(None), setting, agents.columns, agents)))
    fails = tables.agents.columns["burden"] >= 0.35
    assert 5 < fails.sum() < 55
    assert ["first: it fails the rule affordable" in it for it in told] == fails.tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda rows: rows.assign(rate=rows.rate.mask(rows.id > 3)),
            r"money.gain: .* for \d+ rows, such as data row \d+, .* of .*people.csv. 'rate' is a gap",
        ),
        (lambda rows: rows.drop(columns="rate"), "'rate'.*the formula of money.gain names it"),
    ],
)
def test_money_that_is_no_number_is_refused_with_its_column_and_rows(change, message):
    write_loans(change(borrowers()), more=MONEY)
    with pytest.raises(InputError, match=message):
        fill_up_to(IMPACT, no_llm=True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('rules = { a = "burden" }', "rules.a: a rule should be a condition"),
        ('rules = { a = "burden < old.burden" }', "no `old` value"),
        ("rules = { a = \"burden < (from 'people.csv')\" }", "may hold only"),
        ('money = { exposure = 1, loss = "amount > 1", gain = 1 }', "should be an amount"),
        ("verify = { balance = { cost = 3 } }", "needs `money`"),
    ],
)
def test_a_mistaken_key_is_refused_with_its_cause(keys, message):
    write_loans(borrowers(), more=keys)
    with pytest.raises(InputError, match=message):
        fill_up_to(AGENTS, no_llm=True)


def test_the_policys_checks_and_its_qualified_go_by_the_rules_too():
    write_loans(borrowers(), more='rules = { nobody = "burden < 0" }')
    run = fill_up_to(POLICIES, no_llm=True)
    assert (
        "accepts 0.0%" in table(run, "policy_checks").filter(check_name="policy_decides")["observed"].item()
    )
    assert table(run, "decision_rules")["qualified_from"].item() == 1


def test_money_after_a_move_starts_from_the_persons_own_amount_and_not_from_a_cap():
    people = borrowers()
    people.loc[people.id % 150 == 0, "amount"] = 400_000
    people["fold"] = people.id % 5
    keys = f'capped = true\nadopters = "all"\nfixed = ["income"]\n{MONEY}'
    write_loans(people, "fitted")
    Path("counterplay.toml").write_text(f"""
        [settings.lender]
        data = "people.csv"
        goal = "get a loan"
        label = {{ column = "repaid", favourable = 1 }}
        holdout = {{ column = "fold", value = 0 }}
        features.amount.conversion = 0.05
        {keys}
    """)
    run = fill_up_to(IMPACT, no_llm=True)
    before, after = (table(run, f"internal.{it}") for it in ("population", "population_responses"))
    large = after.join(before.filter(exposure=400_000), "record_number", "semi")
    assert large.height
    assert large["exposure"].min() > 390_000
