"""Reads one span's applications, as the stress test's rows were read, and refuses any that are there twice.

Texts are still texts here, under `value NAME`, with the cell as it is written under `written NAME`.
"""

from collections.abc import Callable, Mapping

import polars as pl

from ingestion.dataset_tables import as_text, ids_of
from ingestion.derived import with_derived
from ingestion.periods.index import DatedFiles, Span
from ingestion.preparation import Dataset, prepare
from ingestion.readers.table import RawTable
from ingestion.sampling import plain_ids
from ingestion.sources.data_source import Source
from models.errors import InputError, listing
from models.frames import Frames, Row, stack
from models.people.split import hashes_of, identities
from models.study.setting import GROUP, Setting

MOST_TWINS = 0.9
"""Without ids, a file counts as loaded twice if more of its rows in a span are there again."""

DatedReader = Callable[[Source], list[tuple[RawTable, pl.DataFrame]]]


def read_applications(files: DatedFiles, span: Span, columns: Mapping[str, Row], read: DatedReader) -> Frames:
    """Give the `rows`, sorted by their content, and the `reason` for each that is `left_out`.

    `columns` are the stress test's rows of `data_columns`, which say what is a number and what a category.
    """
    setting, kept, left_out = files.setting.as_monitored(files.outcomes), [], []
    for table, dated in (each for file in span.files for each in read(file)):
        if (is_in_span := dated["span"].eq_missing(span.name)).any():
            dataset = with_derived(prepare([table.only(is_in_span)], setting, known=columns), setting)
            _require_ranges(dataset, setting)
            days = dated.select("day", data_row=table.data_rows)
            kept.append(_lay_out(dataset).join(days, "data_row", maintain_order="left"))
            left_out.append(dataset.dropped.filter(~pl.col("is_filtered")).select("reason"))
    rows = stack(kept)
    content = rows.select("^(id|day|person|value .*)$")
    if setting.id:
        _require_distinct_ids(rows.select("file", id=plain_ids(rows["id"])), span)
    else:
        _require_distinct_rows(rows, content.is_duplicated(), span)
    identity = identities({"id": rows["id"]} if setting.id else content.cast({"day": pl.Int32}).to_dict())
    rows = rows.with_columns(identity=identity, record_id=rows["id"] if setting.id else ids_of(identity))
    if setting.person:
        rows = rows.with_columns(person_identity=hashes_of(rows["person"]))
    return {
        "rows": rows.drop("id", "person", "file", "data_row", strict=False).sort("identity"),
        "left_out": stack(left_out),
    }


def require_own_ids(files: DatedFiles, ids: Mapping[str, pl.Series]) -> None:
    """Refuse an application that is in two spans. `ids` are by the span's name, in the order of time."""
    rows = stack(plain_ids(it).to_frame("id").with_columns(span=pl.lit(name)) for name, it in ids.items())
    if (twice := rows.filter(pl.col("id").is_duplicated()).sort("id", maintain_order=True)).height:
        (value, first), (_, second) = twice.head(2).rows()
        places = [path.name for file in files.spans[second].files for path in file.files]
        raise InputError(
            f"{twice['id'].n_unique():,} ids are loaded twice, such as {value!r}, which is in both {first} "
            f"and {second}. Each application needs an `id` of its own. Look in {listing(places, limit=3)}."
        )


def _lay_out(dataset: Dataset) -> pl.DataFrame:
    rows = dataset.rows.with_columns(as_text(dataset.rows["group_value"]))
    values = dataset.inputs | {GROUP: rows["group_name"]}
    is_cut = dataset.rows["group_value"].dtype != pl.String  # from a number, which a user's model is given
    written = dataset.written | ({GROUP: rows["group_value"]} if is_cut else {})
    return rows.with_columns(
        *(it.alias(f"value {name}") for name, it in values.items()),
        *(it.alias(f"written {name}") for name, it in written.items()),
    )


def _require_ranges(dataset: Dataset, setting: Setting) -> None:
    for name, values in dataset.inputs.items():
        if not values.dtype.is_numeric():
            continue
        faults = {"is beyond its `min` or `max`": values != values.clip(*setting.columns[name].bounds)}
        if name in setting.features and setting.features[name].integer:
            faults["is not whole, as `integer` says"] = values % 1 != 0
        cells = dataset.rows.select("file", "data_row", value=values)
        for fault, is_at_fault in faults.items():
            for file, row, value in cells.filter(is_at_fault).head(1).rows():
                raise InputError(
                    f"{file}: data row {row}: {name!r} is {value:,.10g}, which {fault}. "
                    "If that marks a gap, list it under the input's `missing`."
                )


def _require_distinct_ids(rows: pl.DataFrame, span: Span) -> None:
    if (twice := rows.filter(pl.col("id").is_duplicated()).sort("id", "file")).height:
        (first, _), (second, value) = twice.select("file", "id").head(2).rows()
        raise InputError(
            f"{span.name} is loaded twice: {twice['id'].n_unique():,} ids, such as {value!r}, are in both "
            f"{first} and {second}. Keep one file. To add labels, save them in that one."
        )


def _require_distinct_rows(rows: pl.DataFrame, has_twin: pl.Series, span: Span) -> None:
    shares = rows.select("file", has_twin=has_twin).group_by("file").mean()
    if (shares["has_twin"] > MOST_TWINS).any():
        places = " and ".join(rows.filter(has_twin)["file"].unique().sort())
        raise InputError(
            f"{span.name} is loaded twice: {has_twin.sum():,} rows in {places} repeat one another. Keep one "
            "copy, and save any labels in it. If they are different applications, name their `id`."
        )
