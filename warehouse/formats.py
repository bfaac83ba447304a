"""Writes a query's result for a terminal, a spreadsheet, a program or a paper. Text stays text in each."""

import csv
import io
import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Any

from warehouse.reader import Result

LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", '"': r'\texttt{"}'}
LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"}
LATEX |= {"±": r"$\pm$", "−": "$-$", "×": r"$\times$", "†": r"$^\dagger$"}
LATEX |= {"→": r"$\to$", "≥": r"$\geq$", "≤": r"$\leq$"}


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


def format_for(file: Path | None) -> Format:
    suffixes = {".csv": Format.CSV, ".json": Format.JSON, ".md": Format.MARKDOWN, ".tex": Format.LATEX}
    return suffixes.get(file.suffix.casefold() if file else "", Format.TABLE)


def render(result: Result, style: Format) -> str:
    match style:
        case Format.CSV:
            return _csv(result)
        case Format.JSON:
            return json.dumps(_jsonable(result.records()), indent=2, ensure_ascii=False, default=str) + "\n"
        case Format.MARKDOWN:
            return _grid(result, "pipe", _markdown)
        case Format.LATEX:
            return _grid(result, "latex_raw", latex)
        case Format.TABLE:
            return _grid(result, "simple", str)


def latex(text: str) -> str:
    return "".join(LATEX.get(mark, mark) for mark in text)


def printable(text: str) -> str:
    """Show control characters, which a terminal would otherwise obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _grid(result: Result, layout: str, escape: Callable[[str], str]) -> str:
    from tabulate import tabulate

    def show(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.2e}" if 1e-12 < abs(value) < 5e-5 else f"{value:z.4f}"
        return "NULL" if value is None else escape(printable(str(value)))

    sides = ["right" if any(map(_is_number, column)) else "left" for column in zip(*result.rows, strict=True)]
    rows = [[show(value) for value in row] for row in result.rows]
    return (
        tabulate(rows, list(map(show, result.columns)), layout, disable_numparse=True, colalign=sides) + "\n"
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


def _csv(result: Result) -> str:
    def inert(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{value}" if is_formula else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in [result.columns, *result.rows])
    return text.getvalue()


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
