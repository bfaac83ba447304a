"""The real web server and daemon, and a browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.applicants import applicants, write_csv, write_study
from tests.support.browser import photograph
from tests.support.runs import counterplay, query
from tests.support.ui import serving, statuses, wait_for

pytestmark = pytest.mark.system

WAREHOUSE = Path("results/counterplay.duckdb")
NEVER = 'schedule.cron = "0 0 29 2 *"'


def test_a_refresh_from_the_browser_succeeds_and_a_corrupted_file_then_fails_by_name(tmp_path, page):
    page.add_locator_handler(page.get_by_role("button", name="Skip"), lambda button: button.click())
    write_study(tmp_path, agents=150, top=NEVER)
    assert counterplay("run", "--offline", "--no-llm").returncode == 0
    with serving(tmp_path) as address:
        assert statuses(address) == ["SUCCESS"]  # the command line's
        page.goto(f"{address}/locations/counterplay/jobs/refresh")
        page.get_by_role("button", name="Materialize all").click(timeout=90_000)
        wait_for(lambda: statuses(address)[1:] in (["SUCCESS"], ["FAILURE"]))
        assert query(WAREHOUSE, "from runs")["triggered_by"].to_list() == ["command line", "ui"]
        page.reload()
        photograph(page, "lineage")
        page.goto(f"{address}/assets/policy_quality")
        expect(page.get_by_text("admissions: AUC of f").first).to_be_visible()
        photograph(page, "asset")
        page.goto(f"{address}/assets/user_datasets?view=checks&checkDetail=row_count")
        expect(page.get_by_text("800 rows kept").first).to_be_visible()
        expect(page.get_by_text("Passed").first).to_be_visible()

        before = WAREHOUSE.read_bytes()
        write_csv(tmp_path / "applicants.csv", [row | {"gpa": row["gpa"] * 10} for row in applicants()])
        wait_for(lambda: statuses(address)[2:] == ["FAILURE"])  # the sensor's
        page.goto(f"{address}/assets/user_datasets?view=checks&checkDetail=ranges")
        expect(page.get_by_text("with 800 rows above 4").first).to_be_visible()
        expect(page.get_by_text("Failed").first).to_be_visible()
        photograph(page, "failed_check")
        checked = counterplay("check")
        assert checked.returncode == 1
        assert "(sensor): failed" in checked.stderr
        assert "ERROR   admissions: ranges: gpa runs from" in checked.stdout

        write_study(tmp_path, top="sead = 1")
        wait_for(lambda: statuses(address)[3:] == ["FAILURE"])
        assert "unknown key 'sead'" in counterplay("check").stdout
    assert WAREHOUSE.read_bytes() == before


def test_the_daemon_fires_the_schedule_and_publishes(tmp_path):
    write_study(tmp_path, top='schedule = { cron = "* * * * *", timezone = "Europe/Paris" }')
    with serving(tmp_path):
        wait_for(WAREHOUSE.exists, 240)
    assert query(WAREHOUSE, "from runs")["triggered_by"][0] == "schedule"
    assert query(WAREHOUSE, "from score_increase").height == 4  # the theories
