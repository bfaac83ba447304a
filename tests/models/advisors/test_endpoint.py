"""The real openai client against a loopback server."""

import itertools
import random
import threading
import time

import pytest

from tests.support.consultations import ask
from tests.support.endpoint import completion, error
from tests.support.servers import RESET, Answer, dead_address

KEY = "sk-test-0123456789"


def test_a_request_carries_a_strict_schema_and_needs_no_key(endpoint):
    [reply], _ = ask(endpoint.url)
    assert reply.served_model == "served-1"
    assert reply.input_tokens == 100
    assert reply.output_tokens == 20
    [body] = endpoint.bodies
    assert body["model"] == "m"
    assert body["temperature"] == 0
    asked = body["response_format"]["json_schema"]
    assert asked["strict"]
    assert asked["schema"]["required"] == ["x"]
    assert asked["schema"]["properties"]["x"]["additionalProperties"] is False


def test_requests_run_at_the_concurrency_asked_for(endpoint):
    together = threading.Barrier(8, timeout=30)
    endpoint.behave = lambda body: (endpoint.bodies[1:] and together.wait(), endpoint.helpful(body))[1]
    replies, _ = ask(endpoint.url, 25, concurrency=8)
    assert len(replies) == 25
    assert endpoint.most_in_flight == 8


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "slow down"),
        error(500, "oops"),
        RESET,
        Answer("<html>gateway</html>"),
        Answer("{", headers={"content-type": "application/json"}),
        Answer({"choices": []}),
    ],
)
def test_a_passing_fault_is_retried(endpoint, fault):
    endpoint.behave = lambda body: fault if len(endpoint.bodies) == 1 else endpoint.helpful(body)
    replies, failures = ask(endpoint.url)
    assert len(replies) == 1
    assert len(endpoint.bodies) == 2
    assert failures.errors == {}


def test_a_dead_server_is_named():
    url = dead_address()
    _, failures = ask(url, 50)
    assert f"cannot connect to {url}" in failures.stopped
    assert len(failures.errors) == 1


def test_one_rejected_request_does_not_stop_the_others(endpoint):
    endpoint.behave = lambda body: (
        error(400, "too long") if body["messages"][1]["content"] == "0" else endpoint.helpful(body)
    )
    replies, failures = ask(endpoint.url, 5)
    assert len(replies) == 4
    assert list(failures.errors.values()) == ["HTTP 400: too long"]
    assert failures.stopped is None


def test_refused_parameters_are_given_up_once_and_recorded(endpoint):
    def picky(body):
        if "temperature" in body:
            return error(400, "Unsupported value", param="temperature")
        if body["response_format"]["type"] == "json_schema":
            return error(400, "json_schema is not supported")
        return endpoint.helpful(body)

    endpoint.behave = picky
    replies, _ = ask(endpoint.url, 20)
    assert len(endpoint.bodies) == 22
    assert [reply.adjustments for reply in replies] == ["no temperature, JSON mode"] * 20


def test_a_sparse_completion_is_kept(endpoint):
    endpoint.behave = lambda _: Answer({"choices": [{"message": {"content": "\ud83d"}}], "usage": None})
    [reply], _ = ask(endpoint.url)
    assert reply.content == "?"
    assert reply.input_tokens is None
    assert reply.finish_reason is None


