"""One setting's tables in memory, made by the real ingestion and models."""

import polars as pl

from ingestion.loading import load_dataset
from ingestion.sources import Source
from models.population import choose_agents
from models.study.loading import load_study
from models.training import fit_policies
from tests.support.applicants import SETTING, write_study


def admissions(folder, rows=None, setting=SETTING):
    """The setting, and the outcome of loading its data."""
    spec = load_study(write_study(folder, rows=rows, setting=setting)).settings["admissions"]
    return spec, load_dataset(Source("file", (folder / "applicants.csv",)), spec)


def fitted(loaded, name="admissions", seed=0, agents=100):
    assert loaded.tables, [check for check in loaded.checks if not check.passed]
    tables = dict(loaded.tables)
    tables["settings"] = tables["settings"].with_columns(setting=pl.lit(name))
    tables |= fit_policies(tables, seed)
    return tables | choose_agents(tables, agents)
