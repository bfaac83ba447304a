"""Computes the impact step: how each responder moves the whole population, and which single moves get in."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl

from dagster_project.pipeline.population import Advice, WholePopulation
from models.frames import Frames, Row, stack
from models.impact.impact_checks import check_impact
from models.impact.weak_spots import least_single_efforts
from models.responders.responder import LEARNED, Choice
from models.study.setting import GROUP
from warehouse import tables as t


def measure_impact(whole: WholePopulation) -> Frames:
    people, game = whole.people, whole.game
    population = people.people.with_columns(
        score_before=game.scorer(game.scorer.seen(people)),
        is_accepted=whole.is_accepted,
        is_labelled=pl.col("is_favourable").is_not_null(),
        label_before=whole.outcomes.labels(people),
        adoption_factor=whole.adoption.factor_of(people),
    )
    trials = {
        it.name: _trial(whole, it) for it in whole.advice if not (it.covers_population or it.answers_needed)
    }
    miss = (pl.col("learned_acceptance") - pl.col("is_accepted_after")).filter(~pl.col("is_accepted")).mean()
    errors = {name: rows.select(miss).item() or 0 for name, rows in trials.items()}
    adoptions = pl.DataFrame({"adoption": sorted({0.0, *map(float, whole.adoption.shares)})}).with_columns(
        adopters=pl.lit(whole.adoption.adopters),
        may_be_in_sample=bool(whole.model) and population["is_held_out"].has_nulls(),
    )
    return {
        t.POPULATION.name: population,
        t.POPULATION_GROUPS.name: stack(_groups(whole)),
        t.ADOPTIONS.name: adoptions,
        t.POPULATION_RESPONDERS.name: _responders(whole),
        t.POPULATION_RESPONSES.name: stack(
            rows for it in whole.responders for rows in whole.responses(game, it)
        ),
        t.LEARNED_TRIALS.name: stack(trials.values()),
        t.SINGLE_MOVES.name: stack(_single_moves(whole)),
        t.IMPACT_CHECKS.name: pl.DataFrame(check_impact(population, errors)),
    }


def _groups(whole: WholePopulation) -> Iterator[pl.DataFrame]:
    """Name each person's group by every attribute, and by every intersection of attributes."""
    people = whole.people.people.select("record_number", "group_name")
    attributes = {GROUP: people["group_name"]} if whole.tables.has_group else {}
    for (name,), rows in whole.tables[t.RECORD_GROUPS].group_by("attribute", maintain_order=True):
        attributes[name] = people.drop("group_name").join(rows, "record_number", maintain_order="left")[
            "group_name"
        ]
    for size in range(1, len(attributes) + 1):
        for names in combinations(attributes, size):
            joined = pl.concat_str([pl.lit(attributes[name]) for name in names], separator=" × ")
            yield people.with_columns(attribute=pl.lit(" × ".join(names)), group_name=joined)


def _responders(whole: WholePopulation) -> pl.DataFrame:
    rows: dict[str, Row] = {
        it.name: {"responder_kind": LEARNED, "advisor": it.advisor} | whole.shortage(it)
        for it in whole.advice
    }
    for each in whole.responders:
        rows.setdefault(each.name, {}).update(responder_kind=each.kind, replicates=len(each.replicates))
    return pl.DataFrame([{"responder": name} | row for name, row in rows.items()], infer_schema_length=None)


def _trial(whole: WholePopulation, advice: Advice) -> pl.DataFrame:
    game, asked = whole.game, advice.learned.asked
    real = asked.people.select(
        "record_number",
        responder=pl.lit(advice.name),
        score_before=game.scorer(game.scorer.seen(asked)),
        is_accepted=game.accepts(asked),
        **whole.outcomes.after(game, asked, advice.learned.replies).columns(),
    )
    return real.filter(advice.would_adopt).join(
        advice.learned.out_of_fold(), "record_number", maintain_order="left"
    )


def _single_moves(whole: WholePopulation) -> Iterator[pl.DataFrame]:
    game, rejected = whole.game, whole.people.take(~whole.is_accepted)
    values = game.scorer.seen(rejected)
    for number, (feature, column) in enumerate(zip(game.moves.modifiable, game.moves.columns, strict=True)):
        efforts = least_single_efforts(game, values, number)
        if (gets_in := np.asarray(efforts.any(axis=1))).any():
            moved = whole.outcomes.after(
                game, admitted := rejected.take(gets_in), Choice.of_efforts(efforts[gets_in])
            )
            yield admitted.people.select(
                "record_number",
                feature=pl.lit(feature),
                value_before=values[gets_in, column],
                value_after=moved.values[:, column],
                label_after=moved.labels,
            )
