from pathlib import Path

import dagster as dg
import pytest

from dagster_project.defs.automation import refresh_on_change, scheduled_refresh
from dagster_project.defs.ui_session import UiSession
from dagster_project.pipeline.options import Options
from models.study.study_file import Overrides
from tests.support.applicants import write_study
from warehouse.home import Home

OPTIONS = Options(Home(Path("results")))


def test_options_reach_dagsters_processes_whole(monkeypatch):
    options = Options(Home(Path("h")), Path("s.toml"), None, Overrides(["loan"], 5, models=["m"]), budget=1.5)
    session = UiSession(options)
    monkeypatch.setenv(*session.as_environment().popitem())
    assert UiSession.from_environment() == session


def test_the_schedule_is_daily_unless_the_study_says_and_outlives_a_typo(tmp_path):
    OPTIONS.home.create()
    assert scheduled_refresh(OPTIONS).cron_schedule == "0 6 * * *"
    write_study(tmp_path, top='schedule = { cron = "0 3 * * 1", timezone = "Asia/Tokyo" }')
    schedule = scheduled_refresh(OPTIONS)
    assert schedule.cron_schedule == "0 3 * * 1"
    assert schedule.execution_timezone == "Asia/Tokyo"
    write_study(tmp_path, top="sead = 1")
    schedule = scheduled_refresh(OPTIONS)
    assert schedule.cron_schedule == "0 3 * * 1"
    assert "unknown key 'sead'" in schedule.description


def test_the_sensor_fires_once_for_each_change_and_waits_for_a_file_to_settle(tmp_path, monkeypatch):
    (question := tmp_path / "ask.jinja").write_text("What now?")
    advisor = '[advisors.local]\nprompt = "question"\nquestion = "ask.jinja"'
    study = write_study(tmp_path, f"[settings.loan]\n{advisor}")
    context, sensor = dg.build_sensor_context(), refresh_on_change(UiSession(OPTIONS))

    def fires():
        return isinstance(sensor(context), dg.RunRequest)

    assert not fires()
    (tmp_path / "applicants.csv").write_text("changed")
    assert not fires()
    monkeypatch.setattr("dagster_project.defs.automation.SECONDS_TO_SETTLE", 0)
    assert [fires(), fires()] == [True, False]
    (tmp_path / "data" / "loan").mkdir(parents=True)
    (tmp_path / "data" / "loan" / "new.csv").touch()
    assert fires()
    question.write_text("And what now?")
    assert fires()
    study.write_text("not TOML")
    assert [fires(), fires()] == [True, False]


@pytest.mark.parametrize(("status", "fires"), [("CANCELED", True), ("STARTED", True), ("SUCCESS", False)])
def test_a_change_whose_run_was_cut_short_is_picked_up_once_after_a_restart(
    tmp_path, monkeypatch, status, fires
):
    monkeypatch.setattr("dagster_project.defs.automation.SECONDS_TO_SETTLE", 0)
    write_study(tmp_path)
    with dg.DagsterInstance.ephemeral() as instance:
        context = dg.build_sensor_context(instance=instance)
        refresh_on_change(UiSession(OPTIONS))(context)
        tags = {"dagster/sensor_name": "refresh_on_change"}
        instance.add_run(dg.DagsterRun("refresh", tags=tags, status=dg.DagsterRunStatus(status)))
        restarted = refresh_on_change(UiSession(OPTIONS))
        assert [isinstance(restarted(context), dg.RunRequest) for _ in range(2)] == [fires, False]
