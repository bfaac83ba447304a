"""The child process of the Python API. It does what the commands do, and writes the outcome to a folder."""

import json
import os
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from counterplay.cli.app import prepare_process, read_options
from counterplay.cli.impact_summary import impact_lines
from models.errors import InputError, RunError
from warehouse.connections import STORE_ERRORS
from warehouse.failures import describe_error
from warehouse.home import Home, SweepHome
from warehouse.reader import reading
from warehouse.upgrade import reading_todays_views

if TYPE_CHECKING:
    from dagster_project.pipeline.options import Options

FAILED_CHECKS = "select distinct check_name from quality_checks where not passed order by all"
INTERRUPTED = "Interrupted. The replies so far are kept, and the next run goes on from there."


def run(options: dict[str, Any]) -> dict[str, Any]:
    from counterplay.cli.dry_run import dry_run_of
    from counterplay.cli.run_command import BAD_INPUT, bring_up_to_date, explain_failure, incomplete_advisors
    from counterplay.cli.summary import warnings_of
    from counterplay.cli.terminal import TerminalProgress
    from dagster_project.pipeline.run import open_run

    with open_run(_read(options), TerminalProgress()) as opened:
        if not bring_up_to_date(opened):
            code, reasons, outcome = explain_failure(opened)
            raise (InputError if code == BAD_INPUT else RunError)("\n".join([*reasons, outcome]))
        if options["dry_run"]:
            return vars(dry_run_of(opened))
        with reading(opened.home) as reader:
            lines = [*impact_lines(reader, opened.plan.study.settings), *warnings_of(opened, reader)]
        return {"summary": lines, "incomplete": "\n".join(incomplete_advisors(opened))}


def sweep(options: dict[str, Any]) -> dict[str, Any]:
    from counterplay.cli.sweep_command import dry_run_of, failures_of
    from counterplay.cli.terminal import TerminalProgress
    from dagster_project.pipeline.sweep import writer

    progress = TerminalProgress()
    outcome = writer.sweep(_read(options), progress, options.get("scheduler"), options.get("workers"))
    if options["dry_run"]:
        return vars(dry_run_of(outcome, progress))
    if outcome.failures:
        left = "The other cells are published." if outcome.is_published else "Nothing was published."
        raise RunError("\n".join([*failures_of(outcome), left]))
    return {}


def _read(options: dict[str, Any]) -> "Options":
    for name in ("setting", "model"):
        options[name] = [options[name]] if isinstance(options.get(name), str) else options.get(name)
    return read_options(options | {"data": options.get("data") or os.environ.get("COUNTERPLAY_DATA")})


def choose_columns(written: dict[str, Any], headers: dict[str, list[str]]) -> dict[str, list[str]]:
    """Pick from each setting's header the columns that a run would read."""
    from ingestion.preparation import wanted_columns
    from models.spelling import column_key
    from models.study.study_file import load_study

    settings = load_study(Path("study"), given=written).settings
    wanted = {name: set(map(column_key, wanted_columns(settings[name]))) for name in headers}
    return {name: [it for it in header if column_key(it) in wanted[name]] for name, header in headers.items()}


def summarise(home: str) -> list[str]:
    with reading_todays_views(Home(Path(home))) as reader:
        origins, failed = reader.origins(), [name for (name,) in reader.query(FAILED_CHECKS).rows]
        lines = impact_lines(reader, origins)
    if synthetic := [name for name, origin in origins.items() if origin == "synthetic"]:
        lines.append(f"The data is synthetic for {', '.join(synthetic)}.")
    if failed:
        lines.append(f"These checks have warnings: {', '.join(failed)}.")
    return lines


def draw(home: str, **choice: Any) -> dict[str, Any]:
    from warehouse.report.paper_chart import PaperChart

    with reading_todays_views(Home(Path(home))) as reader:
        return PaperChart(**choice).draw(reader)


def main(name: str) -> None:
    folder = Path(name)
    request = json.loads((folder / "request.json").read_text(encoding="utf-8"))
    sys.path += [entry for entry in request["path"] if entry and entry not in sys.path]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    handed_over = request["arguments"].get("options", {}).pop("handed_over", None)
    Thread(target=_stop_with_the_parent, args=[handed_over], daemon=True).start()
    prepare_process()

    def query(home: str, sql: str, of_sweep: bool) -> str:
        with reading((SweepHome if of_sweep else Home)(Path(home))) as reader:
            reader.frame(sql).write_parquet(folder / "rows.parquet")
        return "rows.parquet"

    actions: dict[str, Callable[..., Any]] = {
        "run": run,
        "sweep": sweep,
        "choose_columns": choose_columns,
        "summarise": summarise,
        "draw": draw,
        "query": query,
    }
    try:
        reply = {"answer": actions[request["action"]](**request["arguments"])}
    except InputError as error:
        reply = {"error": "input", "message": str(error)}
    except (RunError, *STORE_ERRORS) as error:
        reply = {"error": "run", "message": describe_error(error)}
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    (folder / "reply.json").write_text(json.dumps(reply, default=str), encoding="utf-8")


def _stop_with_the_parent(handed_over: str | None) -> None:
    """Wait for standard input to close, so that a run spends no money after its notebook has died."""
    os.read(0, 1)
    if handed_over:
        shutil.rmtree(handed_over, ignore_errors=True)
    os.kill(os.getpid(), signal.SIGINT)
