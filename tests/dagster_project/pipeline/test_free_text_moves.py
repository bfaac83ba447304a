"""What the words of an answer move, within a round and from one to the next."""

import re
from pathlib import Path

import polars as pl
import pytest

from tests.support.chats import is_for_reader, move, reading, write_chats
from tests.support.endpoint import completion
from tests.support.loans import loans, write_loans
from tests.support.runs import fill_scores, table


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
