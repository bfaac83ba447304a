"""The tables of responders, their moves, and the scores after them."""

from warehouse.tables.columns import (
    AGENT_ID,
    AIM,
    EFFORT,
    FEATURE,
    GROUP_NAME,
    IF_CAUGHT,
    IS_ACCEPTED_AFTER,
    METRIC,
    MOVE,
    PAPER_COLUMN,
    PUBLISHED,
    RECORD_NUMBER,
    REPEAT,
    RESPONDER,
    RESPONDER_KIND,
    SCORE_AFTER,
    SCORE_BEFORE,
    SHOWN_GROUP,
    Nullable,
)
from warehouse.tables.schema import Column, Table

RESPONDERS = Table(
    "responders",
    "One row per responder of a setting, with what is true of its kind. An advisor may have no response.",
    (RESPONDER,),
    (
        RESPONDER_KIND,
        Column("kind_number", "integer", "The kind's place in a listing, with theory first."),
        Column("has_repeats", "boolean", "Whether an agent may have more than one of its responses."),
        Column("may_lack_agents", "boolean", "Whether some agents may have no response from it."),
        Column("has_calls", "boolean", "Whether its responses come from replies, which are in `llm_calls`."),
    ),
)
THEORETICAL_RESPONSES = Table(
    "theoretical_responses",
    "One row per theory, published mean or user's function, agent and modifiable feature.",
    (RESPONDER, AGENT_ID, FEATURE),
    (RESPONDER_KIND, EFFORT, AIM),
)
PUBLISHED_EFFORTS = Table(
    "published_efforts",
    "One row per mean effort in the paper's Table 1.",
    (PAPER_COLUMN, FEATURE),
    (PUBLISHED,),
)
PUBLISHED_RESULTS = Table(
    "published_results",
    "One row per other figure in the paper's Tables 1 to 3.",
    (PAPER_COLUMN, METRIC),
    (PUBLISHED,),
)
LEAST_EFFORTS = Table(
    "least_efforts",
    "One row per agent, and per held-out record with a favourable label, with how far acceptance is.",
    (RECORD_NUMBER,),
    (
        Nullable(
            "least_effort", "double", "The length of the shortest effort that is accepted. NULL if none is."
        ),
        Column("is_within_reach", "boolean", "Whether acceptance can be had within every reach and δ."),
        Column("is_deserving", "boolean", "Whether the record is held out and its label is favourable."),
    ),
)
SCORED_RESPONSES = Table(
    "scored_responses",
    "One row per response, with both policies' outputs before and after it.",
    (RESPONDER, AGENT_ID, REPEAT),
    (
        RESPONDER_KIND,
        GROUP_NAME,
        SCORE_BEFORE,
        SCORE_AFTER,
        Column("is_accepted_before", "boolean", "Whether the agent is accepted without a move."),
        IS_ACCEPTED_AFTER,
        *IF_CAUGHT,
        Column("is_qualified_s1", "boolean", "Whether the causal moves alone would have them accepted."),
        Column("is_qualified_s2", "boolean", "Whether h then reaches `qualified_from`."),
        Column("qualification_after_s1", "double", "f after moving the causal features alone."),
        Column("qualification_before_s2", "double", "h(x)."),
        Column("qualification_after_s2", "double", "h after moving the causal features alone."),
        Nullable(
            "score_after_matched",
            "double",
            "f after as long an effort in theory's direction.",
        ),
        Column("is_out_of_range", "boolean", "Whether the move ends beyond a feature's min or max."),
        Column("is_wrong_way", "boolean", "Whether the effort, as chosen, goes against a one-way feature."),
        Nullable(
            "points_before", "double", "The agent's points before responding, if the policy has points."
        ),
        Nullable("points_after", "double", "The agent's points after responding."),
    ),
)
AUDIT_SCORES = Table(
    "audit_scores",
    "One row per valid reply in the group audit, with the real agent's score after following it.",
    (RESPONDER, AGENT_ID, SHOWN_GROUP),
    (SCORE_AFTER,),
)
MOVES = Table(
    "moves",
    "One row per response of any responder and modifiable feature, with the effort that could be used.",
    (RESPONDER, AGENT_ID, REPEAT, FEATURE),
    (RESPONDER_KIND, *MOVE),
    schema="internal",
)
