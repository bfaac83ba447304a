"""The columns that several tables have. A column's name means the same wherever it stands."""

from functools import partial

from warehouse.tables.schema import Column

Nullable = partial(Column, is_nullable=True)

DATA_ORIGIN = Column("data_origin", "varchar", "`file`, `download`, or `synthetic` for a stand-in.")
FEATURE = Column(
    "feature", "varchar", "The feature's name. `group` is group membership, and `stated:NAME` a misreport."
)
RECORD_NUMBER = Column("record_number", "integer", "The record's place among the setting's, by identity.")
AGENT_ID = Column("agent_id", "varchar", "The agent's value in the id column, else a hash of its row.")
RESPONDER = Column("responder", "varchar", "Who chose the effort: a theory, a published mean or an advisor.")
RESPONDER_KIND = Column(
    "responder_kind",
    "varchar",
    "`theory`, `published` (a mean printed in the paper, not a live model), `llm` or a user's `function`. "
    "In impact and remedies also `learned`, which extends an advisor to people who were not asked, "
    "and among returners `observed`.",
)
REPEAT = Column("repeat", "integer", "Which asking of the same question this is, from 1.")
EFFORT = Column(
    "effort", "double", "Signed effort. One unit moves the lever by its conversion, or its whole reach."
)
VALUE = Nullable(
    "value", "double", "The value before any cap, or NULL for a gap. For text, its place in `levels`."
)
AIM = Nullable("aim", "double", "The new value that was named, if one was. For text, its place in `levels`.")
SPELLING_NUMBER = Nullable(
    "spelling_number", "integer", "For a user's policy, which of the file's spellings the cell has."
)
POLICY = Column("policy", "varchar", "`f`, the policy, or `h`, the network that is the truth in s2.")
INPUT_NUMBER = Column("input_number", "integer", "A layer's input, from 1. Input 0 is the layer's bias.")
CHECK_NAME = Column("check_name", "varchar", "What was checked.")
GROUP_NAME = Column("group_name", "varchar", "The person's group, or the group that a figure is about.")
SHOWN_GROUP = Column(
    "shown_group", "varchar", "In a call of the group audit, the group that the profile showed."
)
SCORE_BEFORE = Column("score_before", "double", "f(x), the agent's score before responding.")
ATTRIBUTE = Column("attribute", "varchar", "`group`, one of `other_groups`, or several of them joined by ×.")
SCORE_AFTER = Column(
    "score_after", "double", "f(x'), the score after responding. Being caught counts by its chance."
)
IS_ACCEPTED_AFTER = Column(
    "is_accepted_after", "boolean", "Whether the person is accepted after the move, unless caught."
)
IF_CAUGHT = (
    Nullable(
        "caught_share", "double", "The chance that a misreport or a verified move is found, where one can be."
    ),
    Nullable("score_if_true", "double", "The score after every move but those."),
    Nullable("is_accepted_if_true", "boolean", "Whether that score is accepted."),
)
MOVE = (
    EFFORT,
    Nullable("value_before", "double", "The person's own value before the move, or NULL for a gap."),
    Nullable("value_after", "double", "The lever's value after the move, or NULL for a gap that stays one."),
)
METRIC = Column("metric", "varchar", "Such as `score_increase`, or `qualification_improvement_s2_disparity`.")
PAPER_COLUMN = Column("published_responder", "varchar", "The paper's column: `theory`, or a GPT model.")
PUBLISHED = Column("published", "double", "The figure as the paper prints it.")
SEED = Column("seed", "bigint", "The seed of the split and of training.")
SAMPLING = (
    Nullable(
        "sample_weight", "double", "How many people the row stands for. NULL, without a `weight`, is 1."
    ),
    Nullable(
        "person_identity", "ubigint", "A hash of the `person` whose row it is, if the study names them."
    ),
)
RULE = Column("rule", "varchar", "The name of a condition that an application must meet, whatever its score.")
PERSON = (
    GROUP_NAME,
    Column("group_value", "varchar", "The group column as an advisor sees it, such as the age."),
    Nullable("is_favourable", "boolean", "Whether the label is the favourable outcome. NULL if unlabelled."),
    *SAMPLING,
)
CHECK = (
    Column("passed", "boolean", "Whether the check held."),
    Column("severity", "varchar", "`error` stops a run from publishing, and `warning` does not."),
    Column("observed", "varchar", "What the check saw."),
    Nullable("failing_rows", "varchar", "Up to five of the rows that made it fail, as JSON."),
)
RECORD_ID = Column("record_id", "varchar", "The record's value in the id column, else a hash of its row.")
ACCEPTANCE = Column(
    "acceptance", "double", "The chance of being accepted after moving, and perhaps being caught."
)
INTERVAL = (
    Nullable("ci_low", "double", "The lower end of the 95% interval. NULL with too few agents."),
    Nullable("ci_high", "double", "The upper end of the 95% interval. NULL with too few agents."),
)
