"""One setting's tables in memory, made by the real ingestion and models."""

import polars as pl

from ingestion.loading import load_dataset
from ingestion.sources import Source
from models.agents import choose_agents
from models.scoring import score_responses
from models.study.loading import load_study
from models.theory import theoretical_responses
from models.training import fit_policies
from tests.support.applicants import SETTING, write_study


def admissions(folder, rows=None, setting=SETTING):
    """The setting, and the outcome of loading its data."""
    spec = load_study(write_study(folder, rows=rows, setting=setting)).settings["admissions"]
    return spec, load_dataset(Source("file", (folder / "applicants.csv",)), spec)


def fitted(loaded, name="admissions", seed=0, agents=100, own=None):
    assert loaded.tables, [check for check in loaded.checks if not check.passed]
    tables = dict(loaded.tables)
    tables["settings"] = tables["settings"].with_columns(setting=pl.lit(name))
    tables |= fit_policies(tables, own, seed)
    return tables | choose_agents(tables, own, agents)


def scored(folder, rows=None, setting=SETTING, agents=100):
    """Every table up to the scores, for theory alone."""
    spec, loaded = admissions(folder, rows, setting)
    tables = fitted(loaded, agents=agents, own=spec.policy)
    tables |= theoretical_responses(tables, spec.policy) | {"llm_responses": pl.DataFrame()}
    return tables | score_responses(tables, spec.policy)


def with_keys(keys, setting=SETTING):
    """The admissions setting with more keys of its own, and its `number` as the id."""
    return setting.replace("fixed =", f'id = "number"\n{keys}\nfixed =')
