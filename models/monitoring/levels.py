"""Measures a period's levels: who is accepted, how they turn out, and where each input stands.

Each has a `level`, its `standard_error`, and the `spread` among people that a change is judged by.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from models.frames import Mask, Places, Row, Vector
from models.monitoring.applications import Applications
from models.monitoring.contrast import INTERVAL_Z
from models.people.moves import Levers
from models.people.people import People, quantile
from models.policy.scaling import FEW_VALUES
from models.responders.game import Game
from models.study.input_tables import Role
from models.study.inputs import MOST_CATEGORIES

NEAR = 5
"""Within so many percentiles of the threshold, an application is just accepted or just rejected."""

QUARTILES_APART = 1.349
"""In deviations, for a normal distribution."""


def inputs_to_watch(people: People, game: Game) -> dict[str, Row]:
    """List the levers' columns under the levers' names, and whatever else the score or a rule reads."""
    features = {row["feature"]: row for row in people.features.rows(named=True)}
    names = {it.name: it.name for rule in game.policy.rules.values() for it in rule.reads}
    names |= {lever.column: lever.name for lever in reversed(game.levers.listed)}
    return {
        names.get(column, column): row
        for column, row in features.items()
        if column in names or (row["is_in_model"] and row["role"] in (Role.FIXED, Role.DERIVED))
        if len(row["levels"] or ()) <= MOST_CATEGORIES
    }


def has_telling_median(values: Vector) -> bool:
    """Say whether a median would show a shift. That of a term of 36 or 60 months would not."""
    known = values[~np.isnan(values)]
    return len(np.unique(known)) > FEW_VALUES and bool(np.ptp(np.quantile(known, [0.25, 0.75])))


@dataclass(frozen=True)
class Levels:
    period: Applications

    def of_decisions(self, bins: Places) -> Iterator[Row]:
        period, people, is_accepted = self.period, self.period.people, self.period.decision.is_accepted
        everyone, is_bad = np.ones(len(people), dtype=bool), ~people.records["is_favourable"].fill_null(True)
        figures = {
            "acceptance_rate": (is_accepted, everyone),
            "just_accepted_share": ((bins >= 0) & (bins < NEAR), everyone),
            "just_rejected_share": ((bins < 0) & (bins >= -NEAR), everyone),
            "labelled_share": (people.is_labelled, is_accepted),
            "bad_rate": (is_bad.to_numpy(), is_accepted & people.is_labelled),
            "returners_admitted_share": (is_accepted, period.is_returner),
        }
        for metric, (values, among) in figures.items():
            if among.any():
                yield {"metric": metric} | self._mean(values, among)
        rows = len(people) + period.left_out  # unweighted, since a row that is left out may have no weight
        spread = np.sqrt(period.left_out * len(people)) / rows
        left_out = self._row(period.left_out / rows, spread / np.sqrt(rows), spread, everyone)
        yield {"metric": "left_out_share"} | left_out

    def of_inputs(self, inputs: dict[str, Row], by_median: Container[str]) -> Iterator[Row]:
        for name, column in inputs.items():
            values, key = self.period.people.columns[column["feature"]], {"feature": name}
            is_known = ~np.isnan(values)
            yield key | {"metric": "gap_share"} | self._mean(~is_known, np.ones(len(values), dtype=bool))
            if not is_known.any():
                continue
            for number, level in enumerate(column["levels"] or ()):
                yield key | {"metric": "share", "category": level} | self._mean(values == number, is_known)
            if name in by_median:
                yield key | {"metric": "median"} | self._median(values, is_known)
            elif not column["levels"]:
                yield key | {"metric": "mean"} | self._mean(values, is_known)

    def of_returners(self, inputs: dict[str, Row], levers: Levers) -> Iterator[Row]:
        """Give the shares of the returners who raised each lever, and who lowered it."""
        period, size = self.period, len(self.period.people)
        for lever in (it for it in levers if it.name in inputs and not it.switches and len(period.returners)):
            changes, now = np.zeros(size), period.people.columns[lever.column]
            changes[period.returners] = now[period.returners] - period.previous.columns[lever.column]
            for metric, is_moved in (("raised_share", changes > 0), ("lowered_share", changes < 0)):
                yield {"metric": metric, "feature": lever.name} | self._mean(is_moved, period.is_returner)

    def _mean(self, values: Vector | Mask, among: Mask) -> Row:
        own, weights = values[among].astype(float), self.period.people.weights[among]
        mean = np.average(own, weights=weights)
        spread = np.sqrt(np.average((own - mean) ** 2, weights=weights))
        return self._row(mean, spread / np.sqrt(self.period.people.worth(among)), spread, among)

    def _median(self, values: Vector, among: Mask) -> Row:
        """Take the median's error from the two values that bound its 95% interval."""
        margin = min(INTERVAL_Z / 2 / np.sqrt(self.period.people.worth(among)), 0.5)
        shares = np.array([0.25, 0.5 - margin, 0.5, 0.5 + margin, 0.75])
        first, low, median, high, third = quantile(values[among], self.period.people.weights[among], shares)
        return self._row(median, (high - low) / 2 / INTERVAL_Z, (third - first) / QUARTILES_APART, among)

    def _row(self, estimate: float, error: float, spread: float, among: Mask) -> Row:
        return {
            "level": estimate,
            "standard_error": error,
            "spread": spread,
            "people": self.period.count(among),
        }
