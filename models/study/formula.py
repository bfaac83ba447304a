"""Reads a formula: an SQL expression over one row, of which every part is on a list of what is allowed.

The evaluator would read files in a subquery, so it is only ever given a tree that has passed here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from models.spelling import column_key

LONGEST_FORMULA = 2_000
OLD = "old"

SMOOTH = {
    "Column",
    "Identifier",
    "Literal",
    "Paren",
    "Neg",
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Pow",
    "Ln",
    "Exp",
    "Sqrt",
}
COMPARISONS = {"EQ", "NEQ", "LT", "LTE", "GT", "GTE", "Between", "In"}
CONDITIONS = COMPARISONS | {"Is", "And", "Or", "Not"}
ALLOWED = SMOOTH | {
    *(
        "Abs",
        "Least",
        "Greatest",
        "Round",
        "Floor",
        "Ceil",
        "Coalesce",
        "Nullif",
        "Case",
        "If",
        "Null",
        "Boolean",
    ),
    *CONDITIONS,
}
"""By sqlglot's names for them."""

IN_WORDS = (
    "columns, numbers, text, + - * / ^, comparisons, case, and the functions abs, least, greatest, round, "
    "floor, ceil, sqrt, ln, exp, power, coalesce and nullif"
)


class Reference(NamedTuple):
    name: str
    is_old: bool


@dataclass(frozen=True)
class Formula:
    tree: Any
    references: list[Reference]
    is_smooth: bool

    @property
    def is_condition(self) -> bool:
        return type(self.tree.unnest()).__name__ in CONDITIONS


@cache
def read_formula(text: str) -> Formula:
    """Parse a formula, or raise a `ValueError` that says what is wrong with it."""
    import sqlglot  # only a study with formulas pays for this

    if len(text) > LONGEST_FORMULA:
        raise ValueError(f"the formula has more than {LONGEST_FORMULA:,} characters")
    try:
        tree = sqlglot.parse_one(text, read="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        near = "".join(f" at {it['highlight']!r}" for it in getattr(error, "errors", [])[:1])
        raise ValueError(
            f"the formula cannot be read{near}. Put a name with spaces in double quotes"
        ) from None
    nodes: list[Any] = list(tree.walk(bfs=False))
    for node in nodes:
        _require_allowed(node)
    references = [Reference(it.name, bool(it.table)) for it in nodes if type(it).__name__ == "Column"]
    if not references:
        raise ValueError("the formula names no column")
    return Formula(tree, list(dict.fromkeys(references)), {type(it).__name__ for it in nodes} <= SMOOTH)


def _require_allowed(node: Any) -> None:
    """Refuse a part that is not on the list, or that SQL reads otherwise than its writer may."""
    kind, outer = type(node).__name__, type(node.parent).__name__
    if kind not in ALLOWED or (kind == "Column" and (node.db or node.table.casefold() not in ("", OLD))):
        raise ValueError(f"the formula holds {node.sql('duckdb')[:60]!r}, and may hold only {IN_WORDS}")
    if {kind, outer} <= COMPARISONS:
        raise ValueError(
            f"the formula chains comparisons in {node.parent.sql('duckdb')[:60]!r}, which SQL does not "
            "read as a range. Join them with `and`, as in 1 <= x and x < 9"
        )
    if outer == "Pow" and kind in ("Neg", "Pow") and node.arg_key == "this":
        raise ValueError(
            "the formula has a power that needs brackets, as in -(x ^ 2), (-x) ^ 2 or (x ^ y) ^ 2"
        )
    if node.comments:
        raise ValueError("the formula holds a comment, as `--` starts one. Write a - (-b) for a double minus")


def resolve(name: str, sources: Mapping[str, str]) -> str | None:
    """Find the column that a formula means, by the study's name for it or the file's, however it is spelt."""
    alike = [it for it in sources if column_key(it) == column_key(name)]
    alike += [it for it, source in sources.items() if column_key(source) == column_key(name)]
    return name if name in sources else next(iter(alike), None)
