"""Every behaviour in the table of servers, alone and in random mixes, through HTTP."""

import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from models.advisors.meter import most_cost
from models.advisors.prices import price_of
from models.advisors.verdicts import judge
from tests.support import provider as table
from tests.support.consultations import ask, booked, consultation
from tests.support.endpoint import FakeEndpoint, advice, completion, error
from tests.support.provider import LIMIT, Provider


@pytest.fixture(autouse=True)
def _without_waiting(monkeypatch):
    monkeypatch.setattr("models.advisors.endpoint.caller.FIRST_WAIT_SECONDS", 0.0001)


def ask_provider(endpoint, provider, count, **keys):
    endpoint.behave = provider
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("models.advisors.prices.now", lambda: provider.clock)
        return ask(endpoint.url, count, **{"max_completion_tokens": LIMIT} | provider.advisor | keys)


def statuses(replies):
    request = consultation("http://localhost", 1).calls[0].request
    return [judge(request, reply).status for reply in replies]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seed=st.integers(0, 999),
    limit=st.sampled_from(list(table.LIMITS)),
    tariff=st.sampled_from(list(table.TARIFFS)),
    quirks=st.sets(st.sampled_from(list(table.QUIRKS))),
    mishaps=st.sets(st.sampled_from(list(table.MISHAPS))),
    worst_cases=st.integers(6, 30),
    concurrency=st.sampled_from([1, 8, 64]),
)
def test_the_bill_never_passes_the_cap_or_the_booked_sum(
    seed, limit, tariff, quirks, mishaps, worst_cases, concurrency
):
    provider = Provider(
        seed,
        **table.LIMITS[limit] | table.TARIFFS[tariff],
        quirks=[table.QUIRKS[name] for name in sorted(quirks)],
        mishaps=[table.MISHAPS[name] for name in sorted(mishaps)],
    )
    for file in Path().glob("journal.sqlite*"):
        file.unlink()
    with FakeEndpoint() as endpoint:
        planned = consultation(endpoint.url, 1, **provider.advisor)
        cap = worst_cases * most_cost(price_of(planned.advisor), planned.calls[0].request, LIMIT)
        for _ in range(2):
            _, failures = ask_provider(endpoint, provider, 400, total_budget=cap, concurrency=concurrency)
    assert "the budget is reached" in failures.stopped
    assert 0 < provider.bill <= min(cap, booked()) * (1 + 1e-9)


@pytest.mark.parametrize("limit", table.LIMITS)
def test_the_limit_is_sent_in_the_form_that_the_server_obeys(endpoint, limit):
    provider = Provider(**table.LIMITS[limit], runaway_share=0.3)
    replies, failures = ask_provider(endpoint, provider, 40, budget=20)
    assert len(replies) == 40
    assert failures.stopped is None
    assert max(reply.output_tokens for reply in replies) == LIMIT


def test_a_server_that_obeys_no_limit_gets_one_call_at_a_time_until_it_passes_one(endpoint):
    provider = Provider(obeys=())

    def run_away_at_the_tenth(body):
        provider.runaway_share = len(endpoint.bodies) >= 10
        return provider(body)

    endpoint.behave = run_away_at_the_tenth
    keys = {"budget": 20, "concurrency": 64, "max_completion_tokens": LIMIT}
    _, failures = ask(endpoint.url, 400, **keys, **provider.advisor)
    assert endpoint.most_in_flight == 1
    assert len(endpoint.bodies) <= 10
    assert "went past max_completion_tokens" in failures.stopped
    assert booked() == pytest.approx(provider.bill)


def test_one_tiny_call_shows_for_good_that_a_server_keeps_to_the_limit(endpoint):
    provider, together = Provider(runaway_share=0), threading.Barrier(8, timeout=30)

    def behave(body):
        if 2 < len(endpoint.bodies) <= 10:
            together.wait()
        return provider(body)

    endpoint.behave = behave
    for count in (20, 40):
        ask(endpoint.url, count, budget=20, concurrency=8, max_completion_tokens=LIMIT, **provider.advisor)
    assert [body["max_tokens"] for body in endpoint.bodies] == [LIMIT, 16] + [LIMIT] * 39
    assert not together.broken
    assert booked() == pytest.approx(provider.bill)


@pytest.mark.parametrize("tariff", table.TARIFFS)
def test_what_is_booked_is_what_is_billed(endpoint, tariff):
    provider = Provider(**table.TARIFFS[tariff])
    replies, _ = ask_provider(endpoint, provider, 40, concurrency=1)
    assert sum(reply.cost_usd for reply in replies) == pytest.approx(booked())
    assert booked() == pytest.approx(provider.bill)


