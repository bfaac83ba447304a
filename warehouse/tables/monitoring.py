"""The tables of a monitored setting, with rows for each period and for the baseline."""

from dataclasses import replace

from warehouse.tables.columns import (
    ACCEPTANCE,
    CHECK,
    CHECK_NAME,
    FEATURE,
    INTERVAL,
    METRIC,
    MOVE,
    RECORD_ID,
    RECORD_NUMBER,
    RESPONDER,
    RESPONDER_KIND,
    SAMPLING,
    SCORE_AFTER,
    SCORE_BEFORE,
    Nullable,
)
from warehouse.tables.datasets import SOURCES
from warehouse.tables.schema import Column, Table

PERIOD = Column("period", "varchar", "Such as `2026-03`, `2026-Q1` or `2026`, or in a table `baseline`.")
SIGNAL = Column("signal", "varchar", "`bunching`, or `returners` if the study names a `person`.")
PEOPLE = Column("people", "bigint", "The number of different people behind the figure.")

PERIOD_SPANS = Table(
    "period_spans",
    "One row per period, and one for the baseline.",
    (PERIOD,),
    (
        Column("first_day", "date", "The day of its first application."),
        Column("last_day", "date", "The day of its last application."),
        Column("applications", "bigint", "The rows that were scored."),
        Column("left_out", "bigint", "The rows with a gap, or with a text that the policy does not know."),
    ),
)
PERIOD_SOURCES = Table(
    "period_sources",
    "One row per period and file that holds rows of it.",
    (PERIOD, *SOURCES.key),
    SOURCES.values,
)
PERIOD_LEVELS = Table(
    "period_levels",
    "One row per period and figure about its applications.",
    (
        PERIOD,
        METRIC,
        replace(FEATURE, is_nullable=True),
        Nullable(
            "category", "varchar", "For the metric `share`, the feature's value that it is the share of."
        ),
    ),
    (
        PEOPLE,
        Column("level", "double", "The figure, in its own units."),
        Column("standard_error", "double", "Its standard error, with the weights and each person's repeats."),
        Column(
            "spread", "double", "The deviation among people. For a median, it is taken from the quartiles."
        ),
    ),
    schema="internal",
)
PERIOD_BINS = Table(
    "period_bins",
    "One row per period and hundredth of the baseline's scores.",
    (
        PERIOD,
        Column("score_bin", "integer", "The distance from the threshold, in the baseline's percentiles."),
    ),
    (
        Column("bin_share", "double", "The share who are in the bin, of those who meet every rule."),
        Column("own_score", "double", "The bin's best score, in the policy's own units."),
    ),
    schema="internal",
)
PERIOD_SIGNALS = Table(
    "period_signals",
    "One row per period and sign of gaming.",
    (PERIOD, SIGNAL),
    (
        PEOPLE,
        Column("baseline_people", "bigint", "The number of people whom they are compared with."),
        Nullable(
            "shape", "varchar", "The stronger sign: a `step` up at the threshold, or a `pile` just past it."
        ),
        Nullable("z", "double", "How many standard errors it stands out by. NULL with too few people."),
        Nullable("odds_ratio", "double", "How many times as many are there as ordinary drift would give."),
        Column("is_alarm", "boolean", "Whether z is over 2.58."),
    ),
    schema="internal",
)
SIGNAL_ADOPTIONS = Table(
    "signal_adoptions",
    "One row per period, signal that was tested, and responder.",
    (PERIOD, SIGNAL, RESPONDER),
    (
        Nullable(
            "detectable_adoption",
            "double",
            "The adoption that would be caught four times in five. NULL if not even everyone's would.",
        ),
        Nullable(
            "explaining_adoption",
            "double",
            "After an alarm, the adoption that would explain it, if any would.",
        ),
        *INTERVAL,
        Nullable("misfit", "double", "The deviance that is left at that adoption."),
    ),
)
RETURNER_RESPONSES = Table(
    "returner_responses",
    "One row per period, returner and responder, which may be `observed`.",
    (PERIOD, RESPONDER, RECORD_NUMBER),
    (
        RESPONDER_KIND,
        *SAMPLING,
        SCORE_BEFORE,
        SCORE_AFTER,
        ACCEPTANCE,
        Column("move_square", "double", "The squared length of the responder's move, in deviations."),
        Column("observed_square", "double", "The squared length of the observed move."),
        Column("move_product", "double", "The dot product of the two."),
    ),
    schema="internal",
)
OBSERVED_MOVES = Table(
    "observed_moves",
    "One row per period, returner and lever that differs from their previous application.",
    (PERIOD, RECORD_ID, FEATURE),
    (
        Column("previous_id", "varchar", "The id of the person's previous application, which is rejected."),
        Column("is_admitted", "boolean", "Whether the new application is accepted."),
        *MOVE[1:],
    ),
    schema="internal",
)
BY_PERIOD = (
    PERIOD_SPANS,
    PERIOD_SOURCES,
    PERIOD_LEVELS,
    PERIOD_BINS,
    PERIOD_SIGNALS,
    SIGNAL_ADOPTIONS,
    RETURNER_RESPONSES,
    OBSERVED_MOVES,
)
PERIOD_CHECKS = Table("period_checks", "One row per check on a setting's periods.", (CHECK_NAME,), CHECK)
