"""Reads the reasons to doubt a number, and words them once for the page, the export and a paper's chart."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from models.people.agents import SMALL_GROUP
from models.study.advisor import EMBEDDED_MODEL
from warehouse.report.content import Flag
from warehouse.report.query import ask
from warehouse.report.small_groups import FEWEST_PEOPLE, Aggregates
from warehouse.report.terms import EMBEDDED_READER


@dataclass(frozen=True)
class Caution:
    """One kind of flag, with its meaning and all whom it is about."""

    label: str
    about: str
    detail: str

    def __str__(self) -> str:
        return f"{self.label}{f' ({self.about})' if self.about else ''}: {self.detail}"


def read_flags(reader: Aggregates) -> list[Flag]:
    limits = {"small_group": SMALL_GROUP, "fewest": FEWEST_PEOPLE}
    answer = ask(reader, "flags", default_model=EMBEDDED_MODEL, reader_accuracy=EMBEDDED_READER, **limits)
    return [Flag(**row) for row in answer.rows]


def affecting(flags: Iterable[Flag], *affected: str) -> list[Flag]:
    return [flag for flag in flags if flag.affects in affected]


def concerning(flags: Iterable[Flag], responders: Iterable[str | None]) -> list[Flag]:
    """Keep the flags on these responders, and those on every responder."""
    shown = {None, *responders}
    return [flag for flag in flags if flag.responder in shown]


def cautions(
    flags: Iterable[Flag], names_settings: bool = False, label: Callable[[str], str] = str
) -> list[Caution]:
    """Gather equal flags. `label` gives the name under which a setting or a responder is shown."""
    grouped: dict[tuple[str, str], dict[str, list[str]]] = {}
    for flag in flags:
        who = ": ".join(filter(None, [flag.responder and label(flag.responder), flag.amount]))
        by_setting = grouped.setdefault((flag.label, flag.detail), {})
        by_setting.setdefault(label(flag.setting) if names_settings else "", []).append(who)
    return [Caution(name, _about(by_setting), detail) for (name, detail), by_setting in grouped.items()]


def _about(by_setting: dict[str, list[str]]) -> str:
    alike: dict[str, list[str]] = {}
    for setting, names in by_setting.items():
        alike.setdefault(", ".join(dict.fromkeys(names)), []).append(setting)
    return "; ".join(" in ".join(filter(None, [names, ", ".join(places)])) for names, places in alike.items())