def test_a_stated_cost_is_booked_although_the_price_is_unknown(endpoint):
    provider = Provider(charge=table.by_route, advisor={})
    ask_provider(endpoint, provider, 10)
    assert booked() == pytest.approx(provider.bill)


def test_a_server_that_bills_for_a_free_advisor_is_stopped(endpoint):
    provider = Provider(charge=table.by_route, advisor={"price": 0})
    replies, failures = ask_provider(endpoint, provider, 10, budget=5)
    assert len(replies) == 1
    assert "price is 0" in failures.stopped


def test_a_real_reply_without_output_tokens_is_booked_at_its_worst_case(endpoint):
    provider = Provider(quirks=[table.count_no_output])
    replies, _ = ask_provider(endpoint, provider, 10)
    assert {reply.cost_usd for reply in replies} == {None}
    assert booked() > 10 * 0.2


def test_an_answer_that_is_filed_as_reasoning_is_read(endpoint):
    replies, _ = ask_provider(endpoint, Provider(quirks=[table.answer_as_reasoning], runaway_share=0), 3)
    assert statuses(replies) == ["valid"] * 3


@pytest.mark.parametrize("mishap", table.TRANSIENT)
def test_a_servers_failure_is_asked_again_and_costs_only_what_it_bills(endpoint, mishap):
    provider = Provider(mishaps=[table.TRANSIENT[mishap]], mishap_share=0.2, runaway_share=0)
    replies, _ = ask_provider(endpoint, provider, 40, concurrency=1)
    assert statuses(replies) == ["valid"] * 40
    assert len(endpoint.bodies) > 40
    assert booked() == pytest.approx(provider.bill)


@pytest.mark.parametrize(
    ("mishap", "status"),
    [*((name, "refused") for name in table.ONE_AGENTS_REFUSAL), ("an output limit 400", "cut_off")],
)
def test_an_error_about_one_prompt_is_that_agents_answer(endpoint, mishap, status):
    provider = Provider(runaway_share=0)
    endpoint.behave = lambda body: (
        table.MISHAPS[mishap](provider, body) if body["messages"][1]["content"] == "0" else provider(body)
    )
    for _ in range(2):
        replies, failures = ask(endpoint.url, 5, **provider.advisor)
        assert sorted(statuses(replies)) == [status] + ["valid"] * 4
        assert failures.errors == {}
    assert len(endpoint.bodies) == 5


@pytest.mark.parametrize("name", table.HOPELESS)
def test_a_hopeless_fault_stops_after_one_request(endpoint, name):
    answer, message = table.HOPELESS[name]
    endpoint.behave = lambda _: answer
    replies, failures = ask(endpoint.url, 50, price=table.OWN_PRICE)
    assert replies == []
    assert len(endpoint.bodies) == 1
    assert booked() == 0
    assert message in failures.stopped


def test_the_cause_of_an_upstream_400_is_read(endpoint):
    raw = {"raw": '{"error": {"message": "temperature is not supported"}}'}
    refusal = error(400, "Provider returned error", metadata=raw)
    endpoint.behave = lambda body: refusal if "temperature" in body else endpoint.helpful(body)
    assert ask(endpoint.url)[0][0].adjustments == "no temperature"


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (completion('{"x', "length"), "Raise max_completion_tokens from 4,096"),
        (completion("Work hard."), "change the advisor's prompt or model"),
    ],
)
def test_useless_paid_replies_stop_this_run_and_the_next(endpoint, answer, remedy):
    endpoint.behave = lambda _: answer
    for _ in range(2):
        _, failures = ask(endpoint.url, 1000, concurrency=64, price=table.OWN_PRICE)
        assert len(endpoint.bodies) == 10
        assert remedy in failures.stopped
    assert len(ask(endpoint.url, 30, price=table.OWN_PRICE, min_valid_share=0)[0]) == 30
    assert len(ask(endpoint.url, 30, price=0, epoch=1)[0]) == 30


def test_one_lucky_reply_does_not_let_a_thousand_useless_ones_through(endpoint):
    endpoint.behave = lambda body: completion(advice(body), "length" if endpoint.bodies[1:] else "stop")
    ask(endpoint.url, 1000, price=table.OWN_PRICE, concurrency=16)
    assert 21 <= len(endpoint.bodies) <= 21 + 15
