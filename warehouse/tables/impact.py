"""The tables of the whole population, as it responds to today's policy and to each remedy."""

from warehouse.tables.columns import (
    ACCEPTANCE,
    ATTRIBUTE,
    CHECK,
    CHECK_NAME,
    FEATURE,
    GROUP_NAME,
    IF_CAUGHT,
    IS_ACCEPTED_AFTER,
    MOVE,
    RECORD_NUMBER,
    RESPONDER,
    RESPONDER_KIND,
    RULE,
    SAMPLING,
    SCORE_AFTER,
    SCORE_BEFORE,
    Nullable,
)
from warehouse.tables.schema import Column, Table

_REPLICATE = Column(
    "replicate", "integer", "0, or for a learned responder, a bootstrap sample of its agents."
)
_IS_ACCEPTED = Column("is_accepted", "boolean", "Whether the person is accepted without a move.")
_LABEL_AFTER = Column(
    "label_after", "double", "The expected label after the move, from 0 to 1 for favourable."
)
_MONEY = (
    Nullable(
        "exposure", "double", "With `money`, what is at stake if the person is accepted as they then are."
    ),
    Nullable("loss_if_bad", "double", "What is lost if their outcome is then unfavourable."),
    Nullable("gain_if_good", "double", "What is gained if it is favourable."),
)
_AFTER = (SCORE_AFTER, IS_ACCEPTED_AFTER, _LABEL_AFTER, *IF_CAUGHT, *_MONEY)
_THRESHOLD = Column("own_threshold", "double", "Where it starts to accept, in the units of its own score.")
_ACCEPTS_IF = Nullable(
    "accepts_if", "varchar", "The threshold in the policy's own terms, such as `risk ≤ 0.2`."
)
_CUTOFF = Column(
    "cutoff_number", "integer", "A threshold's place on the cut-off curve, from the most lenient."
)
_VARIATION = Column("variation_number", "integer", "Which change of one assumption it is, from 1.")
_REMEDY = (
    Column("remedy", "varchar", "The policy that is tried, such as `stricter` or a challenger."),
    Column("round", "integer", "Which round of retraining it is, if it is one."),
)
_ADOPTION = Column("adoption", "double", "The share who follow the responder, of those who would adopt.")

