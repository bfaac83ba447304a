"""What asking an advisor would take, worked out without sending anything."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from models.advisors import prices
from models.advisors.calls import FormatName, Reply, Request
from models.advisors.consultation import Consultation, unanswered
from models.advisors.conversations import Conversations, by_model
from models.advisors.free_text import LONGEST_ANSWER
from models.advisors.meter import Meter, likely_input_tokens, most_input_tokens
from models.advisors.reply_store import ReplyStore, batched_keys
from models.study.advisor import Advisor, Price

ANSWER_TOKENS_PER_FEATURE = 20
FREE_TEXT_TOKENS = 300
"""About how long an answer in words is, and a reading of one."""

REASONING_TOKENS = 1000


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    cost_usd: float | None

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens, cost)


@dataclass(frozen=True)
class Forecast:
    """Of one advisor, or of its reader. The counts are of distinct requests."""

    title: str
    advisor: Advisor
    example: Request | None
    price: Price | None
    why_withheld: dict[str, str]
    """By setting."""

    stored: int
    pending: int
    withheld: int
    needed: list[Request]
    later: int
    """The most that may follow from the replies that are missing. Every usage counts them."""

    plain: Usage
    reasoning: Usage
    worst: Usage

    def plus(self, other: "Forecast") -> "Forecast":
        summed = "stored", "pending", "withheld", "needed", "later", "plain", "reasoning", "worst"
        sums = {name: getattr(self, name) + getattr(other, name) for name in summed}
        return replace(self, why_withheld=self.why_withheld | other.why_withheld, **sums)


def forecasts(
    planned: Sequence[Sequence[Conversations]], batch: bool, counted: Collection[str] = ()
) -> list[Forecast]:
    """Forecast each advisor and reader. The requests with the `counted` keys are in an earlier forecast."""
    found, counted = [], set(counted)
    for conversations in planned:
        for consultations in by_model(conversations):
            found.append(
                _forecast([it.without(counted) for it in consultations], conversations[0].store, batch)
            )
            counted |= {request.key for request in found[-1].needed}
    return found


def _forecast(consultations: Sequence[Consultation], store: ReplyStore, batch: bool) -> Forecast:
    advisor = consultations[0].advisor
    keys = {key for consultation in consultations for key in consultation.requests}
    stored = {key for consultation in consultations for key in consultation.replies(store)}
    pending = keys & batched_keys(store, advisor.endpoint, advisor.model) - stored
    needed = unanswered(consultations, store)
    batch = advisor.is_served and (batch or bool(store.queued([request.key for request in needed])))
    price = prices.batch_price(advisor) if batch else prices.price_of(advisor)

    def with_later(answer_bytes: int) -> list[Request]:
        allowed = (each for each in consultations if not each.withheld)
        return [*needed, *(it for each in allowed for it in each.later("x" * answer_bytes))]

    usual, longest = with_later(4 * FREE_TEXT_TOKENS), with_later(LONGEST_ANSWER)
    meter = Meter(advisor, store, usual[0], batch) if usual else None

    def likely(reasoning: int) -> Usage:
        read = sum(map(likely_input_tokens, usual))
        written = sum(min(_answer_tokens(it) + reasoning, advisor.max_completion_tokens) for it in usual)
        return Usage(read, written, prices.cost(price, Reply(None, input_tokens=read, output_tokens=written)))

    worst = Usage(
        sum(map(most_input_tokens, longest)),
        advisor.max_completion_tokens * len(longest),
        sum(map(meter.worst_case, longest) if meter else ()) if price else None,
    )
    withheld = len(keys) - len(stored) - len(pending) - len(needed)
    example = next(iter(needed or (call.request for each in consultations for call in each.calls)), None)
    why_withheld = {each.setting: each.withheld for each in consultations if each.withheld}
    about = consultations[0].title, advisor, example, price, why_withheld
    counts = len(stored), len(pending), withheld, needed, len(usual) - len(needed)
    return Forecast(*about, *counts, likely(0), likely(REASONING_TOKENS), worst)


def _answer_tokens(request: Request) -> int:
    is_free_text = request.format in (FormatName.TEXT, FormatName.READING)
    return FREE_TEXT_TOKENS if is_free_text else ANSWER_TOKENS_PER_FEATURE * len(request.features)
