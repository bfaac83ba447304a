"""A setting's tables of columns, and what follows from them: all that is loaded, and every lever."""

from collections.abc import Container, Iterable, Iterator
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from typing import Any, Self

from pydantic import field_validator, model_validator

from models.study.formula import read_formula, resolve
from models.study.inputs import Derived, Feature, Fixed, Input, Misreport, fixed_as_table
from models.study.section import Section, Text

STATED = "stated:"
"""What the name of a misreport starts with."""


class Role(StrEnum):
    MODIFIABLE = "modifiable"
    FIXED = "fixed"
    DERIVED = "derived"
    INDICATOR = "indicator"
    HELPER = "helper"
    """Only formulas read it."""

    GROUP = "group"
    MISREPORT = "misreport"
    UNLISTED = "unlisted misreport"
    """The study does not list it, so only those make it whom an advisor tells to."""


class InputTables(Section):
    features: dict[Text, Feature] = {}
    fixed: dict[Text, Fixed] = {}
    derived: dict[Text, Derived] = {}
    misreports: dict[Text, Misreport] = {}

    @field_validator("fixed", mode="before")
    @classmethod
    def _allow_a_list(cls, fixed: Any) -> Any:
        return fixed_as_table(fixed)

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        if not (self.features or self.misreports):
            raise ValueError("features: give at least one thing that people can change")
        taken: dict[str, str] = {}
        listed: dict[str, Iterable[str]] = {
            "a feature": self.features,
            "a fixed input": self.fixed,
            "derived": self.derived,
        }
        named = [(name, what) for what, table in listed.items() for name in table]
        for name, what in [*named, *((it, "an indicator") for it in self._indicators())]:
            if name in taken:
                raise ValueError(f"{name!r} is both {taken[name]} and {what}")
            taken[name] = what
        sources = {
            name: it.column or name for name, it in {**self.features, **self.fixed, **self.derived}.items()
        }
        for name in self.misreports:
            if (meant := resolve(name, sources) or name) != name:
                raise ValueError(f"misreports: the setting calls {name!r} {meant!r}. Use that name")
            if taken.get(name) in ("derived", "an indicator"):
                raise ValueError(f"misreports: {name!r} is {taken[name]}. Misreport what it follows from")
        if len({name.casefold() for name in self.levers}) < len(self.features) + len(self.misreports):
            raise ValueError("the names of features should differ by more than letter case")
        _ = self.derived_in_order
        return self

    @property
    def inputs(self) -> dict[str, Input]:
        """All that a profile shows, by name. A column that is only misreported is a fixed input."""
        inputs: dict[str, Input] = {**self.misreports, **self.features, **self.fixed, **self.derived}
        return dict(sorted(inputs.items()))

    @property
    def columns(self) -> dict[str, Input]:
        """All that is loaded: the inputs, their indicators, and whatever else a formula reads."""
        columns = self.inputs | {name: Fixed(categorical=False) for name in self._indicators()}
        for _, text in self.formulas():
            for name, _ in read_formula(text).references:
                columns.setdefault(resolve(name, _sources(columns)) or name, Fixed())
        return columns

    @property
    def model_inputs(self) -> list[str]:
        """What a policy may see. Of a category that the file holds as indicators, that is those."""
        return [*(name for name, it in self.inputs.items() if not it.indicator_columns), *self._indicators()]

    @property
    def levers(self) -> dict[str, Feature]:
        """The features by name, and then the misreports, each with the keys of its column."""
        stated = {STATED + name: it.of(self.inputs[name]) for name, it in sorted(self.misreports.items())}
        return dict(sorted(self.features.items())) | stated

    @property
    def derived_in_order(self) -> list[str]:
        """The derived inputs, each after those that it follows."""
        sources = _sources(self.inputs)
        follows = {
            name: {
                resolve(it.name, sources)
                for it in read_formula(keys.formula).references
                if not it.is_old or resolve(it.name, sources) != name
            }
            for name, keys in self.derived.items()
        }
        try:
            return [name for name in TopologicalSorter(follows).static_order() if name in self.derived]
        except CycleError as error:
            circle = " → ".join(error.args[1])
            raise ValueError(
                f"derived.{error.args[1][0]}: the formula runs in a circle, {circle}. "
                "For a column's own value before the move, write old.NAME"
            ) from None

    def role_of(self, name: str) -> Role:
        tables: dict[Role, Container[str]] = {
            Role.MODIFIABLE: self.features,
            Role.DERIVED: self.derived,
            Role.FIXED: self.inputs,
        }
        others = Role.INDICATOR if name in self._indicators() else Role.HELPER
        return next((role for role, table in tables.items() if name in table), others)

    def column_of(self, name: str) -> str:
        return (keys.column if (keys := self.inputs.get(name)) else None) or name

    def formulas(self) -> Iterator[tuple[str, str]]:
        """Yield every formula's place in the study, and its text."""
        yield from ((f"derived.{name}", keys.formula) for name, keys in self.derived.items())
        for table, levers in (("features", self.features), ("misreports", self.misreports)):
            for name, keys in levers.items():
                for way, text in keys.reach.formulas.items() if keys.reach else ():
                    yield f"{table}.{name}.reach.{way}", text

    def file_needs(self) -> dict[str, str]:
        """Give each of these columns that a file must have, with its role and the key that names it."""
        needs, sources = {}, _sources(self.columns)
        for place, text in self.formulas():
            for name, _ in read_formula(text).references:
                # A derived input need not be in the file, unless it follows from its own old value.
                if (
                    meant := resolve(name, sources) or name
                ) not in self.derived or place == f"derived.{meant}":
                    needs[sources[meant]] = f"the formula of {place} names it"
        tables = {"misreports": "a misreport", "fixed": "a fixed input", "features": "a feature"}
        for table, role in tables.items():
            for name in getattr(self, table):
                needs[sources[name]] = f"{role}; {table}.{name}.column renames it"
        for name, keys in self.inputs.items():
            if keys.indicator_columns:
                del needs[sources[name]]
                needs |= dict.fromkeys(keys.indicator_columns, f"one of the indicators of {name!r}")
        return needs

    def _indicators(self) -> list[str]:
        return [column for keys in self.inputs.values() for column in keys.indicator_columns]


def _sources(columns: dict[str, Input]) -> dict[str, str]:
    return {name: keys.column or name for name, keys in columns.items()}
