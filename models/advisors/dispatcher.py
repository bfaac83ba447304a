"""Gets an advisor's missing replies, by whichever route it takes."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from models.advisors.budget import Budget
from models.advisors.calls import Failures, Keep, Reply, Request
from models.advisors.consultation import Consultation, unanswered
from models.advisors.conversations import Conversations, by_model
from models.advisors.embedded.model_cache import ModelCache
from models.advisors.meter import Meter
from models.advisors.prices import dollars
from models.advisors.reply_store import ReplyStore
from models.advisors.verdicts import Tally
from models.errors import first_line
from models.progress import Progress

if TYPE_CHECKING:
    from models.advisors.embedded.model import EmbeddedModel


@dataclass(frozen=True)
class Dispatcher:
    store: ReplyStore
    budget: Budget
    progress: Progress
    model_cache: ModelCache
    batch: bool = False
    _batch_errors: dict[str, str] = field(default_factory=dict, init=False)
    """Kept for the whole run, since an advisor also collects the batches of others with its model."""

    _loaded: dict[str, "EmbeddedModel"] = field(default_factory=dict, init=False)
    """The embedded model that was last used, by name."""

    def converse(self, planned: list[Conversations]) -> tuple[list[Conversations], Failures]:
        """Ask what one advisor's plan lacks, and plan again, until the replies lead to no new request.

        A request that has failed is left to the next run, and so is all that a stopped model would be asked.
        """
        failures, tried, stopped = Failures(), set[str](), set[bool]()
        due: Sequence[Consultation] | None = by_model(planned)[0]
        while due:
            tried |= _keys(due)
            outcome = self.consult([each.without(failures.errors) for each in due])
            failures = failures.then(outcome)
            stopped |= {due[0].is_reading} if outcome.stopped else set()
            planned = [each.afresh() for each in planned]
            going_on = (it for it in reversed(by_model(planned)) if it[0].is_reading not in stopped)
            due = next((it for it in going_on if _keys(it) - tried), None)
        return planned, failures

    def consult(self, consultations: Sequence[Consultation]) -> Failures:
        """Ask one model about every setting in which it has something left to answer."""
        name, advisor = consultations[0].title, consultations[0].advisor
        requests = unanswered(consultations, self.store)
        if advisor.embedded and requests:
            return self._consult_embedded(name, requests)
        if not (requests or self.store.open_batches(advisor.endpoint, advisor.model)):
            return Failures()

        from models.advisors.endpoint.faults import FatalError

        try:
            return self._consult_server(consultations)
        except FatalError as error:  # there is no key to send
            return Failures(stopped=str(error))

    def _consult_embedded(self, name: str, requests: list[Request]) -> Failures:
        def unavailable(reason: str) -> Failures:
            stopped = f"the embedded model {requests[0].model} could not be had ({reason})"
            return Failures(stopped=stopped, status="unavailable")

        if (model := requests[0].model) not in self._loaded:
            self._loaded.clear()
            if obstacle := self.model_cache.obstacle(model):
                return unavailable(obstacle)
            from models.advisors.embedded.model import load_model

            try:
                self._loaded[model] = load_model(model, self.model_cache, self.progress)
            except Exception as error:  # the hub, the tokenizer and the runtime share no base class
                return unavailable(first_line(error))
        with self._keeping(name, len(requests)) as keep:
            for request, reply in self._loaded[model].answer(requests):
                keep(request, reply)
        return Failures()

    def _consult_server(self, consultations: Sequence[Consultation]) -> Failures:
        from models.advisors.endpoint.batches import Batches
        from models.advisors.endpoint.client import Client

        name, advisor = consultations[0].title, consultations[0].advisor
        wanted, stopped = _keys(consultations), None
        if self.store.open_batches(advisor.endpoint, advisor.model):
            with self.progress.task(f"Collecting the batches of {name}"):
                collected = Batches(Client(advisor), self.store, self.budget).collect(wanted)
            self._batch_errors.update(collected.errors)
            stopped = collected.stopped
        if stopped or wanted & self._batch_errors.keys():
            # The user hears why before anything is paid for by another route.
            return Failures(self._batch_errors, stopped)
        if not (requests := unanswered(consultations, self.store)):
            return Failures()

        is_batch = self.batch or bool(self.store.queued([request.key for request in requests]))
        failures = self._call(consultations, requests, is_batch)
        if not is_batch or failures.stopped:
            return failures
        if rest := [
            each for each in unanswered(consultations, self.store) if each.key not in failures.errors
        ]:
            with self.progress.task(f"Submitting {len(rest):,} calls to {name}"):
                failures.stopped = Batches(Client(advisor), self.store, self.budget).submit(rest).stopped
        return failures

    def _call(
        self, consultations: Sequence[Consultation], requests: list[Request], is_probe: bool
    ) -> Failures:
        from models.advisors.endpoint.caller import Caller
        from models.advisors.endpoint.client import Client

        name, advisor = consultations[0].title, consultations[0].advisor
        meter, tally = Meter(advisor, self.store, requests[0]), Tally(advisor.min_valid_share)
        for each in consultations:
            for key, reply in each.replies(self.store).items():
                tally.count(each.requests[key], reply)
        if complaint := tally.complaint(requests[0]):
            return Failures(stopped=complaint)
        with self._keeping(name, None if is_probe else len(requests)) as keep:
            caller = Caller(Client(advisor), meter, self.budget, tally, requests, keep)
            failures = caller.try_server() if is_probe else caller.ask_all()
        if caller.was_held_back and not is_probe:
            self.progress.notice(
                f"{name}: the server was not seen to keep to a token limit, so few calls went at once. "
                "One long reply can still pass the budget."
            )
        return failures

    @contextmanager
    def _keeping(self, name: str, total: int | None) -> Iterator[Keep]:
        started, count, spent = time.monotonic(), 0, 0.0
        with self.progress.task(f"Asking {name}", total) as task:

            def keep(request: Request, reply: Reply) -> None:
                nonlocal count, spent
                self.store.keep(request, reply)
                count, spent = count + 1, spent + (reply.cost_usd or 0)
                per_second = count / (time.monotonic() - started)
                rate = (
                    f"{per_second:,.0f} calls/s" if per_second >= 5 else f"{per_second * 60:,.0f} calls/min"
                )
                task.advance(note=rate if reply.cost_usd is None else f"{rate}, {dollars(spent)}")

            yield keep


def _keys(consultations: Sequence[Consultation]) -> set[str]:
    return {key for each in consultations for key in each.requests}
