"""Sets the report's tables in LaTeX. A fragment is one box, which holds its caption and its warnings too."""

from collections.abc import Collection, Iterable, Sequence

from warehouse.formats import latex, printable
from warehouse.report.content import Chapter, Table
from warehouse.report.flags import cautions
from warehouse.report.grid import Entry, lay_out

PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=1.5cm]{geometry}
\usepackage{graphicx}
\setlength{\parindent}{0pt}
\newsavebox{\fitted}
\newcommand{\fit}[1]{%
  \sbox{\fitted}{#1}%
  \ifdim\wd\fitted>\linewidth\sbox{\fitted}{\resizebox{\linewidth}{!}{\usebox{\fitted}}}\fi
  \ifdim\ht\fitted>0.48\textheight\sbox{\fitted}{\resizebox*{!}{0.96\textheight}{\usebox{\fitted}}}\fi
  \usebox{\fitted}\par\bigskip}
\begin{document}
"""


def fragment(table: Table, responders: Collection[str]) -> str:
    grid = lay_out(table, responders)
    sides = "".join("r" if cell.is_number else "l" for cell in grid.header)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", _row(grid.header), r"\hline"]
    for band in grid.bands:
        if band.setting:
            marks = "".join(f" [{flag.badge}]" for flag in band.flags)
            lines.append(rf"\multicolumn{{{len(sides)}}}{{l}}{{\textit{{{_text(band.setting + marks)}}}}} \\")
        lines += map(_row, band.rows)
    warnings = [f"† {caution}" for caution in cautions(table.flags or (), names_settings=True)]
    parts = [
        _paragraphs([rf"\textbf{{{_text(table.title)}.}} {_text(table.note)}"]),
        "\n".join([*lines, r"\hline", r"\end{tabular}"]),
        *([_paragraphs([r"\footnotesize " + _text(line) for line in warnings])] if warnings else []),
    ]
    return (
        "\\begin{tabular}{@{}l@{}}\n" + " \\\\\n\\noalign{\\smallskip}\n".join(parts) + "\n\\end{tabular}%\n"
    )


def document(names: Iterable[str], chapters: Sequence[Chapter]) -> str:
    """Set every fragment, and then each setting's warnings, of which some are about figures alone."""
    lines = [rf"\fit{{\input{{tables/{name}.tex}}}}" for name in names]
    for chapter in chapters:
        if chapter.flags:
            lines.append(rf"\subsection*{{Warnings on {_text(chapter.setting)}}}")
            lines += [_text(str(caution)) + r"\par\smallskip" for caution in cautions(chapter.flags)]
    return PREAMBLE + "\n".join(lines) + "\n\\end{document}\n"


def _row(cells: Iterable[Entry]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Entry) -> str:
    if len(lines := cell.text.split("\n")) > 1:
        return r"\shortstack[r]{" + r"\\".join(r"\strut{}" + _text(line) for line in lines) + "}"
    return _text(cell.text) + (r"\rlap{$^\dagger$}" if cell.flags else "")


def _paragraphs(texts: Iterable[str]) -> str:
    return r"\parbox[t]{\linewidth}{\raggedright " + "\\par\n".join(texts) + r"\par}"


def _text(text: str) -> str:
    return latex(printable(text))
