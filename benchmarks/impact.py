"""What impact adds to a first run, and what all remedies for loan cost beside a plain fit of its f and h.

    python benchmarks/impact.py DATA_FOLDER

Impact's part of the run is its step and its dbt models and tests, by Dagster's and dbt's own clocks. The
remedies' is their step, and what they add to those models.
"""

import re
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import plain_script
from measuring import PROGRAM, measure, show, show_ratio

from dagster_project.defs.instance import open_instance
from warehouse import dbt_project
from warehouse.home import Home

IDENTITIES = (
    "adoption_0_is_the_observed_data",
    "weights_sum_to_the_population",
    "the_verdict_is_about_the_most_harmful_responder",
    "the_curve_meets_impact_at_todays_threshold",
)


def seconds_of(home: Home) -> tuple[dict[str, float], float]:
    """Read the time of each step of the last run, and of the views of impact together."""
    with open_instance(home) as instance:
        steps = instance.get_run_step_stats(instance.get_runs(limit=1)[0].run_id)
    nodes = [it for it in dbt_project.prepare().nodes() if it["config"]["materialized"] != "ephemeral"]
    names = {*IDENTITIES, *(it["name"] for it in nodes if it["fqn"][2:3] in (["impact"], ["trials"]))}
    log = next(home.private.rglob("dbt.log")).read_text()
    timed = dict(re.findall(r"(?:model \w+\.|PASS )(\w+) .* in ([\d.]+)s\]", log))
    return {it.step_key: it.end_time - it.start_time for it in steps}, sum(float(timed[it]) for it in names)


def main(data: Path, folder: Path) -> None:
    def run(home: str, *options: str) -> float:
        command = PROGRAM, "run", "--offline", "--no-llm", "--data", data, "--home", home, *options
        return measure(*command, folder=folder, COUNTERPLAY_CACHE=str(folder / "cache")).seconds

    whole = run("all")
    steps, views = seconds_of(Home(folder / "all"))
    added = steps["impact"] + views
    note = f"{steps['impact']:.1f} s in its step and {views:.1f} s in views, of {whole:.1f} s"
    show("impact, added to a first run", 100 * added / (whole - added), 15, "%", note)

    run("loan", "--setting", "loan")
    views_without = seconds_of(Home(folder / "loan"))[1]
    run("remedies", "--setting", "loan", "--remedies")  # in a new home, so that every view is built
    steps, views = seconds_of(Home(folder / "remedies"))
    started = time.monotonic()
    with redirect_stdout(None):
        plain_script.fit_loan(data, seed=0)
    plain = time.monotonic() - started
    show_ratio("remedies for loan, to its plain fit", steps["remedies"] + views - views_without, plain, 5)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
