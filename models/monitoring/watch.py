"""Measures the baseline once, and then each period against it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from models.frames import Frames, Row
from models.monitoring.applications import Applications
from models.monitoring.contrast import Tally
from models.monitoring.levels import Levels, has_telling_median, inputs_to_watch
from models.monitoring.observed import Responded, compare_returners
from models.monitoring.percentiles import Percentiles
from models.monitoring.signals import Bunching, Planting, Returners, Signal, is_counted, tally
from models.policy.scaling import Scaling
from models.responders.game import Game
from models.responders.responder import Responder
from models.responders.response import Response
from models.scenarios.adoption import Adoption

FEWEST_TO_TEST = 10
TALLIES = "tallies"
"""Among the baseline's frames. It is no table, and serves only to judge the periods."""


@dataclass(frozen=True)
class Watch:
    game: Game
    scaling: Scaling
    responders: list[Responder]
    adoption: Adoption

    def measure_baseline(self, baseline: Applications) -> Frames:
        people = baseline.people
        percentiles = Percentiles.of(baseline.decision, people.weights)
        inputs = inputs_to_watch(people, self.game)
        by_median = [
            name
            for name, it in inputs.items()
            if not it["levels"] and has_telling_median(people.columns[it["feature"]])
        ]
        planting, responded = self._respond(baseline)
        frames, rows = self._describe(baseline, percentiles, by_median, responded), []
        for signal in _signals(baseline, frames):
            found, count = tally(signal, baseline, planting), baseline.count(is_counted(signal, baseline))
            own = {"signal": signal.name, "people": count, "counts": found.counts.tolist()}
            changes = {
                "responders": [*found.changes],
                "changes": [it.tolist() for it in found.changes.values()],
            }
            rows.append(own | changes)
        return {**frames, TALLIES: pl.DataFrame(rows)}

    def measure_period(self, period: Applications, baseline: Frames) -> Frames:
        """Measure a period against what `measure_baseline` gave."""
        by_median = baseline["period_levels"].filter(metric="median")["feature"].to_list()
        planting, responded = self._respond(period)
        signals, adoptions = [], list[Row]()
        for signal in _signals(period, baseline):
            row = baseline[TALLIES].row(by_predicate=pl.col("signal") == signal.name, named=True)
            changes = dict(zip(row["responders"], map(np.array, row["changes"]), strict=True))
            before, count = Tally(np.array(row["counts"]), changes), period.count(is_counted(signal, period))
            found = {
                "signal": signal.name,
                "people": count,
                "baseline_people": row["people"],
                "is_alarm": False,
            }
            if min(count, row["people"]) >= FEWEST_TO_TEST:
                found |= signal.contrast.test(before, now := tally(signal, period, planting))
                adoptions += _adoptions(signal, before, now, found["is_alarm"])
            signals.append(found)
        return {
            **self._describe(period, _percentiles(baseline), by_median, responded),
            "period_signals": pl.DataFrame(signals),
            "signal_adoptions": pl.DataFrame(adoptions),
        }

    def _describe(
        self, period: Applications, percentiles: Percentiles, by_median: list[str], responded: Responded
    ) -> Frames:
        levels, inputs = Levels(period), inputs_to_watch(period.people, self.game)
        rows = [*levels.of_decisions(percentiles.bins(period.decision)), *levels.of_inputs(inputs, by_median)]
        rows += levels.of_returners(inputs, self.game.levers)
        own_tops = [self.game.policy.scorer.to_own(max(it, 0)) for it in percentiles.tops]
        bins = percentiles.shares(period.decision, period.people.weights)
        return {
            "period_levels": pl.DataFrame(rows, infer_schema_length=None),
            "period_bins": bins.with_columns(own_score=pl.Series(own_tops, dtype=pl.Float64)),
            **compare_returners(period, responded, self.scaling),
        }

    def _respond(self, period: Applications) -> tuple[Planting, Responded]:
        """Have each responder answer for the would-be adopters, and for the returners as they were before.

        A search takes much the same time for few people as for many, so both go in one.
        """
        most, weights = self.adoption.population, period.people.weights
        would_adopt = self.adoption.would_adopt(period.decision.is_accepted)
        is_planted = would_adopt & (np.cumsum(would_adopt) <= most)
        if not (is_planted.any() or len(period.returners)):
            return Planting(np.flatnonzero(is_planted), 1, {}), []
        rows, previous = np.flatnonzero(is_planted), period.previous.first(most)
        # A user's function gets the ids as an index, and an application may be here as both.
        renamed = previous.records.with_columns(record_id=pl.format("previous {}", pl.int_range(pl.len())))
        previous = replace(previous, records=renamed)
        everyone, is_asked = (
            period.people.followed_by(previous),
            np.r_[is_planted, np.ones(len(previous), bool)],
        )
        movers, rough = self.game.movers(everyone.columns.take(is_asked)), replace(self.game, is_rough=True)
        choices = [(it, it.among(rough, everyone, is_asked)) for it in self.responders]

        def responses(part: slice) -> Responded:
            some = movers.take(part)
            return [(it, Response(self.game, some, choice.take(part))) for it, choice in choices if len(some)]

        factor = weights[would_adopt].sum() / (weights[rows].sum() or 1)
        planted = {it.name: response for it, response in responses(slice(len(rows)))}
        return Planting(rows, factor, planted), responses(slice(len(rows), None))


def _percentiles(baseline: Frames) -> Percentiles:
    return Percentiles(baseline["period_bins"]["top"].to_numpy())


def _signals(period: Applications, baseline: Frames) -> Iterator[Signal]:
    yield Bunching(_percentiles(baseline), baseline["period_bins"]["bin_share"].to_numpy())
    if period.people.has_persons:
        yield Returners(_percentiles(baseline))


def _adoptions(signal: Signal, baseline: Tally, period: Tally, is_alarm: bool) -> Iterator[Row]:
    contrast = signal.contrast
    for name in baseline.changes:
        detectable = contrast.detectable(baseline, period, name) if name in period.changes else None
        explained = contrast.explain(baseline, period, name) if is_alarm else {}
        yield {"signal": signal.name, "responder": name, "detectable_adoption": detectable} | explained
