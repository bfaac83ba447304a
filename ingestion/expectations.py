"""The Great Expectations suite that every dataset must pass. Each check is one or more expectations."""

from collections.abc import Sequence

import polars as pl

from ingestion.preparation import Dataset, offered_columns
from ingestion.readers.table import ONE_COLUMN, RawTable
from ingestion.validation import Validation, inert
from models.checks import SAMPLE_ROWS, Check, sample
from models.errors import listing, suggestion
from models.spelling import column_key
from models.study.setting import Setting

FEWEST_ROWS = 50
FEWEST_PER_CLASS = 5
LARGEST_VALUE = 1e100
"""Beyond this a variance overflows."""

GAP_CODE_HINT = " (if a value marks a gap, list it under the input's `missing`)"

CHECKS = {
    "readable": "Every file can be read, and every value in a used column is understood.",
    "columns": "Every file has the columns that the setting uses.",
    "distinct_files": "No file repeats another. One that does is passed over, with a warning.",
    "row_count": f"At least {FEWEST_ROWS} rows are kept.",
    "ranges": "Every input has values, which lie between its min and max, and are whole if it is an integer.",
    "dropped_share": "Of the rows that pass the filters, at most max_dropped_share have a gap.",
    "both_classes": f"Each outcome has at least {FEWEST_PER_CLASS} rows.",
    "every_group": "The reference group, another, and every group that the study names have rows.",
}
PERIOD_CHECKS = {
    "periods_readable": "Every period can be read and scored, none is loaded twice, and at most "
    "max_dropped_share of each is left out."
}
ABOUT_THE_FILE = ("readable", "columns", *PERIOD_CHECKS)
"""The checks whose failure means a bad data file, rather than data that is not good enough."""


def check_columns(tables: Sequence[RawTable], setting: Setting, suite: Validation) -> Check:
    required, faults = setting.required_columns, []
    for table in tables:
        header = {inert(name): pl.Series(dtype=pl.Int8) for name in offered_columns(table, setting)}
        names = list(map(inert, required))
        if not suite.expect(header, "TableColumnsToMatchSet", column_set=names, exact_match=False).success:
            faults.append(missing_columns(table, setting))
    return Check("columns", not faults, " ".join(faults) or f"found {listing(required, limit=30)}")


def missing_columns(table: RawTable, setting: Setting) -> str:
    """Say which of the setting's columns a table lacks. It is empty if there is none."""
    required, offered = setting.required_columns, offered_columns(table, setting)
    if not (missing := [name for name in required if name not in offered]):
        return ""
    unused = [name for name in table.header if column_key(name) not in map(column_key, offered)]
    hint = f" {suggestion(missing[0], unused)}" if unused else ""
    hint = f" {ONE_COLUMN}" if len(table.header) == 1 else hint
    roles = ", ".join(f"{name!r} ({required[name]})" for name in missing[:5])
    more = f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
    return f"{table.place}: no column {roles}{more}.{hint}{table.encoding_note}"


def check_dataset(dataset: Dataset, setting: Setting, suite: Validation) -> list[Check]:
    rows = dataset.rows
    enough = suite.expect({"kept": rows["is_favourable"]}, "TableRowCountToBeBetween", min_value=FEWEST_ROWS)
    observed = f"{rows.height:,} rows kept; at least {FEWEST_ROWS} are needed"
    checks = [Check("row_count", enough.success, observed), _dropped_share(dataset, setting, suite)]
    if rows.is_empty():  # most expectations hold for an empty table, which proves nothing
        return checks
    return [
        *checks,
        _ranges(dataset, setting, suite),
        _both_classes(dataset, setting, suite),
        *([_every_group(dataset, setting, suite)] if setting.has_group else []),
    ]


