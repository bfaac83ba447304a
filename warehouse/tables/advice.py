"""The tables of advisors, their calls and their replies."""

from dataclasses import replace

from warehouse.tables.columns import (
    AGENT_ID,
    AIM,
    CHECK,
    CHECK_NAME,
    EFFORT,
    FEATURE,
    REPEAT,
    RESPONDER,
    SHOWN_GROUP,
    Nullable,
)
from warehouse.tables.schema import Column, Table

AUDIT_RESPONSES = Table(
    "audit_responses",
    "One row per valid reply in the group audit and modifiable feature.",
    (RESPONDER, AGENT_ID, SHOWN_GROUP, FEATURE),
    (EFFORT, AIM),
)
LLM_RESPONSES = Table(
    "llm_responses",
    "One row per valid reply of an advisor and modifiable feature. Other replies are only in `llm_calls`.",
    (RESPONDER, AGENT_ID, REPEAT, FEATURE),
    (EFFORT, AIM),
)
ADVISORS = Table(
    "advisors",
    "One row per advisor of a setting.",
    (RESPONDER,),
    (
        Column("model", "varchar", "The model that was asked for."),
        Column("endpoint", "varchar", "The server's base URL, `embedded`, or `file` for collected advice."),
        Column(
            "advisor_status",
            "varchar",
            "`complete`, `pending` (in a batch, or about to be asked), "
            "`incomplete` (it failed or reached the budget), "
            "`withheld` (the study does not allow asking it) "
            "or `unavailable` (the embedded model could not be had).",
        ),
        Nullable("reason", "varchar", "Why, in words."),
        Nullable("compare_to", "varchar", "The paper's model that `replication` sets it beside."),
        Nullable("system_prompt", "varchar", "The first message of every request."),
    ),
)
LLM_CALLS = Table(
    "llm_calls",
    "One row per question that the study has for an advisor, answered or not.",
    (RESPONDER, AGENT_ID, REPEAT, replace(SHOWN_GROUP, is_nullable=True)),
    (
        Column("request_key", "varchar", "The reply's key in the journal. Identical requests share it."),
        Nullable(
            "user_message",
            "varchar",
            "The second message, with the agent's profile and what the advisor is `told`.",
        ),
        Column(
            "status",
            "varchar",
            "`valid`, `invalid`, `cut_off`, `refused`, `failed`, `pending` or `not_sent`.",
        ),
        Nullable("reason", "varchar", "Why, in words."),
        Nullable("unknown_keys", "bigint", "Keys in valid replies that name no feature, and were ignored."),
        Nullable("content", "varchar", "The reply as it came."),
        Nullable("refusal", "varchar", "The model's refusal, if the server marked one."),
        Nullable("finish_reason", "varchar", "Why the model stopped, in the server's word."),
        Nullable("served_model", "varchar", "The model that the server says answered."),
        Nullable("input_tokens", "bigint", "Prompt tokens, cached ones included."),
        Nullable("cached_tokens", "bigint", "Prompt tokens that the server had cached."),
        Nullable("cache_write_tokens", "bigint", "Prompt tokens that it wrote to its cache."),
        Nullable("output_tokens", "bigint", "Completion tokens, reasoning ones included."),
        Nullable("reasoning_tokens", "bigint", "Completion tokens spent on reasoning."),
        Nullable("cost_usd", "double", "US dollars, at the price when asked. NULL if that was unknown."),
        Nullable("adjustments", "varchar", "What was given up because the server refused it."),
        Nullable(
            "ignored_changes", "varchar[]", "The fixed inputs, or the group, that valid aims would change."
        ),
    ),
)
ADVISOR_CHECKS = Table("advisor_checks", "One row per check on an advisor.", (RESPONDER, CHECK_NAME), CHECK)
