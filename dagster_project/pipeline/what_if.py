"""Answers queries about a published setting under other assumptions, in memory.

The runner redoes only the steps that a query needs and a change reaches, and the views are dbt's own SQL.
The home is only read.
"""

import json
import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from dagster_project.pipeline import steps
from dagster_project.pipeline.dataset_step import find_data, open_downloader
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.plan import make_plan
from dagster_project.pipeline.runner import Runner
from dagster_project.pipeline.step import AnyStep, Feed, Loaded, Parameters, code_digest
from dagster_project.pipeline.trainer import Trainer
from dagster_project.pipeline.typed_tables import SettingTables
from models.errors import InputError, listing, suggestion
from models.frames import Frames
from models.policy.user.user_model import UserModel
from models.progress import Progress
from models.scenarios.impact import Extra
from models.study.changes import Changes, recorded_study
from models.study.setting import Setting
from warehouse import tables as t
from warehouse.compiled_models import ViewsOnDemand
from warehouse.home import Home
from warehouse.store import Store
from warehouse.tables.schema import literal
from warehouse.upgrade import reading_todays_views

RUN_IT_AGAIN = "Run the study again first."
REMEDIES = "remedies"
SLOW_PARTS = {it.value: it.value for it in Extra} | dict.fromkeys(
    ("remedies", "remedy_comparisons"), REMEDIES
)
"""The slow parts of impact, by their views. One is computed once a query reads its view or an inner table."""


@dataclass(frozen=True)
class HandedOver:
    """Where a run had the frames and models that came from Python, and where they are now."""

    then: Path
    now: Path

    def moved(self, study: str) -> str:
        old, new = (json.dumps(str(it))[1:-1] for it in (self.then, self.now))
        return json.dumps(json.loads(study)).replace(old, new)


@dataclass(frozen=True)
class HeldAdvice:
    """The published replies of those who are still agents. Nobody is asked."""

    stored: Frames
    fingerprint = "as published"

    def load(self, tables: SettingTables) -> Frames:
        agents = tables[t.AGENTS]
        return {
            name: rows.join(agents, "agent_id", "semi", maintain_order="left") if "agent_id" in rows else rows
            for name, rows in self.stored.items()
        }


class Sandbox:
    """One setting's people, models and advice, as they are published."""

    def __init__(self, home: Home, name: str, trust_code: bool, files: HandedOver, scratch: Path) -> None:
        self._name, self._files, self._store = name, files, Store()
        with reading_todays_views(home) as reader:
            if name not in (published := reader.origins()):
                raise InputError(f"what_if: there is no setting {name!r}. {suggestion(name, published)}")
            [(recorded,)] = reader.query(
                f"select study from setting_runs where setting = {literal(name)}"
            ).rows
            data, advice = (reader.frames(it.writes, name) for it in (steps.DATASET, steps.ADVICE))
            [rule] = reader.frames([t.DECISION_RULES], name).values()
            models = reader.query(f"from {t.COMPILED_MODELS.path} order by place").records()
        if data[t.DATA_SUMMARIES.name].is_empty():
            raise InputError(f"what_if: {name} is from an earlier release. {RUN_IT_AGAIN}")
        if str(files.then) in recorded and not any(files.now.iterdir()):
            raise InputError(
                f"what_if: {name} was run on frames or models from Python. Use the results that "
                "counterplay.run gave, which hold them."
            )
        trusted = list(map(str, files.now.rglob("*")))
        options = Options(home, offline=True, trust_code=trust_code, trusted_files=trusted)
        self._plan = make_plan(recorded_study(json.loads(files.moved(recorded)), name), options)
        if home.trained_models.is_dir():  # a copy, since a trainer writes to its folder
            shutil.copytree(home.trained_models, scratch, dirs_exist_ok=True)
        self._published = replace(
            self._plan.parameters(name, Loaded(data), HeldAdvice(advice)),
            trainer=Trainer(scratch, code_digest()),
        )
        self._sources, self._views = data[t.SOURCES.name], ViewsOnDemand(self._store, models)
        self._latest, self._asked_for = (Changes(), self._published), set[str]()
        self._run(self._published, [steps.POLICIES])
        [now] = self._store.read([t.DECISION_RULES], name).values()
        if not now["policy_digest"].equals(rule["policy_digest"]):
            raise InputError(
                f"what_if: the policy of {name} has changed since it was published. {RUN_IT_AGAIN}"
            )

    def try_out(self, changes: Changes) -> None:
        """Refuse changes that the study, the data or the policy cannot take."""
        self._run(self._parameters(changes), [steps.POLICIES])

    def query(self, changes: Changes, sql: str, progress: Progress) -> pl.DataFrame:
        needed, parameters = self._views.needs(sql), self._parameters(changes)
        shown = needed if re.search("internal|intermediate", sql, re.IGNORECASE) is None else SLOW_PARTS
        parts = {part for view, part in SLOW_PARTS.items() if view in shown}
        if parameters.remedies and REMEDIES in parts - self._asked_for:
            progress.tell("Trying the study's remedies again, which is slow. remedies=False leaves them out.")
        self._asked_for |= parts
        remedies = parameters.remedies if REMEDIES in self._asked_for else None
        extras = [it for it in Extra if it in self._asked_for or (remedies and it is Extra.WEAK_SPOTS)]
        wanted = [step for step in steps.STEPS if any(table.name in needed for table in step.writes)]
        self._run(replace(parameters, remedies=remedies, extras=extras), wanted)
        self._views.build(needed)
        with self._store.reading() as reader:
            return reader.frame(sql)

    def _run(self, parameters: Parameters, wanted: list[AnyStep]) -> None:
        due = {*wanted, *(it for step in wanted for it in steps.upstream(step))}
        runner = Runner(self._store, {self._name: parameters}, Progress())
        runner.run_all(step for step in steps.STEPS if step in due)

    def _parameters(self, changes: Changes) -> Parameters:
        if changes != self._latest[0]:
            setting = changes.applied_to(self._published.setting)
            parameters = replace(
                self._published,
                setting=setting,
                data=self._data(setting),
                model=self._model(setting),
                remedies=self._published.remedies if changes.remedies else None,
            )
            self._latest, self._asked_for = (changes, parameters), set()
        return self._latest[1]

    def _model(self, setting: Setting) -> UserModel | None:
        """Give the user's model with these keys. It is reused, since a new function redoes every step."""
        model = self._latest[1].model
        return (
            model.with_keys(setting.policy)
            if model and setting.policy and setting.policy != model.policy
            else model
        )

    def _data(self, setting: Setting) -> Feed:
        """Read the files again only if a new rule, reach or amount takes other columns."""
        published = self._published.setting
        if setting.as_loaded == published.as_loaded:
            return self._published.data
        further = sorted(setting.required_columns.keys() - published.required_columns.keys())
        if further and setting.data and Path(setting.data).is_relative_to(self._files.now):
            raise InputError(
                f"what_if: the run kept only the frame's columns that it used, and not {listing(further)}. "
                "Run the changed study."
            )
        places = self._sources["location"]
        if not setting.data and all(map(os.path.isfile, places)):  # they were found by --data
            setting = setting.model_copy(update={"data": os.path.commonpath(places.to_list())})
        data = find_data(
            self._name, setting, self._plan.options, open_downloader(self._plan.study, Progress())
        )
        if isinstance(data.source, InputError):
            raise data.source
        if {it["sha256"] for it in data.source.places} != set(self._sources["sha256"]):
            raise InputError(
                f"what_if: the data of {self._name} has changed since it was published. {RUN_IT_AGAIN}"
            )
        return data