POPULATION = Table(
    "population",
    "One row per held-out record on which impact is measured.",
    (RECORD_NUMBER,),
    (
        GROUP_NAME,
        SCORE_BEFORE,
        _IS_ACCEPTED,
        Column("is_labelled", "boolean", "Whether the person's outcome is known."),
        Column(
            "label_before", "double", "1 for the favourable outcome and 0 for the other, else its chance."
        ),
        Column("adoption_factor", "double", "What the adoption is multiplied by in the person's group."),
        *SAMPLING,
        *_MONEY,
    ),
    schema="internal",
)
POPULATION_GROUPS = Table(
    "population_groups",
    "One row per person of the population and attribute, or intersection of attributes.",
    (ATTRIBUTE, RECORD_NUMBER),
    (GROUP_NAME,),
    schema="internal",
)
ADOPTIONS = Table(
    "adoptions",
    "One row per adoption at which impact is measured.",
    (_ADOPTION,),
    (
        Column("adopters", "varchar", "Who would adopt: the `rejected`, or `all`."),
        Column(
            "may_be_in_sample",
            "boolean",
            "Whether your own policy may have been trained on these people, as the study has no `holdout`.",
        ),
        Column(
            "declined_odds", "double", "What the unlabelled's odds of a bad outcome may be multiplied by."
        ),
        Nullable("is_of_verdict", "boolean", "Whether the verdict goes by this adoption."),
    ),
    schema="internal",
)
POPULATION_RESPONDERS = Table(
    "population_responders",
    "One row per responder that answers for the whole population, and per advisor that cannot yet.",
    (RESPONDER,),
    (
        RESPONDER_KIND,
        Nullable(
            "replicates", "integer", "How many bootstrap samples it has. NULL if it has too few answers."
        ),
        Nullable("advisor", "varchar", "The advisor whose replies it follows."),
        Nullable("answers", "bigint", "That advisor's validly answered agents among those who would adopt."),
        Nullable("answers_needed", "bigint", "How many more it needs before it can be learned."),
        Nullable("agents_to_ask", "bigint", "About what the advisor's `agents` has to be for that."),
        Nullable(
            "is_most_harmful", "boolean", "Whether it raises the bad rate most, and so gets the verdict."
        ),
    ),
    schema="internal",
)
POPULATION_RESPONSES = Table(
    "population_responses",
    "One row per responder and person who would adopt it, under today's policy.",
    (RESPONDER, _REPLICATE, RECORD_NUMBER),
    (*_AFTER, Nullable("score_after_causal", "double", "The score if only the causal features move.")),
    schema="internal",
)
ADOPTER_MOVES = Table(
    "adopter_moves",
    "One row per responder, person who would adopt it, and feature that they then move.",
    (RESPONDER, RECORD_NUMBER, FEATURE),
    MOVE,
    schema="internal",
)
LEARNED_TRIALS = Table(
    "learned_trials",
    "One row per learned responder and asked agent who would adopt, with their real and borrowed moves.",
    (RESPONDER, RECORD_NUMBER),
    (
        SCORE_BEFORE,
        _IS_ACCEPTED,
        *_AFTER[:2],
        Column("learned_score", "double", "The mean score after a borrowed move."),
        Column("learned_acceptance", "double", "The share of borrowed moves that are accepted."),
        Column("learned_distance", "double", "The mean distance of a borrowed move from the real efforts."),
        Column("mean_distance", "double", "The distance of the advisor's mean efforts from the real ones."),
    ),
    schema="internal",
)
SINGLE_MOVES = Table(
    "single_moves",
    "One row per feature and rejected person who gets in by moving it alone, with the least such move.",
    (FEATURE, RECORD_NUMBER),
    (*MOVE[1:], _LABEL_AFTER, IF_CAUGHT[0], *_MONEY),
    schema="internal",
)
RULE_DECLINES = Table(
    "rule_declines",
    "One row per rule and person of the population who fails it.",
    (RULE, RECORD_NUMBER),
    (Column("is_only_reason", "boolean", "Whether the person would be accepted without this rule."),),
    schema="internal",
)
RULE_RESPONSES = Table(
    "rule_responses",
    "One row per responder, rule and person who fails it before their response.",
    (RESPONDER, RULE, RECORD_NUMBER),
    (Column("meets_rule", "double", "The chance that they meet it afterwards, as they may be caught."),),
    schema="internal",
)
CUTOFFS = Table(
    "cutoffs",
    "One row per threshold of the cut-off curve.",
    (_CUTOFF,),
    (_THRESHOLD, _ACCEPTS_IF, Column("is_today", "boolean", "Whether it is the policy's own threshold.")),
    schema="internal",
)
CUTOFF_DECISIONS = Table(
    "cutoff_decisions",
    "One row per person of the population.",
    (RECORD_NUMBER,),
    (
        Column(
            "cutoffs_met",
            "integer",
            "The number of the last threshold that accepts them without a move, or 0.",
        ),
    ),
    schema="internal",
)
CUTOFF_RESPONDERS = Table(
    "cutoff_responders", "One row per responder of the cut-off curve.", (RESPONDER,), (), schema="internal"
)
CUTOFF_RESPONSES = Table(
    "cutoff_responses",
    "One row per responder, threshold and follower who is accepted there, before or after.",
    (RESPONDER, _CUTOFF, RECORD_NUMBER),
    (ACCEPTANCE, _LABEL_AFTER, *_MONEY),
    schema="internal",
)
VARIATIONS = Table(
    "variations",
    "One row per change of one assumption that takes responses of its own.",
    (RESPONDER, _VARIATION),
    (
        Column("assumption", "varchar", "`adoption`, `reach` or `causality`."),
        Nullable("variation", "varchar", "`half` or `twice` the reach, or `all` real moves causal."),
        _ADOPTION,
    ),
    schema="internal",
)
VARIATION_RESPONSES = Table(
    "variation_responses",
    "One row per change of one assumption, and person who would adopt the verdict's responder.",
    (RESPONDER, _VARIATION, _REPLICATE, RECORD_NUMBER),
    _AFTER,
    schema="internal",
)
IMPACT_CHECKS = Table("impact_checks", "One row per check on a setting's population.", (CHECK_NAME,), CHECK)

REMEDY_POLICIES = Table(
    "remedy_policies",
    "One row per remedy and responder that it is tried against.",
    (RESPONDER, *_REMEDY),
    (
        _ADOPTION,
        _THRESHOLD,
        Column("threshold_unit", "varchar", "`points`, or the probability of which outcome."),
        _ACCEPTS_IF,
        Nullable("is_off_volume", "boolean", "Whether it clearly accepts more or fewer people than today's."),
        Nullable("caveat", "varchar", "What its figures rest on, beyond the assumptions of the setting."),
        Nullable("check_cost", "double", "If it verifies a lever, the cost of checking one application."),
    ),
    schema="internal",
)
REMEDY_SCORES = Table(
    "remedy_scores",
    "One row per remedy, responder and person of the population, before any move.",
    (RESPONDER, *_REMEDY, RECORD_NUMBER),
    (SCORE_BEFORE, _IS_ACCEPTED),
    schema="internal",
)
REMEDY_RESPONSES = Table(
    "remedy_responses",
    "One row per remedy, responder and person who would adopt it under that remedy.",
    (RESPONDER, *_REMEDY, _REPLICATE, RECORD_NUMBER),
    (
        *_AFTER,
        Nullable("is_checked", "boolean", "With a verified lever, whether it would be accepted unchecked."),
    ),
    schema="internal",
)
REMEDY_CHECKS = Table("remedy_checks", "One row per check on a setting's remedies.", (CHECK_NAME,), CHECK)
