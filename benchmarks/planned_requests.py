"""Lists the requests that a study would make, for benchmarks that ask a model themselves."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from dagster_project.pipeline import steps
from dagster_project.pipeline.options import Options
from dagster_project.pipeline.run import open_run
from models.advisors.calls import Request
from models.progress import Progress
from warehouse.home import Home


def planned_requests(study: str, data: Path | None = None) -> list[Request]:
    """Plan the calls of a study's one advisor, without putting another model in its place."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("counterplay.toml").write_text(f"advisors.local.fallback = false\n{study}")
        with open_run(Options(Home(Path("results")), data=data, offline=True), Progress()) as run:
            for step in steps.upstream(steps.ADVICE):
                run.runner.run(step)
            [conversations] = run.advisors.conversations
    return [turn.call.request for each in conversations for turn in each.turns]
