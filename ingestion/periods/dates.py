"""Reads a column of dates, and says which span of time each row falls in."""

from datetime import date

import polars as pl

from ingestion.cells import Column, columns_of
from ingestion.preparation import is_ignored
from ingestion.readers.table import RawTable
from models.study.period import BASELINE, PeriodKeys
from models.study.setting import Setting

BEFORE_BASELINE, OLDER = "the year before the baseline", "older"
"""The baseline's returners may have applied in the first. The second serves the stress test alone."""

BEFORE_SINCE = (OLDER, BEFORE_BASELINE, BASELINE)
FORMATS = (
    *("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%Y%m%d", "%Y-%m", "%m-%Y", "%Y%m", "%Y"),
    *("%d-%m-%y", "%m-%d-%y", "%y-%m-%d"),
    *("%d-%B-%Y", "%d-%B-%y", "%d%B%Y", "%B-%d-%Y", "%B-%Y", "%B-%y"),
)
"""With a dash for any mark between the parts. `%B` takes a month's English name, in full or in short."""

TIME_OF_DAY = r"[T ]\d{1,2}:\d\d.*$"
YEARS = 1900, 2199
LABELS = {"month": "%Y-%m", "quarter": "%Y-Q%q", "year": "%Y"}


def date_rows(table: RawTable, setting: Setting) -> pl.DataFrame:
    """Give each row's `day` and `span`, which is a period or one of `BEFORE_SINCE`.

    A row that is no person's has neither.
    """
    keys, ignored = setting.period, is_ignored(table, setting)
    assert keys
    days = _read_days(columns_of(table, setting.format)[keys.column], keys, ~ignored)
    day, since = pl.col("day"), pl.lit(date.fromisoformat(keys.since))
    span = (
        pl.when(day < since.dt.offset_by("-2y"))
        .then(pl.lit(OLDER))
        .when(day < since.dt.offset_by("-1y"))
        .then(pl.lit(BEFORE_BASELINE))
        .when(day < since)
        .then(pl.lit(BASELINE))
        .otherwise(day.dt.strftime(LABELS[keys.every]))
    )
    return days.to_frame("day").with_columns(span=span)


def before_since(table: RawTable, setting: Setting) -> RawTable:
    """Keep the rows of the stress test. Without a `period`, that is all of them."""
    if not setting.period:
        return table
    return table.only(date_rows(table, setting)["span"].is_in(BEFORE_SINCE).fill_null(True))


def _read_days(column: Column, keys: PeriodKeys, is_wanted: pl.Series) -> pl.Series:
    """Read the dates in the one format that fits them all. The day is as written, in whatever time zone."""
    cells = column.cells.set(~is_wanted, None)
    written = cells.drop_nulls().unique(maintain_order=True)
    plain = written.str.replace(TIME_OF_DAY, "")
    if not keys.format:
        plain = plain.str.replace_all(r"[/., ]+", "-")
    # Dots part a date only where the day comes before the month, or the year before both.
    has_dots = written.str.contains(r"^\d\d?\.\d\d?\.\d{4}").all()
    formats = [keys.format] if keys.format else ["%d-%m-%Y"] if has_dots else FORMATS
    readings = [_parse(plain, each) for each in formats]
    if keys.format:
        readings.append(_parse(written, keys.format))
    best = min(readings, key=pl.Series.null_count)

    def spread(values: pl.Series) -> pl.Series:
        return cells.replace_strict(written, values, default=None, return_dtype=values.dtype)

    wanted = f"period.format, {keys.format!r}" if keys.format else "the others, or 2026-03-31"
    column.refuse(spread(best).is_null() & is_wanted, f"which is no date that is written like {wanted}")
    for other in (it for it in readings if not it.has_nulls() and not it.equals(best)):
        one, two = (it.filter(best != other)[0] for it in (best, other))
        column.refuse(
            spread(best != other).fill_null(False),
            f'which may be {one:%d %B %Y} or {two:%d %B %Y}. Say which in period.format, such as "%d/%m/%Y"',
        )
    return spread(best)


def _parse(texts: pl.Series, pattern: str) -> pl.Series:
    days = texts.str.to_date(pattern, strict=False)
    return days.set(~days.dt.year().is_between(*YEARS).fill_null(False), None)
