"""Writes the report as one HTML file, with no script and nothing to fetch."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import duckdb
import jinja2

from models.errors import InputError
from warehouse.home import Home
from warehouse.reader import Reader, reading
from warehouse.report.assembly import assemble
from warehouse.report.content import Report
from warehouse.report.drawings import Drawings
from warehouse.report.flags import cautions
from warehouse.report.grid import lay_out
from warehouse.report.small_groups import FEWEST_PEOPLE
from warehouse.report.terms import TERMS, THEORIES, explain

Read = TypeVar("Read")

LACKING = (duckdb.CatalogException, duckdb.BinderException)
"""What is raised when an earlier release's file lacks a view or a column."""


def read_report(home: Home) -> Report:
    return read_views(home, assemble)


def read_views(home: Home, read: Callable[[Reader], Read]) -> Read:
    """Read today's views, through a copy if an earlier release's file lacks them."""
    try:
        with reading(home) as reader:
            return read(reader)
    except (InputError, *LACKING) as error:
        if not isinstance(error.__cause__ or error, LACKING):
            raise
    from warehouse.upgrade import upgraded  # dbt is slow to import

    with upgraded(home) as copy, reading(copy) as reader:
        return read(reader)


def write_page(home: Home) -> Report:
    report = read_report(home)
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {
        "lay_out": lay_out,
        "draw": (drawings := Drawings(home.drawn_charts)).draw,
        "cautions": cautions,
        "explain": explain,
    }
    environment.globals |= {"terms": TERMS, "theories": THEORIES, "fewest_people": FEWEST_PEOPLE}
    draft = home.report.with_name(f".report.{os.getpid()}")
    try:
        draft.write_text(environment.get_template("page.html.jinja").render(report=report), encoding="utf-8")
        draft.replace(home.report)
    finally:
        draft.unlink(missing_ok=True)
    drawings.keep()
    return report
