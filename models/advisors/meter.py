"""Says the most that a request can cost before it is sent, and what its reply did cost."""

import json
from dataclasses import replace
from datetime import datetime

from models.advisors import prices
from models.advisors.calls import Reply, Request, ServerHabits
from models.advisors.reply_store import ReplyStore, habits_subject
from models.study.advisor import Advisor, Price

FRAMING_TOKENS = 200
"""An allowance for what a server adds around the messages of one round."""

RUNAWAY_TOKENS = 128_000
"""How long a reply is taken to run on a server that ignores the token limit. Hosted models stop there."""

ROUTE_MARKUP = 3.0
"""A server that states its own cost chooses among routes, whose prices differ about so much."""


class Meter:
    """Prices one advisor's calls, and learns from each reply how far the server can be relied on."""

    def __init__(self, advisor: Advisor, store: ReplyStore, example: Request, batch: bool = False) -> None:
        self._advisor, self._store, self._subject = advisor, store, habits_subject(example)
        self.habits = store.habits(self._subject) or ServerHabits(obeys_limit=advisor.is_openai)
        self.price = prices.batch_price(advisor) if batch else prices.price_of(advisor)
        self._ceiling = self.price if batch else prices.dearest_price(advisor)
        self._priority = 1.0 if batch else prices.priority_markup(advisor)
        self._has_tiers = prices.has_listed_priority(advisor)

    @property
    def is_free(self) -> bool:
        return bool(self.price and self.price.is_free)

    def worst_case(self, request: Request) -> float:
        """Give the most that a request costs while the server keeps to the token limit."""
        return self._most(request, request.token_limit)

    def overrun(self, request: Request) -> float:
        """Give what a request may cost beyond its worst case, until the server is known to keep the limit."""
        if self.habits.obeys_limit:
            return 0.0
        return max(self._most(request, RUNAWAY_TOKENS) - self.worst_case(request), 0.0)

    def priced(self, request: Request, reply: Reply, sent_at: datetime) -> Reply:
        """Fill in a reply's cost, unless the server has stated it, and learn from it."""
        moments = (sent_at, prices.now())  # a price may have changed in between
        price = prices.dearest(*(prices.price_of(self._advisor, reply.service_tier, at) for at in moments))
        expected, markups = prices.cost(price, reply), [self.habits.markup]
        if reply.cost_usd is None:
            reply = replace(reply, cost_usd=expected)
        else:
            markups += [ROUTE_MARKUP, reply.cost_usd / expected if expected else 1]
        obeys_limit = is_cut_at_limit(request, reply) or self.habits.obeys_limit
        self.remember(
            markup=max(markups),
            names_tier=self.habits.names_tier or bool(reply.service_tier),
            obeys_limit=obeys_limit and not is_past_limit(request, reply),
        )
        if 0 < (worst_case := self.worst_case(request)) < (reply.cost_usd or 0):
            self.remember(markup=self.habits.markup * (reply.cost_usd or 0) / worst_case)
        return reply

    def remember(self, **changes: object) -> None:
        habits = ServerHabits(**vars(self.habits) | changes)
        if habits != self.habits:
            self._store.keep_habits(self._subject, habits)
        self.habits = habits

    def _most(self, request: Request, output_tokens: int) -> float:
        tier = self._priority if self._has_tiers or self.habits.names_tier else 1
        return most_cost(self._ceiling, request, output_tokens) * self.habits.markup * tier


def most_cost(price: Price | None, request: Request, output_tokens: int) -> float:
    """Bound a request's cost. No token is shorter than a byte, and reasoning counts as output."""
    if price is None:
        return 0.0
    dearest = max(price.input, price.cached_input or 0, price.cache_write or 0)
    return (most_input_tokens(request) * dearest + output_tokens * price.output) / 1e6


def is_past_limit(request: Request, reply: Reply) -> bool:
    return (reply.output_tokens or 0) > request.token_limit


def is_cut_at_limit(request: Request, reply: Reply) -> bool:
    """Tell a reply that the limit ended from one that a full context window did."""
    is_long = reply.output_tokens is None or 2 * reply.output_tokens >= request.token_limit
    return (
        reply.finish_reason == "length" and is_long and len(reply.content or "") <= 16 * request.token_limit
    )


def most_input_tokens(request: Request) -> int:
    return _bytes(request) + FRAMING_TOKENS * (1 + len(request.history) // 2)


def likely_input_tokens(request: Request) -> int:
    """Estimate a request's tokens. English takes about four bytes for one."""
    return _bytes(request) // 4


def _bytes(request: Request) -> int:
    """Count the schema and any extra fields too, since a server may show them to the model."""
    texts = request.system or "", *request.history, request.user, json.dumps(request.parameters)
    return sum(len(text.encode()) for text in texts)
