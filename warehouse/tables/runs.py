"""The tables about runs and sweeps. Each is replaced whole when a warehouse is published."""

from dataclasses import replace
from functools import partial

from warehouse.tables.columns import (
    CHECK,
    CHECK_NAME,
    DATA_ORIGIN,
    GROUP_NAME,
    INTERVAL,
    METRIC,
    RESPONDER,
    RESPONDER_KIND,
    SEED,
    Nullable,
)
from warehouse.tables.schema import SETTING, Column, Table

VIEW_CHECKS = Table("view_checks", "One row per dbt data test.", (CHECK_NAME,), CHECK, is_per_setting=False)

COMPILED_MODELS = Table(
    "compiled_models",
    "One row per dbt model, with the SQL that dbt compiled for it. A what-if runs that.",
    (Column("place", "integer", "Each model comes after those that it reads."),),
    (
        Column("model", "varchar", "The model's name."),
        Column("reads", "varchar[]", "The models and tables that it rests on, however indirectly."),
        Column("statement", "varchar", "The statement that makes it."),
    ),
    is_per_setting=False,
    schema="internal",
)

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
STARTED_AT = Column("started_at", "timestamp", "When the run started, in UTC.")
STUDY = Column("study", "varchar", "The study as it was run, with options and defaults applied, as JSON.")
Journalled = partial(Table, is_per_setting=False)
PUBLISHED_RUNS = Journalled(
    "published_runs",
    "One row per run that published.",
    (Column("run_number", "integer", "The run's place among those that published, from 1."),),
    (
        RUN_ID,
        STARTED_AT,
        Column("triggered_by", "varchar", "`command line`, `ui`, `schedule` or `sensor`."),
        STUDY,
        Column("versions", "varchar", "The versions of Counterplay and its main libraries, as JSON."),
    ),
)
PUBLISHED_DATASETS = Journalled(
    "published_datasets",
    "One row per published run and setting that it selected.",
    (RUN_ID, SETTING),
    (
        DATA_ORIGIN,
        Column("data_fingerprint", "varchar", "A digest of the contents of the setting's files."),
        Nullable(
            "changes",
            "varchar",
            "Which of the data, the study, the model, the advice and the code changed since its last run.",
        ),
    ),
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
        *INTERVAL,
    ),
)
RUN_FIGURES = Journalled(
    "run_figures",
    "One row per published run, setting that it selected, and figure about its data or its verdict.",
    (RUN_ID, SETTING, Column("figure", "varchar", "Such as `rows`, `median income` or `accepted today`.")),
    (Column("figure_value", "double", "The figure in that run. Those about the data are not weighted."),),
)
HISTORY = (PUBLISHED_RUNS, PUBLISHED_DATASETS, PUBLISHED_METRICS, RUN_FIGURES)
SIGNAL_CHECKS = Table(
    "signal_checks",
    "One row per signal of a monitored setting's latest period.",
    (SETTING, CHECK_NAME),
    CHECK,
    is_per_setting=False,
)

SETTING_RUNS = Table(
    "setting_runs",
    "One row per setting, with the run and study that made its results. A setting that is carried over "
    "keeps them.",
    (SETTING,),
    (RUN_ID, STARTED_AT, STUDY),
    is_per_setting=False,
)
