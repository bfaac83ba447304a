"""Computes the impact step: how each responder moves the whole population, and which single moves get in."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import polars as pl

from dagster_project.pipeline.population import Advice, Response, WholePopulation
from models.frames import Frames, Matrix, Row, stack
from models.grain import ROUNDING
from models.impact.impact_checks import check_impact
from models.impact.outcomes import moved_values
from models.impact.weak_spots import least_single_efforts
from models.responders.game import Game
from models.responders.responder import LEARNED, PUBLISHED, Choice
from models.responders.theories import THEORIES
from models.study.impact import USUAL_ADOPTION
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
        declined_odds=float(whole.adoption.declined_odds),
        is_of_verdict=pl.col("adoption").eq_missing(whole.adoption.of_verdict),
    )
    responses, replicates = _respond(whole)
    most_harmful = _most_harmful(whole, population["label_before"].to_numpy(), responses)
    return {
        t.POPULATION.name: population,
        t.POPULATION_GROUPS.name: stack(_groups(whole)),
        t.ADOPTIONS.name: adoptions,
        t.POPULATION_RESPONDERS.name: _responders(whole, most_harmful),
        t.POPULATION_RESPONSES.name: pl.concat(
            [pl.DataFrame(), *(_with_causal_scores(game, it) for it in responses), *replicates],
            how="diagonal_relaxed",
        ),
        t.POPULATION_MOVES.name: stack(_moves(game, it) for it in responses),
        t.LEARNED_TRIALS.name: stack(trials.values()),
        t.SINGLE_MOVES.name: stack(_single_moves(whole)),
        t.IMPACT_CHECKS.name: pl.DataFrame(check_impact(population, errors)),
    }


def _respond(whole: WholePopulation) -> tuple[list[Response], list[pl.DataFrame]]:
    """Give each responder's own response, and of its replicates only the rows."""
    responses, replicates = [], []
    for responder in whole.responders:
        for response in whole.responses(whole.game, responder):
            if response.replicate:
                replicates.append(response.rows())
            else:
                responses.append(response)
    return responses, replicates


def _most_harmful(whole: WholePopulation, labels: Matrix, responses: Sequence[Response]) -> str:
    """Name the responder that raises the bad rate most, but for the paper's means. Ties go to theory."""
    is_adopter = whole.adoption.would_adopt(whole.is_accepted)
    shares = whole.adoption.share_of(whole.people, whole.adoption.of_verdict or USUAL_ADOPTION) * is_adopter
    stayed = (1 - shares) * whole.is_accepted
    published = {it.name for it in whole.responders if it.kind == PUBLISHED.responder_kind}

    def bad_rate(response: Response) -> float:
        accepted = np.concatenate([stayed, shares[is_adopter] * response.moved.is_accepted])
        bad = 1 - np.concatenate([labels, response.moved.labels])
        return round(float(np.average(bad, weights=accepted)), 12) if accepted.any() else -1

    rates = {it.responder: bad_rate(it) for it in responses if it.responder not in published}
    return max(rates, key=rates.__getitem__, default=THEORIES[0].name)


def _with_causal_scores(game: Game, response: Response) -> pl.DataFrame:
    values = moved_values(game.without(game.moves.non_causal), response.adopters, response.choice)
    return response.rows().with_columns(score_after_causal=game.scorer(values))


def _moves(game: Game, response: Response) -> pl.DataFrame:
    moves, start = game.moves, game.scorer.seen(response.adopters)
    before, after = start[:, moves.columns], response.moved.values[:, moves.columns]
    people, features = cells = np.nonzero(np.abs(after - before) > ROUNDING)
    return response.adopters.people.select("record_number")[people].with_columns(
        responder=pl.lit(response.responder),
        feature=pl.Series(moves.modifiable).gather(features),
        effort=moves.charged(moves.towards(start, after))[cells],
        value_before=before[cells],
        value_after=after[cells],
    )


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


def _responders(whole: WholePopulation, most_harmful: str) -> pl.DataFrame:
    rows: dict[str, Row] = {
        it.name: {"responder_kind": LEARNED, "advisor": it.advisor} | whole.shortage(it)
        for it in whole.advice
    }
    for each in whole.responders:
        rows.setdefault(each.name, {}).update(responder_kind=each.kind, replicates=len(each.replicates))
    listed = [
        {"responder": name, "is_most_harmful": name == most_harmful} | row for name, row in rows.items()
    ]
    return pl.DataFrame(listed, infer_schema_length=None)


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
