"""One of the report's figures by itself, with the settings, responders, labels and size that a user picks."""

import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from models.errors import InputError, listing, suggestion
from models.frames import Row
from warehouse.formats import printable
from warehouse.reader import Reader
from warehouse.report.assembly import read_flags
from warehouse.report.charts import CONFIG, Painter, Spec
from warehouse.report.content import Flag
from warehouse.report.figures import KINDS, Kind
from warehouse.report.query import ask
from warehouse.report.styles import Styles, assign_styles

PANELS_IN_A_ROW, WARNING_CHARACTERS = 3, 110


@dataclass(frozen=True)
class PaperChart:
    name: str
    settings: Sequence[str]
    responders: Sequence[str]
    labels: Mapping[str, str]
    width: int | None
    height: int | None

    def draw(self, reader: Reader) -> Spec:
        kinds, facts = (
            {it.query: it for it in KINDS},
            {it["setting"]: it for it in ask(reader, "settings").rows},
        )
        styles, flags = assign_styles(ask(reader, "responders").rows), read_flags(reader)
        _require_known("chart", [self.name], kinds)
        _require_known("setting", self.settings, facts)
        _require_known("responder", self.responders, styles)
        _require_known("setting or responder to label", self.labels, [*facts, *styles])
        chosen = {name: styles[name] for name in self.responders or styles}
        if len({*map(self._label, chosen)}) < len(chosen):
            raise InputError("Two responders have the same label.")
        rows = [
            row
            for name in self.settings or facts
            for row in self._of_setting(reader, kinds[self.name], facts[name], chosen, flags)
        ]
        if not rows:
            raise InputError(
                f"The chart {self.name!r} has nothing to show for {listing(self.settings or facts)}."
            )
        return {"vconcat": rows, "config": CONFIG}

    def _of_setting(
        self, reader: Reader, kind: Kind, facts: Row, styles: Styles, flags: Sequence[Flag]
    ) -> Iterator[Spec]:
        setting = facts["setting"]
        rows = [
            it
            for it in ask(reader, kind.query, setting=setting).rows
            if it.get("responder") in (None, *styles)
        ]
        shown = {None, *(row.get("responder") for row in rows)}
        rows = [
            row | {"responder": self._label(row["responder"])} if "responder" in row else row for row in rows
        ]
        paint = Painter.of(
            {self._label(name): it for name, it in styles.items()}, self._label(setting), facts
        )
        size = {key: value for key, value in (("width", self.width), ("height", self.height)) if value}
        panels = [
            {key: part for key, part in chart.spec.items() if key != "config"} | size
            for chart in (kind.draw(paint, rows, facts) if rows else ())
        ]
        warnings = [
            line
            for flag in flags
            if flag.setting == setting and flag.responder in shown and flag.affects in kind.shows
            for line in self._warning(flag)
        ]
        if panels:
            footer = {
                "text": warnings,
                "orient": "bottom",
                "fontSize": 11,
                "fontWeight": "normal",
                "offset": 10,
            }
            own_keys = {"scale": {"color": "independent", "shape": "independent"}}
            row: Spec = {"concat": panels, "columns": PANELS_IN_A_ROW, "resolve": own_keys}
            yield row | ({"title": footer} if warnings else {})

    def _warning(self, flag: Flag) -> list[str]:
        about = self._label(flag.responder or flag.setting)
        return textwrap.wrap(printable(f"{about}: {flag.label}. {flag.detail}"), WARNING_CHARACTERS)

    def _label(self, name: str) -> str:
        return self.labels.get(name, name)


def _require_known(what: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"There is no {what} {name!r}. {suggestion(name, known)}")
