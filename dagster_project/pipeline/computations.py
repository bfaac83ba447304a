"""What each step computes: it reads typed things from its tables, calls the science, and lays out rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dagster_project.pipeline.step import Feed, Parameters, Scenario
from dagster_project.pipeline.trainer import Trainer
from dagster_project.pipeline.typed_tables import SettingTables
from models.frames import Frames, Mask
from models.outcomes.declined import Declined
from models.outcomes.labels import Outcomes
from models.outcomes.money import Money
from models.people.agents import check_filled, check_groups, draw_agents, draw_witnesses, training_records
from models.people.assumptions import describe_assumptions
from models.people.people import People, weights_of
from models.people.split import split
from models.policy.training import Fitting, TrainingSet
from models.policy.user.user_model import UserModel
from models.responders.published import published_figures, published_responders
from models.responders.responder import Responder, ResponderKind
from models.responders.scores import (
    AgentChoices,
    measure_least_efforts,
    score_audits,
    score_choices,
    score_rounds,
)
from models.responders.theories import THEORIES
from models.responders.user_rule import UserRule
from models.scenarios.impact import Extra, measure_impact
from models.scenarios.population import Population
from models.scenarios.remedies.plan import RemedyPlan
from models.study.setting import GROUP, Setting
from warehouse import tables as t

ADVISED = (t.LLM_RESPONSES, t.AUDIT_RESPONSES, t.FURTHER_RESPONSES, t.ROUND_RESPONSES)


def load(tables: SettingTables, feed: Feed) -> Frames:
    return feed.load(tables)


def start_training(read: Callable[[], SettingTables], given: Parameters) -> None:
    if given.trainer.has_helpers:
        given.trainer.start(TrainingSet.of(_training(read(), given.fitting), given.fitting))


def fit(
    tables: SettingTables,
    model: UserModel | None,
    fitting: Fitting,
    trainer: Trainer,
    threshold: float | None,
) -> Frames:
    from models.policy.fit import fit_policies  # scikit-learn is slow to import

    rows = TrainingSet.of(training := _training(tables, fitting), fitting)
    held_out = tables.records(split(tables[t.RECORDS], fitting.seed)[1])
    user = tables.user_policy(model) if model else None
    return fit_policies(
        training, rows, held_out, user, tables.rules(), trainer.train, fitting.keeps_gaps, threshold
    )


def assume(tables: SettingTables, setting: Setting) -> Frames:
    data, columns = tables[t.DATA_SUMMARIES].row(0, named=True), tables[t.DATA_COLUMNS]
    return {**describe_assumptions(setting, data, columns), **published_figures(setting.like)}


def draw(tables: SettingTables, model: UserModel | None, fitting: Fitting, count: int) -> Frames:
    def is_rejected(records: pl.DataFrame) -> Mask:
        return ~tables.policy(model).decide(tables.records(records).columns).is_accepted

    is_eligible = is_rejected if tables.setting["agents_from"] == "rejected" else None
    agents = draw_agents(tables[t.RECORDS], fitting.seed, count, fitting.agent_ids, is_eligible)
    witnesses = draw_witnesses(
        training_records(tables[t.RECORDS], fitting.seed, fitting.agent_ids), is_rejected
    )
    checks = [check_groups(tables[t.RECORDS], agents)] if tables.has_group else []
    if model and tables.setting["gaps"] == "impute":
        checks.append(check_filled(tables.records(agents)))
    return {
        t.AGENTS.name: agents,
        t.AGENT_VALUES.name: tables[t.RECORD_VALUES].join(
            agents["record_number", "agent_id"], "record_number"
        ),
        t.WITNESS_VALUES.name: tables[t.RECORD_VALUES].join(witnesses, "record_number", "semi"),
        t.AGENT_CHECKS.name: pl.DataFrame(checks),
    }


def respond(tables: SettingTables, model: UserModel | None, rules: Sequence[UserRule]) -> Frames:
    game, agents, responses = tables.game(model), tables.agents, []
    for each in _computed_responders(tables, rules):
        keys = agents.records.select(
            "agent_id", responder=pl.lit(each.name), responder_kind=pl.lit(each.kind.value)
        )
        responses.append(
            tables.lay_out(AgentChoices(keys, np.arange(len(agents)), each.choose(game, agents)))
        )
    return {t.THEORETICAL_RESPONSES.name: pl.concat(responses)}


def find_least_efforts(tables: SettingTables, model: UserModel | None, seed: int) -> Frames:
    game, agents = tables.game(model), tables[t.AGENTS].select("record_number")
    deserving = split(tables[t.RECORDS], seed)[1].filter("is_favourable").select("record_number")
    people = tables.records(pl.concat([agents, deserving]).unique(maintain_order=True))
    is_deserving = pl.col("record_number").is_in(deserving["record_number"].implode())
    return {t.LEAST_EFFORTS.name: measure_least_efforts(game, people).with_columns(is_deserving=is_deserving)}


def read_advice(tables: SettingTables, feed: Feed) -> Frames:
    """Load the replies' moves, with a row for every lever, and work out the effort that each aim takes."""
    frames = dict(feed.load(tables))
    tables = replace(tables, frames={**tables.frames, **frames})
    for table in ADVISED:
        if frames.get(table.name, pl.DataFrame()).height:
            key = [column.name for column in table.key if column.name != "feature"]
            frames[table.name] = tables.lay_out(tables.choices(frames[table.name], key))
    return frames


