"""A fake provider that keeps its own bill, and the table of what real servers are documented to do."""

import json
import random
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from genai_prices import Usage, calc_price

from models.study.advisor import Price
from tests.support.endpoint import advice, completion, error
from tests.support.servers import RESET, Answer

LIMIT, INPUT_TOKENS = 200, 100
NEW, OLD = "max_completion_tokens", "max_tokens"
OWN_PRICE = Price(input=10, output=1000)
"""A reply that runs to the limit costs about $0.20."""


@dataclass
class Provider:
    """Set as an endpoint's `behave`. A tenth of its replies would run on far past the limit."""

    seed: int = 0
    obeys: tuple = (NEW, OLD)
    refuses: tuple = ()
    advisor: dict = field(default_factory=lambda: {"price": OWN_PRICE})
    """The keys that a user would give an advisor on this server."""

    charge: Callable = lambda provider, tokens, body: own_price(tokens)
    """Gives a reply's dollars, and may write into its body."""

    quirks: tuple = ()
    mishaps: tuple = ()
    mishap_share: float = 0.25
    runaway_share: float = 0.1
    bill: float = 0.0
    clock: datetime = datetime(2026, 12, 20, 0, 50, tzinfo=UTC)

    def __post_init__(self):
        self.chance, self._lock = random.Random(self.seed), threading.Lock()

    def __call__(self, request):
        with self._lock:
            self.clock += timedelta(seconds=30)
            if refused := request.keys() & set(self.refuses):
                return error(400, f"Unsupported parameter: {min(refused)!r}")
            if self.mishaps and self.chance.random() < self.mishap_share:
                return self.chance.choice(self.mishaps)(self, request)
            return self.reply(request)

    def reply(self, request, finish_reason=None):
        wish = 5000 if self.chance.random() < self.runaway_share else self.chance.randint(30, LIMIT - 1)
        tokens = min([wish, *(request[name] for name in self.obeys if name in request)])
        text = advice(request) if tokens == wish and not finish_reason else advice(request)[:12]
        ending = finish_reason or ("stop" if tokens == wish else "length")
        answer = completion(text, ending, tokens=(INPUT_TOKENS, tokens))
        self.bill += self.charge(self, tokens, answer.body)
        for quirk in self.quirks:
            quirk(answer.body)
        return answer


def own_price(tokens):
    return (INPUT_TOKENS * OWN_PRICE.input + tokens * OWN_PRICE.output) / 1e6


def list_price(tokens, model, **keys):
    return float(
        calc_price(Usage(input_tokens=INPUT_TOKENS, output_tokens=tokens), model, **keys).total_price
    )


def at_either_tier(provider, tokens, body):
    body["service_tier"] = provider.chance.choice(["priority", "priority", "default"])
    return own_price(tokens) * (2 if body["service_tier"] == "priority" else 1)


def at_a_listed_tier(provider, tokens, body):
    body["service_tier"] = provider.chance.choice(["priority", "flex", "default"])
    return list_price(tokens, "gpt-5", price_context={"service_tier": body["service_tier"]})


def by_route(provider, tokens, body):
    body["usage"]["cost"] = own_price(tokens) * provider.chance.choice([0.5, 1, 3])
    return body["usage"]["cost"]


def with_the_users_own_key(provider, tokens, body):
    upstream = {"upstream_inference_cost": own_price(tokens)}
    body["usage"] |= {"is_byok": True, "cost": own_price(tokens) / 20, "cost_details": upstream}
    return own_price(tokens) * 1.05


def by_the_hour(provider, tokens, body):
    return list_price(
        tokens, "deepseek-v4-pro", provider_id="deepseek", genai_request_timestamp=provider.clock
    )


def count_no_output(body):
    body["usage"]["completion_tokens"] = 0


def answer_as_reasoning(body):
    message = body["choices"][0]["message"]
    message |= {"content": "", "reasoning_content": f"Let me see. {message['content']}"}


def lose_the_reply(provider, request):
    provider.reply(request)
    return RESET


def reach_the_output_limit(provider, request):
    provider.reply(request)
    return error(400, "Could not finish the message because max_tokens or model output limit was reached.")


def always(answer):
    return lambda provider, request: answer


