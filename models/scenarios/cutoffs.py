"""Has the population respond to a range of thresholds, for the cut-off curve."""

from collections.abc import Iterator, Mapping, Sequence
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


def measure_cutoffs(whole: Population, most_harmful: Responder, today: Mapping[str, Adopters]) -> Frames:
    """Fill the curve's tables. At today's threshold, people do just what they do in impact.

    A responder that would need a full search for everyone is on the curve only if it is the most harmful.
    """
    decision, people = whole.game.policy.decide(whole.people.columns), whole.people
    policies = _policies(whole.game.policy, decision.scores, people.weights)
    is_accepted = [policy.accepts(decision.standings) for policy in policies]
    are_adopters, responses, names = list(map(whole.adoption.would_adopt, is_accepted)), [], []
    for responder in whole.responders:
        is_costly = responder.is_optimising and not responder.at_any_threshold
        if responder.name != most_harmful.name and (is_costly or responder.kind is ResponderKind.PUBLISHED):
            continue
        names.append(responder.name)
        is_reactive = responder.at_any_threshold or responder.kind is ResponderKind.FUNCTION
        respond = _to_each_threshold if is_reactive else _whatever_the_threshold
        for number, rows in respond(whole, responder, today.get(responder.name), policies, are_adopters):
            rows = rows.filter(
                (rows["acceptance"].to_numpy() > 0) | is_accepted[number][are_adopters[number]]
            )
            responses.append(rows.with_columns(responder=pl.lit(responder.name), cutoff_number=number + 1))
    described = [
        {"own_threshold": it.own_threshold, "accepts_if": it.accepts_if, "is_today": it == whole.game.policy}
        for it in policies
    ]
    return {
        "cutoffs": pl.DataFrame(described).with_row_index("cutoff_number", offset=1),
        "cutoff_decisions": people.records.select("record_number", cutoffs_met=np.sum(is_accepted, axis=0)),
        "cutoff_responders": pl.DataFrame({"responder": names}),
        "cutoff_responses": stack(responses),
    }


def _policies(today: Policy, scores: Vector, weights: Vector) -> list[Policy]:
    """Spread thresholds over the scores, from the most lenient. Today's is among them."""
    lows, highs = (quantile(scores, weights, SHARES_UNDER + way * LEEWAY).tolist() for way in (-1, 1))
    found = {it.own_threshold: it for it in (*map(today.between, lows, highs), today)}
    return sorted(found.values(), key=lambda policy: policy.threshold)


def _whatever_the_threshold(
    whole: Population,
    responder: Responder,
    today: Adopters | None,
    policies: Sequence[Policy],
    are_adopters: Sequence[Mask],
) -> Iterator[tuple[int, pl.DataFrame]]:
    """Move everyone once, and give the adopters' rows by the number of each threshold."""
    if not (may_adopt := are_adopters[-1]).any():
        return
    choice, is_known = _todays_choice(whole, today)
    if (others := may_adopt & ~is_known).any():
        further = responder.among(replace(whole.game, is_rough=True), whole.people, others)
        choice.efforts[others], choice.aims[others] = further.efforts, further.aims
    adopters = whole.respond(whole.game, whole.people.take(may_adopt), choice.take(may_adopt))
    rows, cases = adopters.rows(), adopters.response.cases
    for number, (policy, is_adopter) in enumerate(zip(policies, are_adopters, strict=True)):
        acceptance = sum(case.weights * policy.accepts(case.decision.standings) for case in cases)
        yield number, rows.with_columns(acceptance=acceptance).filter(is_adopter[may_adopt])


def _to_each_threshold(
    whole: Population,
    responder: Responder,
    today: Adopters | None,
    policies: Sequence[Policy],
    are_adopters: Sequence[Mask],
) -> Iterator[tuple[int, pl.DataFrame]]:
    """Give the responses at each cut-off, where they depend on it. That takes one more search at most."""
    if not (may_adopt := are_adopters[-1]).any():
        return
    if responder.at_any_threshold:
        rough, people = replace(whole.game, is_rough=True), whole.people.take(may_adopt)
        least = _todays_choice(whole, today)[0].efforts[may_adopt]
        furthest = responder.at_any_threshold(rough, people).efforts
        shortest = Shortcuts(rough, rough.movers(people.columns), least, furthest).to(policies)
    for number, (policy, is_adopter) in enumerate(zip(policies, are_adopters, strict=True)):
        if not is_adopter.any():
            continue
        game = replace(whole.game, policy=policy)
        if today and policy == whole.game.policy:
            adopters = today
        else:
            choice = (
                Choice.of_efforts(shortest[number][is_adopter[may_adopt]])
                if responder.at_any_threshold
                else responder.among(game, whole.people, is_adopter)
            )
            adopters = whole.respond(game, whole.people.take(is_adopter), choice)
        yield number, adopters.rows().with_columns(acceptance=adopters.response.acceptance)


def _todays_choice(whole: Population, today: Adopters | None) -> tuple[Choice, Mask]:
    """Give everyone's choice, which is no move for those who would not adopt today, and say who would."""
    efforts = np.zeros((len(whole.people), len(whole.game.levers)))
    aims, is_known = np.full_like(efforts, np.nan), whole.adoption.would_adopt(whole.is_accepted)
    if today:
        efforts[is_known], aims[is_known] = today.response.choice.efforts, today.response.choice.aims
    return Choice(efforts, aims), is_known
