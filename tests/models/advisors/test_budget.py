"""Prices and caps. A reply of the fake endpoint takes 100 input and 20 output tokens unless a test says."""

import pytest
from genai_prices import Usage, calc_price

from models.advisors.calls import Reply
from models.advisors.prices import cost, dollars, price_of
from models.study.advisor import Advisor, Price
from tests.support.consultations import ask, booked
from tests.support.endpoint import advice, completion, error
from tests.support.servers import Answer

# Input is free, so a call's worst case is $1 and the usual reply costs $0.20.
DEAR = {"price": Price(input=0, output=10_000), "max_completion_tokens": 100}


def test_cost_by_hand():
    reply = Reply("", input_tokens=1000, cached_tokens=600, cache_write_tokens=100, output_tokens=50)
    assert cost(Price(input=2, output=10, cached_input=0.5, cache_write=3), reply) == 1700 / 1e6
    assert cost(Price(input=2, output=10), reply) == 2500 / 1e6
    assert cost(None, reply) is cost(Price(input=2, output=10), Reply("")) is None


def test_a_listed_models_cost_is_the_librarys():
    listed = calc_price(Usage(input_tokens=900, cache_read_tokens=300, output_tokens=70), "gpt-5").total_price
    reply = Reply("", input_tokens=900, cached_tokens=300, output_tokens=70)
    assert cost(price_of(Advisor(model="gpt-5")), reply) == pytest.approx(float(listed))


@pytest.mark.parametrize(
    "keys",
    [
        {"model": "no-such-model"},
        {"model": "gpt-5", "extra": {"service_tier": "platinum"}},
        {"model": "gpt-oss-120b", "base_url": "http://localhost/v1"},
        {"model": "qwen3-32b", "base_url": "http://localhost/v1"},
    ],
)
def test_a_price_is_not_guessed(keys):
    assert price_of(Advisor(**keys)) is None


@pytest.mark.parametrize("tier", ["flex", "priority"])
def test_a_tier_that_is_asked_for_has_the_librarys_price(tier):
    listed = calc_price(Usage(output_tokens=1000), "gpt-5", price_context={"service_tier": tier}).total_price
    assert price_of(Advisor(model="gpt-5", extra={"service_tier": tier})).output == float(listed * 1000) != 10


def test_small_amounts_keep_their_digits():
    assert list(map(dollars, (0, 0.05, 0.00123, 1234.5))) == ["$0.00", "$0.05", "$0.00123", "$1,234.50"]


def test_a_run_stops_where_the_next_worst_case_would_not_fit_and_the_next_goes_on(endpoint):
    replies, failures = ask(endpoint.url, 30, budget=3.1, **DEAR)
    assert len(replies) == 11
    assert len(endpoint.bodies) == 11
    assert failures.errors == {}
    assert "$0.90 of --budget $3.10 is left, and the next call could cost $1.00" in failures.stopped
    replies, failures = ask(endpoint.url, 30, budget=100, **DEAR)
    assert len(replies) == 30
    assert len(endpoint.bodies) == 30
    assert failures.stopped is None
    assert booked() == pytest.approx(6)


def test_total_budget_counts_earlier_runs(endpoint):
    ask(endpoint.url, 10, **DEAR)
    replies, failures = ask(endpoint.url, 30, budget=50, total_budget=3.1, **DEAR)
    assert len(replies) == 11
    assert "of total_budget $3.10" in failures.stopped


def test_a_reply_without_a_token_count_is_booked_at_its_worst_case(endpoint):
    endpoint.behave = lambda body: Answer({"choices": [{"message": {"content": advice(body)}}]})
    replies, _ = ask(endpoint.url, 30, budget=3.1, **DEAR)
    assert [reply.cost_usd for reply in replies] == [None] * 3


def test_reasoning_tokens_that_only_the_total_shows_are_paid_for(endpoint):
    answer = completion("{}")
    answer.body["usage"]["total_tokens"] = 170
    endpoint.behave = lambda _: answer
    assert ask(endpoint.url, **DEAR)[0][0].cost_usd == pytest.approx(0.7)


def test_a_server_that_ignores_the_token_limit_is_not_asked_again(endpoint):
    endpoint.behave = lambda body: completion(advice(body), tokens=(100, 150))
    replies, failures = ask(endpoint.url, 30, budget=50, **DEAR)
    assert len(replies) == 1
    assert "went past max_completion_tokens" in failures.stopped


def test_the_token_limit_is_given_up_only_without_a_budget(endpoint):
    def no_limits(body):
        limits = body.keys() & {"max_tokens", "max_completion_tokens"}
        return error(400, f"unsupported: {limits}") if limits else endpoint.helpful(body)

    endpoint.behave = no_limits
    assert ask(endpoint.url, budget=50, **DEAR)[0] == []
    assert ask(endpoint.url, **DEAR)[0][0].adjustments == "max_completion_tokens, max_tokens, no token limit"


def test_a_free_advisor_runs_under_a_budget_of_nothing(endpoint):
    assert len(ask(endpoint.url, 5, budget=0, price=0)[0]) == 5


def test_a_count_of_zero_tokens_is_no_count(endpoint):
    endpoint.behave = lambda body: completion(advice(body), tokens=(0, 0))
    assert len(ask(endpoint.url, 30, budget=3.1, **DEAR)[0]) == 3
