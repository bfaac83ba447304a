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
from models.study.formula import COMPARISONS, SMOOTH, Reference, read_formula, resolve


class BoundFormula:
    """A formula over one setting's columns, which are rows of `data_columns` by name."""

    def __init__(self, place: str, text: str, columns: Mapping[str, Row]) -> None:
        from sqlglot import exp

        self._place, self.is_smooth = place, (formula := read_formula(text)).is_smooth
        sources = {name: row["source_column"] for name, row in columns.items() if row["role"] != "group"}
        tree = exp.paren(formula.tree)
        self.reads: dict[Reference, str] = {}
        """The name that each column has in the SQL, where no user's name could be taken for a pattern."""

        self._numbers: dict[str, Vector | None] = {}
        """For a column whose levels are numbers, those. People hold only the levels' places."""

        for node in list(tree.find_all(exp.Column)):
            if not (name := resolve(node.name, sources)):
                raise InputError(
                    f"{place}: there is no column {node.name!r}. {suggestion(node.name, sources)}"
                )
            self._numbers[name] = _levels_as_numbers(columns[name])
            self._number_texts(node, name, columns[name])
            node.replace(
                exp.column(self.reads.setdefault(Reference(name, bool(node.table)), f"c{len(self.reads)}"))
            )
        for stray in (it for it in tree.find_all(exp.Literal) if it.is_string):
            raise InputError(f"{place}: the text {stray.name!r} is not compared with a column.")
        for number in list(tree.find_all(exp.Literal)):  # polars would work some of them out in 32 bits
            place_in_parent = (number.parent if isinstance(number.parent, exp.Neg) else number).arg_key
            if place_in_parent != "decimals" and not number.find_ancestor(exp.In):
                number.replace(exp.cast(number, "double"))
        _take_nan_for_a_gap(tree)
        self._sql = tree.sql("duckdb")

    def __call__(self, now: Columns, old: Columns) -> Vector:
        """Give the formula's value for each person, or NaN where it gives no number."""
        # A frame that made its own nulls would start threads for it, at each of a search's many calls.
        cells = [
            pl.Series(alias, self._values(old if is_old else now, name), nan_to_null=True)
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

    def _values(self, people: Columns, name: str) -> Vector:
        if (numbers := self._numbers[name]) is None:
            return people[name]
        return np.interp(people[name], np.arange(len(numbers)), numbers)

    def _number_texts(self, node: Any, name: str, column: Row) -> None:
        """Put a level's number in the place of each text that this column is compared with."""
        from sqlglot import exp

        levels, is_category = column["levels"] or [], column["is_categorical"]
        others = _compared_with(node, {"EQ", "NEQ", "In"} if is_category else COMPARISONS)
        texts = [it for it in others if isinstance(it, exp.Literal) and (it.is_string or is_category)]
        is_by_name = bool(others) and all(it in texts or isinstance(it, exp.Null) for it in others)
        numbers = self._numbers[name]
        if is_category and not is_by_name:
            raise InputError(
                f"{self._place}: {name!r} is a category. Compare it, as in {name} = '{levels[0]}'."
            )
        if numbers is None and not is_by_name and any(map(str.isdigit, "".join(levels))):
            raise InputError(
                f"{self._place}: {name!r} has `levels`, which are text and no amounts. Compare it, as in "
                f"{name} >= '{levels[-1]}', or give each its number: case {name} when '{levels[0]}' then …"
            )
        for text in texts:
            place = self._level(text.name, name, levels)
            text.replace(exp.Literal.number(place if numbers is None else numbers[place]))

    def _level(self, text: str, name: str, levels: list[str]) -> int:
        def key(word: str) -> object:
            return TRUTH[canonical(word)] if is_boolean([text, *levels]) else canonical(word)

        if key(text) not in (keys := list(map(key, levels))):
            hint = suggestion(text, levels) if levels else "It holds numbers."
            raise InputError(f"{self._place}: {name!r} has no value {text!r}. {hint}")
        return keys.index(key(text))


def _compared_with(node: Any, comparisons: Collection[str]) -> list[Any]:
    """List what a column is set against, by one of these comparisons, by `is` or in a `case`."""
    parent, kind = node.parent, type(node.parent).__name__
    if kind == "Case" and parent.this is node:
        return [it.this for it in parent.args["ifs"]]
    return [it for it in parent.iter_expressions() if it is not node] if kind in {"Is", *comparisons} else []


def _levels_as_numbers(column: Row) -> Vector | None:
    if column["is_categorical"] or not column["levels"]:
        return None
    numbers = pl.Series(column["levels"], dtype=pl.String).cast(pl.Float64, strict=False)
    return None if numbers.has_nulls() else numbers.to_numpy()


def _take_nan_for_a_gap(tree: Any) -> None:
    """Have 0 / 0 meet no comparison. SQL would rank it above every number."""
    from sqlglot import exp

    amounts = {}
    for node in tree.find_all(exp.Div, exp.Pow, exp.Ln, exp.Sqrt):
        while type(node.parent).__name__ in SMOOTH:
            node = node.parent
        amounts[id(node)] = node
    for node in (it for it in amounts.values() if it is not tree):
        gap = node.replace(exp.Nullif(expression=exp.cast(exp.Literal.string("NaN"), "double")))
        gap.set("this", node)


class DerivedInputs(dict[str, BoundFormula]):
    """By name, each after those that it follows."""

    @classmethod
    def in_order(cls, formulas: Mapping[str, BoundFormula]) -> Self:
        follows = {
            name: [it.name for it in formula.reads if not it.is_old] for name, formula in formulas.items()
        }
        return cls({it: formulas[it] for it in TopologicalSorter(follows).static_order() if it in formulas})

    @property
    def are_smooth(self) -> bool:
        return all(it.is_smooth for it in self.values())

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
