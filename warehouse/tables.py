"""Every table of the warehouse. A column's name means the same wherever it stands."""

from dataclasses import replace
from functools import partial

from warehouse.schema import SETTING, Column, Table

Nullable = partial(Column, is_nullable=True)

DATA_ORIGIN = Column("data_origin", "varchar", "`file`, `download`, or `synthetic` for a stand-in.")
FEATURE = Column("feature", "varchar", "The feature's name. `group` is group membership.")
RECORD_NUMBER = Column("record_number", "integer", "The record's place among the setting's, by identity.")
AGENT_ID = Column("agent_id", "varchar", "The agent's value in the id column, else a hash of its row.")
RESPONDER = Column("responder", "varchar", "Who chose the effort: a theory, a published mean or an advisor.")
RESPONDER_KIND = Column(
    "responder_kind",
    "varchar",
    "`theory`, `published` (a mean printed in the paper, not a live model) or `llm`.",
)
REPEAT = Column("repeat", "integer", "Which asking of the same question this is, from 1.")
EFFORT = Column("effort", "double", "Signed effort. One unit moves the feature by its conversion.")
VALUE = Nullable(
    "value", "double", "The value before any cap, or NULL for a gap. For text, its place in `levels`."
)
POLICY = Column("policy", "varchar", "`f`, the policy, or `h`, the network that is the truth in s2.")
INPUT_NUMBER = Column("input_number", "integer", "A layer's input, from 1. Input 0 is the layer's bias.")
CHECK_NAME = Column("check_name", "varchar", "What was checked.")
GROUP_NAME = Column("group_name", "varchar", "The person's group, or the group that a figure is about.")
SHOWN_GROUP = Column(
    "shown_group", "varchar", "In a call of the group audit, the group that the profile showed."
)
SCORE_AFTER = Column("score_after", "double", "f(x'), the score after responding.")
METRIC = Column("metric", "varchar", "Such as `score_increase`, or `qualification_improvement_s2_disparity`.")
PAPER_COLUMN = Column("published_responder", "varchar", "The paper's column: `theory`, or a GPT model.")
PUBLISHED = Column("published", "double", "The figure as the paper prints it.")
SEED = Column("seed", "bigint", "The seed of the split and of training.")
PERSON = (
    GROUP_NAME,
    Column("group_value", "varchar", "The group column as an advisor sees it, such as the age."),
    Nullable("is_favourable", "boolean", "Whether the label is the favourable outcome. NULL if unlabelled."),
)
CHECK = (
    Column("passed", "boolean", "Whether the check held."),
    Column("severity", "varchar", "`error` stops a run from publishing, and `warning` does not."),
    Column("observed", "varchar", "What the check saw."),
    Nullable("failing_rows", "varchar", "Up to five of the rows that made it fail, as JSON."),
)

