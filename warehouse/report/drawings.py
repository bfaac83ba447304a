"""Draws the page's charts, but for those that the last report of this home had too."""

import json
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import vl_convert
from markupsafe import Markup

from models.digests import digest
from warehouse.report.content import Chart


class Drawings:
    def __init__(self, file: Path) -> None:
        self._file, self._library = file, version("vl-convert-python")
        self._earlier: dict[str, str] = {}
        self._drawn: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            seal, earlier = json.loads(file.read_bytes())
            self._earlier = earlier if seal == digest(earlier) else {}

    def draw(self, chart: Chart) -> Markup:
        """Draw a chart as SVG, in which Vega has escaped the text."""
        key = digest(self._library, chart.spec)
        self._drawn[key] = self._earlier.get(key) or vl_convert.vegalite_to_svg(
            chart.spec, allowed_base_urls=[]
        )
        return Markup(self._drawn[key])

    def keep(self) -> None:
        with suppress(OSError):  # without the file, they are drawn again
            self._file.write_text(json.dumps([digest(self._drawn), self._drawn]))
