"""Gets an advisor's missing replies, by whichever route it takes."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from models.advisors.budget import Budget
from models.advisors.calls import Keep, Reply, Request, Shortfall
from models.advisors.consultation import Consultation, unanswered
from models.advisors.memory import Memory
from models.advisors.pricing import dollars
from models.progress import Progress


@dataclass(frozen=True)
class Dispatcher:
    memory: Memory
    budget: Budget
    progress: Progress
    offline: bool = False
    batch: bool = False
    _batch_errors: dict[str, str] = field(default_factory=dict, init=False)
    """Kept for the whole run, since an advisor also collects the batches of others with its model."""

    def consult(self, consultations: Sequence[Consultation]) -> Shortfall:
        """Ask one advisor about every setting in which it has something left to answer."""
        name, advisor = consultations[0].responder, consultations[0].advisor
        wanted = {key for consultation in consultations for key in consultation.requests}
        stopped = None
        if advisor.is_served and self.memory.open_batches(advisor.endpoint, advisor.model):
            from models.advisors.endpoint.batching import collect_batches

            with self.progress.task(f"Collecting the batches of {name}"):
                collected = collect_batches(advisor, wanted, self.memory, self.budget)
            self._batch_errors.update(collected.errors)
            stopped = collected.stopped
        if stopped or wanted & self._batch_errors.keys():
            # The user hears why before anything is paid for by another route.
            return Shortfall(self._batch_errors, stopped)

        if not (requests := unanswered(consultations, self.memory)):
            return Shortfall()
        if advisor.embedded:
            from models.advisors.embedded.model import ask_embedded

            with self._keeping(name, len(requests)) as keep:
                return ask_embedded(requests, keep, self.offline, self.progress)
        if self.batch:
            from models.advisors.endpoint.batching import submit_batches

            with self.progress.task(f"Submitting {len(requests):,} calls to {name}"):
                return submit_batches(advisor, requests, self.memory, self.budget)

        from models.advisors.endpoint.asking import ask_endpoint

        with self._keeping(name, len(requests)) as keep:
            return ask_endpoint(advisor, requests, keep, self.memory, self.budget)

    @contextmanager
    def _keeping(self, name: str, total: int) -> Iterator[Keep]:
        started, count, spent = time.monotonic(), 0, 0.0
        with self.progress.task(f"Asking {name}", total) as task:

            def keep(request: Request, reply: Reply) -> None:
                nonlocal count, spent
                self.memory.keep(request, reply)
                count, spent = count + 1, spent + (reply.cost_usd or 0)
                per_second = count / (time.monotonic() - started)
                rate = (
                    f"{per_second:,.0f} calls/s" if per_second >= 5 else f"{per_second * 60:,.0f} calls/min"
                )
                task.advance(note=rate if reply.cost_usd is None else f"{rate}, {dollars(spent)}")

            yield keep