SETTINGS = Table(
    "settings",
    "One row per setting.",
    (),
    (
        Column("goal", "varchar", "What the agents want, as the advisor is told."),
        DATA_ORIGIN,
        Column("rows_read", "bigint", "Rows in the source, before any was dropped."),
        Column("reference_group", "varchar", "The group that disparities are measured against."),
        Column("units", "varchar", "Whether effort moves features in `standard` deviations or `raw` units."),
        Column("is_balanced", "boolean", "Whether training gave both classes the same total weight."),
        Column("is_capped", "boolean", "Whether inputs are cut at their 99th percentile."),
        Column("is_feasible", "boolean", "Whether moves are projected onto the features' bounds."),
        Column("effort_limit", "double", "δ: the longest effort that counts as within reach."),
        Column(
            "equivalence_margin", "double", "The share of theory's mean within which a responder equals it."
        ),
        Column("agents_from", "varchar", "Whether the agents are drawn from `all` or from the `rejected`."),
        Nullable("paper_setting", "varchar", "The paper's setting that this one is, or starts from."),
    ),
)
FEATURES = Table(
    "features",
    "One row per input of a setting's policies.",
    (FEATURE,),
    (
        Column("role", "varchar", "`modifiable`, `fixed` or `group`."),
        Column("description", "varchar", "What the feature means."),
        Column("source_column", "varchar", "The column that it is read from."),
        Column("is_in_model", "boolean", "Whether the policies see it. The group may be kept from them."),
        Column("is_in_prompt", "boolean", "Whether advisors see it. The group may be kept from them."),
        Column("is_categorical", "boolean", "Whether its levels have no order, and enter as indicators."),
        Nullable(
            "levels", "varchar[]", "The names of the values 0, 1, and so on, for a feature that is text."
        ),
        Nullable("spellings", "varchar[]", "The levels as the file writes them."),
        Nullable("min_value", "double", "The lowest feasible value."),
        Nullable("max_value", "double", "The highest feasible value."),
        Nullable("conversion", "double", "w: how far one unit of effort moves a modifiable feature."),
        Nullable("is_causal", "boolean", "Whether moving it changes true qualification."),
        Nullable("direction", "varchar", "Which way it can really move: `any`, `up` or `down`."),
        Nullable("is_integer", "boolean", "Whether it can really move only in whole steps."),
    ),
)
SOURCES = Table(
    "sources",
    "One row per file that a setting's data came from.",
    (Column("location", "varchar", "The file's path or address."),),
    (Column("sha256", "varchar", "The digest of the file's bytes."),),
)
RECORDS = Table(
    "records",
    "One row per row of data that was kept.",
    (RECORD_NUMBER,),
    (
        Column("record_id", "varchar", "The record's value in the id column, else a hash of its row."),
        Column(
            "identity", "ubigint", "The hash that, with the seed, decides whether the record is held out."
        ),
        *PERSON,
    ),
)
RECORD_VALUES = Table("record_values", "One row per record and feature.", (FEATURE, RECORD_NUMBER), (VALUE,))
OMISSIONS = Table(
    "omissions",
    "One row per row of data that was left out.",
    (
        Column("file", "varchar", "The file that held the row."),
        Column("data_row", "bigint", "Its number, from 1, counting neither the header nor empty rows."),
    ),
    (
        Column("reason", "varchar", "Why, in words."),
        Column("is_filtered", "boolean", "True if a filter of the setting left it out, false if a gap did."),
    ),
)
DATASET_CHECKS = Table("dataset_checks", "One row per check on a setting's data.", (CHECK_NAME,), CHECK)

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
            "`fitted`, or the user's own `scorecard`, `skops`, `pickle` or `function`.",
        ),
        Column("threshold", "double", "The score from which the policy accepts."),
        Nullable("source", "varchar", "The user's file or function."),
        Nullable("policy_digest", "varchar", "A digest of the user's policy, and of its scores in training."),
    ),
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
AGENT_VALUES = Table("agent_values", "One row per agent and feature.", (AGENT_ID, FEATURE), (VALUE,))
AGENT_CHECKS = Table("agent_checks", "One row per check on a setting's agents.", (CHECK_NAME,), CHECK)

THEORETICAL_RESPONSES = Table(
    "theoretical_responses",
    "One row per theory or published mean, agent and modifiable feature.",
    (RESPONDER, AGENT_ID, FEATURE),
    (RESPONDER_KIND, EFFORT),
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
        Column("is_deserving", "boolean", "Whether the record is held out and its label is favourable."),
    ),
)
AUDIT_RESPONSES = Table(
    "audit_responses",
    "One row per valid reply in the group audit and modifiable feature.",
    (RESPONDER, AGENT_ID, SHOWN_GROUP, FEATURE),
    (EFFORT,),
)
LLM_RESPONSES = Table(
    "llm_responses",
    "One row per valid reply of an advisor and modifiable feature. Other replies are only in `llm_calls`.",
    (RESPONDER, AGENT_ID, REPEAT, FEATURE),
    (EFFORT,),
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
            "`complete`, `pending` (in a batch), `incomplete` (it failed or reached the budget), "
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
        Nullable("user_message", "varchar", "The second message, which is the agent's profile."),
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
    ),
)
ADVISOR_CHECKS = Table("advisor_checks", "One row per check on an advisor.", (RESPONDER, CHECK_NAME), CHECK)

