"""The real openai client against a loopback server."""

import time

import pytest

from models.advisors.advice import response_format
from models.advisors.calls import Request
from models.advisors.endpoint.asking import ask_endpoint
from models.study.advisor import Advisor
from tests.support.endpoint import completion, error
from tests.support.servers import RESET, Answer, dead_address

KEY = "sk-test-0123456789"


def ask(url, count=1, **keys):
    advisor = Advisor(model="m", base_url=url, **keys)
    parameters = {"temperature": 0.0, "response_format": response_format(["x"])}
    system = '{"x": {"Direction": DIRECTION}}'
    requests = [Request(advisor.endpoint, "m", system, str(n), parameters, 1, ("x",)) for n in range(count)]
    replies = []
    shortfall = ask_endpoint(advisor, requests, lambda _, reply: replies.append(reply))
    return replies, shortfall


def test_a_request_carries_a_strict_schema_and_needs_no_key(endpoint):
    [reply], _ = ask(endpoint.url)
    assert (reply.served_model, reply.input_tokens, reply.output_tokens) == ("served-1", 100, 20)
    [body] = endpoint.bodies
    assert (body["model"], body["temperature"]) == ("m", 0)
    asked = body["response_format"]["json_schema"]
    assert (asked["strict"], asked["schema"]["required"]) == (True, ["x"])
    assert asked["schema"]["properties"]["x"]["additionalProperties"] is False


def test_requests_run_at_the_concurrency_asked_for(endpoint):
    endpoint.behave = lambda body: time.sleep(0.1) or endpoint.helpful(body)
    replies, _ = ask(endpoint.url, 25, concurrency=8)
    assert (len(replies), endpoint.most_in_flight) == (25, 8)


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
    replies, shortfall = ask(endpoint.url)
    assert (len(replies), len(endpoint.bodies), shortfall.errors) == (1, 2, {})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (error(401, "Incorrect API key"), "refused the key"),
        (error(404, "no", code="model_not_found"), "no such model"),
        (error(400, "model 'm' not found"), "no such model"),
        (error(429, "pay up", code="insufficient_quota"), "quota is used up"),
        (error(429, "pay up", code="project_spend_limit_exceeded"), "quota is used up"),
        (Answer("", 307, {"location": "/elsewhere"}), "base URL is wrong"),
    ],
)
def test_a_hopeless_fault_stops_after_one_request(endpoint, answer, message):
    endpoint.behave = lambda _: answer
    replies, shortfall = ask(endpoint.url, 50)
    assert (replies, len(endpoint.bodies)) == ([], 1)
    assert message in shortfall.stopped


def test_a_dead_server_is_named():
    url = dead_address()
    _, shortfall = ask(url, 50)
    assert f"cannot connect to {url}" in shortfall.stopped
    assert len(shortfall.errors) == 1


def test_one_rejected_request_does_not_stop_the_others(endpoint):
    endpoint.behave = lambda body: (
        error(400, "too long") if body["messages"][1]["content"] == "0" else endpoint.helpful(body)
    )
    replies, shortfall = ask(endpoint.url, 5)
    assert (len(replies), list(shortfall.errors.values()), shortfall.stopped) == (
        4,
        ["HTTP 400: too long"],
        None,
    )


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
    assert (reply.content, reply.input_tokens, reply.finish_reason) == ("?", None, None)


def test_openais_credentials_reach_no_other_server(endpoint, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")
    ask(endpoint.url)
    assert KEY not in str(endpoint.headers[0])


def test_the_key_goes_where_it_is_meant_to(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(endpoint.url, api_key_env="OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    ask(None)
    assert [headers["authorization"] for headers in endpoint.headers] == [f"Bearer {KEY}"] * 2


def test_a_missing_key_is_named_before_anything_is_sent(endpoint):
    _, shortfall = ask(endpoint.url, api_key_env="NO_SUCH_VARIABLE")
    assert ("is not set" in shortfall.stopped, endpoint.bodies) == (True, [])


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
