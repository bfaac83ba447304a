"""The commands and their options. Each imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from dotenv import load_dotenv
from typer import Option

from counterplay.api.child import NOT_ON_WINDOWS
from models.errors import InputError, RunError, listing
from warehouse.connections import STORE_ERRORS
from warehouse.failures import describe_error, is_disk_full
from warehouse.formats import Format, format_for, printable, render
from warehouse.home import DEFAULT_HOME, DEFAULT_STUDY, Home, SweepHome
from warehouse.reader import reading

if TYPE_CHECKING:
    from dagster_project.pipeline.options import Options

app = typer.Typer(
    help="What happens to a scoring policy when the people it scores ask an LLM how to beat it?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

HomeFolder = Annotated[
    Path, Option(envvar="COUNTERPLAY_HOME", metavar="DIR", help="The folder for the results.")
]
StudyFile = Annotated[
    Path | None, Option(metavar="FILE", help="The study file. [default: counterplay.toml, if there is one]")
]
DataFolder = Annotated[
    Path | None,
    Option(
        envvar="COUNTERPLAY_DATA",
        metavar="DIR",
        help="The data, in a folder for each setting. [default: data]",
    ),
]
Settings = Annotated[
    list[str] | None, Option(metavar="NAME", help="Run only this setting, such as loan. May be repeated.")
]
Agents = Annotated[
    int | None,
    Option(metavar="N", help="How many people respond one by one, in each setting. [default: 1000]"),
]
Seed = Annotated[
    int | None, Option(metavar="N", help="Decides who is held out, and how models start. [default: 0]")
]
Models = Annotated[
    list[str] | None, Option(metavar="ID", help="Ask this language model for advice. May be repeated.")
]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="Where --model is served. [default: OpenAI]")]
Concurrency = Annotated[int | None, Option(metavar="N", help="Requests at once. [default: 16]")]
NoLlm = Annotated[bool, Option("--no-llm", help="Ask no language model, not even the local one.")]
Offline = Annotated[bool, Option("--offline", help="Download neither data nor a model.")]
RealData = Annotated[bool, Option("--real-data", help="Stop if a setting would have to use made-up data.")]
Budget = Annotated[float | None, Option(metavar="USD", help="The most that a run may spend.")]
Batch = Annotated[
    bool, Option("--batch", help="Submit calls at the batch price, for a later run to collect.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show calls, cost and a prompt. Send nothing.")]
Replay = Annotated[bool, Option("--replay", help="Use stored replies alone, and fail if one is missing.")]
TrustCode = Annotated[bool, Option("--trust-code", help="Allow the study to run your pickles and functions.")]
Remedies = Annotated[
    bool, Option("--remedies", help="Also compare changed policies that accept as many people.")
]


@app.command()
def init(
    data_file: Annotated[Path, typer.Argument(metavar="DATA_FILE", help="Your applicants, one to a row.")],
    study: Annotated[Path, Option(metavar="FILE", help="Where to write it.")] = DEFAULT_STUDY,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The outcome.")] = None,
    group: Annotated[str | None, Option(metavar="COLUMN", help="The groups to compare.")] = None,
    policy: Annotated[
        str | None, Option(metavar="FILE", help="Your saved model, points card or module:function.")
    ] = None,
    trust_code: TrustCode = False,
) -> None:
    """Draft a study file from your data. An existing one is never overwritten."""
    from dagster_project.pipeline.draft_trial import try_draft
    from ingestion.draft.writer import Choices, write_draft

    choices = Choices(label, group, policy, trust_code)
    marked = write_draft(data_file, study, choices, partial(try_draft, study))
    where = "" if study == DEFAULT_STUDY else f" --study {shlex.quote(str(study))}"
    where += " --trust-code" if trust_code else ""
    typer.echo(f"Wrote {study}. Check the {marked} places marked CONFIRM, and delete `draft = true`. Then:")
    typer.echo(f"  counterplay run{where} --no-llm --remedies")


@app.command()
def run(
    context: typer.Context,
    study: StudyFile = None,
    data: DataFolder = None,
    home: HomeFolder = DEFAULT_HOME,
    setting: Settings = None,
    agents: Agents = None,
    seed: Seed = None,
    model: Models = None,
    base_url: BaseUrl = None,
    concurrency: Concurrency = None,
    no_llm: NoLlm = False,
    offline: Offline = False,
    real_data: RealData = False,
    budget: Budget = None,
    batch: Batch = False,
    dry_run: DryRun = False,
    replay: Replay = False,
    bundle: Annotated[
        Path | None, Option(metavar="DIR", help="Also write what another machine needs to replay this run.")
    ] = None,
    trust_code: TrustCode = False,
    remedies: Remedies = False,
) -> None:
    """Find what advice does to a policy, and write the report and the warehouse."""
    from counterplay.cli.run_command import run_study

    raise typer.Exit(run_study(read_options(context.params)))


@app.command()
def ui(
    context: typer.Context,
    study: StudyFile = None,
    data: DataFolder = None,
    home: HomeFolder = DEFAULT_HOME,
    setting: Settings = None,
    agents: Agents = None,
    seed: Seed = None,
    model: Models = None,
    base_url: BaseUrl = None,
    concurrency: Concurrency = None,
    no_llm: NoLlm = False,
    offline: Offline = False,
    real_data: RealData = False,
    budget: Budget = None,
    batch: Batch = False,
    trust_code: TrustCode = False,
    remedies: Remedies = False,
    port: Annotated[int, Option(metavar="N", min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
) -> None:
    """Serve the Dagster UI, and refresh on a schedule and when files change."""
    from counterplay.cli.ui_command import serve

    raise typer.Exit(serve(read_options(context.params), port))


@app.command()
def sweep(
    context: typer.Context,
    study: StudyFile = None,
    data: DataFolder = None,
    home: HomeFolder = DEFAULT_HOME,
    setting: Settings = None,
    agents: Agents = None,
    seeds: Annotated[int | None, Option(metavar="N", min=1, help="Use the seeds 0 to N-1.")] = None,
    no_llm: Annotated[bool, Option("--no-llm", help="Leave out stored advice.")] = False,
    ask: Annotated[bool, Option("--ask", help="Have each cell's own agents ask the advisors.")] = False,
    model: Models = None,
    base_url: BaseUrl = None,
    concurrency: Concurrency = None,
    budget: Budget = None,
    batch: Batch = False,
    dry_run: DryRun = False,
    replay: Replay = False,
    offline: Offline = False,
    real_data: RealData = False,
    trust_code: TrustCode = False,
    remedies: Remedies = False,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="How many processes to use. [default: one for each core]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")
    ] = None,
) -> None:
    """Repeat the study under other seeds, assumptions and data."""
    from counterplay.cli.sweep_command import run_sweep

    raise typer.Exit(run_sweep(read_options(context.params), scheduler, workers))


@app.command()
def forget(
    settings: Annotated[list[str], typer.Argument(metavar="SETTING...", help="The settings to remove.")],
    home: HomeFolder = DEFAULT_HOME,
) -> None:
    """Remove settings from the published results. Their replies and their history are kept."""
    from counterplay.cli.terminal import TerminalProgress
    from dagster_project.pipeline.forget import forget

    forget(Home(home), settings, TerminalProgress())
    _tell(f"Removed {', '.join(settings)} from {home}. A run that selects a setting brings it back.")


@app.command()
def sql(
    query: Annotated[
        str,
        typer.Argument(metavar="QUERY", help='Such as "from impact", or - to read it from standard input.'),
    ],
    home: HomeFolder = DEFAULT_HOME,
    style: Annotated[
        Format | None, Option("--format", help="[default: by --output's suffix, else table]")
    ] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the result here.")] = None,
    of_sweep: Annotated[bool, Option("--sweep", help="Query the sweep's warehouse.")] = False,
) -> None:
    """Query the results in SQL, read-only."""
    query = sys.stdin.read() if query == "-" else query
    results = SweepHome(home) if of_sweep else Home(home)
    if "sweep_" in query and not of_sweep:
        _tell("Note: a sweep's results are in a warehouse of their own. Add --sweep to query it.")
    with reading(results) as reader:
        text = render(reader.query(query), style or format_for(output))
        synthetic = [name for name, origin in reader.origins().items() if origin == "synthetic"]
    if output:
        _save(text, output, home)
    else:
        sys.stdout.write(text)
    if synthetic:
        _tell(f"Note: the data is synthetic for {'some cells' if of_sweep else ', '.join(synthetic)}.")


@app.command()
def check(
    home: HomeFolder = DEFAULT_HOME,
    style: Annotated[Format, Option("--format")] = Format.TABLE,
    fail_on_alarm: Annotated[
        bool, Option("--fail-on-alarm", help="Exit with 3 if a latest period shows signs of gaming.")
    ] = False,
) -> None:
    """Show the latest run's checks. Exits with 1 if that run failed."""
    from counterplay.cli.check_command import show_checks

    raise typer.Exit(show_checks(Home(home), style, fail_on_alarm))