SCORED_RESPONSES = Table(
    "scored_responses",
    "One row per response, with both policies' outputs before and after it.",
    (RESPONDER, AGENT_ID, REPEAT),
    (
        RESPONDER_KIND,
        GROUP_NAME,
        Column("score_before", "double", "f(x), the agent's score before responding."),
        SCORE_AFTER,
        Column("qualification_after_s1", "double", "f after moving the causal features alone."),
        Column("qualification_before_s2", "double", "h(x)."),
        Column("qualification_after_s2", "double", "h after moving the causal features alone."),
        Nullable(
            "score_after_matched",
            "double",
            "f after as long an effort in theory's direction. NULL if feasible.",
        ),
        Column("is_out_of_range", "boolean", "Whether the move ends beyond a feature's min or max."),
        Column("is_wrong_way", "boolean", "Whether the effort, as chosen, goes against a one-way feature."),
    ),
)
AUDIT_SCORES = Table(
    "audit_scores",
    "One row per valid reply in the group audit, with the real agent's score after following it.",
    (RESPONDER, AGENT_ID, SHOWN_GROUP),
    (SCORE_AFTER,),
)

USED_EFFORTS = Table(
    "used_efforts",
    "One row per response and feature, with the effort that could be used, where moves are feasible.",
    (RESPONDER, AGENT_ID, REPEAT, FEATURE),
    (RESPONDER_KIND, EFFORT),
)

VIEW_CHECKS = Table("view_checks", "One row per dbt data test.", (CHECK_NAME,), CHECK, is_per_setting=False)

SWEEP_CELLS = Table(
    "sweep_cells",
    "One row per cell of a sweep. Each is a setting of the sweep's warehouse. In a run's there is none.",
    (SETTING,),
    (
        Column("base_setting", "varchar", "The study's setting that the cell repeats."),
        Column("variant", "varchar", "The data and conversions that the sweep changed, or `as studied`."),
        SEED,
        Nullable("failure", "varchar", "Why the cell has no results. NULL if it has them."),
    ),
    is_per_setting=False,
)

RUN_ID = Column("run_id", "varchar", "The run's id, here, in the journal and in Dagster.")
Journalled = partial(Table, is_per_setting=False)
PUBLISHED_RUNS = Journalled(
    "published_runs",
    "One row per run that published.",
    (Column("run_number", "integer", "The run's place among those that published, from 1."),),
    (
        RUN_ID,
        Column("started_at", "timestamp", "When the run started, in UTC."),
        Column("triggered_by", "varchar", "`command line`, `ui`, `schedule` or `sensor`."),
        Column("study", "varchar", "The study as it was run, with options and defaults applied, as JSON."),
        Column("versions", "varchar", "The versions of Counterplay and its main libraries, as JSON."),
    ),
)
PUBLISHED_DATASETS = Journalled(
    "published_datasets",
    "One row per published run and setting that it selected.",
    (RUN_ID, SETTING),
    (DATA_ORIGIN, Column("data_fingerprint", "varchar", "A digest of the contents of the setting's files.")),
)
PUBLISHED_METRICS = Journalled(
    "published_metrics",
    "One row per published run and headline figure, as the views gave it then.",
    (
        RUN_ID,
        SETTING,
        RESPONDER,
        METRIC,
        replace(GROUP_NAME, is_nullable=True),
    ),
    (
        RESPONDER_KIND,
        Column("agents", "bigint", "The number of agents behind the figure."),
        Nullable("estimate", "double", "The mean over agents, with each agent's repeats averaged first."),
        Nullable("ci_low", "double", "The lower end of the 95% interval. NULL with too few agents."),
        Nullable("ci_high", "double", "The upper end of the 95% interval. NULL with too few agents."),
    ),
)
DRIFT_CHECKS = Journalled(
    "drift_checks", "One row per comparison of a setting with its previous run.", (SETTING, CHECK_NAME), CHECK
)
HISTORY = (PUBLISHED_RUNS, PUBLISHED_DATASETS, PUBLISHED_METRICS, DRIFT_CHECKS)

TABLES = tuple(value for value in globals().copy().values() if isinstance(value, Table))
