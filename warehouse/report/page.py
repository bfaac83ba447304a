"""Writes the report as one HTML file, with nothing to fetch."""

import base64
import hashlib
import os
from pathlib import Path

import jinja2

from warehouse.home import Home
from warehouse.report.assembly import assemble
from warehouse.report.content import Report
from warehouse.report.drawings import Drawings
from warehouse.report.flags import cautions
from warehouse.report.grid import lay_out
from warehouse.report.overview import FEW_SETTINGS
from warehouse.report.small_groups import FEWEST_PEOPLE
from warehouse.report.terms import TERMS, explain
from warehouse.upgrade import reading_todays_views

TEMPLATES = Path(__file__).with_name("templates")


def read_report(home: Home) -> Report:
    with reading_todays_views(home) as reader:
        return assemble(reader)


def write_page(home: Home) -> Report:
    report = read_report(home)
    loader, script = jinja2.FileSystemLoader(TEMPLATES), (TEMPLATES / "page.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {
        "lay_out": lay_out,
        "draw": (drawings := Drawings(home.drawn_charts)).draw,
        "cautions": cautions,
        "explain": explain,
    }
    environment.globals |= {"terms": TERMS, "few_settings": FEW_SETTINGS, "fewest_people": FEWEST_PEOPLE}
    seal = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()  # no other script may run
    environment.globals |= {"script": script, "script_digest": seal}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    draft = home.report.with_name(f".report.{os.getpid()}")
    try:
        draft.write_text(environment.get_template("page.html.jinja").render(report=report), encoding="utf-8")
        draft.replace(home.report)
    finally:
        draft.unlink(missing_ok=True)
    drawings.keep()
    return report
