"""The pipeline's steps, in order. Each calls the science on typed things, and lays out its rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from dagster_project.pipeline.impact_step import measure_impact
from dagster_project.pipeline.population import WholePopulation
from dagster_project.pipeline.remedy_step import RemedyPlan, RemedyTrials
from dagster_project.pipeline.step import AnyStep, Feed, Parameters, Step
from dagster_project.pipeline.trainer import Trainer
from dagster_project.pipeline.typed_tables import SettingTables
from models.agents import (
    check_filled,
    check_groups,
    named_records,
    rejected,
    training_records,
    unseen_records,
)
from models.frames import Frames, to_long
from models.policy.training import TrainingSet
from models.policy.user_model import UserModel
from models.population import Population, split
from models.responders.published import published_figures, published_responders
from models.responders.responder import ADVISOR, FUNCTION, Kind, Responder
from models.responders.theories import THEORIES, least_efforts
from models.responders.user_rule import UserRules
from models.scores import score_audits, score_responses
from warehouse import tables as t


def _load(tables: SettingTables, feed: Feed) -> Frames:
    return feed.load(tables)


def _copy_paper(tables: SettingTables) -> Frames:
    return published_figures(tables.setting["paper_setting"])


def _training_rows(
    tables: SettingTables, seed: int, agent_ids: tuple[str, ...]
) -> tuple[Population, TrainingSet]:
    people = tables.records(training_records(tables[t.RECORDS], seed, agent_ids))
    return people, TrainingSet.of(
        people, seed, **{it: tables.setting[it] for it in ("is_balanced", "is_capped")}
    )


def _start_training(read: Callable[[], SettingTables], given: Parameters) -> None:
    if given.trainer.has_helpers:
        given.trainer.start(_training_rows(read(), given.seed, given.agent_ids)[1])


def _fit_policies(
    tables: SettingTables, model: UserModel | None, seed: int, agent_ids: tuple[str, ...], trainer: Trainer
) -> Frames:
    from models.policy.fit import fit_policies  # scikit-learn is slow to import

    training, rows = _training_rows(tables, seed, agent_ids)
    held_out = tables.records(split(tables[t.RECORDS], seed)[1])
    user = tables.user_policy(model) if model else None
    fit = fit_policies(training, rows, held_out, user, trainer.train, keeps_gaps=tables.keeps_gaps)
    return {
        t.POLICY_SCALING.name: fit.scaling.inputs,
        t.POLICY_PARAMETERS.name: pl.concat(each.to_frame(name) for name, each in fit.networks.items()),
        t.DECISION_RULES.name: pl.DataFrame([fit.decision_rule]),
        t.MODEL_INPUTS.name: pl.DataFrame(fit.model_inputs, infer_schema_length=None),
        t.POLICY_QUALITY.name: pl.DataFrame(fit.quality),
        t.POLICY_CHECKS.name: pl.DataFrame(fit.checks),
    }


def _draw_agents(
    tables: SettingTables, model: UserModel | None, seed: int, count: int, ids: tuple[str, ...]
) -> Frames:
    records = tables[t.RECORDS]
    candidates = named_records(records, ids) if ids else unseen_records(*split(records, seed))
    if tables.setting["agents_from"] == "rejected":
        candidates = rejected(tables.records(candidates), tables.game(model).scorer)
    agents = candidates.head(count).rename({"record_id": "agent_id"}).with_row_index("agent_number", offset=1)
    numbered = agents.select("record_number", "agent_id")
    checks = [check_groups(tables[t.RECORDS], agents)] * tables.has_group
    if model and tables.setting["gaps"] == "impute":
        checks.append(check_filled(tables.records(agents)))
    return {
        t.AGENTS.name: agents,
        t.AGENT_VALUES.name: tables[t.RECORD_VALUES].join(numbered, on="record_number"),
        t.AGENT_CHECKS.name: pl.DataFrame(checks),
    }


def _computed_responders(tables: SettingTables) -> list[Responder]:
    return [*THEORIES, *published_responders(tables[t.PUBLISHED_EFFORTS])]


def _respond(tables: SettingTables, model: UserModel | None, rules: UserRules) -> Frames:
    def keys(name: str, kind: Kind) -> pl.DataFrame:
        return tables[t.AGENTS].select(
            "agent_id", responder=pl.lit(name), responder_kind=pl.lit(kind.responder_kind)
        )

    game, responses = tables.game(model), []
    values, moves = game.scorer.seen(tables.agents), game.moves
    for responder in _computed_responders(tables):
        efforts = responder.respond(game, values)
        switches = np.where(moves.is_category & (efforts != 0), values[:, moves.columns] + efforts, np.nan)
        responses.append(tables.lay_out(keys(responder.name, responder.kind), efforts, switches))
    for rule in rules.rules:
        aims = rule.aims(game, tables.agents)
        responses.append(
            tables.lay_out(keys(rule.name, FUNCTION), tables.towards(tables.agents.values, aims), aims)
        )
    return {t.THEORETICAL_RESPONSES.name: pl.concat(responses)}


def _read_advice(tables: SettingTables, feed: Feed) -> Frames:
    """Load the replies, and work out the effort that each aim takes."""
    frames = dict(feed.load(tables))
    for table in (t.LLM_RESPONSES, t.AUDIT_RESPONSES):
        if "aim" in (rows := frames.get(table.name, pl.DataFrame())).columns and rows["aim"].count():
            found = tables.responses(rows, [column.name for column in table.key if column.name != "feature"])
            frames[table.name] = tables.lay_out(found.keys, found.choice.efforts, found.choice.aims)
    return frames


def _find_least_efforts(tables: SettingTables, model: UserModel | None, seed: int) -> Frames:
    game, agents = tables.game(model), tables[t.AGENTS].select("record_number")
    deserving = split(tables[t.RECORDS], seed)[1].filter("is_favourable").select("record_number")
    lengths = []
    # The agents go by themselves, as for `min_cost`: a search also looks at what helps the others.
    for records in (agents, deserving.join(agents, "record_number", "anti", maintain_order="left")):
        if records.height:
            efforts = least_efforts(game, game.scorer.seen(tables.records(records)))
            length = pl.Series(game.moves.length(efforts), nan_to_null=True)
            lengths.append(records.with_columns(least_effort=length))
    is_deserving = pl.col("record_number").is_in(deserving["record_number"].implode())
    return {t.LEAST_EFFORTS.name: pl.concat(lengths).with_columns(is_deserving=is_deserving)}


def _list_responders(tables: SettingTables, rules: UserRules) -> Frames:
    kinds = {responder.name: responder.kind for responder in _computed_responders(tables)}
    kinds |= dict.fromkeys(tables[t.ADVISORS]["responder"], ADVISOR)
    kinds |= {rule.name: FUNCTION for rule in rules.rules}
    return {t.RESPONDERS.name: pl.DataFrame({"responder": name} | vars(it) for name, it in kinds.items())}


def _score(tables: SettingTables, model: UserModel | None) -> Frames:
    game = tables.game(model)
    computed = tables[t.THEORETICAL_RESPONSES].with_columns(repeat=1)
    advised = tables[t.LLM_RESPONSES].with_columns(responder_kind=pl.lit(ADVISOR.responder_kind))
    efforts = pl.concat([computed, advised], how="diagonal_relaxed")
    responses = tables.responses(efforts, ["responder", "responder_kind", "agent_id", "repeat"])
    outcomes = score_responses(game, tables.truth, tables.agents, responses)
    moves = to_long(responses.keys, game.moves.modifiable, outcomes.efforts, "effort")
    audits = tables.responses(tables[t.AUDIT_RESPONSES], ["responder", "agent_id", "shown_group"])
    return {
        t.SCORED_RESPONSES.name: outcomes.scores,
        t.MOVES.name: moves.with_columns(
            pl.Series("value_after", outcomes.values_after.ravel(), nan_to_null=True)
        ),
        t.AUDIT_SCORES.name: score_audits(game, tables.agents, audits),
    }


def _measure_impact(tables: SettingTables, *given: Any) -> Frames:
    return measure_impact(WholePopulation(tables.with_possible_moves(), *given))


def _try_remedies(tables: SettingTables, plan: RemedyPlan | None, *given: Any) -> Frames:
    return RemedyTrials(WholePopulation(tables.with_possible_moves(), *given), plan).tables() if plan else {}


_RECORDS = (t.SETTINGS, t.FEATURES, t.RECORDS, t.RECORD_VALUES)
_AGENTS = (t.SETTINGS, t.FEATURES, t.AGENTS, t.AGENT_VALUES)
_FILE = (t.FILE_COLUMNS, t.SPELLINGS)
_FITTED = (t.POLICY_PARAMETERS, t.POLICY_SCALING, t.MODEL_INPUTS)
_POLICIES = (*_FITTED, *_FILE)
_WHOLE_POPULATION = (
    *_RECORDS,
    *_POLICIES,
    t.AGENTS,
    t.AGENT_VALUES,
    t.PUBLISHED_EFFORTS,
    t.ADVISORS,
    t.LLM_RESPONSES,
)

DATASET = Step(
    "dataset",
    "Loading and checking data",
    reads=(),
    writes=(*_RECORDS, *_FILE, t.FILE_CELLS, t.RECORD_GROUPS, t.SOURCES, t.OMISSIONS, t.DATASET_CHECKS),
    given=lambda each: (each.data,),
    compute=_load,
    checks=t.DATASET_CHECKS,
)
PAPER = Step(
    "paper",
    "Copying the paper's figures",
    reads=(t.SETTINGS,),
    writes=(t.PUBLISHED_EFFORTS, t.PUBLISHED_RESULTS),
    given=lambda _: (),
    compute=_copy_paper,
)
POLICIES = Step(
    "policies",
    "Fitting policies",
    reads=(*_RECORDS, *_FILE, t.FILE_CELLS),
    writes=(*_FITTED, t.DECISION_RULES, t.POLICY_QUALITY, t.POLICY_CHECKS),
    given=lambda each: (each.model, each.seed, each.agent_ids, each.trainer),
    compute=_fit_policies,
    start=_start_training,
    checks=t.POLICY_CHECKS,
)
AGENTS = Step(
    "agents",
    "Drawing agents",
    reads=(*_RECORDS, *_POLICIES),
    writes=(t.AGENTS, t.AGENT_VALUES, t.AGENT_CHECKS),
    given=lambda each: (each.model, each.seed, each.agents, each.agent_ids),
    compute=_draw_agents,
    checks=t.AGENT_CHECKS,
)
THEORY = Step(
    "theory",
    "Computing theory's responses",
    reads=(*_AGENTS, *_POLICIES, t.PUBLISHED_EFFORTS),
    writes=(t.THEORETICAL_RESPONSES,),
    given=lambda each: (each.model, each.rules),
    compute=_respond,
    is_by_agent=True,
)
REACH = Step(
    "reach",
    "Finding the least efforts",
    reads=(*_RECORDS, *_POLICIES, t.AGENTS),
    writes=(t.LEAST_EFFORTS,),
    given=lambda each: (each.model, each.seed),
    compute=_find_least_efforts,
)
ADVICE = Step(
    "advice",
    "Reading the replies",
    reads=(*_AGENTS, t.POLICY_SCALING, t.MODEL_INPUTS),
    writes=(t.LLM_RESPONSES, t.AUDIT_RESPONSES, t.LLM_CALLS, t.ADVISORS, t.ADVISOR_CHECKS),
    given=lambda each: (each.advice,),
    compute=_read_advice,
    checks=t.ADVISOR_CHECKS,
)
RESPONDERS = Step(
    "responders",
    "Listing the responders",
    reads=(t.PUBLISHED_EFFORTS, t.ADVISORS),
    writes=(t.RESPONDERS,),
    given=lambda each: (each.rules,),
    compute=_list_responders,
)
SCORES = Step(
    "scores",
    "Scoring responses",
    reads=(*_AGENTS, *_POLICIES, t.THEORETICAL_RESPONSES, t.LLM_RESPONSES, t.AUDIT_RESPONSES),
    writes=(t.SCORED_RESPONSES, t.MOVES, t.AUDIT_SCORES),
    given=lambda each: (each.model,),
    compute=_score,
    is_by_agent=True,
)
IMPACT = Step(
    "impact",
    "Measuring the impact",
    reads=(*_WHOLE_POPULATION, t.RECORD_GROUPS),
    writes=(
        t.POPULATION,
        t.POPULATION_GROUPS,
        t.ADOPTIONS,
        t.POPULATION_RESPONDERS,
        t.POPULATION_RESPONSES,
        t.POPULATION_MOVES,
        t.LEARNED_TRIALS,
        t.SINGLE_MOVES,
        t.IMPACT_CHECKS,
    ),
    given=lambda each: (each.model, each.seed, each.agent_ids, each.rules, each.adoption),
    compute=_measure_impact,
    checks=t.IMPACT_CHECKS,
)
REMEDIES = Step(
    "remedies",
    "Trying remedies",
    reads=(*_WHOLE_POPULATION, t.FILE_CELLS, t.SINGLE_MOVES, t.POPULATION_RESPONDERS),
    writes=(t.REMEDY_POLICIES, t.REMEDY_SCORES, t.REMEDY_RESPONSES, t.REMEDY_CHECKS),
    given=lambda each: (each.remedies, *IMPACT.given(each)),
    compute=_try_remedies,
    checks=t.REMEDY_CHECKS,
    is_asked_for=lambda each: bool(each.remedies),
)
STEPS: tuple[AnyStep, ...] = (
    DATASET,
    PAPER,
    POLICIES,
    AGENTS,
    THEORY,
    REACH,
    ADVICE,
    RESPONDERS,
    SCORES,
    IMPACT,
    REMEDIES,
)


def upstream(step: AnyStep) -> list[AnyStep]:
    """List, in order, every step that this one's tables come from, however indirectly."""
    needed, found = set(step.reads), []
    for other in reversed(STEPS):
        if needed & set(other.writes):
            needed |= set(other.reads)
            found.append(other)
    return found[::-1]