@app.command()
def report(
    home: HomeFolder = DEFAULT_HOME,
    show: Annotated[bool, Option("--open", help="Show it in a browser.")] = False,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Also write figures as SVG and PDF, tables as CSV and LaTeX.")
    ] = None,
) -> None:
    """Write report.html again, open it, or export its figures and tables."""
    import webbrowser

    from warehouse.report.export import export_files
    from warehouse.report.page import read_report, write_page

    results = Home(home)
    if results.is_read_only:
        content = read_report(results)
        _tell(f"Note: {home} is read-only, so {results.report.name} stays as it is.")
    else:
        content = write_page(results)
        typer.echo(f"Wrote {results.report}.")
    if export:
        exported = export_files(content, export)
        typer.echo(f"Wrote {exported.written} files to {export}.")
        if exported.others:
            _tell(f"Note: these are not from this export, and were left alone: {listing(exported.others)}.")
    if show and not webbrowser.open(results.report.resolve().as_uri()):
        _tell("No browser was found. Open the file yourself.")


def read_options(given: dict[str, Any]) -> "Options":
    """Gather the options of a command, or the same ones from the Python API."""
    from dagster_project.pipeline.options import Options
    from models.study.study_file import Overrides

    def pick(*names: str) -> dict[str, Any]:
        return {name: given[name] for name in names if name in given}

    keys = pick("agents", "seed", "seeds", "base_url", "concurrency", "no_llm", "remedies")
    overrides = Overrides(settings=given.get("setting") or (), models=given.get("model") or (), **keys)
    study, data, bundle = (Path(given[it]) if given.get(it) else None for it in ("study", "data", "bundle"))
    modes = pick(
        "offline",
        "real_data",
        "budget",
        "batch",
        "dry_run",
        "replay",
        "ask",
        "trust_code",
        "written",
        "trusted_files",
    )
    return Options(Home(Path(given["home"])), study, data, overrides, bundle=bundle, **modes)


def _save(text: str, path: Path, home: Path) -> None:
    stores = (Home(home).published, Home(home).journal, SweepHome(home).published)
    if path.exists() and any(store.exists() and path.samefile(store) for store in stores):
        raise InputError(f"{path}: --output would overwrite the results. Choose another file.")
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error


def _tell(message: str) -> None:
    typer.echo("\n".join(map(printable, message.splitlines())), err=True)


def prepare_process() -> None:
    # Dagster, dbt and Great Expectations make millions of lasting objects. Python would search those for
    # garbage again and again, and once more at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    load_dotenv(".env")
    os.umask(0o077)  # what a run writes holds people's rows, so it is for its owner alone


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may have no ± or é
    if sys.platform == "win32":
        sys.exit(f"Error: {NOT_ON_WINDOWS}")
    try:
        prepare_process()
        app()
    except InputError as error:
        _tell(f"Error: {error}")
        sys.exit(2)
    except RunError as error:
        _tell(f"Error: {error}")
        sys.exit(1)
    except Exception as error:
        if not (isinstance(error, STORE_ERRORS) or is_disk_full(error)):
            raise
        _tell(f"Error: {describe_error(error)}\nThe last published results are untouched.")
        sys.exit(1)
