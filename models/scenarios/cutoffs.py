"""Has the population respond to a range of thresholds, for the cut-off curve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from models.frames import Frames, Mask, Vector, stack
from models.people.people import quantile
from models.policy.policy import Policy
from models.responders.responder import Choice, Responder, ResponderKind
from models.responders.shortcuts import Shortcuts
from models.scenarios.population import Adopters, Population

SHARES_UNDER = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
LEEWAY = 0.01
"""A threshold with few digits is taken if it has nearly such a share of the scores under it."""


def measure_cutoffs(whole: Population, responder: Responder, today: Adopters | None) -> Frames:
    """Fill the curve's tables. At today's threshold, people do just what they do in impact."""
    decision, people = whole.game.policy.decide(whole.people.columns), whole.people
    policies = _policies(whole.game.policy, decision.scores, people.weights)
    is_accepted = [policy.accepts(decision.standings) for policy in policies]
    are_adopters, responses = list(map(whole.adoption.would_adopt, is_accepted)), []
    for number, choice in enumerate(_choices(whole, responder, today, policies, are_adopters)):
        game, is_adopter = replace(whole.game, policy=policies[number]), are_adopters[number]
        if is_adopter.any():
            is_today = game.policy == whole.game.policy
            adopters = today if today and is_today else whole.respond(game, people.take(is_adopter), choice)
            acceptance = adopters.response.acceptance
            rows = adopters.rows(cutoff_number=number + 1).with_columns(acceptance=acceptance)
            responses.append(rows.filter((acceptance > 0) | is_accepted[number][is_adopter]))
    described = [
        {"own_threshold": it.own_threshold, "accepts_if": it.accepts_if, "is_today": it == whole.game.policy}
        for it in policies
    ]
    return {
        "cutoffs": pl.DataFrame(described).with_row_index("cutoff_number", offset=1),
        "cutoff_decisions": people.records.select("record_number", cutoffs_met=np.sum(is_accepted, axis=0)),
        "cutoff_responses": stack(responses),
    }


def _policies(today: Policy, scores: Vector, weights: Vector) -> list[Policy]:
    """Spread thresholds over the scores, from the most lenient. Today's is among them."""
    lows, highs = (quantile(scores, weights, SHARES_UNDER + way * LEEWAY).tolist() for way in (-1, 1))
    found = {it.own_threshold: it for it in (*map(today.between, lows, highs), today)}
    return sorted(found.values(), key=lambda policy: policy.threshold)


def _choices(
    whole: Population,
    responder: Responder,
    today: Adopters | None,
    policies: Sequence[Policy],
    are_adopters: Sequence[Mask],
) -> Iterator[Choice]:
    """Give the adopters' choice at each threshold, with one more search at most."""
    if responder.kind is ResponderKind.FUNCTION:  # it may look at the threshold
        for policy, is_adopter in zip(policies, are_adopters, strict=True):
            yield responder.among(replace(whole.game, policy=policy), whole.people, is_adopter)
        return
    rough, is_known = replace(whole.game, is_rough=True), whole.adoption.would_adopt(whole.is_accepted)
    efforts, may_adopt = np.zeros((len(whole.people), len(rough.levers))), are_adopters[-1]
    aims = np.full_like(efforts, np.nan)
    if today:
        efforts[is_known], aims[is_known] = today.response.choice.efforts, today.response.choice.aims
    if responder.at_any_threshold and may_adopt.any():
        people = whole.people.take(may_adopt)
        furthest = responder.at_any_threshold(rough, people).efforts
        shortcuts = Shortcuts(rough, rough.movers(people.columns), efforts[may_adopt], furthest)
        for shortest, is_adopter in zip(shortcuts.to(policies), are_adopters, strict=True):
            yield Choice.of_efforts(shortest[is_adopter[may_adopt]])
        return
    if (others := may_adopt & ~is_known).any():
        choice = responder.among(rough, whole.people, others)
        efforts[others], aims[others] = choice.efforts, choice.aims
    yield from (Choice(efforts[it], aims[it]) for it in are_adopters)
