"""Evaluates the policy and the truth before and after agents' responses. Differences and means are SQL."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.frames import Places
from models.people.people import People
from models.policy.policy import TIE
from models.policy.truth import Truth
from models.responders.game import Game
from models.responders.responder import Choice
from models.responders.response import Response
from models.responders.theories import least_efforts, unit_effort, within_limit


@dataclass(frozen=True)
class AgentChoices:
    keys: pl.DataFrame
    """A row for each choice, which says whose it is."""

    agents: Places
    """Each one's row among the agents."""

    choice: Choice


def score_choices(
    game: Game, truth: Truth, qualified_from: float, agents: People, choices: AgentChoices
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the rows of `scored_responses`, and of `moves`."""
    rows, unmoved, today = choices.agents, game.movers(agents.columns), game.policy.decide(agents.columns)
    response = Response(game, before := unmoved.take(rows), choices.choice)
    matched = unit_effort(game, unmoved)[rows] * game.levers.length(response.efforts)[:, None]
    qualification = truth(response.improved)
    scores = choices.keys.with_columns(
        group_name=agents.records["group_name"].gather(rows),
        score_before=today.scores[rows],
        score_after=response.scores,
        **response.if_caught(),
        is_accepted_before=today.is_accepted[rows],
        is_accepted_after=response.decision.is_accepted,
        qualification_after_s1=response.causal_decision.scores,
        is_qualified_s1=response.causal_decision.is_accepted,
        qualification_before_s2=truth(agents.columns)[rows],
        qualification_after_s2=qualification,
        is_qualified_s2=qualification >= qualified_from - TIE,
        score_after_matched=Response(game, before, Choice.of_efforts(matched)).scores,
        is_out_of_range=before.is_out_of_range(response.scored_efforts),
        is_wrong_way=before.is_wrong_way(choices.choice.efforts),
    )
    if (scorer := game.policy.scorer).is_in_points:
        points = (
            scorer.own_scores(agents.columns)[rows],
            response.expected(lambda case: scorer.own_scores(case.application)),
        )
        scores = scores.with_columns(points_before=points[0], points_after=points[1])
    return scores, response.moves(choices.keys)


def score_audits(game: Game, agents: People, audits: AgentChoices) -> pl.DataFrame:
    """Score the real agent after following advice that was given to them as one of another group."""
    response = Response(game, game.movers(agents.columns).take(audits.agents), audits.choice)
    return audits.keys.with_columns(score_after=response.scores)


def score_rounds(game: Game, agents: People, rounds: AgentChoices) -> pl.DataFrame:
    if rounds.keys.is_empty():
        return pl.DataFrame()
    people = agents.columns.take(rounds.agents)
    today, response = game.policy.decide(people), Response(game, game.movers(people), rounds.choice)
    return rounds.keys.with_columns(
        score_before=today.scores,
        score_after=response.scores,
        is_accepted_before=today.is_accepted,
        acceptance=response.acceptance,
        score_after_causal=response.causal_decision.scores,
        effort_length=game.levers.length(response.efforts),
    )


def measure_least_efforts(game: Game, people: People) -> pl.DataFrame:
    least = least_efforts(game, movers := game.movers(people.columns))
    return people.records.with_columns(
        least_effort=pl.Series(game.levers.length(least), nan_to_null=True),
        is_within_reach=np.isfinite(game.levers.length(within_limit(game, movers, least))),
    )