def in_disguise(code, message):
    return Answer({"error": {"code": code, "message": message}})


LIMITS = {
    "obeys both names": {},
    "obeys max_tokens alone": {"obeys": (OLD,)},
    "obeys max_completion_tokens alone": {"obeys": (NEW,)},
    "refuses max_tokens": {"refuses": (OLD,)},
    "refuses max_completion_tokens": {"refuses": (NEW,)},
}
"""`upstream` only chooses a price list. Every request goes to the fake."""

TARIFFS = {
    "the user's price": {},
    "priority, on the user's price": {"charge": at_either_tier},
    "a listed tier": {"charge": at_a_listed_tier, "advisor": {"model": "gpt-5"}},
    "a stated cost": {"charge": by_route},
    "a stated fee": {"charge": with_the_users_own_key},
    "a regional host": {
        "charge": lambda provider, tokens, body: 1.1 * list_price(tokens, "gpt-5"),
        "advisor": {"model": "gpt-5", "upstream": "https://eu.api.openai.com/v1"},
    },
    "a price by the hour": {
        "charge": by_the_hour,
        "advisor": {"model": "deepseek-v4-pro", "upstream": "https://api.deepseek.com"},
    },
}
QUIRKS = {"no output tokens": count_no_output, "the answer as reasoning": answer_as_reasoning}

TRANSIENT = {
    "429": always(error(429, "You exceeded your current quota, please check your plan and billing details")),
    "500": always(error(500, "oops")),
    "429 in a 200": always(in_disguise(429, "Rate limit exceeded for api_key: abc")),
    "502 in a 200": always(in_disguise(502, "Provider returned error")),
    "a temporary 402": always(
        error(402, "Insufficient credits for the calls in flight", {"retry-after": "0"})
    ),
    "finish_reason error": lambda provider, request: provider.reply(request, "error"),
    "no system resource": lambda provider, request: provider.reply(request, "insufficient_system_resource"),
}
"""Each is asked again, and costs exactly what the server says."""

ONE_AGENTS_REFUSAL = {
    "a moderation 403": always(
        error(403, "No.", metadata={"reasons": ["x"], "flagged_input": "bad API key"})
    ),
    "a content_filter 400": always(error(400, "The prompt was filtered", code="content_filter")),
    "a refusal in a 200": always(in_disguise(403, "Your input was flagged")),
}
OF_UNKNOWN_COST = {"a reset": lose_the_reply, "an output limit 400": reach_the_output_limit}
MISHAPS = TRANSIENT | ONE_AGENTS_REFUSAL | OF_UNKNOWN_COST

_UPSTREAM_KEY = json.dumps({"error": {"message": "Incorrect API key provided"}})
HOPELESS = {
    "401": (error(401, "No."), "refused the key"),
    "403": (Answer("<html>Forbidden</html>", 403), "refused the key"),
    "a bad key as a 400 in a list": (
        Answer(
            [{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}}], 400
        ),
        "refused the key. HTTP 400: API key not valid.",
    ),
    "a bad key as a 500": (Answer({"detail": "Authentication Error"}, 500), "refused the key"),
    "a bad key in a 200": (in_disguise(401, "User not found."), "refused the key"),
    "a bad key upstream": (error(400, "Provider error", metadata={"raw": _UPSTREAM_KEY}), "refused the key"),
    "402": (error(402, "Insufficient credits"), "quota is used up"),
    "a spent quota": (error(429, "pay up", code="insufficient_quota"), "quota is used up"),
    "a spend limit": (error(429, "pay up", code="project_spend_limit_exceeded"), "quota is used up"),
    "a proxy's budget as a 422": (error(422, "Max: 5", type="budget_exceeded"), "quota is used up"),
    "a proxy's budget as a 429": (error(429, "Budget has been exceeded! Max: 5"), "quota is used up"),
    "an unknown model": (error(404, "no", code="model_not_found"), "no such model"),
    "an unknown model as a 400": (error(400, "model 'm' not found"), "no such model"),
    "a 404 that speaks of guardrails": (error(404, "No endpoint fits your guardrail"), "no such model"),
    "a redirect": (Answer("", 307, {"location": "/elsewhere"}), "base URL is wrong"),
}
