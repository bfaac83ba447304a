"""Reads the columns that say who someone is rather than what they offer: label, group and split."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ingestion.cells import Column
from models.errors import InputError, listing
from models.study.impact import OtherGroup
from models.study.setting import Group, Holdout, Label

NOT_GIVEN = "(not given)"


def is_flag(column: Column, label: Label) -> bool:
    """Say whether a column that should hold amounts holds the answer to the label's question instead."""
    if label.flag_above is None or label.above is None:
        return False
    if not np.isin(column.numbers().drop_nulls().unique(), (0, 1)).all():
        return False
    if label.above != label.flag_above:
        raise InputError(
            f"{column.table.place}: {column.name!r} says only whether the amount is above "
            f"{label.flag_above:,.15g}, and the study asks about {label.above:,.15g}. "
            "Use a file that has the amounts."
        )
    return True


def check_outcomes(label: Label, columns: Sequence[Column]) -> None:
    """Refuse a third value that the study does not name, since it may as well be a typing error."""
    if label.above is not None or label.unfavourable:
        return
    found, others = set(), set()
    for column in columns:
        key = column.key_among(label.favourable)
        found |= {value.casefold() for value in column.values}
        others |= set(map(key, column.values)) - set(map(key, label.favourable))
    if len(others) > 1:
        raise InputError(
            f"{columns[0].table.place}: the label {label.column!r} holds {listing(sorted(found))}, and the "
            f"study calls {listing(label.favourable)} favourable. Correct the values or `favourable`, "
            "or list the other outcomes in `unfavourable`."
        )


def read_labels(column: Column, label: Label) -> pl.Series:
    if label.above is not None:
        return column.numbers() > (0 if is_flag(column, label) else label.above)
    key = column.key_among([*label.favourable, *label.unfavourable])
    favourable = set(map(key, label.favourable))
    values = (*label.favourable, *(label.unfavourable or column.values))
    return column.lookup({value: key(value) in favourable for value in values}, pl.Boolean)


def read_holdout(column: Column, holdout: Holdout) -> pl.Series:
    """Say which rows are in the user's own held-out set."""
    key = column.key_among(holdout.value)
    wanted = set(map(key, holdout.value))
    held_out = [text for text in column.spellings if key(text) in wanted]
    return column.cells.is_in(pl.Series(held_out, dtype=pl.String).implode()).fill_null(False)


def read_other_group(column: Column, group: OtherGroup) -> pl.Series:
    """Read each row's group by a further attribute. A gap there drops no row, and is a group of its own."""
    if group.above is None:
        return column.categories().fill_null(NOT_GIVEN)
    return read_groups(column, Group(column=column.name, above=group.above))["group_name"].fill_null(
        NOT_GIVEN
    )


def read_groups(column: Column, group: Group) -> dict[str, pl.Series]:
    """Read each row's `group_name`, and the `group_value` that an advisor would see."""
    if group.above is not None:
        numbers = column.numbers()
        lower, upper = group.declared
        names = (numbers > group.above).replace_strict({False: lower, True: upper}, return_dtype=pl.String)
        return {"group_name": names, "group_value": numbers}
    if group.names:
        names = column.lookup({name: name for name in group.declared} | group.names, pl.String)
    else:
        reference = str(group.reference)
        key = column.key_among([reference])
        names = column.categories()
        names = names.replace(
            {name: reference for name in names.drop_nulls().unique() if key(name) == key(reference)}
        )
    return {"group_name": names, "group_value": names}
