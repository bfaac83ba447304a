"""The monitoring step: it reads and measures only those periods that are new or have changed."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property, lru_cache, partial

import polars as pl

from dagster_project.pipeline.computations import population_of
from dagster_project.pipeline.step import MonitoredData, Scenario, code_digest, fingerprint
from dagster_project.pipeline.typed_tables import SettingTables
from ingestion.expectations import PERIOD_CHECKS
from ingestion.periods.applications import DatedReader, read_applications, require_own_ids
from ingestion.periods.index import Span, read_dated
from ingestion.periods.numbering import Numbered, number_rows
from models.checks import Check
from models.digests import digest
from models.errors import InputError
from models.frames import Frames, stack
from models.memo import Memo
from models.monitoring.applications import LONGEST_WAIT, Applications
from models.monitoring.watch import Watch
from models.policy.user.points_scorer import PointsScorer
from models.responders.responder import ResponderKind
from models.study.period import BASELINE
from warehouse import tables as t

FILES_IN_MEMORY = 8
"""Periods are read in order, and several may lie in the same few files."""


def monitor(tables: SettingTables, scenario: Scenario, data: MonitoredData | None) -> Frames:
    """Measure every period. If one cannot be read, the failed check is all that it gives."""
    if not (data and data.files.periods):
        return {}
    [name] = PERIOD_CHECKS
    try:
        frames = _Monitor(replace(tables, only_possible_moves=True), scenario, data).measure()
    except InputError as error:
        return {t.PERIOD_CHECKS.name: pl.DataFrame([Check(name, False, str(error))])}
    first, last = data.files.periods[0].name, data.files.periods[-1].name
    rows, left_out = frames[t.PERIOD_SPANS.name].filter(period=last).select("applications", "left_out").row(0)
    observed = f"read from {first} to {last}, which has {rows:,} applications, beside {left_out:,} left out"
    return {**frames, t.PERIOD_CHECKS.name: pl.DataFrame([Check(name, True, observed)])}


@dataclass(frozen=True)
class _Monitor:
    tables: SettingTables
    scenario: Scenario
    data: MonitoredData

    def measure(self) -> Frames:
        files = self.data.files
        if BASELINE not in files.spans:
            raise InputError("period.since: no row is dated in the year before it, which is the baseline.")
        # A hash of each table's rows stands for the policy, the levers and the responders.
        hashes = {name: it.hash_rows().sum() if it.height else 0 for name, it in self.tables.frames.items()}
        context = digest(hashes, fingerprint(self.scenario), self._reading, files.setting.max_dropped_share)
        baseline_people = self._people_digests(files.spans[BASELINE])

        def measured(span: Span, baseline: Frames | None = None) -> Frames:
            key = digest(context, baseline_people, self._people_digests(span), span.digest)
            sources = pl.DataFrame([place for file in span.files for place in file.places])
            frames = self._memo.get(key, partial(self._measure, span, baseline))
            return {**frames, t.PERIOD_SOURCES.name: sources}

        found = {BASELINE: measured(files.spans[BASELINE])}
        found |= {span.name: measured(span, found[BASELINE]) for span in files.periods}
        if files.setting.id:
            require_own_ids(files, {name: frames["ids"].to_series() for name, frames in found.items()})
        for span in files.spans.values():
            self._memo.keep(self._rows_key(span))
        self._memo.forget_unused()
        return {
            table.name: stack(
                rows.with_columns(period=pl.lit(name))
                for name, frames in found.items()
                if (rows := frames.get(table.name, pl.DataFrame())).height
            )
            for table in t.BY_PERIOD
        }

    def _measure(self, span: Span, baseline: Frames | None) -> Frames:
        numbered = self._number(span)
        records, own = numbered.people.records, pl.col("is_of_period")
        reasons = stack([self._read(span)["left_out"], records.filter(own).select("reason").drop_nulls()])
        everyone = numbered.people.take(records["reason"].is_null().to_numpy())
        is_of_period = everyone.records["is_of_period"].to_numpy()
        self._require_enough(span, int(is_of_period.sum()), reasons["reason"])
        watch = self._watch(numbered)
        try:
            if isinstance(scorer := watch.game.policy.scorer, PointsScorer):
                scorer.require_bins(scorer.filled(everyone.columns))
            period = Applications.decide(everyone, is_of_period, watch.game.policy, reasons.height)
        except InputError as error:
            raise InputError(f"{span.name} cannot be scored: {error}") from error
        days = {"first_day": span.first_day, "last_day": span.last_day}
        counts = {"applications": len(period.people), "left_out": reasons.height}
        frames = watch.measure_period(period, baseline) if baseline else watch.measure_baseline(period)
        ids = records.filter(own).select("record_id")
        return {**frames, t.PERIOD_SPANS.name: pl.DataFrame([days | counts]), "ids": ids}

    def _require_enough(self, span: Span, kept: int, reasons: pl.Series) -> None:
        limit = self.data.files.setting.max_dropped_share
        if not kept or len(reasons) > limit * (kept + len(reasons)):
            commonest = reasons.sort().value_counts(sort=True).head(3).rows()
            why = "; ".join(f"{reason} in {count:,}" for reason, count in commonest)
            raise InputError(
                f"{span.name}: {len(reasons):,} of {kept + len(reasons):,} rows would be left out, and "
                f"max_dropped_share is {limit:g}: {why or 'no row passes the filters'}."
            )

    def _number(self, span: Span) -> Numbered:
        """Give a span's rows, and then its people's earlier ones."""
        rows = self._read(span)["rows"].with_columns(is_of_period=True)
        earlier = (
            self._read(it)["rows"].join(rows, "person_identity", "semi", maintain_order="left")
            for it in self._spans_before(span)
        )
        everyone = stack([rows, *(it.with_columns(is_of_period=False) for it in earlier)])
        return number_rows(everyone, self.tables[t.DATA_COLUMNS], self.tables[t.SPELLINGS], self._takes_new)

    def _spans_before(self, span: Span) -> list[Span]:
        """List those in which a span's returners may have been rejected."""
        start, spans = span.first_day - timedelta(LONGEST_WAIT), self.data.files.spans.values()
        return [
            it for it in spans if start <= it.last_day < span.first_day and self.data.files.setting.person
        ]

    def _people_digests(self, span: Span) -> list[str]:
        return [it.digest_without_labels for it in (*self._spans_before(span), span)]

    def _read(self, span: Span) -> Frames:
        columns = {row["feature"]: row for row in self.tables[t.DATA_COLUMNS].rows(named=True)}
        read = partial(read_applications, self.data.files, span, columns, self._reader)
        return self._memo.get(self._rows_key(span), read)

    def _rows_key(self, span: Span) -> str:
        return digest(self._reading, span.digest)

    @cached_property
    def _reading(self) -> str:
        """A digest of all that reading a span depends on, beside its rows."""
        kinds = self.tables[t.DATA_COLUMNS].select("feature", "is_categorical", "spellings")
        return digest(self.data.files.setting.as_loaded, self.data.files.outcomes, kinds.rows())

    @cached_property
    def _reader(self) -> DatedReader:
        return lru_cache(FILES_IN_MEMORY)(partial(read_dated, setting=self.data.files.setting))

    @cached_property
    def _memo(self) -> Memo:
        return Memo(self.data.folder, code_digest())

    @cached_property
    def _takes_new(self) -> set[str]:
        """The columns in which a text may be new: no lever moves them, and the policy does not mind."""
        game, columns = self._usual_watch.game, self.tables[t.DATA_COLUMNS].select("feature", "is_in_model")
        names = {
            name for name, is_seen in columns.rows() if not is_seen or game.policy.scorer.takes_new_text(name)
        }
        return names - {lever.column for lever in game.levers}

    def _watch(self, numbered: Numbered) -> Watch:
        extended = {t.DATA_COLUMNS.name: numbered.people.features, t.SPELLINGS.name: numbered.spellings}
        if all(it.equals(self.tables.frames[name]) for name, it in extended.items()):
            return self._usual_watch
        return _watch_of(replace(self.tables, frames={**self.tables.frames, **extended}), self.scenario)

    @cached_property
    def _usual_watch(self) -> Watch:
        return _watch_of(self.tables, self.scenario)


def _watch_of(tables: SettingTables, scenario: Scenario) -> Watch:
    whole = population_of(tables, scenario)
    responders = [it for it in whole.responders if it.kind is not ResponderKind.PUBLISHED]
    return Watch(whole.game, tables.scaling, responders, scenario.adoption)
