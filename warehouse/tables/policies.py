"""The tables of a setting's policies, and of the agents who respond to them."""

from warehouse.tables.columns import (
    AGENT_ID,
    CHECK,
    CHECK_NAME,
    FEATURE,
    INPUT_NUMBER,
    PERSON,
    POLICY,
    RECORD_NUMBER,
    SEED,
    SPELLING_NUMBER,
    VALUE,
    Nullable,
)
from warehouse.tables.schema import Column, Table

POLICY_SCALING = Table(
    "policy_scaling",
    "One row per input of the policies' first layer, with how it is standardised.",
    (INPUT_NUMBER,),
    (
        FEATURE,
        Nullable("level_number", "integer", "For an indicator, the value of the feature at which it is 1."),
        Column(
            "fill", "double", "What a gap is taken for: the training rows' median, or commonest category."
        ),
        Nullable("cap", "double", "Where the input is cut before standardising."),
        Column("mean", "double", "The input's mean over the training rows."),
        Column("deviation", "double", "Its standard deviation there, or 1 if it is constant."),
        Nullable(
            "least", "double", "Its least value there, which bounds moves unless the study gives a min."
        ),
        Nullable(
            "greatest", "double", "Its greatest value there, which does so unless the study gives a max."
        ),
        Nullable("is_whole", "boolean", "Whether all its values there are whole numbers."),
        Nullable("distinct_values", "double[]", "Those values, if there are at most 12."),
    ),
)
POLICY_PARAMETERS = Table(
    "policy_parameters",
    "One row per weight of `h`, and of `f` if it is linear. "
    "Hidden units are ReLUs, and the last layer is one logistic unit.",
    (
        POLICY,
        Column("layer", "integer", "The layer, from 1. `f` has one."),
        INPUT_NUMBER,
        Column("unit_number", "integer", "The layer's unit that the weight feeds, from 1."),
    ),
    (Column("weight", "double", "The weight, on standardised inputs."),),
)
DECISION_RULES = Table(
    "decision_rules",
    "One row per setting, with what its policy `f` is.",
    (),
    (
        Column(
            "policy_kind",
            "varchar",
            "`fitted`, or the user's own `scorecard`, `points`, `skops`, `pickle`, `xgboost`, `lightgbm`, "
            "`catboost`, `onnx`, `mlflow` or `function`.",
        ),
        Column("threshold", "double", "The score from which the policy accepts."),
        Column("accepts_if", "varchar", "The threshold in the policy's own terms, such as `risk ≤ 0.2`."),
        Nullable("source", "varchar", "The user's file or function."),
        Nullable("source_sha256", "varchar", "The digest of the saved model's or the module's bytes."),
        Nullable(
            "policy_digest",
            "varchar",
            "A digest of the policy, and of its scores in training. It can differ between machines, "
            "as the last bit of a score does.",
        ),
        Nullable(
            "threshold_points", "double", "The threshold in points, if the policy's score is in points."
        ),
        Column("qualified_from", "double", "The value of `h` from which a person is qualified in s2."),
        Nullable(
            "why_truth_is_linear", "varchar", "Why `h` is a logistic regression. NULL if it is a network."
        ),
    ),
)
MODEL_INPUTS = Table(
    "model_inputs",
    "One row per input of a user's model or card, with what trying the model showed of it.",
    (FEATURE,),
    (
        Nullable("form", "varchar[]", "How the model takes the column, in the words of `policy.types`."),
        Column("is_stepped", "boolean", "Whether it sees only whole steps of the input."),
        Nullable("stops", "double[]", "The only values that it knows, if it knows only some."),
        Nullable("trees", "integer", "How many of a booster's rounds give the score column, in every row."),
    ),
    schema="internal",
)
POLICY_QUALITY = Table(
    "policy_quality",
    "One row per policy, with how well it predicts the held-out labels.",
    (POLICY,),
    (
        SEED,
        Column("training_rows", "bigint", "Records that the policy was fitted on."),
        Column("held_out_rows", "bigint", "Records that it never saw."),
        Nullable("auc", "double", "Area under the ROC curve. NULL if one class alone was held out."),
        Column(
            "accuracy",
            "double",
            "The share that is right when accepting at the threshold, which for `h` is 0.5.",
        ),
        Column("log_loss", "double", "The mean log loss, with the classes weighted as in training."),
    ),
)
POLICY_CHECKS = Table("policy_checks", "One row per check on a setting's policies.", (CHECK_NAME,), CHECK)

AGENTS = Table(
    "agents",
    "One row per record, held out or unlabelled, that responds to the policy.",
    (Column("agent_number", "integer", "The agent's place in hash order, from 1. Advisors take the first."),),
    (AGENT_ID, RECORD_NUMBER, *PERSON),
)
AGENT_VALUES = Table(
    "agent_values", "One row per agent and feature.", (AGENT_ID, FEATURE), (VALUE, SPELLING_NUMBER)
)
WITNESS_VALUES = Table(
    "witness_values",
    "One row per feature and training record on which searches learn the lie of the policy.",
    (RECORD_NUMBER, FEATURE),
    (VALUE, SPELLING_NUMBER),
    schema="internal",
)
AGENT_CHECKS = Table("agent_checks", "One row per check on a setting's agents.", (CHECK_NAME,), CHECK)
