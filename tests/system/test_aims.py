"""An aim, and the effort that it works out to, give the same numbers in every view."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.support.borrowers import borrowers
from tests.support.runs import counterplay, fill_tables, query, table
from warehouse import dbt_project

pytestmark = pytest.mark.system

WAREHOUSE = "results/counterplay.duckdb"
ABOUT_THE_REPLY = {"advice_calls", "advice_moves", "ignored_changes", "quality_checks"}


def random_setting(seed):
    random, people = np.random.default_rng(seed), borrowers(600, seed)
    people.to_csv(f"{seed}.csv", index=False)
    people[["id"]][:120].to_csv("panel.csv", index=False)
    flags = "\n".join(
        f"{key} = {str(random.random() < 0.5).lower()}" for key in ("capped", "feasible", "balanced")
    )
    return f"""
        [settings.s{seed}]
        data = "{seed}.csv"
        goal = "get a loan"
        id = "id"
        agent_ids = "panel.csv"
        label = {{ column = "repaid", favourable = 1 }}
        group = {{ column = "sex", reference = "man" }}
        units = "{random.choice(["raw", "standard"])}"
        features.income = {{ causal = true, conversion = {random.uniform(0.2, 3)}, direction = "up" }}
        features.savings = {{ min = 0, conversion = {random.uniform(0.2, 3)} }}
        {flags}
    """


def test_aims_and_their_efforts_agree_in_every_view():
    seeds, random = range(6), np.random.default_rng(0)
    aims = pd.DataFrame(
        [(f"s{seed}", n) for seed in seeds for n in range(1, 121)], columns=["setting", "agent_id"]
    )
    aims.assign(income=random.uniform(20, 99, len(aims)), savings=random.uniform(-9, 99, len(aims))).to_csv(
        "aims.csv", index=False
    )
    study = "".join(map(random_setting, seeds)) + '[advisors.aims]\nfile = "aims.csv"\n'
    Path("counterplay.toml").write_text(study)
    table(fill_tables(), "llm_responses").select("setting", "agent_id", "feature", "effort").write_csv(
        "efforts.csv"
    )
    Path("counterplay.toml").write_text(study + '[advisors.efforts]\nfile = "efforts.csv"')
    done = counterplay("run", "--offline")
    assert done.returncode == 0, done.stderr

    listed = "from information_schema.columns where table_schema = 'main' and column_name = 'responder'"
    marts = {node["name"] for node in dbt_project.prepare().nodes()}
    compared = []
    for view in (set(query(WAREHOUSE, listed)["table_name"]) & marts) - ABOUT_THE_REPLY:
        rows = query(WAREHOUSE, f"from {view}").drop("model", strict=False)
        if "other_responder" in rows.columns:
            rows = rows.filter(~pl.col("other_responder").is_in(["aims", "efforts"]))
        keys = [name for name, kind in rows.schema.items() if not kind.is_float() and name != "responder"]
        one, other = (rows.filter(responder=it).drop("responder").sort(keys) for it in ("aims", "efforts"))
        assert_frame_equal(one, other, abs_tol=1e-9)
        compared += [view] * bool(one.height)
    assert {"agent_moves", "theory_verdicts", "decision_outcomes", "group_disparities"} < set(compared)


def test_the_summary_and_the_report_say_that_an_aim_for_the_group_was_ignored():
    Path("counterplay.toml").write_text(random_setting(0) + '[advisors.panel]\nfile = "aims.csv"')
    people = pd.read_csv("0.csv")[:120]
    aimed_sex = people.sex.where(people.index % 4 > 0, people.sex.map({"man": "woman", "woman": "man"}))
    aims = {"agent_id": people.id, "income": people.income + 1, "sex": aimed_sex}
    pd.DataFrame(aims).to_csv("aims.csv", index=False)
    done = counterplay("run", "--offline")
    assert done.returncode == 0, done.stderr
    assert "s0, panel: told 25% to change their sex, which was ignored." in done.stdout
    assert "s0, panel: moves income for 99%, and a typical" in done.stdout  # the richest is at the bound
    assert "told 25% to change their" in Path("results/report.html").read_text()
