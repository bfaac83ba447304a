from pathlib import Path

import dagster as dg

from dagster_project.automation import refresh_on_change, scheduled_refresh
from dagster_project.options import Options
from models.study.loading import Flags
from tests.support.applicants import write_study
from warehouse.home import Home

OPTIONS = Options(Home(Path("results")))


def test_options_reach_dagsters_processes_whole():
    options = Options(Home(Path("h")), Path("s.toml"), None, Flags(["loan"], 5, models=["m"]), budget=1.5)
    assert Options.from_json(options.to_json()) == options


def test_the_schedule_is_daily_unless_the_study_says(tmp_path):
    assert scheduled_refresh(OPTIONS).cron_schedule == "0 6 * * *"
    write_study(tmp_path, top='schedule = { cron = "0 3 * * 1", timezone = "Asia/Tokyo" }')
    schedule = scheduled_refresh(OPTIONS)
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 3 * * 1", "Asia/Tokyo")


def test_the_sensor_fires_once_for_each_change_and_waits_for_a_file_to_settle(tmp_path, monkeypatch):
    study = write_study(tmp_path, "[settings.loan]")
    context, sensor = dg.build_sensor_context(), refresh_on_change(OPTIONS)

    def fires():
        return isinstance(sensor(context), dg.RunRequest)

    assert not fires()
    (tmp_path / "applicants.csv").write_text("changed")
    assert not fires()
    monkeypatch.setattr("dagster_project.automation.SECONDS_TO_SETTLE", 0)
    assert [fires(), fires()] == [True, False]
    (tmp_path / "data" / "loan").mkdir(parents=True)
    (tmp_path / "data" / "loan" / "new.csv").touch()
    assert fires()
    study.write_text("not TOML")
    assert [fires(), fires()] == [True, False]
