"""One of the report's figures by itself, with the settings, responders, labels and size that a user picks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from models.errors import InputError, listing, suggestion
from models.frames import Row
from warehouse.reader import Reader
from warehouse.report.charts import CONFIG, Spec, footer, panel
from warehouse.report.content import Flag
from warehouse.report.figures import KINDS, FigureKind
from warehouse.report.flags import cautions, concerning, read_flags
from warehouse.report.query import ask
from warehouse.report.small_groups import Aggregates, withhold_small_groups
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

    def draw(self, published: Reader) -> Spec:
        reader = withhold_small_groups(published)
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
        self, reader: Aggregates, kind: FigureKind, facts: Row, styles: Styles, flags: Sequence[Flag]
    ) -> Iterator[Spec]:
        setting = facts["setting"]
        rows = [
            it
            for it in ask(reader, kind.query, setting=setting).rows
            if it.get("responder") in (None, *styles)
        ]
        size = {key: value for key, value in (("width", self.width), ("height", self.height)) if value}
        if panels := [panel(chart) | size for chart in kind.charts(rows, facts, styles, self.labels)]:
            shown = kind.flags(rows, concerning([it for it in flags if it.setting == setting], styles))
            own_keys = {"scale": {"color": "independent", "shape": "independent"}}
            row: Spec = {"concat": panels, "columns": PANELS_IN_A_ROW, "resolve": own_keys}
            yield row | footer(map(str, cautions(shown, label=self._label)), WARNING_CHARACTERS)

    def _label(self, name: str) -> str:
        return self.labels.get(name, name)


def _require_known(what: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"There is no {what} {name!r}. {suggestion(name, known)}")
