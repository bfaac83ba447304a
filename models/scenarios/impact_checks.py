"""Warnings about the population that impact is measured on, and about learned responders."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from models.checks import Check, warning
from models.frames import Vector
from models.people.people import weights_of

FEWEST_ON_EACH_SIDE = 30
MOST_UNLABELLED = 0.25
LARGEST_LEARNED_ERROR = 0.05

CHECKS = {
    "population_sides": f"The population has at least {FEWEST_ON_EACH_SIDE} accepted and as many rejected.",
    "outcomes_known": f"At most {MOST_UNLABELLED:.0%} of the population has no label.",
    "learned_is_faithful": f"Out of fold, a learned responder has the share newly accepted within "
    f"{100 * LARGEST_LEARNED_ERROR:g} points, or two standard errors.",
}


def check_impact(population: pl.DataFrame, learned_misses: Mapping[str, Vector]) -> Iterator[Check]:
    """Check the population, and each learned responder by its miss in each rejected agent's acceptance."""
    accepted = int(population["is_accepted"].sum())
    sides = f"of {population.height:,} rows, {accepted:,} are accepted; each side needs {FEWEST_ON_EACH_SIDE}"
    yield warning(
        "population_sides", min(accepted, population.height - accepted) >= FEWEST_ON_EACH_SIDE, sides
    )

    unlabelled = float(np.average(population["is_favourable"].is_null(), weights=weights_of(population)))
    is_known = unlabelled <= MOST_UNLABELLED
    observed = f"{unlabelled:.0%} of the population has no label"
    consequence = "" if is_known else ", so their outcomes are inferred from the policy's score"
    yield warning("outcomes_known", is_known, observed + consequence)

    if misses := {name: it for name, it in learned_misses.items() if len(it)}:
        errors = ", ".join(f"{100 * it.mean():+.1f} points for {name}" for name, it in misses.items())
        is_faithful = all(
            abs(it.mean()) <= max(LARGEST_LEARNED_ERROR, 2 * it.std() / len(it) ** 0.5)
            for it in misses.values()
        )
        advice = "" if is_faithful else ". Ask more agents"
        yield warning(
            "learned_is_faithful", is_faithful, f"the share newly accepted is off by {errors}{advice}"
        )
