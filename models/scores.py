"""Evaluates the policy and the truth before and after each response. Differences and means are SQL."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Matrix
from models.moves import Moves
from models.policy.truth import Truth
from models.population import Population
from models.responders.game import Game
from models.responders.responder import Choice
from models.responders.theories import unit_effort


@dataclass(frozen=True)
class Responses:
    keys: pl.DataFrame
    """A row for each response, which says whose it is."""

    agents: np.typing.NDArray[np.uint32]
    """Each one's row in the population."""

    choice: Choice


@dataclass(frozen=True)
class ScoredResponses:
    scores: pl.DataFrame
    efforts: Matrix
    """As they could be used."""

    values_after: Matrix
    """Of the modifiable features."""


def score_responses(game: Game, truth: Truth, agents: Population, responses: Responses) -> ScoredResponses:
    moves, rows = game.moves, responses.agents
    scored, judged = game.scorer.seen(agents), truth.seen(agents)
    before = scored[rows]
    efforts = moves.usable(before, responses.choice.efforts)
    scored_efforts = as_scored(game, before, responses.choice)
    causal, after = efforts * moves.is_causal, moves.apply(before, scored_efforts)
    matched = unit_effort(game, scored)[rows] * moves.length(efforts)[:, None]
    scores = responses.keys.with_columns(
        group_name=agents.people["group_name"].gather(rows),
        score_before=game.scorer(scored)[rows],
        score_after=game.scorer(after),
        qualification_after_s1=game.score(before, scored_efforts * moves.is_causal),
        qualification_before_s2=truth(judged)[rows],
        qualification_after_s2=truth(as_judged(moves, judged[rows], before, causal)),
        score_after_matched=game.score(before, moves.usable(before, matched)),
        is_out_of_range=moves.is_out_of_range(before, scored_efforts),
        is_wrong_way=moves.is_wrong_way(before, responses.choice.efforts),
    )
    if game.scorer.is_in_points:
        own_scores = game.scorer.own_scores
        scores = scores.with_columns(points_before=own_scores(scored)[rows], points_after=own_scores(after))
    return ScoredResponses(scores, moves.charged(efforts), after[:, moves.columns])


def as_scored(game: Game, before: Matrix, choice: Choice) -> Matrix:
    """Give the moves that the policy sees. A user's own sees no caps, so it gets an aim as it was named."""
    efforts = choice.efforts
    if game.scorer.policy:
        efforts = np.where(np.isnan(choice.aims), efforts, game.moves.towards(before, choice.aims))
    return game.moves.usable(before, efforts)


def as_judged(moves: Moves, judged: Matrix, before: Matrix, efforts: Matrix) -> Matrix:
    """Move the values that the truth sees, which may be capped or filled, as far as the policy's moved."""
    moved = judged.copy()
    moved[:, moves.columns] += moves.trim(before, efforts) * moves.strides(before)
    return moved


def score_audits(game: Game, agents: Population, audits: Responses) -> pl.DataFrame:
    """Score the real agent after following advice that was given to them as one of another group."""
    before = game.scorer.seen(agents)[audits.agents]
    return audits.keys.with_columns(score_after=game.score(before, as_scored(game, before, audits.choice)))
