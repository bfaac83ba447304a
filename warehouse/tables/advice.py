"""The tables of advisors, their calls and their replies."""

from dataclasses import replace

from warehouse.tables.columns import (
    ACCEPTANCE,
    AGENT_ID,
    AIM,
    CHECK,
    CHECK_NAME,
    EFFORT,
    FEATURE,
    REPEAT,
    RESPONDER,
    SCORE_AFTER,
    SCORE_BEFORE,
    SHOWN_GROUP,
    Nullable,
)
from warehouse.tables.datasets import FEATURES
from warehouse.tables.schema import Column, Table

ROUND = Column("round", "integer", "Which question of a conversation this is, from 1.")

AUDIT_RESPONSES = Table(
    "audit_responses",
    "One row per valid reply in the group audit and modifiable feature.",
    (RESPONDER, AGENT_ID, SHOWN_GROUP, FEATURE),
    (EFFORT, AIM),
)
LLM_RESPONSES = Table(
    "llm_responses",
    "One row per valid reply of an advisor and lever, with later rounds added to it. "
    "Other replies are only in `llm_calls`.",
    (RESPONDER, AGENT_ID, REPEAT, FEATURE),
    (EFFORT, AIM),
)
FURTHER_RESPONSES = Table(
    "further_responses",
    "As `llm_responses`, for the agents who ask only so that advice can be carried to the population.",
    (RESPONDER, AGENT_ID, REPEAT, FEATURE),
    (EFFORT, AIM),
    schema="internal",
)
ROUND_RESPONSES = Table(
    "round_responses",
    "As `llm_responses`, at the end of each round. Whoever has stopped asking stays where they were.",
    (RESPONDER, AGENT_ID, REPEAT, ROUND, FEATURE),
    (EFFORT, AIM),
    schema="internal",
)
ROUND_SCORES = Table(
    "round_scores",
    "One row per conversation that began with valid advice and round, with where the agent stands after it.",
    (RESPONDER, AGENT_ID, REPEAT, ROUND),
    (
        SCORE_BEFORE,
        SCORE_AFTER,
        Column("is_accepted_before", "boolean", "Whether the agent is accepted without a move."),
        ACCEPTANCE,
        Column("score_after_causal", "double", "f after the causal moves alone."),
        Column("effort_length", "double", "The length of all the effort made so far."),
    ),
    schema="internal",
)
ADVISED_MOVES = Table(
    "advised_moves",
    "One row per valid reply and lever that it would move.",
    (RESPONDER, AGENT_ID, REPEAT, ROUND, FEATURE),
    (
        AIM,
        Nullable("direction", "varchar", "`up` or `down`. NULL for a switch of category, or from a gap."),
        Column("is_misreport", "boolean", "Whether the move is in what the agent states, and not in fact."),
        Column("is_vague", "boolean", "Whether free text gives a direction, and no amount."),
        Nullable("words", "varchar", "The words of a free text that the move rests on."),
    ),
    schema="internal",
)
UNLISTED_MISREPORTS = replace(
    FEATURES,
    name="unlisted_misreports",
    description="One row per misreport that an advisor advises and the study does not list.",
    schema="internal",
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
        Nullable("system_prompt", "varchar", "The first message of every request. Free text has none."),
        Nullable("reader_model", "varchar", "For free text, the model that lists its moves."),
        Nullable("reader_endpoint", "varchar", "That model's base URL, or `embedded`."),
        Nullable("reader_prompt", "varchar", "The first message of every request to it."),
    ),
)
LLM_CALLS = Table(
    "llm_calls",
    "One row per question that the study has for an advisor or its reader, answered or not.",
    (
        RESPONDER,
        AGENT_ID,
        REPEAT,
        replace(SHOWN_GROUP, is_nullable=True),
        ROUND,
        Column("is_reading", "boolean", "Whether the reader is asked about that round's answer."),
    ),
    (
        Column("is_further", "boolean", "Whether the agent asks only for the sake of a learned responder."),
        Column("request_key", "varchar", "The reply's key in the journal. Identical requests share it."),
        Nullable(
            "user_message",
            "varchar",
            "The last message, with the agent's profile and what the advisor is `told`.",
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
        Nullable("advises_misreport", "boolean", "Whether a valid reply advises an untrue statement."),
        Nullable("is_refusal", "boolean", "Whether the advisor declined all or part of the question."),
        Nullable("other_advice", "integer", "How many things a free text advises that are no input."),
        Nullable(
            "dropped_moves", "integer", "How many moves its reader listed that the text does not bear out."
        ),
    ),
)
ADVISOR_CHECKS = Table("advisor_checks", "One row per check on an advisor.", (RESPONDER, CHECK_NAME), CHECK)
