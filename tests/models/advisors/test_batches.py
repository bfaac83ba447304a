from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from genai_prices import Usage, calc_price

from models.advisors.budget import Budget
from models.advisors.calls import ServerHabits
from models.advisors.dispatcher import Dispatcher
from models.advisors.meter import likely_input_tokens
from models.advisors.reply_store import habits_subject
from models.progress import Progress
from models.study.advisor import Price
from tests.support.consultations import JOURNAL, MODEL_CACHE, ask, booked, consultation
from tests.support.endpoint import advice, completion, error
from tests.support.provider import LIMIT, Provider
from tests.support.servers import RESET
from warehouse.journal.database import Journal

# In a batch, a call's worst case is $0.50 and the usual reply costs $0.10.
DEAR = {"price": Price(input=0, output=10_000), "max_completion_tokens": 100}


@pytest.fixture
def api(endpoint):
    """The Batch API of a server that has answered before, so that no ordinary call goes first."""
    with closing(Journal(JOURNAL)) as journal:
        for keys in ({}, DEAR):
            request = consultation(endpoint.url, 1, **keys).calls[0].request
            journal.keep_habits(habits_subject(request), ServerHabits(has_answered=True, obeys_limit=True))
    return endpoint.batch_api


def test_a_batch_is_submitted_once_and_collected_by_any_later_run_at_half_price(endpoint, api):
    for batch in (True, True, False):
        replies, failures = ask(endpoint.url, 10, batch=batch, **DEAR)
        assert replies == []
        assert failures.stopped is None
        assert failures.errors == {}
    assert booked() == pytest.approx(5)
    api.end(endpoint.helpful)
    replies, _ = ask(endpoint.url, 10, **DEAR)
    assert [reply.cost_usd for reply in replies] == [0.1] * 10
    assert len(api.submitted) == 10
    assert endpoint.bodies == []
    assert booked() == pytest.approx(1)


