"""Words a monitored setting's latest period, for the checks, the terminal and the report alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from models.checks import Check, warning
from models.frames import Row
from warehouse.report.query import written_query
from warehouse.report.small_groups import FEWEST_PEOPLE
from warehouse.report.verdict import remedy_name
from warehouse.report.wording import figure, from_to, in_own_units, rough_percent, series

ALARMS = {
    "bunching": "The latest period's scores do not bunch just past the cut-off.",
    "returners": "The latest period's returners, who were rejected before, get in no more often than usual.",
}
CHECKS = {"levels": "In the latest period, acceptance, the bad rate and the inputs are near the baseline's."}
CHECKS |= ALARMS
METRICS = {
    "acceptance_rate": "accepted",
    "bad_rate": "bad rate",
    "labelled_share": "outcomes known",
    "left_out_share": "left out for a gap or an unknown text",
    "just_accepted_share": "just past the cut-off",
    "just_rejected_share": "just short of it",
    "returners_admitted_share": "returners who get in",
}
SHIFTS_TO_NAME = 3
QUERIES = ("latest_levels", "latest_signals", "latest_returners")


@dataclass(frozen=True)
class LatestPeriod:
    levels: list[Row]
    """The shifted come first, and of those the largest."""

    signals: list[Row]
    returners: list[Row]

    @classmethod
    def read(cls, setting: str, query: Callable[[str], list[Row]]) -> Self | None:
        found = cls(*(query(written_query(name, setting=setting, fewest=FEWEST_PEOPLE)) for name in QUERIES))
        return found if found.signals else None

    @property
    def name(self) -> str:
        return str(self.signals[0]["period"])

    @property
    def alarms(self) -> list[Row]:
        return [row for row in self.signals if row["is_alarm"]]

    @property
    def shifts(self) -> list[Row]:
        return [row for row in self.levels if row["is_shifted"]]

    @property
    def label(self) -> str:
        if self.alarms:
            return "Signs of gaming"
        if all(row["z"] is None for row in self.signals):
            return "Too few applications to tell"
        return "A shift, but no sign of gaming" if self.shifts else "No sign of gaming"

    @property
    def checks(self) -> list[Check]:
        signals = [warning(it["signal"], not it["is_alarm"], self.describe(it)) for it in self.signals]
        return [warning("levels", not self.shifts, self.describe_levels()), *signals]

    def describe_levels(self) -> str:
        later = self.signals[0]["later_periods"]
        rest = f" The few rows of {series(later, limit=3)} are not judged yet." if later else ""
        return self._describe_shifts() + rest

    def _describe_shifts(self) -> str:
        if not (accepted := self._level("acceptance_rate")):
            return f"{self.name} has too few applications to show its levels."
        if not self.shifts:
            return f"In {self.name} nothing has shifted much from the baseline: {_change(accepted)}."
        named = [*map(_change, self.shifts[:SHIFTS_TO_NAME])]
        named += [f"and {rest} more"] if (rest := len(self.shifts[SHIFTS_TO_NAME:])) else []
        return f"From the baseline to {self.name}: {'; '.join(named)}."

    def describe(self, signal: Row) -> str:
        """Say what a signal shows. Without an alarm, say what it could not have seen."""
        if signal["z"] is None:
            who = "returners" if signal["signal"] == "returners" else "people near the cut-off"
            counts = f"{signal['people']:,} {who} and the baseline {signal['baseline_people']:,}"
            sentences = [f"{self.name} has {counts}, which is too few. No gaming could have been seen."]
        else:
            seen = self._bunching(signal) if signal["signal"] == "bunching" else self._returners(signal)
            sentences = [f"In {self.name}, {seen} (z = {figure(signal['z'], 1)})."]
            sentences += self._explanations(signal) if signal["is_alarm"] else [_blind_spot(signal)]
            sentences += [self._likeness] if signal["signal"] == "returners" else []
        if signal["alarms"] > signal["is_alarm"]:
            times = f"{signal['alarms']} of {signal['periods']} periods"
            sentences.append(f"This alarm has sounded in {times}, first in {signal['first_alarm']}.")
        return " ".join(sentences)

    @property
    def action(self) -> str:
        if self.alarms:
            first = f", starting with {it['wording']}" if (it := self._most_moved_lever) else ""
            remedy, wordings = self.signals[0]["remedy"], self.signals[0]["wordings"]
            then = (
                f"weigh the stress test's remedy, which is to {remedy_name(remedy, wordings)}"
                if remedy
                else "compare remedies with --remedies"
            )
            return f"Review a sample of the applications just past the cut-off{first}, and {then}."
        if self.shifts:
            what = "outcomes" if self.shifts == [self._level("bad_rate")] else "applications"
            return f"Find out why the {what} changed, since the stress test describes the earlier ones."
        if all(row["least_detectable_adoption"] is None for row in self.signals):
            return "Take longer periods in period.every, since one of this size can show no gaming."
        return "Nothing, but keep watching."

    def _bunching(self, signal: Row) -> str:
        what = "applications bunch" if signal["is_alarm"] else "applications do not clearly bunch"
        shares = filter(None, map(self._level, ("just_accepted_share", "just_rejected_share")))
        excess = (
            f", at {figure(signal['estimate'], 1)} times what drift explains" if signal["is_alarm"] else ""
        )
        return f"{what} at the cut-off of {signal['cutoff']}{excess}: {', '.join(map(_change, shares))}"

    def _returners(self, signal: Row) -> str:
        admitted, how = self._level("returners_admitted_share"), "" if signal["is_alarm"] else "do not "
        assert admitted
        shares = " → ".join(from_to(admitted["baseline"], admitted["estimate"]))
        return f"the {signal['people']:,} rejected who applied again {how}get in clearly more often: {shares}"

    def _explanations(self, signal: Row) -> list[str]:
        sentences = ["No responder of the study would explain so much."]
        if signal["explained_by"]:
            low, share, high = (rough_percent(signal[f"adoption{it}"]) for it in ("_ci_low", "", "_ci_high"))
            sentences = [
                f"It is as if {share} ({low} to {high}) of {_who(signal)} followed {signal['explained_by']}."
            ]
        if (lever := self._most_moved_lever) and signal is self.alarms[-1]:
            sentences.append(f"The lever that moved most: {_change(lever)}.")
        return sentences

    @property
    def _likeness(self) -> str:
        best = [
            f"Their moves are most like those of {it['responder']}." for it in self.returners if it["is_best"]
        ]
        return best[0] if best else "No responder clearly explains their moves."

    @property
    def _most_moved_lever(self) -> Row | None:
        return next((it for it in self.levels if it["is_lever"] and it["is_clear"]), None)

    def _level(self, metric: str) -> Row | None:
        return next((row for row in self.levels if row["metric"] == metric), None)


def level_name(row: Row) -> str:
    match row["metric"]:
        case "median" | "mean":
            return f"{row['metric']} {row['wording']}"
        case "share":
            return f"{row['wording']} is {row['category']}"
        case "raised_share" | "lowered_share":
            return f"returners who {row['metric'].removesuffix('_share')} {row['wording']}"
        case "gap_share":
            return f"{row['wording']} is missing"
    return METRICS[row["metric"]]


def dated_level_name(row: Row) -> str:
    return level_name(row) + ("" if row["is_latest"] else f" in {row['period']}")


def before_and_after(row: Row) -> tuple[str, str]:
    if row["metric"] in ("median", "mean"):
        return in_own_units(row["baseline"]), in_own_units(row["estimate"])
    return from_to(row["baseline"], row["estimate"])


def _change(row: Row) -> str:
    return f"{dated_level_name(row)} {' → '.join(before_and_after(row))}"


def _who(signal: Row) -> str:
    return "the rejected" if signal["adopters"] == "rejected" else "all applicants"


def _blind_spot(signal: Row) -> str:
    easiest, responder = signal["easiest_responder"], signal["responder"]
    if not easiest:
        return f"With so few, it could well be missed even if all of {_who(signal)} gamed the policy."
    least = rough_percent(signal["least_detectable_adoption"])
    sentence = f"It could well miss gaming if fewer than {least} of {_who(signal)} follow {easiest}"
    if responder not in (None, easiest):
        share = signal["detectable_adoption"]
        sentence += f", or {f'fewer than {rough_percent(share)}' if share else 'even all'} follow {responder}"
    return f"{sentence}."
