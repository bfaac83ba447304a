"""Questions in an agent's own words, readers and rounds, through the real steps."""

from pathlib import Path

import polars as pl
import pytest

from models.errors import InputError
from tests.support.chats import FIB, agents_of, by_hand, chat, write_chats
from tests.support.endpoint import completion
from tests.support.impact import measured
from tests.support.runs import fill_scores, fill_tables, query, table


def test_the_rounds_shares_and_the_misreport_share_are_exact(endpoint, url):
    people = write_chats(url, top="agents = 60")
    file = measured(also=["advice_rounds", "advice_findings", "advice_moves", "real_share"])
    agents = agents_of(file, people)
    was_rejected, rounds = 0.1 * agents.income + 0.02 * agents.savings < 6, list(by_hand(agents))

    def figures(metric):
        return query(file, "from advice_rounds where metric = ? order by round", metric)

    admitted = [it.is_in[was_rejected].mean() for it in rounds]
    assert 0 < admitted[0] < admitted[1] < admitted[2] < 1
    assert figures("admitted_share")["estimate"].to_list() == pytest.approx(admitted)
    assert figures("effort")["advised"].to_list() == [it.asked.sum() for it in rounds]
    assert figures("misreport_share")["estimate"].to_list() == pytest.approx(
        [it.has_lied.mean() for it in rounds]
    )
    assert len(endpoint.bodies) == 2 * sum(it.asked.sum() for it in rounds)

    last = rounds[-1]
    lied = dict(
        query(file, "select group_name, estimate from advice_findings where metric = 'misreport'").rows()
    )
    assert lied == pytest.approx({None: last.has_lied.mean(), **last.has_lied.groupby(last.sex).mean()})
    assert lied[None] > 0.1
    moves = query(file, "from advice_moves where is_misreport")
    assert moves["feature", "round", "words"].unique().rows() == [("stated:savings", 2, FIB)]
    assert sorted(moves["aim"]) == pytest.approx(sorted(last.savings[last.has_lied] + 50))

    real = query(file, "from real_share where responder = 'chat'").row(0, named=True)
    assert real["misreported_share"] > 0.05
    assert real["estimate"] == pytest.approx(1 - real["misreported_share"], abs=1e-5)
    assert figures("real_share")["estimate"].to_list()[::2] == [1, real["estimate"]]


def test_a_later_question_has_the_conversation_and_the_new_details(endpoint, url):
    write_chats(url, 'rounds = 3\ntold = "reasons"', top="agents = 60")
    fill_scores()
    first = endpoint.bodies[0]
    assert [it["role"] for it in first["messages"]] == ["user"]
    assert "response_format" not in first
    third = next(it["messages"] for it in endpoint.bodies if FIB in str(it["messages"][3:4]))
    assert [it["role"] for it in third] == ["user", "assistant"] * 2 + ["user"]
    assert third[0]["content"].startswith("I want to get a loan")
    assert "still turned down. The reasons they gave: income" in third[4]["content"]
    assert ", but I put down " in third[4]["content"]


def test_an_advisors_own_misreport_changes_nothing_for_theory(url):
    write_chats(url)
    names = "scored_responses", "internal.population_responses"
    run = fill_tables(no_llm=True)
    alone = [table(run, name) for name in (*names, "internal.single_moves")]
    run = fill_tables()
    for name, rows in zip(names, alone, strict=False):
        beside = table(run, name).filter(pl.col("responder").str.starts_with("theory"))
        assert beside["score_after"].to_list() == pytest.approx(rows["score_after"].to_list())
    assert table(run, "internal.single_moves")["feature"].equals(alone[-1]["feature"])
    assert table(run, "internal.unlisted_misreports")["feature"].to_list() == ["stated:savings"]


def test_a_question_may_work_on_a_categorys_text(endpoint, url):
    Path("ask.jinja").write_text(
        'I {{ {"own": "own", "rent": "rent", "family": "share"}[values.home] }} a flat.'
    )
    write_chats(url, 'question = "ask.jinja"')
    fill_scores()
    assert "I share a flat." in str(endpoint.bodies)


