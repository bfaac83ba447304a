"""Decides whether an input's column holds numbers, ordered levels, categories or indicators."""

from collections.abc import Sequence
from typing import Literal

from ingestion.cells import Column
from models.errors import InputError
from models.frames import Row
from models.study.inputs import Input

ColumnKind = Literal["number", "ordered", "category", "indicators"]


def known_kind(spec: Input, column: Row) -> ColumnKind:
    if column["is_categorical"]:
        return "indicators" if spec.indicator_columns else "category"
    return "ordered" if column["levels"] else "number"


def find_kind(spec: Input, columns: Sequence[Column]) -> ColumnKind:
    stated = spec.categorical
    if stated:
        return "indicators" if spec.indicator_columns else "category"
    if spec.levels or (spec.bounds == (None, None) and any(column.is_boolean for column in columns)):
        return "ordered"
    if stated is None and spec.bounds == (None, None):
        return _kind_of_fixed(columns)
    for column in columns:
        if column.values and not column.looks_numeric and not column.is_boolean:
            column.refuse(
                ~column.gaps(),
                "which is text. Give its `levels`, lowest first, set categorical = true, or make it fixed",
            )
    return "number"


def _kind_of_fixed(columns: Sequence[Column]) -> ColumnKind:
    if not any(column.looks_numeric for column in columns):
        return "category"
    for column in columns:
        try:
            column.numbers()
        except InputError as error:
            raise InputError(f"{error} If it holds categories, set categorical = true on it.") from error
        is_code = column.cells.str.contains(r"^0\d+$")
        column.refuse(is_code, "which looks like a code. Set categorical = true or false on it")
    return "number"
