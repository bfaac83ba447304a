"""Notes which spans of time each file holds, so that a file is read only when one of those has changed."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Self

import polars as pl

from ingestion.cells import columns_of
from ingestion.expectations import missing_columns
from ingestion.periods.dates import BEFORE_SINCE, date_rows
from ingestion.readers.table import RawTable
from ingestion.sources.data_source import Source
from models.digests import digest
from models.errors import InputError
from models.frames import Frames, stack
from models.memo import Memo
from models.study.setting import Setting


@dataclass(frozen=True)
class Span:
    name: str
    first_day: date
    last_day: date
    files: list[Source]
    digest: str
    """Of its rows, in whatever order."""

    digest_without_labels: str


@dataclass(frozen=True)
class DatedFiles:
    setting: Setting
    spans: dict[str, Span]
    """In the order of time."""

    outcomes: list[str]
    """The labels that the stress test's rows have. A period may have no others."""

    @classmethod
    def index(cls, source: Source, setting: Setting, memo: Memo) -> Self:
        if source.origin != "file":
            raise InputError("period: it needs your own files. Name them with `data`.")
        files, parts, outcomes = [Source("file", (path,)) for path in source.files], [], set[str]()
        places: list[str] = []
        for number, file in enumerate(files):
            key = digest(setting.as_loaded, file.places)
            found = memo.get(key, partial(_describe, file, setting))
            parts.append(found["spans"].with_columns(file=number))
            outcomes.update(found["outcomes"].to_series())
            places.extend(found["tables"]["place"])
        setting.format.require_whose_rows(places)
        memo.forget_unused()
        spans = {
            name: Span(
                name,
                rows["first_day"].sort()[0],
                rows["last_day"].sort()[-1],
                [files[number] for number in rows["file"].unique().sort()],
                *(digest(sorted(rows[it])) for it in ("digest", "digest_without_labels")),
            )
            for (name,), rows in stack(parts).sort("first_day").group_by("span", maintain_order=True)
        }
        return cls(setting, spans, sorted(outcomes))

    @property
    def periods(self) -> list[Span]:
        return [span for name, span in self.spans.items() if name not in BEFORE_SINCE]

    @property
    def stress_test_files(self) -> tuple[Path, ...]:
        spans = [span for name, span in self.spans.items() if name in BEFORE_SINCE]
        if not spans:
            assert self.setting.period
            raise InputError(
                f"period.since: no row is dated before {self.setting.period.since}. The stress test and the "
                "baseline need the rows from before the policy came into force."
            )
        return tuple(sorted({path for span in spans for file in span.files for path in file.files}))


def read_dated(file: Source, setting: Setting) -> list[tuple[RawTable, pl.DataFrame]]:
    """Read a file's tables, with their `date_rows`. One without the label's column has no labels yet."""
    tables = [table.with_empty_column(setting.label.column) for table in file.read(setting)]
    file.require_unchanged()
    for table in tables:
        if fault := missing_columns(table, setting.as_monitored()):
            raise InputError(fault)
    return [(table, date_rows(table, setting)) for table in tables]


def _describe(file: Source, setting: Setting) -> Frames:
    label, spans, outcomes = setting.label.column, [], set[str]()
    tables = read_dated(file, setting)
    for table, dated in tables:
        cells = {name: table.padded.get(name, it).fill_null("") for name, it in sorted(table.columns.items())}
        hashes = {
            "digest": _hash_rows([*cells.values()]),
            "digest_without_labels": _hash_rows([it for name, it in cells.items() if name != label]),
        }
        spans.append(
            dated.with_columns(**hashes)
            .drop_nulls("span")
            .group_by("span")
            .agg(pl.col(*hashes).sum(), first_day=pl.min("day"), last_day=pl.max("day"))
        )
        if setting.label.above is None:
            earlier = table.only(dated["span"].is_in(BEFORE_SINCE).fill_null(False))
            outcomes.update(columns_of(earlier, setting.format)[label].values)
    return {
        "spans": stack(spans),
        "outcomes": pl.DataFrame({"label": [*outcomes]}, {"label": pl.String}),
        "tables": pl.DataFrame({"place": [table.place for table, _ in tables]}),
    }


def _hash_rows(columns: list[pl.Series]) -> pl.Series:
    return pl.DataFrame({str(number): it for number, it in enumerate(columns)}).hash_rows()