def _ranges(dataset: Dataset, setting: Setting, suite: Validation) -> Check:
    spans, faults, culprits, specs = [], [], [], setting.columns
    for name, values in dataset.inputs.items():
        if not values.count():
            faults.append(f"{name} has no value at all")
        if not values.count() or not values.dtype.is_numeric():
            continue
        low, high = specs[name].bounds
        low, high = -LARGEST_VALUE if low is None else low, LARGEST_VALUE if high is None else high
        column = inert(name)
        result = suite.expect(
            {column: values}, "ColumnValuesToBeBetween", column=column, min_value=low, max_value=high
        )
        known = values.drop_nulls().to_numpy()
        span = f"{name} runs from {known.min():,.10g} to {known.max():,.10g}"
        spans.append(f"{span}, with {values.null_count():,} gaps" if values.has_nulls() else span)
        if name in setting.features and setting.features[name].integer:
            fractions = {column: values % 1}
            if not suite.expect(fractions, "ColumnMaxToBeBetween", column=column, max_value=0).success:
                faults.append(f"{name} is set to be an integer, and holds {known[known % 1 > 0][0]:.10g}")
        if not result.success:
            sides = (("below", low, (values < low).any()), ("above", high, (values > high).any()))
            limits = " or ".join(f"{side} {bound:,.10g}" for side, bound, is_passed in sides if is_passed)
            faults.append(f"{span}, with {result.result['unexpected_count']:,} rows {limits}{GAP_CODE_HINT}")
            places = dataset.rows.select("file", "data_row", feature=pl.lit(name), value=values)
            culprits += places.filter(~values.is_between(low, high)).head(SAMPLE_ROWS).to_dicts()
    return Check("ranges", not faults, "; ".join(faults or spans), failing_rows=sample(culprits))


def _dropped_share(dataset: Dataset, setting: Setting, suite: Validation) -> Check:
    gaps = dataset.dropped.filter(~pl.col("is_filtered"))
    eligible = gaps.height + dataset.rows.height
    if not eligible:
        return Check("dropped_share", False, "no row passes the setting's filters")
    has_gap = pl.int_range(eligible, eager=True) < gaps.height
    limit = setting.max_dropped_share
    result = suite.expect(
        {"has_gap": has_gap.cast(pl.Int8)}, "ColumnMeanToBeBetween", column="has_gap", max_value=limit
    )
    reasons = gaps.group_by("reason").len().sort("len", "reason", descending=[True, False]).rows()
    observed = f"{gaps.height / eligible:.1%} of {eligible:,} rows have a gap; max_dropped_share is {limit:g}"
    observed += "".join(f"; {reason} in {count:,}" for reason, count in reasons)
    if not result.success:
        observed += '. To keep such rows, see `gaps = "impute"` or `"keep"`'
    culprits = None if result.success else sample(gaps.drop("is_filtered").iter_rows(named=True))
    return Check("dropped_share", result.success, observed, failing_rows=culprits)


def _both_classes(dataset: Dataset, setting: Setting, suite: Validation) -> Check:
    labels = dataset.rows["is_favourable"]
    classes = {"favourable": labels, "unfavourable": ~labels}
    classes = {name: rows.cast(pl.Int64).fill_null(0) for name, rows in classes.items()}
    results = [
        suite.expect(classes, "ColumnSumToBeBetween", column=c, min_value=FEWEST_PER_CLASS) for c in classes
    ]
    counts = " and ".join(f"{rows.sum():,} {name}" for name, rows in classes.items())
    observed = f"the label {setting.label.column!r} has {counts} rows; each class needs {FEWEST_PER_CLASS}"
    return Check("both_classes", all(result.success for result in results), observed)


def _every_group(dataset: Dataset, setting: Setting, suite: Validation) -> Check:
    names = dataset.rows["group_name"]
    groups = {"group": names.replace_strict({name: inert(name) for name in names.unique()})}
    named = sorted({dataset.reference_group, *setting.group.declared})
    present = suite.expect(
        groups, "ColumnDistinctValuesToContainSet", column="group", value_set=list(map(inert, named))
    )
    several = suite.expect(groups, "ColumnUniqueValueCountToBeBetween", column="group", min_value=2)
    counts = dict.fromkeys(named, 0) | dict(names.value_counts().rows())
    sizes = ", ".join(f"{count:,} in {name!r}" for name, count in sorted(counts.items()))
    observed = f"by {setting.group.column!r}, there are {sizes}"
    if not counts[dataset.reference_group]:
        found = [name for name, count in counts.items() if count]
        observed += f". See group.reference. {suggestion(dataset.reference_group, found)}"
    return Check("every_group", present.success and several.success, observed)
