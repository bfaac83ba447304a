"""A run with a million agents and ten features, and the time to read each of its marts.

    python benchmarks/million.py

The agents are held out by the file's own split, and 100,000 more rows train the policy. All four theories
respond. Each mart is read in a new process, under the run's own memory limit. Every cell is hashed, since
DuckDB would take a count or a maximum from its statistics.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import synthetic
from measuring import PROGRAM, measure, show

from warehouse import dbt_project
from warehouse.connections import MEMORY_LIMIT

AGENTS, TRAINING, FEATURES = 1_000_000, 100_000, 10
READ = f"""
import duckdb, sys
connection = duckdb.connect("results/counterplay.duckdb", True, {{"memory_limit": "{MEMORY_LIMIT}"}})
connection.sql(f"select count(*), bit_xor(hash(columns(*))) from {{sys.argv[1]}}").fetchall()
"""


def prepare(folder: Path) -> None:
    people = synthetic.applicants(AGENTS + TRAINING, FEATURES)
    people["part"] = ["test"] * AGENTS + ["train"] * TRAINING
    synthetic.write_study(folder, people, AGENTS, 'holdout = { column = "part", value = "test" }')


def main(folder: Path) -> None:
    prepare(folder)
    run = measure(PROGRAM, "run", "--offline", "--no-llm", folder=folder)
    show("a million agents, ten features, memory", run.gigabytes, 4, " GB", f"{run.seconds:.0f} s")
    nodes = dbt_project.prepare().nodes()
    marts = [it["name"] for it in nodes if it["resource_type"] == "model" and it["fqn"][1] == "marts"]
    seconds = {mart: measure(sys.executable, "-c", READ, mart, folder=folder).seconds for mart in marts}
    for mart in sorted(marts, key=seconds.get, reverse=True)[:4]:
        show(f"the slowest of {len(marts)} marts: {mart}", seconds[mart], 5, " s")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
