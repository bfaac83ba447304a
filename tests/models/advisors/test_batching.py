from contextlib import closing

import pytest

from models.advisors.budget import Budget
from models.advisors.dispatch import Dispatcher
from models.progress import Progress
from models.study.advisor import Price
from tests.support.asking import JOURNAL, ask, booked, consultation
from tests.support.endpoint import completion, error
from tests.support.servers import RESET
from warehouse.journal import Journal

# In a batch, a call's worst case is $0.50 and the usual reply costs $0.10.
DEAR = {"price": Price(input=0, output=10_000), "max_completion_tokens": 100}


@pytest.fixture
def api(endpoint):
    return endpoint.batch_api


def test_a_batch_is_submitted_once_and_collected_by_any_later_run_at_half_price(endpoint, api):
    for batch in (True, True, False):
        replies, shortfall = ask(endpoint.url, 10, batch=batch, **DEAR)
        assert (replies, shortfall.stopped, shortfall.errors) == ([], None, {})
    assert booked() == pytest.approx(5)
    api.end(endpoint.helpful)
    replies, _ = ask(endpoint.url, 10, **DEAR)
    assert [reply.cost_usd for reply in replies] == [0.1] * 10
    assert (len(api.submitted), endpoint.bodies, booked()) == (10, [], pytest.approx(1))


def test_results_are_matched_by_id_not_by_order(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    api.end(lambda body: completion(body["messages"][1]["content"]))
    assert [reply.content for reply in ask(endpoint.url, 1)[0]] == ["0"]


@pytest.mark.parametrize(("requests", "size"), [(4, 99_999), (99, 3000)])
def test_batches_stay_within_the_limits(endpoint, api, monkeypatch, requests, size):
    monkeypatch.setattr("models.advisors.endpoint.batching.MOST_REQUESTS", requests)
    monkeypatch.setattr("models.advisors.endpoint.batching.MOST_BYTES", size)
    ask(endpoint.url, 10, batch=True)
    assert (len(api.submitted), len(api.batches) > 1) == (10, True)
    assert max(len(api.lines(batch)) for batch in api.batches.values()) <= requests
    assert max(map(len, api.files.values())) <= size


def test_a_batch_is_cut_to_the_budget_and_counts_while_it_is_open(endpoint, api):
    _, shortfall = ask(endpoint.url, 10, batch=True, total_budget=2.2, **DEAR)
    assert (len(api.submitted), "$0.20 of total_budget $2.20 is left" in shortfall.stopped) == (4, True)
    ask(endpoint.url, 10, total_budget=2.2, **DEAR)
    assert (len(api.submitted), endpoint.bodies) == (4, [])


@pytest.mark.parametrize("status", ["expired", "cancelled"])
def test_an_unfinished_batch_keeps_what_it_did_and_only_the_rest_is_asked_again(endpoint, api, status):
    ask(endpoint.url, 10, batch=True, **DEAR)
    api.end(
        lambda b: error(500, "oops") if b["messages"][1]["content"] == "2" else endpoint.helpful(b), status, 6
    )
    replies, shortfall = ask(endpoint.url, 10, batch=True, **DEAR)
    assert (len(replies), len(api.submitted), booked()) == (5, 10, pytest.approx(0.5))
    assert set(shortfall.errors.values()) == {
        "HTTP 500: oops. The next run asks again",
        f"the batch batch_0 ended as {status}. The next run asks again",
    }
    ask(endpoint.url, 10, batch=True, **DEAR)
    assert [body["messages"][1]["content"] for body in api.submitted[10:]] == list("26789")


def test_a_failed_batch_says_why_and_costs_nothing(endpoint, api):
    ask(endpoint.url, 3, batch=True, **DEAR)
    api.end(None, "failed", 0, errors={"data": [{"message": "Enqueued token limit reached."}]})
    _, shortfall = ask(endpoint.url, 3, **DEAR)
    assert ["Enqueued token limit" in why for why in shortfall.errors.values()] == [True] * 3
    assert (booked(), endpoint.bodies) == (0, [])


def test_a_parameter_that_a_batch_was_refused_for_is_left_out_of_the_next(endpoint, api):
    def picky(body):
        return (
            error(400, "Unsupported value", param="temperature") if "temperature" in body else completion("")
        )

    for _ in range(2):
        ask(endpoint.url, 3, batch=True)
        api.end(picky)
        replies, _ = ask(endpoint.url, 3, batch=True)
    assert [reply.adjustments for reply in replies] == ["no temperature"] * 3


@pytest.mark.parametrize("loss", [RESET, error(502, "bad gateway")])
def test_a_batch_whose_id_never_arrived_is_found_rather_than_submitted_again(endpoint, api, loss):
    api.on_create = lambda _: loss
    assert ask(endpoint.url, 3, batch=True)[1].stopped
    api.end(endpoint.helpful)
    assert (len(ask(endpoint.url, 3, batch=True)[0]), len(api.batches)) == (3, 1)


@pytest.mark.parametrize("failure", [RESET, error(400, "no")])
def test_a_batch_that_never_started_is_submitted_again_and_booked_once(endpoint, api, failure):
    api.on_create = lambda _: api.batches.clear() or failure
    ask(endpoint.url, 3, batch=True, **DEAR)
    api.on_create = lambda answer: answer
    ask(endpoint.url, 3, batch=True, **DEAR)
    assert (len(api.submitted), booked()) == (3, pytest.approx(1.5))


def test_damaged_results_are_fetched_again_rather_than_paid_for_again(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    api.end(endpoint.helpful)
    whole, api.files["file_1"] = api.files["file_1"], b"<html>"
    assert "could not be read" in ask(endpoint.url, 3)[1].stopped
    api.files["file_1"] = whole
    assert (len(ask(endpoint.url, 3)[0]), endpoint.bodies) == (3, [])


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
        dispatcher = Dispatcher(journal, Budget(journal), Progress())
        dispatcher.consult([consultation(endpoint.url, 1, temperature=1.0)])
        shortfall = dispatcher.consult([consultation(endpoint.url, 3)])
    assert (len(shortfall.errors), len(endpoint.bodies)) == (3, 1)


def test_a_batch_that_another_advisors_key_cannot_see_is_left_alone(endpoint, api):
    ask(endpoint.url, 3, batch=True)
    hidden, api.batches = api.batches, {}
    assert len(ask(endpoint.url, 1, epoch=1)[0]) == 1
    api.batches = hidden
    api.end(endpoint.helpful)
    assert (len(ask(endpoint.url, 3)[0]), len(endpoint.bodies)) == (3, 1)
