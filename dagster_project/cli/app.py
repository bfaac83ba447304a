"""The commands and their options. Each imports what it needs only when it runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from models.errors import InputError
from warehouse.formats import Format, format_for, printable, render
from warehouse.home import DEFAULT_HOME, Home
from warehouse.querying import reading

app = typer.Typer(
    help="What happens to a scoring policy when the people it scores ask an LLM how to beat it?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

HomeOption = Annotated[
    Path, typer.Option(envvar="COUNTERPLAY_HOME", metavar="DIR", help="The folder that holds the results.")
]


@app.command()
def run(
    study: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The study file. [default: counterplay.toml, if there]"),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            envvar="COUNTERPLAY_DATA", metavar="DIR", help="Holds a folder per setting. [default: data]"
        ),
    ] = None,
    home: HomeOption = DEFAULT_HOME,
    setting: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this setting. May be repeated.")
    ] = None,
    agents: Annotated[
        int | None, typer.Option(metavar="N", help="Agents per setting. [default: 1000]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Seeds the split and training. [default: 0]")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Add this model as an advisor. May be repeated.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where --model is served. [default: OpenAI]")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(metavar="N", help="Requests at once. [default: 16]")
    ] = None,
    no_llm: Annotated[
        bool, typer.Option("--no-llm", help="Ask no advisor, not even the embedded one.")
    ] = False,
    offline: Annotated[bool, typer.Option("--offline", help="Download neither data nor a model.")] = False,
    real_data: Annotated[bool, typer.Option("--real-data", help="Refuse synthetic stand-ins.")] = False,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="The most that this run may spend.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Submit calls at half price, for a later run to collect.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show calls, cost and a prompt. Send nothing.")
    ] = False,
) -> None:
    """Run the study and publish the warehouse."""
    from dagster_project.cli.running import run_study
    from dagster_project.run import Options
    from models.study.loading import Flags

    flags = Flags(setting or (), agents, seed, model or (), base_url, concurrency, no_llm)
    options = Options(Home(home), study, data, flags, offline, real_data, budget, batch, dry_run)
    raise typer.Exit(run_study(options))


@app.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help='For instance "from score_increase".')],
    home: HomeOption = DEFAULT_HOME,
    style: Annotated[
        Format | None, typer.Option("--format", help="[default: by --output's suffix, else table]")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the result here.")] = None,
) -> None:
    """Query the published warehouse, read-only."""
    results = Home(home)
    with reading(results) as reader:
        text = render(reader.query(query), style or format_for(output))
        synthetic = [name for name, origin in reader.origins().items() if origin == "synthetic"]
    if output:
        _save(text, output, results)
    else:
        sys.stdout.write(text)
    if synthetic:
        typer.echo(f"Note: the data is synthetic for {', '.join(synthetic)}.", err=True)


def _save(text: str, path: Path, home: Home) -> None:
    if path.exists() and any(
        store.exists() and path.samefile(store) for store in (home.published, home.journal)
    ):
        raise InputError(f"{path}: --output would overwrite the results. Choose another file.")
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error


def main() -> None:
    try:
        app()
    except InputError as error:
        typer.echo("Error: " + "\n".join(map(printable, str(error).splitlines())), err=True)
        sys.exit(2)
