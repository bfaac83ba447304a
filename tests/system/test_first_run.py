"""A new user's first run: no data, no key, and perhaps no network."""

import pytest

from models.study.study_file import load_study
from tests.support.runs import counterplay, query
from tests.support.servers import dead_address

pytestmark = pytest.mark.system

WAREHOUSE = "results/counterplay.duckdb"


def test_when_every_download_fails_the_study_runs_on_stand_ins_and_says_so(tmp_path):
    dead = dead_address()
    study = [
        f'[settings.{name}]\ndownloads = [{{ url = "{dead}/{name}.csv" }}]\n'
        for name in load_study().settings
    ]
    (tmp_path / "counterplay.toml").write_text("".join(study))
    done = counterplay("run", env={"HF_ENDPOINT": dead, "HF_HUB_CACHE": str(tmp_path / "hub")})

    assert done.returncode == 0, done.stderr
    shown = " ".join(done.stdout.split())
    assert shown.count(": SYNTHETIC") == 5
    assert "SmolLM2-360M-Instruct could not be had" in shown
    assert query(WAREHOUSE, "from score_increase where data_origin = 'synthetic'").height == 5 * 7
    assert set(query(WAREHOUSE, "from advice_quality")["advisor_status"]) == {"unavailable"}


def test_the_embedded_model_advises_and_is_called_a_demonstration(tmp_path):
    (tmp_path / "counterplay.toml").write_text("""
        settings.law_school.downloads = []
        advisors.local.model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    """)
    done = counterplay("run")

    assert done.returncode == 0, done.stderr
    assert "findings need a stronger model" in " ".join(done.stdout.split())
    found = query(WAREHOUSE, "select responder, responder_kind, asked, valid, cost_usd from advice_quality")
    assert found.rows() == [("local", "llm", 20, 20, 0)]
