"""What a model's tokens cost, by provider, service tier, region and hour."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from urllib.parse import urlsplit

from models.advisors.calls import Reply
from models.study.advisor import Advisor, Price

USUAL_BATCH_SHARE = 0.5
USUAL_TIER_FACTORS = {"default": 1.0, "flex": 0.5, "priority": 2.0, "fast": 2.0}
"""These two stand in where genai-prices does not list the model."""

REGIONAL_HOST = re.compile(r"^\w+\.api\.openai\.com$|-aiplatform\.googleapis\.com$|\.rep\.googleapis\.com$")
REGIONAL_UPLIFT = 1.1
"""genai-prices has the global rates. Some older models have no uplift, and are then booked a tenth high."""


def now() -> datetime:
    return datetime.now(UTC)


def price_of(advisor: Advisor, tier: str | None = None, moment: datetime | None = None) -> Price | None:
    """Find the advisor's own price, else the one in genai-prices, for the tier that served a call.

    An own price is for the tier that the advisor asks for, and is never lowered for another.
    """
    if not advisor.is_served:
        return advisor.price or Price(input=0, output=0)
    asked, moment = advisor.service_tier or "default", moment or now()
    # OpenAI names its faster tiers `priority` in a reply, whichever was asked for.
    tier = asked if tier is None or (tier == "priority" and asked.endswith("fast")) else tier
    if advisor.price:
        if tier == asked:
            return advisor.price
        factors = [_tier_factor(advisor, each, moment) or 1 for each in (tier, asked)]
        return advisor.price.times(max(factors[0] / factors[1], 1))
    standard, listed = (_listed(advisor, moment, service_tier=each) for each in ("default", tier))
    if standard is None or listed != standard:
        return listed
    if tier == asked and tier not in USUAL_TIER_FACTORS:
        return None
    return standard.times(max(USUAL_TIER_FACTORS.get(tier, 1), 1))


def batch_price(advisor: Advisor) -> Price | None:
    """Find the price in a batch. A listed model without a listed discount gets none."""
    standard, listed = _listed(advisor, now()), _listed(advisor, now(), processing="batch")
    if advisor.batch_discount is not None:
        price = advisor.price or standard
        return price and price.times(1 - advisor.batch_discount)
    if advisor.price:
        return advisor.price.times(_ratio(listed, standard) or USUAL_BATCH_SHARE)
    return listed


def dearest_price(advisor: Advisor) -> Price | None:
    """Find the highest price of the coming day, also if the server falls back to its default tier."""
    start = now()
    moments = [start + timedelta(hours=hours) for hours in range(25)]
    return dearest(*(price_of(advisor, tier, moment) for moment in moments for tier in (None, "default")))


def priority_markup(advisor: Advisor) -> float:
    """Say how much dearer a call is if the server chooses its priority tier, as it may when none is named."""
    return 1.0 if advisor.service_tier else _ratio(price_of(advisor, "priority"), price_of(advisor)) or 1.0


def has_listed_priority(advisor: Advisor) -> bool:
    return _listed(advisor, now(), service_tier="priority") != _listed(advisor, now())


def dearest(*prices: Price | None) -> Price | None:
    if None in prices:
        return None
    return max(filter(None, prices), key=lambda price: (price.output, price.input))


def cost(price: Price | None, reply: Reply) -> float | None:
    """Work out a reply's US dollars. None if the price is unknown, or the server did not count the tokens."""
    if price and price.is_free:
        return 0.0
    if price is None or reply.input_tokens is None or reply.output_tokens is None:
        return None
    read = min(reply.cached_tokens or 0, reply.input_tokens)
    written = min(reply.cache_write_tokens or 0, reply.input_tokens - read)
    return (
        (reply.input_tokens - read - written) * price.input
        + read * (price.input if price.cached_input is None else price.cached_input)
        + written * (price.input if price.cache_write is None else price.cache_write)
        + reply.output_tokens * price.output
    ) / 1e6


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.6f}".rstrip("0").ljust(5, "0")


def _tier_factor(advisor: Advisor, tier: str, moment: datetime) -> float | None:
    listed = _ratio(_listed(advisor, moment, service_tier=tier), _listed(advisor, moment))
    return USUAL_TIER_FACTORS.get(tier) if listed in (None, 1) else listed


def _ratio(price: Price | None, base: Price | None) -> float | None:
    if not price or not base:
        return None
    pairs = [(price.input, base.input), (price.output, base.output)]
    return max((above / below for above, below in pairs if below), default=None)


def _listed(advisor: Advisor, moment: datetime, **context: str) -> Price | None:
    provider = advisor.upstream or advisor.endpoint
    return _look_up(advisor.model, provider, moment.replace(second=0, microsecond=0), **context)


@lru_cache(maxsize=1024)
def _look_up(model: str, provider: str, moment: datetime, **context: str) -> Price | None:
    from genai_prices import Usage, calc_price

    def rate(**tokens: int) -> float:
        usage, when = Usage(**tokens), {"genai_request_timestamp": moment, "price_context": context}
        with suppress(LookupError):
            return float(calc_price(usage, model, provider_api_url=provider, **when).total_price * 1000)  # type: ignore[call-overload]
        # An unknown host that serves one of OpenAI's closed models is a gateway to OpenAI.
        if "gpt-oss" in model:
            raise LookupError(model)
        return float(calc_price(usage, model, provider_id="openai", **when).total_price * 1000)  # type: ignore[call-overload]

    try:
        price = Price(
            input=rate(input_tokens=1000),
            output=rate(output_tokens=1000),
            cached_input=rate(input_tokens=1000, cache_read_tokens=1000),
            cache_write=rate(input_tokens=1000, cache_write_tokens=1000),
        )
    except LookupError:
        return None
    return price.times(REGIONAL_UPLIFT) if REGIONAL_HOST.search(urlsplit(provider).hostname or "") else price
