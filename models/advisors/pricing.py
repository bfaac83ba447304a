"""What a model's tokens cost, and the most that a request can cost."""

import json
from contextlib import suppress

from models.advisors.calls import Reply, Request
from models.study.advisor import Advisor, Price

BATCH_DISCOUNT = 0.5
FRAMING_TOKENS = 200
"""An allowance for what a server adds around the messages."""


def price_of(advisor: Advisor) -> Price | None:
    """The advisor's own price, else the one in genai-prices, else None."""
    if advisor.price:
        return advisor.price
    if not advisor.is_served:
        return Price(input=0, output=0)
    if advisor.extra.get("service_tier", "default") != "default":
        return None  # the list has the standard tier only

    from genai_prices import Usage, calc_price

    def rate(usage: Usage) -> float:
        # An unknown host that serves one of OpenAI's closed models is a gateway to OpenAI.
        with suppress(LookupError):
            return float(
                calc_price(usage, advisor.model, provider_api_url=advisor.endpoint).total_price * 1000
            )
        if "gpt-oss" in advisor.model:
            raise LookupError(advisor.model)
        return float(calc_price(usage, advisor.model, provider_id="openai").total_price * 1000)

    try:
        return Price(
            input=rate(Usage(input_tokens=1000)),
            output=rate(Usage(output_tokens=1000)),
            cached_input=rate(Usage(input_tokens=1000, cache_read_tokens=1000)),
            cache_write=rate(Usage(input_tokens=1000, cache_write_tokens=1000)),
        )
    except LookupError:
        return None


def cost(price: Price | None, reply: Reply) -> float | None:
    """US dollars. None if the price is unknown, or the server did not count the tokens."""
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


def worst_case(price: Price | None, request: Request) -> float:
    """No token is shorter than a byte, and reasoning counts towards `max_completion_tokens`."""
    if price is None:
        return 0.0
    dearest = max(price.input, price.cached_input or 0, price.cache_write or 0)
    most_output: int = request.parameters["max_completion_tokens"]
    return (most_input_tokens(request) * dearest + most_output * price.output) / 1e6


def most_input_tokens(request: Request) -> int:
    return _bytes(request) + FRAMING_TOKENS


def likely_input_tokens(request: Request) -> int:
    """English takes about four bytes a token."""
    return _bytes(request) // 4


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.6f}".rstrip("0").ljust(5, "0")


def _bytes(request: Request) -> int:
    """The schema and any extra fields are counted, since a server may show them to the model."""
    return len((request.system + request.user + json.dumps(request.parameters)).encode())
