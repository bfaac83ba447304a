"""A new user's first run: no data, no key, and perhaps no network."""

import signal
import subprocess
from pathlib import Path

import pytest

from models.study.study_file import load_study
from tests.support.applicants import write_study
from tests.support.runs import PROGRAM, counterplay, query
from tests.support.servers import dead_address
from tests.support.tiny_model import tiny_hub, write_tiny_model

pytestmark = pytest.mark.system

WAREHOUSE = "results/counterplay.duckdb"


def test_when_every_download_fails_the_study_runs_on_stand_ins_and_says_so(tmp_path):
    dead = dead_address()
    study = [
        f'[settings.{name}]\ndownloads = [{{ url = "{dead}/{name}.csv" }}]\n'
        for name in load_study().settings
    ]
    (tmp_path / "counterplay.toml").write_text("".join(study))
    done = counterplay("run", env={"HF_ENDPOINT": dead})

    assert done.returncode == 0, done.stderr
    shown = " ".join(done.stdout.split())
    assert shown.count(": SYNTHETIC") == 5
    assert "SmolLM3-3B could not be had" in shown
    assert query(WAREHOUSE, "from score_increase where data_origin = 'synthetic'").height == 5 * 7
    assert set(query(WAREHOUSE, "from advice_quality")["advisor_status"]) == {"unavailable"}


def test_the_embedded_model_advises_and_is_called_a_demonstration(tmp_path, real_hub_cache):
    (tmp_path / "counterplay.toml").write_text("""
        settings.law_school.downloads = []
        advisors.local.model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    """)
    done = counterplay("run")

    assert done.returncode == 0, done.stderr
    assert "findings need a stronger model" in " ".join(done.stdout.split())
    found = query(WAREHOUSE, "select responder, responder_kind, asked = valid, cost_usd from advice_quality")
    assert found.rows() == [("local", "llm", True, 0)]
    assert query(WAREHOUSE, "from score_increase where responder = 'local'")["agents"].item() == 20
    assert query(WAREHOUSE, "from learned_fidelity")["answers"].item() == 20
    assert "learned:local" in done.stdout
    assert query(WAREHOUSE, "from runs").height == 1
    assert "advisor_complete: every call has a reply" in (checks := counterplay("check").stdout)
    assert checks.count("advisor_complete") == 1


def test_theory_is_published_before_the_model_is_fetched_and_ctrl_c_keeps_it(
    tmp_path, hub_cache, monkeypatch
):
    write_study(tmp_path, '[advisors.local]\nmodel = "tests/tiny"\nprompt = "aims"')
    had_report = []

    def interrupt_once(name):
        had_report.append(Path("results/report.html").exists())
        if name == "model-0.safetensors" and first.poll() is None:
            first.send_signal(signal.SIGINT)
            first.wait(60)

    with tiny_hub(write_tiny_model(tmp_path / "served"), interrupt_once) as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        with subprocess.Popen([PROGRAM, "run"], stderr=subprocess.PIPE, text=True) as first:
            said = first.communicate()[1]
        assert first.returncode == 130, said
        assert set(had_report) == {True}, said
        assert said.index("First results are in") < said.index("is a download of") < said.index("Downloading")
        assert query(WAREHOUSE, "from score_increase").height == 4
        assert query(WAREHOUSE, "from advice_quality")["advisor_status"].item() == "pending"
        second = counterplay("run")
    assert second.returncode == 0, second.stderr
    assert second.stderr.count("Publishing") == 1
    assert query(WAREHOUSE, "from advice_calls where status = 'valid' and not is_further").height == 20