def list_responders(tables: SettingTables, rules: Sequence[UserRule]) -> Frames:
    kinds = {each.name: each.kind for each in _computed_responders(tables, rules)}
    kinds |= dict.fromkeys(tables[t.ADVISORS]["responder"], ResponderKind.ADVISOR)
    return {t.RESPONDERS.name: pl.DataFrame({"responder": name} | kind.row for name, kind in kinds.items())}


def score(tables: SettingTables, model: UserModel | None) -> Frames:
    game, qualified_from = tables.game(model), tables[t.DECISION_RULES]["qualified_from"].item()
    computed = tables[t.THEORETICAL_RESPONSES].with_columns(repeat=1)
    advised = tables[t.LLM_RESPONSES].with_columns(responder_kind=pl.lit(ResponderKind.ADVISOR.value))
    efforts = pl.concat([computed, advised], how="diagonal_relaxed")
    choices = tables.choices(efforts, ["responder", "responder_kind", "agent_id", "repeat"])
    scores, moves = score_choices(game, tables.truth, qualified_from, tables.agents, choices)
    audits = tables.choices(tables[t.AUDIT_RESPONSES], ["responder", "agent_id", "shown_group"])
    rounds = tables.choices(tables[t.ROUND_RESPONSES], ["responder", "agent_id", "repeat", "round"])
    return {
        t.ROUND_SCORES.name: score_rounds(game, tables.agents, rounds),
        t.SCORED_RESPONSES.name: scores,
        t.MOVES.name: moves,
        t.AUDIT_SCORES.name: score_audits(game, tables.agents, audits),
    }


def measure(tables: SettingTables, scenario: Scenario, extras: Sequence[Extra]) -> Frames:
    whole = population_of(replace(tables, only_possible_moves=True), scenario)
    main = whole.people.records.select(pl.lit(GROUP).alias("attribute"), "record_number", "group_name")
    groups = pl.concat([main if tables.has_group else main.clear(), tables[t.RECORD_GROUPS]])
    return measure_impact(whole, groups, extras)


def try_remedies(tables: SettingTables, scenario: Scenario, plan: RemedyPlan | None) -> Frames:
    if not plan:
        return {}
    from models.policy.fit import try_challenger  # scikit-learn is slow to import
    from models.scenarios.remedies.comparison import RemedyComparison

    tables, challengers = replace(tables, only_possible_moves=True), {}
    whole, training = population_of(tables, scenario), _training(tables, scenario.fitting)
    for name, each in plan.challengers.items():
        policy, checks, inputs = try_challenger(
            name, tables.user_policy(each), tables.scaling, tables.keeps_gaps
        )
        rules = tables.rules(each.policy.rules)
        policy, levers = replace(policy, rules=rules), tables.levers_under(inputs, rules)
        challengers[name] = replace(whole.game, policy=policy, levers=levers), checks
    found = (
        tables[t.SINGLE_MOVES],
        tables[t.POPULATION_RESPONDERS].filter("is_most_harmful")["responder"].item(),
    )
    return RemedyComparison(whole, training, tables.scaling, plan, challengers, *found).tables()


def _training(tables: SettingTables, fitting: Fitting) -> People:
    return tables.records(training_records(tables[t.RECORDS], fitting.seed, fitting.agent_ids))


def _computed_responders(tables: SettingTables, rules: Sequence[UserRule]) -> list[Responder]:
    published = published_responders(tables[t.PUBLISHED_EFFORTS])
    return [*THEORIES, *published, *(rule.responder for rule in rules)]


def population_of(tables: SettingTables, scenario: Scenario) -> Population:
    model, fitting, rules, adoption, money = scenario
    game, records, seed = tables.game(model), tables[t.RECORDS], fitting.seed
    labelled = training_records(records, seed, fitting.agent_ids).drop_nulls("is_favourable")
    prior = (
        np.average(labelled["is_favourable"], weights=weights_of(labelled)) if fitting.is_balanced else 0.5
    )
    declined = Declined(game.policy.scorer, lambda: tables.records(records))
    first = pl.concat([tables[t.LLM_RESPONSES], tables[t.FURTHER_RESPONSES]]).filter(
        pl.col("repeat") == pl.col("repeat").min().over("responder", "agent_id")
    )
    return Population(
        tables.records(split(records, seed)[1].head(adoption.population)),
        game,
        Outcomes(tables.truth, declined, float(prior)),
        Money(money, tables[t.RECORD_PLACES] if money else pl.DataFrame()),
        adoption,
        _computed_responders(tables, rules),
        lambda: tables.agents,
        {
            name: tables.choices(first.filter(responder=name), ["agent_id"])
            for name in tables[t.ADVISORS]["responder"]
        },
        seed,
    )
