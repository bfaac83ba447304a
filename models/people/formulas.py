"""Evaluates formulas on people's columns, and has derived inputs follow a move."""

from collections.abc import Collection, Mapping
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, Self

import numpy as np
import polars as pl

from models.errors import InputError, first_line, suggestion
from models.frames import Mask, Row, Vector
from models.people.columns import Columns
from models.spelling import TRUTH, canonical, is_boolean
from models.study.formula import Reference, read_formula, resolve


class BoundFormula:
    """A formula over one setting's columns, which are rows of `data_columns` by name."""

    def __init__(self, place: str, text: str, columns: Mapping[str, Row]) -> None:
        from sqlglot import exp

        self._place, self.is_smooth = place, (formula := read_formula(text)).is_smooth
        sources = {name: row["source_column"] for name, row in columns.items() if row["role"] != "group"}
        tree = exp.paren(formula.tree)
        self.reads: dict[Reference, str] = {}
        """The name that each column has in the SQL, where no user's name could be taken for a pattern."""

        for node in list(tree.find_all(exp.Column)):
            if not (name := resolve(node.name, sources)):
                raise InputError(
                    f"{place}: there is no column {node.name!r}. {suggestion(node.name, sources)}"
                )
            self._number_texts(node, name, columns[name])
            node.replace(
                exp.column(self.reads.setdefault(Reference(name, bool(node.table)), f"c{len(self.reads)}"))
            )
        for stray in (it for it in tree.find_all(exp.Literal) if it.is_string):
            raise InputError(f"{place}: the text {stray.name!r} is not compared with a column by = or in.")
        for number in list(tree.find_all(exp.Literal)):  # polars would work some of them out in 32 bits
            place_in_parent = (number.parent if isinstance(number.parent, exp.Neg) else number).arg_key
            if place_in_parent != "decimals" and not number.find_ancestor(exp.In):
                number.replace(exp.cast(number, "double"))
        self._sql = tree.sql("duckdb", comments=False)

    def __call__(self, now: Columns, old: Columns) -> Vector:
        """Give the formula's value for each person, or NaN where it gives no number."""
        # A frame that made its own nulls would start threads for it, at each of a search's many calls.
        cells = [
            pl.Series(alias, (old if is_old else now)[name], nan_to_null=True)
            for (name, is_old), alias in self.reads.items()
        ]
        try:
            found = pl.DataFrame(cells).select(self._expression)
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{self._place}: the formula cannot be worked out: {first_line(error)}"
            ) from error
        values = found.to_series().to_numpy()
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def _expression(self) -> pl.Expr:
        return pl.sql_expr(self._sql).cast(pl.Float64)

    def holds(self, people: Columns) -> Mask:
        """Say for whom a condition is true. As in SQL, one that meets a gap is not."""
        return np.asarray(self(people, people) == 1)

    def _number_texts(self, node: Any, name: str, column: Row) -> None:
        """Put a level's number in the place of each text that this column is compared with."""
        from sqlglot import exp

        parent, levels = node.parent, column["levels"] or []
        others = [it for it in parent.iter_expressions() if it is not node]
        if isinstance(parent, exp.Case) and parent.this is node:
            others = [it.this for it in parent.args["ifs"]]
        elif not isinstance(parent, exp.EQ | exp.NEQ | exp.In | exp.Is):
            others = []
        if column["is_categorical"] and not (
            others and all(isinstance(it, exp.Literal | exp.Null) for it in others)
        ):
            raise InputError(
                f"{self._place}: {name!r} is a category. Compare it, as in {name} = '{levels[0]}'."
            )
        for other in others:
            if isinstance(other, exp.Literal) and (other.is_string or column["is_categorical"]):
                other.replace(exp.Literal.number(self._level(other.name, name, levels)))

    def _level(self, text: str, name: str, levels: list[str]) -> int:
        def key(word: str) -> object:
            return TRUTH[canonical(word)] if is_boolean([text, *levels]) else canonical(word)

        if key(text) not in (keys := list(map(key, levels))):
            hint = suggestion(text, levels) if levels else "It holds numbers."
            raise InputError(f"{self._place}: {name!r} has no value {text!r}. {hint}")
        return keys.index(key(text))


class DerivedInputs(dict[str, BoundFormula]):
    """By name, each after those that it follows."""

    @classmethod
    def in_order(cls, formulas: Mapping[str, BoundFormula]) -> Self:
        follows = {
            name: [it.name for it in formula.reads if not it.is_old] for name, formula in formulas.items()
        }
        return cls({it: formulas[it] for it in TopologicalSorter(follows).static_order() if it in formulas})

    def fed_by(self, columns: Collection[str]) -> set[str]:
        """Name these columns, and every input that follows from them."""
        fed = set(columns)
        for name, formula in self.items():
            if any(it.name in fed and not it.is_old for it in formula.reads):
                fed.add(name)
        return fed

    def follow(self, old: Columns, now: Columns) -> Columns:
        """Compute each again where what it reads has moved. It stays if it is a gap, or gets no number."""
        for name, formula in self.items():
            moved = [np.abs(now[it.name] - old[it.name]) > 0 for it in formula.reads if not it.is_old]
            if (is_moved := np.any(moved, axis=0) & ~np.isnan(old[name])).any():
                values = formula(now, old)
                now = now.replacing({name: np.where(is_moved & ~np.isnan(values), values, old[name])})
        return now
