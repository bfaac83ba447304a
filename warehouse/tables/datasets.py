"""The tables of a setting's data."""

from dataclasses import replace

from warehouse.tables.columns import (
    ATTRIBUTE,
    CHECK,
    CHECK_NAME,
    DATA_ORIGIN,
    FEATURE,
    GROUP_NAME,
    PERSON,
    RECORD_ID,
    RECORD_NUMBER,
    RULE,
    SPELLING_NUMBER,
    VALUE,
    Nullable,
)
from warehouse.tables.schema import Column, Table

DATA_SUMMARIES = Table(
    "data_summaries",
    "One row per setting, with where its data came from.",
    (),
    (
        DATA_ORIGIN,
        Column("rows_read", "bigint", "Rows in the source, before any was dropped."),
        Column("reference_group", "varchar", "The group that disparities are measured against."),
    ),
    schema="internal",
)
DATA_COLUMNS = Table(
    "data_columns",
    "One row per column that a setting loads.",
    (FEATURE,),
    (
        Column(
            "role",
            "varchar",
            "`modifiable`, `fixed`, `derived`, `group`, `misreport`, `indicator` for one of a category's "
            "columns, or `helper` for a column that only formulas read.",
        ),
        Column("source_column", "varchar", "The column that it is read from."),
        Column("is_in_model", "boolean", "Whether the policies see it. The group may be kept from them."),
        Column("is_categorical", "boolean", "Whether its levels have no order, and enter as indicators."),
        Nullable(
            "levels", "varchar[]", "The names of the values 0, 1, and so on, for a feature that is text."
        ),
        Nullable("spellings", "varchar[]", "The levels as the file writes them."),
        Nullable("is_integer", "boolean", "Whether it can really move only in whole steps."),
        Nullable("gap_codes", "varchar[]", "What the study lists as marking a gap in it."),
        Nullable(
            "decimals", "integer", "For a derived input that the file has coarsely rounded, its digits."
        ),
    ),
    schema="internal",
)
SETTINGS = Table(
    "settings",
    "One row per setting.",
    (),
    (
        Column("goal", "varchar", "What the agents want, as the advisor is told."),
        *DATA_SUMMARIES.values,
        Column("units", "varchar", "Whether effort moves features in `standard` deviations or `raw` units."),
        Column("is_balanced", "boolean", "Whether training gave both classes the same total weight."),
        Column("is_capped", "boolean", "Whether inputs are cut at their 99th percentile."),
        Column(
            "is_feasible", "boolean", "Whether the agents make only possible moves, as the population does."
        ),
        Column("effort_limit", "double", "δ: the longest effort that counts as within reach."),
        Column(
            "equivalence_margin", "double", "The share of theory's mean within which a responder equals it."
        ),
        Column("agents_from", "varchar", "Whether the agents are drawn from `all` or from the `rejected`."),
        Nullable("paper_setting", "varchar", "The paper's setting that this one is, or starts from."),
        Nullable("gaps", "varchar", "What becomes of a gap in an input: `drop`, `impute` or `keep`."),
        Nullable("weight_column", "varchar", "The column that says how many people a row stands for."),
        Nullable("person_column", "varchar", "The column that says whose a row is."),
        Nullable(
            "money_unit",
            "varchar",
            "The unit of the setting's `money`, which may be empty. NULL without any.",
        ),
        Nullable("applicants_per_year", "double", "What money is multiplied up to, for a year."),
    ),
)
FEATURES = Table(
    "features",
    "One row per column that a setting loads, and per misreport.",
    (FEATURE,),
    (
        *DATA_COLUMNS.values,
        Column("description", "varchar", "What the feature means."),
        Nullable("title", "varchar", "Its name in the report, if that is not its description."),
        Column("is_in_prompt", "boolean", "Whether advisors see it. The group may be kept from them."),
        Nullable("min_value", "double", "The lowest feasible value, if the study gives one."),
        Nullable("max_value", "double", "The highest feasible value, if the study gives one."),
        Nullable("conversion", "double", "w: how far one unit of effort moves a modifiable feature."),
        Nullable(
            "is_conversion_stated",
            "boolean",
            "Whether the study gives w. If not, any one step is within reach.",
        ),
        Nullable("reach", "varchar", "How far a person can move it, if the study says that in place of w."),
        Nullable("formula", "varchar", "For a derived input, what it follows."),
        Nullable("is_causal", "boolean", "Whether moving it changes true qualification."),
        Nullable("direction", "varchar", "Which way it can really move: `any`, `up` or `down`."),
        Nullable("switch_effort", "double", "For a categorical feature, the effort that a switch counts as."),
        Nullable("switch_to", "varchar[]", "For a categorical feature, the values that can be switched to."),
        Nullable("lever_keys", "varchar", "For a lever, its keys in the study, as JSON."),
    ),
)
RULES = Table(
    "rules",
    "One row per rule of the policy.",
    (RULE,),
    (Column("condition", "varchar", "What an application must meet, as the study writes it."),),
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
        RECORD_ID,
        Column(
            "identity", "ubigint", "The hash that, with the seed, decides whether the record is held out."
        ),
        *PERSON,
        Nullable(
            "is_held_out", "boolean", "Which side of the user's own `holdout` it is on, if there is one."
        ),
        Nullable("file_score", "double", "Its value in the policy's `score_column`, if there is one."),
    ),
)
RECORD_VALUES = Table(
    "record_values", "One row per record and feature.", (FEATURE, RECORD_NUMBER), (VALUE, SPELLING_NUMBER)
)
RECORD_GROUPS = Table(
    "record_groups",
    "One row per record and each of the setting's `other_groups`.",
    (ATTRIBUTE, RECORD_NUMBER),
    (GROUP_NAME,),
    schema="internal",
)
WRITTEN = Column("written", "varchar", "A cell as the file writes it.")
FILE_COLUMNS = Table(
    "file_columns",
    "One row per column of the data file, in a setting that has a user's policy.",
    (Column("position", "integer", "The column's place in the file, from 0."),),
    (
        Column("column_name", "varchar", "The column's name in the file."),
        replace(FEATURE, is_nullable=True),
        Column("is_int", "boolean", "Whether all but its gaps are written as integers."),
        Column("dtype", "varchar", "The type in which pandas reads it, if it holds numbers."),
    ),
    schema="internal",
)
SPELLINGS = Table(
    "spellings",
    "One row per way in which the file writes a feature's text or gaps, commonest first.",
    (FEATURE, SPELLING_NUMBER),
    (WRITTEN, VALUE),
    schema="internal",
)
FILE_CELLS = Table(
    "file_cells",
    "One row per cell of the first records, on which a user's model is tried.",
    (FEATURE, RECORD_NUMBER),
    (WRITTEN,),
    schema="internal",
)
_PLACE = (
    Column("file", "varchar", "The file that held the row."),
    Column("data_row", "bigint", "Its number, from 1, counting neither the header nor empty rows."),
)
RECORD_PLACES = Table(
    "record_places",
    "One row per record of a setting with money, so that an error can name it.",
    (RECORD_NUMBER,),
    _PLACE,
    schema="internal",
)
OMISSIONS = Table(
    "omissions",
    "One row per row of data that was left out.",
    _PLACE,
    (
        Column("reason", "varchar", "Why, in words."),
        Column("is_filtered", "boolean", "True if a filter of the setting left it out, false if a gap did."),
    ),
)
DATASET_CHECKS = Table("dataset_checks", "One row per check on a setting's data.", (CHECK_NAME,), CHECK)
