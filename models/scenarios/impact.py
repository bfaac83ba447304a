"""Measures how each responder moves the whole population, and which single moves get people in."""

from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from itertools import combinations

import numpy as np
import polars as pl

from models.frames import Frames, Row, Vector, stack
from models.responders.responder import Choice, ResponderKind
from models.scenarios.cutoffs import measure_cutoffs
from models.scenarios.impact_checks import check_impact
from models.scenarios.population import Adopters, Coverage, Population
from models.scenarios.variations import measure_variations
from models.scenarios.weak_spots import least_single_efforts
from models.study.impact import USUAL_ADOPTION

IS_MOVED = (pl.col("effort") != 0) | pl.col("value_after").ne_missing(pl.col("value_before"))


class Extra(StrEnum):
    """A part of the impact that takes searches of its own, by the view that shows it."""

    CURVE = "cutoff_curve"
    VARIATIONS = "sensitivity"
    WEAK_SPOTS = "weak_spots"


def measure_impact(whole: Population, groups: pl.DataFrame, extras: Collection[Extra]) -> Frames:
    """Fill the impact's tables. `groups` has each record's `group_name` by every `attribute`."""
    people, adoption = whole.people, whole.adoption
    labels = whole.outcomes.labels(people)
    population = people.records.with_columns(
        score_before=whole.game.policy.decide(people.columns).scores,
        is_accepted=whole.is_accepted,
        is_labelled=people.is_labelled,
        label_before=labels,
        adoption_factor=adoption.factor_of(people),
        **whole.money.amounts(people),
    )
    adoptions = pl.DataFrame({"adoption": sorted({0.0, *map(float, adoption.shares)})}).with_columns(
        adopters=pl.lit(adoption.adopters),
        may_be_in_sample=bool(whole.game.policy.scorer.keys) and population["is_held_out"].has_nulls(),
        declined_odds=float(adoption.declined_odds),
        is_of_verdict=pl.col("adoption").eq_missing(adoption.of_verdict),
    )
    responses, moves, bad_rates = [pl.DataFrame()], [], {}
    responded = {it.name: list(whole.responses(whole.game, it)) for it in whole.responders}
    for responder in whole.responders:
        for replicate, adopters in enumerate(responded[responder.name]):
            rows = adopters.rows(responder=responder.name, replicate=replicate)
            if not replicate:
                rows = rows.with_columns(score_after_causal=adopters.response.causal_decision.scores)
                moves.append(adopters.response.moves(rows["responder", "record_number"]).filter(IS_MOVED))
                if responder.kind is not ResponderKind.PUBLISHED:
                    bad_rates[responder.name] = _bad_rate(whole, labels, adopters)
            responses.append(rows)
    folds = {
        it.name: _out_of_fold(whole, it) for it in whole.advice if not (it.is_whole or it.answers_needed)
    }
    miss = (pl.col("learned_acceptance") - pl.col("is_accepted_after")).filter(~pl.col("is_accepted"))
    misses = {name: rows.select(miss).to_series().to_numpy() for name, rows in folds.items()}
    most_harmful = max(whole.responders, key=lambda it: bad_rates.get(it.name, -np.inf))  # ties go to theory
    today, worst = {name: own[0] for name, own in responded.items() if own}, responded[most_harmful.name]
    return {
        **(measure_cutoffs(whole, most_harmful, today) if Extra.CURVE in extras else {}),
        **(measure_variations(whole, most_harmful, worst) if Extra.VARIATIONS in extras else {}),
        **_rule_tables(whole, today),
        "population": population,
        "population_groups": stack(_intersections(people.records.select("record_number"), groups)),
        "adoptions": adoptions,
        "population_responders": _responders(whole, most_harmful.name),
        "population_responses": pl.concat(responses, how="diagonal_relaxed"),
        "adopter_moves": stack(moves),
        "learned_trials": stack(folds.values()),
        "single_moves": stack(_single_moves(whole) if Extra.WEAK_SPOTS in extras else ()),
        "impact_checks": pl.DataFrame(check_impact(population, misses)),
    }


