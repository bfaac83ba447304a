"""What asking an advisor would take, worked out without sending anything."""

from collections.abc import Sequence
from dataclasses import dataclass

from models.advisors import prices
from models.advisors.calls import Reply, Request
from models.advisors.consultation import Consultation, unanswered
from models.advisors.meter import Meter, likely_input_tokens, most_input_tokens
from models.advisors.reply_store import ReplyStore, batched_keys
from models.study.advisor import Price

ANSWER_TOKENS_PER_FEATURE = 20
REASONING_TOKENS = 1000


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


@dataclass(frozen=True)
class Forecast:
    """The counts are of distinct requests."""

    stored: int
    pending: int
    withheld: int
    needed: list[Request]
    price: Price | None
    plain: Usage
    reasoning: Usage
    worst: Usage


def forecast(consultations: Sequence[Consultation], store: ReplyStore, batch: bool) -> Forecast:
    advisor = consultations[0].advisor
    keys = {key for consultation in consultations for key in consultation.requests}
    stored = {key for consultation in consultations for key in consultation.replies(store)}
    pending = keys & batched_keys(store, advisor.endpoint, advisor.model) - stored
    needed = unanswered(consultations, store)
    batch = advisor.is_served and (batch or bool(store.queued([request.key for request in needed])))
    price = prices.batch_price(advisor) if batch else prices.price_of(advisor)
    meter = Meter(advisor, store, needed[0], batch) if needed else None

    def likely(reasoning: int) -> Usage:
        answers = (ANSWER_TOKENS_PER_FEATURE * len(request.features) for request in needed)
        read = sum(map(likely_input_tokens, needed))
        written = sum(min(answer + reasoning, advisor.max_completion_tokens) for answer in answers)
        return Usage(read, written, prices.cost(price, Reply(None, input_tokens=read, output_tokens=written)))

    worst = Usage(
        sum(map(most_input_tokens, needed)),
        advisor.max_completion_tokens * len(needed),
        sum(map(meter.worst_case, needed) if meter else ()) if price else None,
    )
    withheld = len(keys) - len(stored) - len(pending) - len(needed)
    return Forecast(
        len(stored), len(pending), withheld, needed, price, likely(0), likely(REASONING_TOKENS), worst
    )
