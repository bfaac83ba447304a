"""What readers and rounds are forecast to cost, and that nothing of them is paid for twice."""

import json
import re

import polars as pl
import pytest

from counterplay.cli.dry_run import dry_run_of
from dagster_project.pipeline.advice_step import Advisors
from dagster_project.pipeline.steps import ADVICE, upstream
from models.errors import RunError
from tests.support.chats import (
    RAISE,
    agents_of,
    by_hand,
    chat,
    is_for_reader,
    write_chats,
)
from tests.support.endpoint import completion, error
from tests.support.runs import fill_scores, opened, table

PRICED = "rounds = 3\nprice = { input = 1, output = 1 }\nmax_completion_tokens = 100"


def test_an_edit_to_the_reader_is_named_before_it_is_paid_for(url):
    reader = f'reader = "b"\n[advisors.b]\nmodel = "r"\nbase_url = "{url}"\nagents = 0\nmax_completion_tokens'
    write_chats(url, f"{reader} = 500", top="agents = 3")
    fill_scores()
    write_chats(url, f"{reader} = 600", top="agents = 3")
    with opened() as run:
        assert re.search(
            "the reader of chat has 3 stored replies.* from 500 to 600",
            " ".join(dry_run_of(run).text.split()),
        )


def test_the_dry_run_counts_once_what_two_advisors_share(endpoint, url):
    twin = f'[advisors.b]\nmodel = "m"\nbase_url = "{url}"\nprompt = "aims"\n'
    write_chats(url, f"agents = 0\n{twin}{twin.replace('.b]', '.c]')}", top="agents = 3")
    with opened() as run:
        run.runner.run_all(upstream(ADVICE))
        assert dry_run_of(run).calls == 3


def test_the_dry_run_gives_the_most_that_readers_and_rounds_can_cost(endpoint, url):
    def lengthy(body):
        answer = chat(body) if is_for_reader(body) else completion(RAISE + "é" * 7900)
        answer.body["usage"] = {
            "prompt_tokens": len(json.dumps(body, ensure_ascii=False).encode()),
            "completion_tokens": 100,
        }
        return answer

    endpoint.behave = lengthy
    write_chats(url, PRICED, "policy.rules.nobody = 'income < 0'", top="agents = 4")
    with opened() as run:
        run.runner.run_all(upstream(ADVICE))
        expected = dry_run_of(run)
    spent = fill_scores().advisors.budget.spent
    assert "the reader of chat" in expected.text
    assert len(endpoint.bodies) == expected.calls == 4 * 3 * 2
    assert 0.9 * expected.most_usd < spent <= expected.most_usd


def test_a_run_that_the_budget_stops_goes_on_where_it_was(endpoint, url):
    people = write_chats(url, PRICED, top="agents = 10")
    endpoint.behave = lambda body: (
        completion("", "length", tokens=(1, 16)) if body["max_tokens"] == 16 else chat(body)
    )
    stopped = table(fill_scores(options={"budget": 0.006}), "advisors")
    assert stopped["advisor_status"].item() == "incomplete"
    assert "the budget is reached" in stopped["reason"].item()
    run = fill_scores()
    asked = [json.dumps(it["messages"]) for it in endpoint.bodies if it["max_tokens"] != 16]
    assert (
        len(asked)
        == len(set(asked))
        == 2 * sum(it.asked.sum() for it in by_hand(agents_of(run.store.path, people)))
    )


@pytest.mark.system
def test_wherever_a_three_round_run_is_cut_short_the_next_asks_only_for_the_rest(endpoint, url):
    write_chats(url, keys='agents_from = "rejected"', top="agents = 3")
    with opened() as run:
        run.runner.run_all(upstream(ADVICE))
        run.advisors.ask()
        whole = len(endpoint.bodies)
        for kept in range(whole):
            newest = "select rowid from replies order by rowid limit -1 offset ?"
            run.journal.connection.execute(f"delete from replies where rowid in ({newest})", [kept])
            endpoint.bodies.clear()
            Advisors(run.plan, run.store, run.journal, run.progress).ask()
            assert len(endpoint.bodies) == whole - kept
    assert whole > 3 * 2 * 2


def test_a_call_that_fails_holds_up_no_other_conversation_and_is_not_sent_again(endpoint, url):
    write_chats(url, "rounds = 2\nconcurrency = 1", top="agents = 10")
    endpoint.behave = lambda body: error(400, "no") if body in endpoint.bodies[2:3] else chat(body)
    calls = table(fill_scores(), "llm_calls")
    assert endpoint.bodies.count(endpoint.bodies[2]) == 1
    assert calls.filter(pl.col("status") != "valid")["status", "round"].rows() == [("failed", 1)]
    assert calls["round"].max() == 2


def test_batches_carry_readers_and_rounds_a_wave_at_a_time(endpoint, url):
    people = write_chats(url, "rounds = 2", top="agents = 10")
    for _ in range(5):
        run = fill_scores(options={"batch": True})
        if (status := table(run, "advisors")["advisor_status"].item()) != "pending":
            break
        endpoint.batch_api.end(chat)
    assert status == "complete"
    assert len(endpoint.bodies) == 1  # the rest went in batches
    *_, last = by_hand(agents_of(run.store.path, people), 2)
    assert (
        table(run, "scored_responses").filter(responder="chat")["is_accepted_after"].sum() == last.is_in.sum()
    )


def test_a_replay_asks_nobody_and_fails_if_a_reply_is_missing(endpoint, url):
    write_chats(url, "rounds = 2", top="agents = 10")
    scores, asked = table(fill_scores(), "scored_responses"), len(endpoint.bodies)
    assert table(fill_scores(options={"replay": True}), "scored_responses").equals(scores)
    write_chats(url, "rounds = 3", top="agents = 10")
    with pytest.raises(RunError, match=r"lacks replies: \d+ of chat in s"):
        fill_scores(options={"replay": True})
    assert len(endpoint.bodies) == asked
