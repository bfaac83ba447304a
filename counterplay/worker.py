"""The child process of the Python API. It does what the commands do, and writes the outcome to a folder."""

import json
import os
import shutil
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any

from counterplay.cli.app import prepare_process, read_options
from counterplay.cli.impact_summary import impact_lines
from models.digests import file_stamp
from models.errors import InputError, RunError
from warehouse.connections import STORE_ERRORS
from warehouse.failures import describe_error
from warehouse.home import Home, SweepHome
from warehouse.reader import reading
from warehouse.upgrade import reading_todays_views

if TYPE_CHECKING:
    import polars as pl

    from dagster_project.pipeline.options import Options
    from dagster_project.pipeline.what_if import Sandbox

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


@dataclass
class _Session:
    """The actions that leave a file in the parent's folder, or keep something for the next request."""

    folder: Path
    sandboxes: dict[str, tuple[object, "Sandbox"]] = field(default_factory=dict)
    """By setting, each with what it was made from."""

    def query(self, home: str, sql: str, of_sweep: bool) -> str:
        with reading((SweepHome if of_sweep else Home)(Path(home))) as reader:
            return self._leave(reader.frame(sql))

    def what_if(
        self,
        home: str,
        setting: str,
        trust_code: bool,
        files: list[str],
        changes: dict[str, Any],
        sql: str | None,
    ) -> str | None:
        from counterplay.cli.terminal import TerminalProgress
        from dagster_project.pipeline.what_if import HandedOver, Sandbox
        from models.study.changes import SOURCE, Changes

        chosen, results = Changes.read(changes, SOURCE), Home(Path(home))
        made_from = results.published.exists() and file_stamp(results.published)
        if setting not in self.sandboxes or self.sandboxes[setting][0] != made_from:
            handed_over = HandedOver(*map(Path, files))
            sandbox = Sandbox(results, setting, trust_code, handed_over, self.folder / "trained")
            self.sandboxes[setting] = made_from, sandbox
        _, sandbox = self.sandboxes[setting]
        if sql is None:
            sandbox.try_out(chosen)
            return None
        return self._leave(sandbox.query(chosen, sql, TerminalProgress()))

    def _leave(self, rows: "pl.DataFrame") -> str:
        rows.write_parquet(file := self.folder / "rows.parquet")
        return str(file)


def main(name: str) -> None:
    session, requests = _Session(folder := Path(name)), SimpleQueue[dict[str, Any]]()
    to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Thread(target=_listen, args=[os.dup(0), requests, folder], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    prepare_process()
    actions: list[Callable[..., Any]] = [run, sweep, choose_columns, summarise, draw]
    actions += [session.query, session.what_if]
    by_name = {it.__name__: it for it in actions}
    try:
        while request := requests.get():
            sys.path += [entry for entry in request["path"] if entry and entry not in sys.path]
            reply = _answer(by_name[request["action"]], request["arguments"])
            (folder / "reply.json").write_text(json.dumps(reply, default=str), encoding="utf-8")
            sys.stderr.flush()
            print(f"\0{folder.name}", file=to_parent, flush=True)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _answer(action: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"answer": action(**arguments)}
    except InputError as error:
        return {"error": "input", "message": str(error)}
    except (RunError, *STORE_ERRORS) as error:
        return {"error": "run", "message": describe_error(error)}


def _listen(pipe: int, requests: "SimpleQueue[dict[str, Any]]", *private: Path) -> None:
    """Pass on the parent's requests. If it dies, delete its rows and stop, so that no more money is spent."""
    for line in os.fdopen(pipe, encoding="utf-8"):
        request = json.loads(line)  # None says to exit
        if handed_over := request and request["arguments"].get("options", {}).pop("handed_over", None):
            private += (Path(handed_over),)
        requests.put(request)
    for folder in private:
        shutil.rmtree(folder, ignore_errors=True)
    os.kill(os.getpid(), signal.SIGINT)
