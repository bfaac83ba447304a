"""Has the population respond to a range of thresholds, for the cut-off curve."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from models.frames import Frames, Mask, Matrix, Vector, stack
from models.people.people import quantile
from models.policy.policy import Policy
from models.responders.game import Game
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
    choose, responses = _chooser(whole, responder, today, whole.adoption.would_adopt(is_accepted[-1])), []
    for number, (policy, was_accepted) in enumerate(zip(policies, is_accepted, strict=True), 1):
        game, is_adopter = replace(whole.game, policy=policy), whole.adoption.would_adopt(was_accepted)
        if is_adopter.any():
            is_today = policy == whole.game.policy
            adopters = today if today and is_today else None
            adopters = adopters or whole.respond(game, people.take(is_adopter), choose(game, is_adopter))
            rows = adopters.rows(cutoff_number=number).with_columns(acceptance=adopters.response.acceptance)
            responses.append(rows.filter((adopters.response.acceptance > 0) | was_accepted[is_adopter]))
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


def _chooser(
    whole: Population, responder: Responder, today: Adopters | None, may_adopt: Mask
) -> Callable[[Game, Mask], Choice]:
    """Prepare the choices at every threshold, with one search at most."""
    if responder.kind is ResponderKind.FUNCTION:  # it may look at the threshold
        return lambda game, is_adopter: responder.among(game, whole.people, is_adopter)
    rough, is_known = replace(whole.game, is_rough=True), whole.adoption.would_adopt(whole.is_accepted)
    efforts = np.zeros((len(whole.people), len(rough.levers)))
    aims = np.full_like(efforts, np.nan)

    def known() -> Iterator[tuple[Mask, Choice]]:
        if today:
            yield is_known, today.response.choice
        if not responder.at_any_threshold and (others := may_adopt & ~is_known).any():
            yield others, responder.among(rough, whole.people, others)

    for rows, choice in known():
        efforts[rows], aims[rows] = choice.efforts, choice.aims
    if not (responder.at_any_threshold and may_adopt.any()):
        return lambda _, is_adopter: Choice(efforts[is_adopter], aims[is_adopter])
    people = whole.people.take(may_adopt)
    furthest: Matrix = responder.at_any_threshold(rough, people).efforts
    shortcuts = Shortcuts(rough, rough.movers(people.columns), efforts[may_adopt], furthest)
    return lambda game, is_adopter: Choice.of_efforts(shortcuts.to(game.policy, is_adopter[may_adopt]))
