"""One setting's tables in memory: made by the real runner, or by hand."""

import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from dagster_project.pipeline import steps
from dagster_project.pipeline.plan import freeze_policy
from dagster_project.pipeline.runner import Runner
from dagster_project.pipeline.step import Parameters
from dagster_project.pipeline.trainer import Trainer
from dagster_project.pipeline.typed_tables import SettingTables
from ingestion.dataset import load_dataset
from ingestion.sources.data_source import Source
from models.policy.scaling import EXTENT
from models.progress import Progress
from models.responders.published import published_figures
from models.study.study_file import load_study
from tests.support.applicants import SETTING, write_study
from tests.support.runs import SHARED_MODELS
from warehouse.store import Store


@dataclass
class Given:
    frames: dict
    fingerprint = "given"

    def load(self, tables):
        return self.frames


@dataclass
class Loaded:
    setting: object
    checks: list
    tables: dict | None


def loaded_from(source, setting):
    return Loaded(setting, **vars(load_dataset(source, setting)))


def admissions(folder, rows=None, setting=SETTING):
    """The setting, and the outcome of loading its data."""
    spec = load_study(write_study(folder, rows=rows, setting=setting)).settings["admissions"]
    return spec, loaded_from(Source("file", (folder / "applicants.csv",)), spec)


def trusted(setting):
    return setting and setting.policy and freeze_policy(setting, is_trusted=True)


def fitted(loaded, seed=0, agents=100, last=steps.AGENTS):
    """The tables of a step and of all that it rests on. A failed check ends them early."""
    assert loaded.tables, [check for check in loaded.checks if not check.passed]
    trainer = Trainer(Path(os.environ[SHARED_MODELS]))
    parameters = Parameters(
        loaded.setting,
        Given(loaded.tables),
        Given({}),
        seed,
        agents,
        trusted(loaded.setting),
        trainer=trainer,
    )
    with closing(Store()) as store:
        runner, chosen = Runner(store, {"s": parameters}, Progress()), [*steps.upstream(last), last]
        for step in chosen:
            if any(result.check.blocks for result in runner.run(step)):
                break
        return store.read([table for step in chosen for table in step.writes], "s")


def scored(folder, rows=None, setting=SETTING, agents=100):
    """Every table up to the scores, for theory alone."""
    return fitted(admissions(folder, rows, setting)[1], agents=agents, last=steps.SCORES)


def game_of(tables, setting=None):
    """The game, and the agents at their levers."""
    typed = SettingTables(tables)
    game = typed.game(trusted(setting))
    return game, game.movers(typed.agents.columns)


def score_advice(tables, efforts):
    """The rows of `scored_responses` for hand-made tables, with theory's and these of `llm_responses`."""
    advice = pl.DataFrame(efforts).with_columns(aim=None)
    tables = tables | steps.THEORY.compute(SettingTables(tables), None, ())
    tables |= {"llm_responses": advice, "audit_responses": advice.clear().with_columns(shown_group=None)}
    tables |= {"round_responses": advice.clear().with_columns(round=1)}
    return steps.SCORES.compute(SettingTables(tables), None)["scored_responses"]


def with_keys(keys, setting=SETTING):
    """The admissions setting with more keys of its own, and its `number` as the id."""
    return setting.replace("fixed =", f'id = "number"\n{keys}\nfixed =')


def by_hand(
    weights=(3.0, -2.0),
    conversions=(1.0, 2.0),
    units="standard",
    name="mine",
    features=("a", "b"),
    logit=0.0,
    keys=({}, {}),
    is_feasible=False,
):
    """One agent at the mean. Only the first feature is causal, and h's logit is twice f's."""
    parameters = [
        (policy, 1, number, 1, weight * scale)
        for policy, scale in (("f", 1), ("h", 2))
        for number, weight in enumerate((logit, *weights))
    ]
    columns = {
        "feature": features,
        "role": "modifiable",
        "levels": None,
        "formula": None,
        "is_integer": [it.get("integer", False) for it in keys],
    }
    keys = [
        {"conversion": it, "causal": not number} | dict(more)
        for number, (it, more) in enumerate(zip(conversions, keys, strict=True))
    ]
    scaling = {"input_number": [1, 2], "feature": features, "mean": [10.0, 20.0], "deviation": [3.0, 0.5]}
    setting = {
        "paper_setting": name,
        "units": units,
        "is_feasible": is_feasible,
        "effort_limit": 1.0,
        "gaps": "drop",
    }
    tables = {
        "settings": pl.DataFrame(setting),
        "data_columns": pl.DataFrame(columns),
        "rules": pl.DataFrame(),
        "features": pl.DataFrame(columns | {"lever_keys": list(map(json.dumps, keys))}),
        "decision_rules": pl.DataFrame({"threshold": 0.5, "qualified_from": 0.5}),
        "policy_scaling": pl.DataFrame(
            scaling | {"level_number": None, "fill": 0.0, "cap": None} | dict.fromkeys(EXTENT)
        ),
        "policy_parameters": pl.DataFrame(
            parameters, ["policy", "layer", "input_number", "unit_number", "weight"], orient="row"
        ),
        "agents": pl.DataFrame({"agent_id": "one", "group_name": "old"}),
        "agent_values": pl.DataFrame(
            {"agent_id": "one", "feature": features, "value": [10.0, 20.0], "spelling_number": None}
        ),
        "model_inputs": pl.DataFrame(),
    }
    tables["witness_values"] = tables["agent_values"].with_columns(record_number=1)
    return tables | published_figures(name)
