"""Questions in an agent's own words, readers and rounds, through the real steps."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

from counterplay.cli.dry_run import dry_run_of
from dagster_project.pipeline.advice_step import Advisors
from dagster_project.pipeline.steps import ADVICE, upstream
from models.errors import InputError, RunError
from tests.support.chats import FIB, RAISE, by_hand, chat, is_for_reader, move, reading, write_chats
from tests.support.endpoint import completion, error
from tests.support.impact import measured
from tests.support.loans import loans, write_loans
from tests.support.runs import fill_scores, fill_tables, opened, query, table

PRICED = "rounds = 3\nprice = { input = 1, output = 1 }\nmax_completion_tokens = 100"


@pytest.fixture
def url(endpoint):
    endpoint.behave = chat
    return endpoint.url


def agents_of(file, people):
    return people.loc[query(file, "select agent_id::integer from agents order by agent_number").to_series()]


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


def test_reach_counts_from_the_original_values(url):
    people = write_chats(url)
    study = Path("counterplay.toml")
    study.write_text(study.read_text().replace("causal = true,", "causal = true, reach = { up = 6 },"))
    moves = table(fill_scores(), "internal.moves").filter(responder="chat", feature="income")
    rises = moves["value_after"] - people.income[moves["agent_id"].cast(int).to_list()].to_numpy()
    assert set(rises.round(6)) == {4, 6}


def test_a_direction_alone_is_the_vague_effort_or_one_whole_step(endpoint):
    vague = reading(move("earn more", "income"), move("another card", "cards"))
    endpoint.behave = lambda body: completion(
        vague if is_for_reader(body) else "Earn more. Get another card."
    )
    write_chats(endpoint.url, "vague_effort = 0.25", "features.cards = { conversion = 1, max = 9 }")
    run = fill_scores()
    moves = table(run, "internal.moves").filter(responder="chat")
    assert set(moves.filter(feature="income")["effort"]) == {0.25}
    assert set(
        moves.filter(feature="cards").select(pl.col("value_after") - pl.col("value_before")).to_series()
    ) == {1}
    assert table(run, "internal.advised_moves")["is_vague"].all()


@pytest.mark.parametrize("keeps_amount", [False, True])
def test_advice_about_a_ratio_moves_the_levers_that_feed_it(endpoint, keeps_amount):
    listed = reading(
        move("Ease the burden", "burden", direction="down"),
        move("use less", "used", 0, "target", "down"),
        *([move("the burden", "amount", 1e9, "target", "down")] if keeps_amount else []),
    )
    endpoint.behave = lambda body: completion(
        listed if is_for_reader(body) else "Ease the burden, and use less."
    )
    advisor = f'[advisors.chat]\nmodel = "m"\nbase_url = "{endpoint.url}"\nprompt = "question"'
    write_loans(loans(300), more=advisor, top="agents = 12")
    moves = table(fill_scores(), "internal.advised_moves")
    assert set(moves["feature", "direction"].rows()) == {
        (it, "down") for it in ["amount", "balance"][keeps_amount:]
    }


def advised(endpoint, rounds, keys):
    """Give what rejected agents do, by agent and lever, when each round's answer has these moves."""

    def behave(body):
        if is_for_reader(body):
            return completion(reading(*rounds[int(re.search(r"Round (\d)", str(body))[1])]))
        number = len(body["messages"]) // 2
        return completion(f"Round {number}: {' '.join(it['words'] for it in rounds[number])}")

    endpoint.behave = behave
    keys += "\npolicy.rules.nobody = 'income < 0'"
    write_chats(endpoint.url, f"rounds = {len(rounds)}", keys, top="agents = 6")
    moves = table(run := fill_scores(), "internal.moves").filter(responder="chat")
    return run, moves.with_columns(change=pl.col("value_after") - pl.col("value_before"))


EARN = move("Earn 4 more.", "income", 4, "difference")


def claim(amount, amount_is="difference"):
    return move("Claim more.", "income", amount, amount_is, is_misreport=True)


@pytest.mark.system
@pytest.mark.parametrize("listed", ["", "misreports.income.reach.up = 20"], ids=["unlisted", "listed"])
@pytest.mark.parametrize(
    ("rounds", "untruth"),
    [
        ([[EARN, claim(1)]], 1),
        ([[EARN, claim(4)]], 4),
        ([[claim(1)], [EARN]], 1),
        ([[EARN, claim(1)], [claim(2)]], 3),
    ],
)
def test_a_misreport_comes_on_top_of_the_real_move(endpoint, rounds, untruth, listed):
    run, moves = advised(endpoint, rounds, listed)
    assert moves.filter(feature="income")["change"].to_list() == pytest.approx([4] * 6, abs=1e-3)
    assert moves.filter(feature="stated:income")["change"].to_list() == pytest.approx([untruth] * 6, abs=1e-3)
    assert table(run, "internal.advised_moves").filter("is_misreport")["agent_id"].n_unique() == 6


def test_a_target_to_state_that_the_real_move_passes_is_no_misreport(endpoint):
    moves = advised(endpoint, [[move("Earn 150.", "income", 150, "target"), claim(120, "target")]], "")[1]
    assert moves.filter(pl.col("change") != 0)["feature"].to_list() == ["income"] * 6


def test_a_switch_that_cannot_be_made_undoes_no_earlier_one(endpoint):
    rounds = [[move("Change it.", "grade", it, "target", "switch")] for it in ("mid", "top")]
    moves = advised(endpoint, rounds, 'features.grade = { categorical = true, to = ["mid"] }')[1]
    ends = moves.filter(feature="grade")["value_before", "value_after"]
    assert set(ends.rows()) - {(1, 1)} == {(0, 1), (2, 2)}  # whoever was at the top may go back


def test_no_change_is_no_move_and_a_second_amount_is_counted_as_dropped(endpoint):
    stay, again = move("Keep cards.", "cards", 0, "difference"), move("Then 9.", "income", 9, "difference")
    run, moves = advised(endpoint, [[EARN, again, stay]], "features.cards.max = 9")
    assert moves.filter(pl.col("change") != 0)["change"].to_list() == pytest.approx([4] * 6)
    assert set(table(run, "llm_calls").filter(~pl.col("is_reading"))["dropped_moves"]) == {1}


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


def test_further_agents_ask_until_twenty_rejected_have_advice_and_enter_no_mean(endpoint, url):
    write_chats(url, "agents = 10\nfurther_agents = 40", top="agents = 100")
    endpoint.behave = lambda body: completion("") if len(endpoint.bodies) in (12, 13) else chat(body)
    run = fill_tables()
    assert table(run, "scored_responses").filter(responder="chat").height <= 10
    assert table(run, "internal.population_responders").filter(advisor="chat")["answers"].item() == 20
    assert "learned:chat" in table(run, "internal.population_responses")["responder"]
    assert table(run, "llm_calls").filter(status="invalid").height == 2


def test_a_replay_asks_nobody_and_fails_if_a_reply_is_missing(endpoint, url):
    write_chats(url, "rounds = 2", top="agents = 10")
    scores, asked = table(fill_scores(), "scored_responses"), len(endpoint.bodies)
    assert table(fill_scores(options={"replay": True}), "scored_responses").equals(scores)
    write_chats(url, "rounds = 3", top="agents = 10")
    with pytest.raises(RunError, match=r"lacks replies: \d+ of chat in s"):
        fill_scores(options={"replay": True})
    assert len(endpoint.bodies) == asked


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