def test_openais_credentials_reach_no_other_server(endpoint, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")
    ask(endpoint.url)
    assert KEY not in str(endpoint.headers[0])


def test_the_key_goes_where_it_is_meant_to(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(endpoint.url, api_key_env="OPENAI_API_KEY", epoch=1)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    ask(None)
    assert [headers["authorization"] for headers in endpoint.headers] == [f"Bearer {KEY}"] * 2


def test_a_missing_key_is_named_before_anything_is_sent(endpoint):
    _, failures = ask(endpoint.url, api_key_env="NO_SUCH_VARIABLE")
    assert "is not set" in failures.stopped
    assert endpoint.bodies == []


@pytest.mark.parametrize("echo", [error(401, f"bad key {KEY}"), completion(f"your key is {KEY}")])
def test_an_echoed_key_is_removed(endpoint, monkeypatch, echo):
    monkeypatch.setenv("MY_KEY", KEY)
    endpoint.behave = lambda _: echo
    outcome = repr(ask(endpoint.url, api_key_env="MY_KEY"))
    assert "[key]" in outcome
    assert KEY not in outcome


def test_a_loopback_request_takes_no_proxy(endpoint, monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.setenv("HTTP_PROXY", dead_address())
    assert len(ask(endpoint.url)[0]) == 1


def test_a_parameter_that_an_error_names_by_chance_is_kept_for_the_others(endpoint):
    def fussy(body):
        is_first = body["messages"][1]["content"] == "0"
        return error(400, "cannot advise on body temperature") if is_first else endpoint.helpful(body)

    endpoint.behave = fussy
    replies, _ = ask(endpoint.url, 3)
    assert [reply.adjustments for reply in replies] == [None, None]


def test_an_older_server_gets_the_token_limit_under_its_older_name(endpoint):
    refusal = error(400, "unknown field max_completion_tokens")
    endpoint.behave = lambda body: refusal if "max_completion_tokens" in body else endpoint.helpful(body)
    ask(endpoint.url, max_completion_tokens=77)
    assert endpoint.bodies[-1]["max_tokens"] == 77


def test_an_experiments_fields_are_sent_and_never_given_up(endpoint):
    endpoint.behave = lambda _: error(400, "reasoning_effort is not supported")
    _, failures = ask(endpoint.url, 50, reasoning_effort="low", temperature=0.7, extra={"seed": 3})
    sent = {(body["reasoning_effort"], body["temperature"], body["seed"]) for body in endpoint.bodies}
    assert sent == {("low", 0.7, 3)}
    assert len(endpoint.bodies) == 10
    assert "reasoning_effort is not supported" in failures.stopped


def test_retries_are_bounded(endpoint, monkeypatch):
    monkeypatch.setattr("models.advisors.endpoint.caller.FIRST_WAIT_SECONDS", 0.0001)
    endpoint.behave = lambda _: error(503, "down")
    _, failures = ask(endpoint.url, 50)
    assert len(endpoint.bodies) == 2 * 10
    assert failures.stopped == "HTTP 503: down"


def test_a_time_out_is_tried_three_times(endpoint):
    given_up = threading.Event()
    endpoint.behave = lambda body: given_up.wait(60) and endpoint.helpful(body)
    _, failures = ask(endpoint.url, timeout=1)  # long enough for a busy machine to send the request
    given_up.set()
    [reason] = failures.errors.values()
    assert len(endpoint.bodies) == 3
    assert "`timeout`" in reason


def arrivals(endpoint, behave):
    times = []
    endpoint.behave = lambda body: times.append(time.monotonic()) or behave(body)
    return times


@pytest.mark.parametrize("header", [{"retry-after": "0.6"}, {"retry-after-ms": "600"}])
def test_retry_after_is_honoured(endpoint, header):
    times = arrivals(endpoint, lambda body: endpoint.helpful(body) if times[1:] else error(429, "", header))
    ask(endpoint.url)
    assert times[1] - times[0] >= 0.6


def test_a_wait_of_hours_stops_the_run_instead(endpoint):
    endpoint.behave = lambda _: error(429, "daily limit", {"retry-after": "7200"})
    assert "asks for a wait of 7,200 s" in ask(endpoint.url)[1].stopped


@pytest.mark.parametrize("limit", [{"requests_per_minute": 1200}, {"tokens_per_minute": 120 * 1200}])
def test_limits_a_minute_are_kept(endpoint, limit):
    times = arrivals(endpoint, endpoint.helpful)  # a call takes 120 tokens, so both allow 20 a second
    ask(endpoint.url, 13, **limit)
    assert times[-1] - times[0] >= 0.5


def test_concurrency_backs_off_on_429_and_recovers(endpoint):
    """Each wave is held until it is whole, so the crowds are the client's choice and not the machine's."""
    numbers, crowds = itertools.count(), []

    def note_the_crowd():
        time.sleep(0.2)  # for any request too many
        crowds.append(endpoint.in_flight)

    waves = {range(1, 17): 16, range(17, 25): 8, range(100, 116): 16}
    barriers = {wave: threading.Barrier(size, note_the_crowd, timeout=30) for wave, size in waves.items()}

    def crowded_at_first(body):
        number = next(numbers)
        for wave, barrier in barriers.items():
            if number in wave:
                barrier.wait()
        return error(429, "too many") if 1 <= number < 17 else endpoint.helpful(body)

    endpoint.behave = crowded_at_first
    replies, _ = ask(endpoint.url, 150, concurrency=16)
    assert len(replies) == 150
    assert crowds == [16, 8, 16]


@pytest.mark.parametrize(("fault", "count"), [(error(500, "oops"), 1), (error(400, "too long"), 12)])
def test_calls_that_always_fail_do_not_block_those_behind_them(endpoint, monkeypatch, fault, count):
    monkeypatch.setattr("models.advisors.endpoint.caller.FIRST_WAIT_SECONDS", 0.0001)
    random.seed(0)
    endpoint.behave = lambda b: fault if int(b["messages"][1]["content"]) < count else endpoint.helpful(b)
    assert len(ask(endpoint.url, 100, concurrency=1)[0]) == 100 - count
