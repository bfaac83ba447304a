"""Writes a report's figures as SVG and PDF, and its tables as CSV and LaTeX."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path

import vl_convert

from models.errors import InputError
from warehouse.formats import Format, latex, render
from warehouse.reader import Result
from warehouse.report.content import Report, Table

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
\setlength{\parindent}{0pt}
\newsavebox{\fitted}
\newcommand{\fit}[1]{%
  \sbox{\fitted}{#1}%
  \ifdim\wd\fitted>\linewidth\sbox{\fitted}{\resizebox{\linewidth}{!}{\usebox{\fitted}}}\fi
  \ifdim\ht\fitted>0.42\textheight\sbox{\fitted}{\resizebox*{!}{0.84\textheight}{\usebox{\fitted}}}\fi
  \usebox{\fitted}}
\begin{document}
"""


def export_files(report: Report, folder: Path) -> int:
    """Write the files, and give their number. Any other file in the folder is left alone."""
    files = dict(_files(report))
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}.") from error
    return len(files)


def _files(report: Report) -> Iterator[tuple[str, str | bytes]]:
    tables = [(table.name, table) for section in report.sections.values() for table in section]
    stems: set[str] = set()
    for chapter in report.chapters:
        stem = _slug(chapter.setting)
        while stem in stems:
            stem += "-"
        stems.add(stem)
        tables += [(f"{stem}-{table.name}", table) for table in chapter.tables]
        for figure in chapter.figures:
            for number, chart in enumerate(figure.charts, start=1):
                name = f"figures/{stem}-{figure.name}-{number}-{_slug(chart.title)}"
                yield f"{name}.svg", vl_convert.vegalite_to_svg(chart.spec, allowed_base_urls=[])
                yield f"{name}.pdf", vl_convert.vegalite_to_pdf(chart.spec, allowed_base_urls=[])
    for name, table in tables:
        yield f"tables/{name}.csv", render(table.answer.result, Format.CSV)
        yield f"tables/{name}.tex", render(_for_print(table.answer.result, report.colours), Format.LATEX)
    yield "tables.tex", PREAMBLE + "".join(_section(*each) for each in tables) + "\\end{document}\n"


def _for_print(result: Result, responders: Collection[str]) -> Result:
    """Format rows as the paper has them: three decimals, and a setting named once."""
    rows, last = [], None
    for row in result.records():
        cells = {name: _printed(value) for name, value in row.items()}
        if "setting" in row and row["setting"] == last:
            cells |= {"setting": "", "data_origin": ""}
        rows.append(tuple(cells.values()))
        last = row.get("setting")
    return Result([name if name in responders else name.replace("_", " ") for name in result.columns], rows)


def _printed(value: object) -> object:
    return Decimal(f"{value:z.3f}") if isinstance(value, float) else "--" if value is None else value


def _section(name: str, table: Table) -> str:
    body = f"{latex(table.note)}\\par\\medskip\n\\fit{{\\input{{tables/{name}.tex}}}}"
    heading = f"\\section*{{{latex(table.title)}}}"
    return f"\\begin{{minipage}}{{\\linewidth}}\n{heading}\n{body}\n\\end{{minipage}}\\par\\bigskip\n"


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.casefold())[:40].strip("_") or "unnamed"
