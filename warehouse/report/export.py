"""Writes a report's figures as SVG and PDF, and its tables as CSV and LaTeX, each with its warnings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import vl_convert

from models.errors import InputError
from warehouse.formats import Format, render
from warehouse.reader import Result
from warehouse.report import latex_tables
from warehouse.report.charts import footnoted
from warehouse.report.content import Answer, Chapter, Figure, Report, Table
from warehouse.report.flags import cautions, concerning

FOLDERS = ("figures", "tables")
LISTING = ".counterplay-export"
"""It names the files of the last export, which the next one removes."""


@dataclass(frozen=True)
class Exported:
    written: int
    others: list[str]
    """The files among them that no export is known to have written. They are left alone."""


def export_files(report: Report, folder: Path) -> Exported:
    """Write the files, and remove those of the last export that this one does not have."""
    files, listing, others = dict(_files(report)), folder / LISTING, []
    try:
        earlier = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        for name in sorted(f"{part}/{file.name}" for part in FOLDERS for file in (folder / part).glob("*")):
            if name in earlier and name not in files:
                (folder / name).unlink()
            elif name not in files:
                others.append(name)
        listing.write_text("\n".join(files), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}.") from error
    return Exported(len(files), others)


def _files(report: Report) -> Iterator[tuple[str, str | bytes]]:
    on_page = {table.name: table for section in report.sections.values() for table in section}
    for_papers = {table.name: table for table in report.paper_tables}
    tables = {"first_screen": _first_screen(report.chapters)} if report.chapters else {}
    tables |= for_papers | on_page | for_papers
    stems: set[str] = set()
    if report.overview:
        yield from _pictures("all", report.overview, names_settings=True)
    for chapter in report.chapters:
        stem = _slug(chapter.setting)
        while stem in stems:
            stem += "-"
        stems.add(stem)
        tables |= {f"{stem}-{table.name}": table for table in (*_memo_tables(chapter), *chapter.tables)}
        memo = Figure("memo", "", chapter.memo.answer, "", chapter.memo.charts, chapter.memo.flags)
        for figure in (memo, *chapter.figures):
            yield from _pictures(stem, figure)
    for name, table in tables.items():
        yield f"tables/{name}.csv", render(_with_warnings(table), Format.CSV)
        yield f"tables/{name}.tex", latex_tables.fragment(table, report.colours)
    yield "tables.tex", latex_tables.document(tables, report.chapters)


def _first_screen(chapters: Sequence[Chapter]) -> Table:
    headlines = [chapter.headline for chapter in chapters]
    rows = [
        (
            it.setting,
            it.scenario,
            *("; ".join([cell, *it.notes.get(title, [])]) for title, cell in it.cells.items()),
        )
        for it in headlines
    ]
    answer = Answer("", Result(["setting", "Scenario", *headlines[0].cells], rows))
    flags = [flag for it in headlines for flag in it.flags]
    return Table("first_screen", "What if the people you score follow advice?", "", answer, flags)


def _memo_tables(chapter: Chapter) -> Iterator[Table]:
    for part in chapter.memo.parts:
        if part.rows:
            result = Result(["setting", *part.header], [(chapter.setting, *row) for row in part.rows])
            yield Table(
                f"memo_{part.name}",
                part.title,
                " ".join(part.sentences),
                Answer("", result),
                chapter.memo.flags,
            )


def _pictures(stem: str, figure: Figure, names_settings: bool = False) -> Iterator[tuple[str, str | bytes]]:
    notes = [figure.note, *map(str, cautions(figure.flags, names_settings))]
    for number, chart in enumerate(figure.charts, start=1):
        name, spec = f"figures/{stem}-{figure.name}-{number}-{_slug(chart.title)}", footnoted(chart, notes)
        yield f"{name}.svg", vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        yield f"{name}.pdf", vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])


def _with_warnings(table: Table) -> Result:
    """Add a last column that holds each row's warnings."""
    result = table.answer.result
    if table.flags is None:
        return result
    rows = []
    for cells, row in zip(result.rows, table.answer.rows, strict=True):
        flags = [flag for flag in table.flags if flag.setting == row["setting"]]
        own = concerning(flags, [row["responder"]]) if "responder" in row else flags
        rows.append((*cells, " ".join(map(str, cautions(own)))))
    return Result([*result.columns, "warnings"], rows)


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.casefold())[:40].strip("_") or "unnamed"