def _bad_rate(whole: Population, labels: Vector, adopters: Adopters) -> float:
    is_adopter = whole.adoption.would_adopt(whole.is_accepted)
    shares = whole.adoption.share_of(whole.people, whole.adoption.of_verdict or USUAL_ADOPTION) * is_adopter
    moved = shares[is_adopter] * adopters.response.acceptance
    accepted, bad = np.r_[(1 - shares) * whole.is_accepted, moved], 1 - np.r_[labels, adopters.labels]
    weights = accepted * np.r_[whole.people.weights, adopters.people.weights]
    return round(float(np.average(bad, weights=weights)), 12) if accepted.any() else -1


def _rule_tables(whole: Population, responded: Mapping[str, Adopters]) -> Frames:
    """List whom each rule declines, and how likely each is to meet it after each response."""
    if not (policy := whole.game.policy).rules:
        return {}
    decision, declines, responses = policy.decide(whole.people.columns), [], []
    is_only_reason = policy.accepts(decision.scores) & (np.sum([*decision.fails.values()], axis=0) == 1)
    for rule, fails in decision.fails.items():
        declined = whole.people.records.select(
            "record_number", rule=pl.lit(rule), is_only_reason=is_only_reason
        )
        declines.append(declined.filter(fails))
        for name, adopters in responded.items():
            cases = adopters.response.cases
            meets = sum(case.weights * ~case.decision.fails[rule] for case in cases)
            rows = adopters.rows(responder=name, rule=rule).with_columns(meets_rule=meets)
            responses.append(rows.filter(fails[whole.adoption.would_adopt(decision.is_accepted)]))
    return {"rule_declines": stack(declines), "rule_responses": stack(responses)}


def _intersections(people: pl.DataFrame, groups: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Name each person's group by every attribute, and by every intersection of attributes."""
    attributes = {
        name: people.join(rows, "record_number", maintain_order="left")["group_name"]
        for (name,), rows in groups.group_by("attribute", maintain_order=True)
    }
    for size in range(1, len(attributes) + 1):
        for names in combinations(attributes, size):
            joined = pl.concat_str([pl.lit(attributes[name]) for name in names], separator=" × ")
            yield people.with_columns(attribute=pl.lit(" × ".join(names)), group_name=joined)


def _responders(whole: Population, most_harmful: str) -> pl.DataFrame:
    rows: dict[str, Row] = {
        it.name: {"responder_kind": ResponderKind.LEARNED.value, "advisor": it.advisor} | whole.shortage(it)
        for it in whole.advice
    }
    for each in whole.responders:
        rows.setdefault(each.name, {}).update(responder_kind=each.kind.value, replicates=len(each.replicates))
    listed = [
        {"responder": name, "is_most_harmful": name == most_harmful} | row for name, row in rows.items()
    ]
    return pl.DataFrame(listed, infer_schema_length=None)


def _out_of_fold(whole: Population, advice: Coverage) -> pl.DataFrame:
    asked = advice.learned.asked
    before = whole.game.policy.decide(asked.columns)
    real = whole.respond(whole.game, asked, advice.learned.replies).rows(responder=advice.name)
    real = real.with_columns(score_before=before.scores, is_accepted=before.is_accepted)
    return real.filter(advice.would_adopt).join(
        advice.learned.out_of_fold(), "record_number", maintain_order="left"
    )


def _single_moves(whole: Population) -> Iterator[pl.DataFrame]:
    game, rejected = whole.game, whole.people.take(~whole.is_accepted)
    for number, lever in enumerate(game.levers.listed):
        efforts = least_single_efforts(game, game.movers(rejected.columns), number)
        if (gets_in := efforts[:, number] != 0).any():
            admitted = whole.respond(game, rejected.take(gets_in), Choice.of_efforts(efforts[gets_in]))
            before, after = admitted.response.before.values, admitted.response.after.values
            yield admitted.rows(feature=lever.name).with_columns(
                value_before=before[:, number], value_after=after[:, number]
            )