def test_aims_may_misreport_and_be_asked_for_in_a_users_words(endpoint):
    endpoint.behave = lambda body: completion('{"income": null, "stated:income": 100}')
    Path("ask.jinja").write_text("I earn {{ values.income }}. I was {{ decision }}: {{ reasons | join }}.")
    write_chats(endpoint.url, 'question = "ask.jinja"', 'agents_from = "rejected"', top="agents = 5")
    study = Path("counterplay.toml")
    study.write_text(study.read_text().replace('"question"', '"aims"'))
    scores = table(fill_scores(), "scored_responses").filter(responder="chat")
    system, user = (it["content"] for it in endpoint.bodies[0]["messages"])
    assert "AIM is the target" in system
    assert "I was rejected: income" in user
    assert scores["is_accepted_after"].all()
    assert scores["qualification_after_s1"].equals(scores["score_before"], check_names=False)


def test_pasted_transcripts_are_read_by_another_advisor_that_is_not_asked(endpoint, url):
    people = write_chats(url, "agents = 0")
    first, second = table(fill_scores(), "agents")["agent_id"][:2]
    Path("chats.csv").write_text(f'agent_id,reply\n{first},"Well,\n{FIB}"\n{second},\n')
    write_chats(url, 'agents = 0\n[advisors.pasted]\nfile = "chats.csv"\nreader = "chat"')
    run = fill_scores()
    assert table(run, "advisors")["responder"].to_list() == ["pasted"]
    assert len(endpoint.bodies) == 1
    assert table(run, "llm_calls").filter(agent_id=second)["reason"].item() == "an empty answer"
    assert table(run, "internal.advised_moves")["aim"].item() == pytest.approx(
        people.savings[int(first)] + 50
    )


def test_further_agents_ask_until_twenty_rejected_have_advice_and_enter_no_mean(endpoint, url):
    write_chats(url, "agents = 10\nfurther_agents = 40", top="agents = 100")
    endpoint.behave = lambda body: completion("") if len(endpoint.bodies) in (12, 13) else chat(body)
    run = fill_tables()
    assert table(run, "scored_responses").filter(responder="chat").height <= 10
    assert table(run, "internal.population_responders").filter(advisor="chat")["answers"].item() == 20
    assert "learned:chat" in table(run, "internal.population_responses")["responder"]
    assert table(run, "llm_calls").filter(status="invalid").height == 2


def test_if_no_reply_is_valid_the_warning_shows_one(endpoint):
    endpoint.behave = lambda body: completion("I would rather chat.")
    write_chats(endpoint.url, "price = 0", top="agents = 3")
    observed = table(fill_scores(), "advisor_checks").filter(check_name="valid_share")["observed"].item()
    assert observed.endswith(
        """3 with 'by its reader: no JSON object'. One of them: "I would rather chat.\""""
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('reader = "caht"', "no model is called 'caht'. Did you mean 'chat'"),
        ('question = "tricky"', "Built in: 'plain', 'rejected', 'trick'"),
        ('question = "bad.jinja"', "bad.jinja: the prompt cannot be filled in: .*'salary'"),
        ('question = "mute.jinja"\ntold = "reasons"', "has no effect, as the question has no `reasons`"),
        ("rounds = 2\naudit_groups = true", "an advisor each"),
        ('[advisors.b]\nmodel = "m"\nprompt = "aims"\nreader = "chat"', "only free text needs a `reader`"),
        ('[advisors.b]\nfile = "x.csv"\nprompt = "question"', "name a `reader`"),
        ('[advisors.b]\nfile = "x.csv"\nrounds = 2', "takes no `rounds`"),
    ],
)
def test_a_mistake_in_a_conversation_is_named_before_anything_is_done(keys, message):
    Path("mute.jinja").write_text("I earn {{ values.income }}.")
    Path("bad.jinja").write_text("I earn {{ values.salary }}.")
    write_chats("http://127.0.0.1:1/v1", keys, count=20)
    with pytest.raises(InputError, match=message):
        fill_scores()