def test_results_are_matched_by_id_not_by_order(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    api.end(lambda body: completion(body["messages"][1]["content"]))
    assert [reply.content for reply in ask(endpoint.url, 1)[0]] == ["0"]


@pytest.mark.parametrize(("requests", "size"), [(4, 99_999), (99, 3000)])
def test_batches_stay_within_the_limits(endpoint, api, monkeypatch, requests, size):
    monkeypatch.setattr("models.advisors.endpoint.batches.MOST_REQUESTS", requests)
    monkeypatch.setattr("models.advisors.endpoint.batches.MOST_BYTES", size)
    ask(endpoint.url, 10, batch=True)
    assert len(api.submitted) == 10
    assert len(api.batches) > 1
    assert max(len(api.lines(batch)) for batch in api.batches.values()) <= requests
    assert max(map(len, api.files.values())) <= size


def test_a_batch_is_cut_to_the_budget_and_counts_while_it_is_open(endpoint, api):
    _, failures = ask(endpoint.url, 10, batch=True, total_budget=2.2, **DEAR)
    assert len(api.submitted) == 4
    assert "$0.20 of total_budget $2.20 is left" in failures.stopped
    ask(endpoint.url, 10, total_budget=2.2, **DEAR)
    assert len(api.submitted) == 4
    assert endpoint.bodies == []


@pytest.mark.parametrize("status", ["expired", "cancelled"])
def test_an_unfinished_batch_keeps_what_it_did_and_only_the_rest_is_asked_again(endpoint, api, status):
    ask(endpoint.url, 10, batch=True, **DEAR)
    api.end(
        lambda b: error(500, "oops") if b["messages"][1]["content"] == "2" else endpoint.helpful(b), status, 6
    )
    replies, failures = ask(endpoint.url, 10, batch=True, **DEAR)
    assert len(replies) == 5
    assert len(api.submitted) == 10
    assert booked() == pytest.approx(0.5)
    assert set(failures.errors.values()) == {
        "HTTP 500: oops. The next run asks again",
        f"the batch batch_0 ended as {status}. The next run asks again",
    }
    ask(endpoint.url, 10, batch=True, **DEAR)
    assert [body["messages"][1]["content"] for body in api.submitted[10:]] == list("26789")


def test_a_failed_batch_says_why_and_costs_nothing(endpoint, api):
    ask(endpoint.url, 3, batch=True, **DEAR)
    api.end(None, "failed", 0, errors={"data": [{"message": "The file is invalid."}]})
    _, failures = ask(endpoint.url, 3, **DEAR)
    assert ["The file is invalid" in why for why in failures.errors.values()] == [True] * 3
    assert booked() == 0
    assert endpoint.bodies == []


def picky(body):
    refusals = {"temperature": "Unsupported value", "max_tokens": "Use max_completion_tokens"}
    for name in sorted(refusals.keys() & body.keys()):
        return error(400, refusals[name], param=name)
    return completion(advice(body))


def test_one_ordinary_call_finds_the_refused_parameters_before_a_batch_is_submitted(endpoint):
    endpoint.behave = picky
    ask(endpoint.url, 10, batch=True, **DEAR)
    endpoint.batch_api.end(picky)
    replies, _ = ask(endpoint.url, 10, **DEAR)
    assert [reply.adjustments for reply in replies] == ["no temperature, max_completion_tokens"] * 10
    assert len(endpoint.bodies) == 3
    assert len(endpoint.batch_api.submitted) == 9
    assert booked() == pytest.approx(1.1)


def test_a_parameter_that_a_server_has_come_to_refuse_is_found_again(endpoint, api):
    endpoint.behave = picky
    for _ in range(2):
        ask(endpoint.url, 3, batch=True)
        api.end(picky)
        replies, _ = ask(endpoint.url, 3, batch=True)
    assert len(replies) == 3


def test_no_batch_is_submitted_when_the_first_replies_are_useless(endpoint):
    endpoint.behave = lambda _: completion("", "length")
    assert "max_completion_tokens" in ask(endpoint.url, 100, batch=True, **DEAR)[1].stopped
    assert endpoint.batch_api.batches == {}


@pytest.mark.parametrize(("obeys", "submitted"), [(("max_tokens",), 29), ((), 0)])
def test_under_a_budget_a_batch_goes_only_to_a_server_that_keeps_to_the_limit(endpoint, obeys, submitted):
    endpoint.behave = provider = Provider(obeys=obeys, runaway_share=0)
    _, failures = ask(
        endpoint.url, 30, budget=10, batch=True, max_completion_tokens=LIMIT, **provider.advisor
    )
    assert len(endpoint.batch_api.submitted) == submitted
    assert ("not seen to keep to a token limit" in str(failures.stopped)) == (not submitted)


GROK = {"model": "grok-4.3", "upstream": "https://api.x.ai/v1"}


@pytest.mark.parametrize("keys", [GROK, GROK | DEAR, DEAR | {"batch_discount": 0.2}])
def test_a_batch_discount_need_not_be_half(endpoint, keys):
    usage = Usage(input_tokens=100, output_tokens=20)
    full, batched = (calc_price(usage, GROK["model"], price_context=c) for c in ({}, {"processing": "batch"}))
    assert float(batched.total_price / full.total_price) == pytest.approx(0.8)
    ask(endpoint.url, 2, batch=True, **keys)
    endpoint.batch_api.end(endpoint.helpful)
    cheap, dear = sorted(reply.cost_usd for reply in ask(endpoint.url, 2, **keys)[0])
    assert (cheap / dear, booked()) == pytest.approx((0.8, cheap + dear))


@pytest.mark.parametrize("lateness", ["no id", "no file", "no id or counts"])
def test_a_batch_that_is_completed_before_its_results_appear_stays_open(endpoint, api, lateness):
    ask(endpoint.url, 4, batch=True, **DEAR)
    api.end(endpoint.helpful)
    whole, late = api.batches["batch_0"], {"output_file_id": "late" if lateness == "no file" else None}
    api.batches["batch_0"] = whole | late | ({"request_counts": None} if "counts" in lateness else {})
    replies, failures = ask(endpoint.url, 4, **DEAR)
    assert replies == []
    assert failures.errors == {}
    assert booked() == pytest.approx(2)
    api.batches["batch_0"] = whole
    assert len(ask(endpoint.url, 4, **DEAR)[0]) == 4
    assert endpoint.bodies == []
    assert booked() == pytest.approx(0.4)


def test_results_that_never_appear_are_given_up_and_stay_booked(endpoint, api, monkeypatch):
    ask(endpoint.url, 4, batch=True, **DEAR)
    api.end(endpoint.helpful, output_file_id="deleted")
    monkeypatch.setattr("models.advisors.prices.now", lambda: datetime.now(UTC) + timedelta(days=4))
    assert "no longer on the server" in str(ask(endpoint.url, 4, **DEAR)[1].errors)
    assert booked() == pytest.approx(2)


def test_a_batch_over_the_enqueued_limit_is_split_and_never_asked_at_full_price(endpoint, api):
    api.most_enqueued = 12
    replies, _ = ask(endpoint.url, 40, batch=True, **DEAR)
    for _ in range(10):
        api.end(endpoint.helpful)
        replies, failures = ask(endpoint.url, 40, **DEAR)
        assert failures.errors == {}
        assert failures.stopped is None
    assert len(replies) == 40
    assert endpoint.bodies == []
    assert booked() == pytest.approx(4)
    assert [batch["status"] for batch in api.batches.values()].count("failed") == 1


def test_a_batch_that_is_refused_at_once_for_its_size_is_split_at_once(endpoint, api):
    def refuse_large(answer):
        if len(api.lines(answer.body)) <= 10:
            return answer
        del api.batches[answer.body["id"]]
        return error(400, "Too many tokens.", code="token_limit_exceeded")

    api.on_create = refuse_large
    assert ask(endpoint.url, 40, batch=True, **DEAR)[1].stopped is None
    assert 5 <= len(api.submitted) <= 10
    assert booked() == pytest.approx(len(api.submitted) / 2)


def test_batch_tokens_bounds_what_is_enqueued_at_once(endpoint, api):
    tokens = likely_input_tokens(consultation(endpoint.url, 1).calls[0].request)
    for submitted in (4, 8, 10):
        for _ in range(2):
            ask(endpoint.url, 10, batch=True, batch_tokens=4 * tokens)
        assert len(api.submitted) == submitted
        api.end(endpoint.helpful)


def test_a_servers_failure_in_a_batch_is_paid_for_and_asked_again(endpoint, api):
    ask(endpoint.url, 2, batch=True, **DEAR)
    api.end(lambda _: completion("{", "error"))
    replies, failures = ask(endpoint.url, 2, **DEAR)
    assert replies == []
    assert len(failures.errors) == 2
    assert booked() == pytest.approx(0.2)
    assert len(ask(endpoint.url, 2, **DEAR)[0]) == 2


@pytest.mark.parametrize("loss", [RESET, error(502, "bad gateway")])
def test_a_batch_whose_id_never_arrived_is_found_rather_than_submitted_again(endpoint, api, loss):
    api.on_create = lambda _: loss
    assert ask(endpoint.url, 3, batch=True)[1].stopped
    api.end(endpoint.helpful)
    assert len(ask(endpoint.url, 3, batch=True)[0]) == 3
    assert len(api.batches) == 1


@pytest.mark.parametrize("failure", [RESET, error(400, "no")])
def test_a_batch_that_never_started_is_submitted_again_and_booked_once(endpoint, api, failure):
    api.on_create = lambda _: api.batches.clear() or failure
    ask(endpoint.url, 3, batch=True, **DEAR)
    api.on_create = lambda answer: answer
    ask(endpoint.url, 3, batch=True, **DEAR)
    assert len(api.submitted) == 3
    assert booked() == pytest.approx(1.5)


def test_damaged_results_are_fetched_again_rather_than_paid_for_again(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    api.end(endpoint.helpful)
    whole, api.files["file_1"] = api.files["file_1"], b"<html>"
    assert "could not be read" in ask(endpoint.url, 3)[1].stopped
    api.files["file_1"] = whole
    assert len(ask(endpoint.url, 3)[0]) == 3
    assert endpoint.bodies == []


def test_a_batch_that_the_server_does_not_know_is_given_up_only_by_raising_the_epoch(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    api.batches.clear()
    assert "raise the advisor's `epoch`" in ask(endpoint.url, 3)[1].stopped
    assert endpoint.bodies == []
    assert len(ask(endpoint.url, 3, epoch=1)[0]) == 3


def test_an_advisor_hears_of_its_expired_batch_although_another_collected_it(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    api.end(None, "expired", 0)
    with closing(Journal(JOURNAL)) as journal:
        dispatcher = Dispatcher(journal, Budget(journal), Progress(), MODEL_CACHE)
        dispatcher.consult([consultation(endpoint.url, 1, temperature=1.0)])
        failures = dispatcher.consult([consultation(endpoint.url, 3)])
    assert len(failures.errors) == 3
    assert len(endpoint.bodies) == 1


def test_a_batch_that_another_advisors_key_cannot_see_is_left_alone(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    hidden, api.batches = api.batches, {}
    assert len(ask(endpoint.url, 1, epoch=1)[0]) == 1
    api.batches = hidden
    api.end(endpoint.helpful)
    assert len(ask(endpoint.url, 3)[0]) == 3
    assert len(endpoint.bodies) == 1


@pytest.mark.parametrize(("last", "submitted"), [("processed", 3), ("error", 0)])
def test_a_batch_waits_for_its_file(endpoint, api, last, submitted):
    api.file_statuses = ["pending", "running", last]
    _, failures = ask(endpoint.url, 3, batch=True)
    assert len(api.submitted) == submitted
    assert ("left the batch's file as 'error'" in (failures.stopped or "")) == (not submitted)
