"""What advisors are told of reach and misreports, and what becomes of their advice."""

import json
from pathlib import Path

import pandas as pd
import pytest

from models.errors import InputError
from tests.support.endpoint import completion
from tests.support.loans import LEVERS, application, loans, write_loans
from tests.support.runs import fill_scores, table


def scores_of(run, responder):
    rows = table(run, "scored_responses").filter(responder=responder).to_pandas()
    return rows.set_index(rows.agent_id.astype(int).to_numpy())


def test_an_advisor_hears_of_each_persons_reach_and_nobody_goes_beyond_it(endpoint):
    people = loans(300).set_index("id")
    endpoint.behave = lambda body: completion('{"amount": 1, "stated:income": 1e6, "burden": 0}')
    advisor = f'[advisors.chat]\nmodel = "m"\nbase_url = "{endpoint.url}"\nprompt = "aims"'
    score = write_loans(people.reset_index(), more=advisor, top="agents = 12")
    run = fill_scores()

    body = endpoint.bodies[0]
    asked_for = body["response_format"]["json_schema"]["schema"]["properties"]
    assert set(asked_for) == {"amount", "balance", "home", "term", "stated:income"}
    assert "cannot be set: burden, used." in body["messages"][0]["content"]
    for agent, message in table(run, "llm_calls")["agent_id", "user_message"].rows():
        own, reach = people.loc[int(agent)], json.loads(message.split("Within reach: ")[1])
        assert reach["amount"] == pytest.approx([0.7 * own.amount, own.amount], rel=1e-5)
        assert reach["stated:income"] == pytest.approx([own.income, 1.2 * own.income], rel=1e-5)
        assert reach["term"] == [36, own.term]

    scores = scores_of(run, "chat")
    before = people.loc[scores.index]
    after = before.assign(amount=0.7 * before.amount, income=1.2 * before.income)
    assert scores.score_after.to_numpy() == pytest.approx(score(application(before, after)).to_numpy())


def test_a_misreport_comes_on_top_of_a_real_move_and_the_caught_are_scored_without_it():
    people = loans(300).set_index("id")
    levers = LEVERS.replace("max = 1e7", "max = 1e7, caught = 0.25")
    levers += 'features.income = { reach = { up = "5%" }, max = 1e7, causal = true }'
    advice = pd.DataFrame({"income": people.income * 1.05, "stated:income": people.income * 1.15})
    advice[:30].rename_axis("agent_id").to_csv("advice.csv")
    more = 'agent_ids = "advice.csv"\n[advisors.panel]\nfile = "advice.csv"'
    score = write_loans(people.reset_index(), levers=levers, more=more)

    scores = scores_of(fill_scores(), "panel")
    before = people.loc[scores.index]
    stated, true = (
        score(application(before, before.assign(income=it * before.income))) for it in (1.15, 1.05)
    )
    expected = {
        "score_after": 0.75 * stated + 0.25 * true,
        "score_if_true": true,
        "qualification_after_s1": true,
    }
    for column, values in expected.items():
        assert scores[column].to_numpy() == pytest.approx(values.to_numpy())
    assert set(scores.caught_share) == {0.25}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("burden=0", "changed 'burden', which follows from its formula"),
        ("income=1e5", "To misreport it, give 'stated:income'"),
    ],
)
def test_a_rule_that_moves_what_is_no_lever_is_told_what_to_move(change, message):
    Path("mine.py").write_text(f"def rule(people): return people.assign({change})")
    write_loans(loans(300), more='[responders.mine]\nfunction = "mine:rule"')
    with pytest.raises(InputError, match=message):
        fill_scores(options={"trust_code": True}, no_llm=True)
