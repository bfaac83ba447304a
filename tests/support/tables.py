"""One setting's tables in memory, made by the real ingestion and models."""

import polars as pl

from ingestion.loading import load_dataset
from ingestion.sources import Source
from models.agents import choose_agents
from models.scoring import score_responses
from models.study.loading import load_study
from models.theory.published import published_figures
from models.theory.responders import theoretical_responses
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
    tables |= fit_policies(tables, own, seed) | published_figures(tables)
    return tables | choose_agents(tables, own, agents)


def scored(folder, rows=None, setting=SETTING, agents=100):
    """Every table up to the scores, for theory alone."""
    spec, loaded = admissions(folder, rows, setting)
    tables = fitted(loaded, agents=agents, own=spec.policy)
    tables |= theoretical_responses(tables, spec.policy) | dict.fromkeys(
        ["llm_responses", "audit_responses"], pl.DataFrame()
    )
    return tables | score_responses(tables, spec.policy)


def with_keys(keys, setting=SETTING):
    """The admissions setting with more keys of its own, and its `number` as the id."""
    return setting.replace("fixed =", f'id = "number"\n{keys}\nfixed =')


def by_hand(
    weights=(3.0, -2.0), conversions=(1.0, 2.0), units="standard", name="mine", features=("a", "b"), logit=0.0
):
    """One agent at the mean. Only the first feature is causal, and h's logit is twice f's."""
    parameters = [
        (policy, 1, number, 1, weight * scale)
        for policy, scale in (("f", 1), ("h", 2))
        for number, weight in enumerate((logit, *weights))
    ]
    described = {"feature": features, "conversion": conversions, "is_causal": [True, False]}
    free = {
        "role": "modifiable",
        "is_integer": False,
        "direction": "any",
        "min_value": None,
        "max_value": None,
    }
    scaling = {"input_number": [1, 2], "feature": features, "mean": [10.0, 20.0], "deviation": [3.0, 0.5]}
    tables = {
        "settings": pl.DataFrame(
            {"paper_setting": name, "units": units, "is_feasible": False, "effort_limit": 1.0}
        ),
        "features": pl.DataFrame(described | free).reverse(),
        "policy_scaling": pl.DataFrame(scaling | {"level_number": None, "fill": 0.0, "cap": None}),
        "policy_parameters": pl.DataFrame(
            parameters, ["policy", "layer", "input_number", "unit_number", "weight"], orient="row"
        ),
        "agents": pl.DataFrame({"agent_id": "one", "group_name": "old"}),
        "agent_values": pl.DataFrame({"agent_id": "one", "feature": features, "value": [10.0, 20.0]}),
    }
    return tables | published_figures(tables)
