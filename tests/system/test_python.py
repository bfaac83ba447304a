"""Whole runs from Python: a notebook, frames and models, an interrupt, and the same rows as the command."""

import asyncio
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
from nbclient import NotebookClient
from polars.testing import assert_frame_equal
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import counterplay
from tests.support.applicants import write_study
from tests.support.borrowers import borrowers
from tests.support.ui import wait_for

pytestmark = pytest.mark.system


def test_the_example_notebook_runs_beside_a_package_called_models(pytestconfig, tmp_path):
    shutil.copytree(pytestconfig.rootpath / "examples", tmp_path, dirs_exist_ok=True)
    Path("models").mkdir()
    Path("models/__init__.py").write_text("raise SystemExit('the package of the user was imported')")
    notebook = nbformat.read("notebook.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert len([line for cell in cells for line in cell.source.splitlines() if line]) < 25
    NotebookClient(notebook, timeout=900).execute()

    shown = [json.dumps(cell.outputs) for cell in cells]
    assert "Trying remedies" in shown[1]
    assert "If 30% of the rejected follow theory" in shown[1]
    assert "accepts_if" in shown[2]
    assert Path("impact.pdf").read_bytes()[:4] == b"%PDF"


def test_frames_keep_their_types_and_an_equal_call_does_no_work(capsys):
    class Codes(TransformerMixin, BaseEstimator):
        """Defined where no import finds it, and wrong unless the categories keep their order."""

        def fit(self, rows, labels):
            self.feature_names_in_ = np.array(rows.columns)
            return self

        def transform(self, rows):
            return np.column_stack([rows.income, rows.grade.cat.codes, rows.home == "NA"])

    def score(rows):
        return expit(rows.select(pl.col("income") / 10 - 5 + (pl.col("home") == "NA")).to_series().to_numpy())

    people = borrowers(600).replace({"home": {"own": "NA"}}).set_index("id")
    people["grade"] = pd.Categorical(people.grade, ["top", "unused", "low", "mid"], ordered=True)
    inputs = ["income", "grade", "home"]
    model = make_pipeline(Codes(), LogisticRegression()).fit(people[inputs], people.repaid)
    after = people[:40].assign(income=people.income[:40] + 3)

    def study():
        setting = {"goal": "get a loan", "id": "id", "label": {"column": "repaid", "favourable": 1}}
        setting |= {"features": {"income": {"max": 200}}, "fixed": inputs[1:], "agent_ids": after[[]]}
        cut = {"threshold": 0.5, "high_is_good": True}
        settings = {
            "pandas": setting | {"data": people.copy(), "policy": {"model": model} | cut},
            "polars": setting
            | {
                "data": pl.from_pandas(people.reset_index()).cast({"home": pl.Categorical}),
                "policy": {"model": score} | cut,
            },
        }
        advice = after[["income"]].rename_axis("agent_id").assign(setting="pandas")
        return {"settings": settings, "advisors": {"panel": {"file": advice}}}

    async def in_a_running_loop():
        return counterplay.run(study(), offline=True)

    results = asyncio.run(in_a_running_loop())
    found = results.sql("from agent_outcomes order by agent_id::int")
    advised = found.filter(responder="panel")
    for column, rows in (("score_before", people[:40]), ("score_after", after)):
        assert advised[column].to_numpy() == pytest.approx(model.predict_proba(rows[inputs])[:, 1], abs=1e-12)
    by_function = found.filter(setting="polars", responder="theory")["score_before"].to_numpy()
    assert by_function == pytest.approx(score(pl.from_pandas(people[:40])), abs=1e-12)
    assert (
        results.checks.filter(check_name="policy_exact")["observed"].str.contains("600 scores equal").sum()
        == 2
    )

    assert "Fitting policies" in capsys.readouterr().err
    again = counterplay.run(study(), offline=True)
    assert capsys.readouterr().err == ""
    assert again.sql("from runs").height == 1
    assert not list(Path("results").rglob("*.pkl"))


def test_the_same_study_gives_the_same_rows_as_the_command_line(built, tmp_path):
    """The journal is that run's, so the advisor's replies are the same. Its server is gone."""
    shutil.copytree(
        built.folder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".counterplay", "*.duckdb")
    )
    results = counterplay.run("counterplay.toml", offline=True, setting="admissions")
    for view in ("agent_outcomes", "impact", "weak_spots", "group_disparities"):
        query = f"from {view} where setting = 'admissions' order by all"
        assert_frame_equal(results.sql(query), built.query(query))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_or_the_callers_death_stops_the_child_and_keeps_the_replies(tmp_path, endpoint, how):
    def slowly(body):
        time.sleep(0.3)
        return endpoint.helpful(body)

    endpoint.behave = slowly
    write_study(
        tmp_path, f'[advisors.a]\nmodel = "m"\nbase_url = "{endpoint.url}"\nconcurrency = 1', agents=150
    )
    code = "import signal, counterplay; signal.signal(2, signal.default_int_handler); "
    code += "counterplay.run(offline=True)"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as caller:
        wait_for(lambda: len(endpoint.bodies) > 5, pause=0.1)
        children = psutil.Process(caller.pid).children()
        caller.send_signal(how)
        said = caller.communicate()[1]
    assert [it for it in psutil.wait_procs(children, 60)[1] if it.status() != psutil.STATUS_ZOMBIE] == []
    assert ("The replies so far are kept" in said and "KeyboardInterrupt" in said) == (how == signal.SIGINT)
    with closing(sqlite3.connect("results/journal.sqlite")) as journal:
        assert (
            5 <= journal.execute("select count(*) from replies").fetchone()[0] <= len(endpoint.bodies) < 100
        )
