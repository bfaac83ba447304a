"""Tries a draft's policy on the rows that `init` has read, as a run would, and stores nothing."""

import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from dagster_project.pipeline.plan import freeze_policy
from dagster_project.pipeline.steps import DATASET
from dagster_project.pipeline.typed_tables import SettingTables
from ingestion.dataset_tables import tabulate
from ingestion.derived import with_derived
from ingestion.draft.outline import Outline
from ingestion.draft.policy_trials import Trial
from ingestion.preparation import prepare
from models.errors import InputError
from models.people.people import People
from models.policy.scaling import Scaling
from models.policy.scorer import Scorer, Usage
from models.policy.scorer_kinds import make_scorer
from models.policy.user.proof import try_policy
from models.policy.user.user_model import UserPolicy
from models.study.input_tables import Role
from models.study.setting import Setting
from models.study.study_file import load_study
from warehouse.store import Store

ROW = "counterplay row"
ROWS_TO_SHUFFLE = 5000


def try_draft(study: Path, outline: Outline) -> Trial:
    """Try an outline as if it were saved as this study. Its policy has been found safe, or is trusted."""
    written = tomllib.loads(replace(outline, footer=[]).text()) | {"draft": False}
    try:
        setting = load_study(study, given=written).settings[outline.name].model_copy(update={"id": ROW})
        user = _loaded(outline, setting)
        scaling = Scaling.fit(user.people, is_capped=False)
        scorer = make_scorer(user.model, None, user.file, Usage(), scaling, outline.keeps_gaps)
    except InputError as error:
        return Trial(problem=_relative(str(error), study))
    try:
        problem = next((it.observed for it in try_policy(scorer, user)[0] if it.blocks), None)
    except InputError as error:
        problem = _relative(str(error), study)
    try:
        scores, people = np.full(outline.table.height, np.nan), user.people
        scores[people.records["record_id"].cast(int)] = scorer.own_scores(people.columns)
        return Trial(scores, list(_unread(scorer, people.first(ROWS_TO_SHUFFLE))), problem)
    except InputError as error:
        return Trial(problem=problem or _relative(str(error), study))


def _loaded(outline: Outline, setting: Setting) -> UserPolicy:
    numbers = pl.int_range(outline.table.height, eager=True).cast(pl.String)
    table = replace(outline.table, columns=outline.table.columns | {ROW: numbers})
    frames = tabulate(with_derived(prepare([table], setting), setting), setting, "file")
    with closing(Store()) as store:  # which gives the tables all their columns
        store.write(DATASET, outline.name, "", [frames])
        tables = SettingTables(store.read(DATASET.writes, outline.name))
    return tables.user_policy(freeze_policy(setting, is_trusted=True))


def _unread(scorer: Scorer, people: People) -> Iterator[str]:
    """Name the inputs that can be shuffled without changing a score."""
    columns, others = people.columns, people.columns.take(slice(None, None, -1))
    scores = scorer.own_scores(columns)
    inputs = people.features.filter(pl.col("role").is_in([Role.MODIFIABLE, Role.FIXED]))
    for name, source in inputs["feature", "source_column"].rows():
        if np.array_equal(scorer.own_scores(columns.borrowing([name], others)), scores):
            yield source


def _relative(message: str, study: Path) -> str:
    return message.replace(f"{study.absolute().parent}/", "")
