"""Turns one setting's tables into the things that the science takes, and choices back into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from models.frames import Frames, Row, stack, to_long, to_matrix
from models.people.assumptions import make_levers, unlisted_misreports
from models.people.columns import Columns
from models.people.formulas import BoundFormula
from models.people.grain import Grain
from models.people.levers import Terms
from models.people.moves import Levers
from models.people.people import People
from models.policy.network import Network
from models.policy.policy import Policy
from models.policy.scaling import Scaling
from models.policy.scorer import Usage
from models.policy.scorer_kinds import make_scorer
from models.policy.truth import Truth
from models.policy.user.user_file import UserFile, describe_file
from models.policy.user.user_model import UserModel, UserPolicy
from models.responders.game import Game
from models.responders.responder import Choice
from models.responders.scores import AgentChoices
from models.study.setting import Setting
from warehouse import tables as t
from warehouse.tables.schema import Table


@dataclass(frozen=True)
class SettingTables:
    frames: Frames
    only_possible_moves: bool = False
    """Whether moves are cut to what is possible, whatever the setting says."""

    def __getitem__(self, table: Table) -> pl.DataFrame:
        return self.frames[table.name]

    @cached_property
    def setting(self) -> Row:
        return self[t.SETTINGS].row(0, named=True)

    @cached_property
    def agents(self) -> People:
        return self._people(self[t.AGENTS], "agent_id", t.AGENT_VALUES)

    def records(self, chosen: pl.DataFrame) -> People:
        """Give these rows their values. They need only a `record_number`."""
        return self._people(chosen, "record_number", t.RECORD_VALUES)

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(self[t.POLICY_SCALING])

    @cached_property
    def levers(self) -> Levers:
        return self.levers_under(self[t.MODEL_INPUTS].to_dicts(), self.rules())

    def rules(self, conditions: Mapping[str, str] | None = None) -> dict[str, BoundFormula]:
        """Make the setting's rules, or else a challenger's own."""
        columns = {row["feature"]: row for row in self[t.DATA_COLUMNS].rows(named=True)}
        texts = self[t.RULES].rows() if conditions is None else conditions.items()
        return {name: BoundFormula(f"rules.{name}", text, columns) for name, text in texts}

    def levers_under(self, model_inputs: Sequence[Row], rules: Mapping[str, BoundFormula]) -> Levers:
        """Make the levers, with the steps in which a user's model sees them."""
        setting = self.setting
        is_feasible = setting["is_feasible"] or self.only_possible_moves
        columns = {
            row["feature"]: row | self.scaling.by_feature.get(row["feature"], {})
            for row in self[t.DATA_COLUMNS].rows(named=True)
        }
        is_raw, ruled = setting["units"] == "raw", [it.name for rule in rules.values() for it in rule.reads]
        terms = Terms(is_feasible, setting["effort_limit"], is_raw, self.keeps_gaps, columns, ruled)
        grains = {
            row["feature"]: Grain(row["is_stepped"], row["stops"], is_rounded=True) for row in model_inputs
        }
        return make_levers(stack([self[t.FEATURES], self._unlisted]), grains, terms)

    def with_every_misreport(self, setting: Setting) -> Self:
        unlisted = unlisted_misreports(setting, self[t.FEATURES], self.scaling.by_feature)
        return replace(self, frames={**self.frames, t.UNLISTED_MISREPORTS.name: unlisted})

    @property
    def _unlisted(self) -> pl.DataFrame:
        """The steps before the advice know of none."""
        return self.frames.get(t.UNLISTED_MISREPORTS.name, pl.DataFrame())

    @property
    def keeps_gaps(self) -> bool:
        return bool(self.setting["gaps"] == "keep")

    @property
    def has_group(self) -> bool:
        return (self[t.DATA_COLUMNS].filter(role="group")["source_column"] != "").all()

    def user_policy(self, model: UserModel) -> UserPolicy:
        return UserPolicy(model, self._user_file, self.records(self[t.RECORDS]), self[t.FILE_CELLS])

    @cached_property
    def truth(self) -> Truth:
        network = Network.from_frame(self[t.POLICY_PARAMETERS], "h")
        assert network
        return Truth(network, self.scaling)

    def policy(self, model: UserModel | None) -> Policy:
        linear = Network.from_frame(self[t.POLICY_PARAMETERS], "f")
        inputs = self[t.MODEL_INPUTS].to_dicts()
        forms = {row["feature"]: tuple(row["form"]) for row in inputs if row["form"]}
        usage = Usage(forms, inputs[0]["trees"] if inputs else None)
        file = self._user_file if model else None
        scorer = make_scorer(model, linear, file, usage, self.scaling, self.keeps_gaps)
        return Policy(scorer, self[t.DECISION_RULES]["threshold"].item(), rules=self.rules())

    def game(self, model: UserModel | None) -> Game:
        numbers = self[t.WITNESS_VALUES].select("record_number").unique(maintain_order=True)
        return Game(
            self.policy(model), self.levers, self._people(numbers, "record_number", t.WITNESS_VALUES).columns
        )

    def choices(self, efforts: pl.DataFrame, key: Sequence[str]) -> AgentChoices:
        """Gather rows of one effort each into a choice for each `key`."""
        names = self.levers.names
        keys = efforts.filter(feature=names[0]).select(key)
        agents = self[t.AGENTS].select("agent_id").with_row_index("row")
        rows = keys.join(agents, on="agent_id", maintain_order="left")["row"].to_numpy()
        if unlisted := names[len(self.levers.listed) :]:  # only those have a row who were told of one
            unmoved = to_long(keys, unlisted).join(efforts, [*key, "feature"], "anti")
            efforts = stack([efforts, unmoved.with_columns(effort=0.0)])
        choice = Choice.of_efforts(to_matrix(keys, names, efforts, "effort"))
        if efforts["aim"].count():  # there may be millions, and then none is named
            aims = to_matrix(keys, names, efforts, "aim")
            choice = Choice(
                self.levers.efforts_to(self.agents.columns.take(rows), aims, choice.efforts), aims
            )
        return AgentChoices(keys, rows, choice)

    def lay_out(self, choices: AgentChoices) -> pl.DataFrame:
        """Make a row for each choice and lever. A switch is stored as its price and its destination."""
        levers, efforts, aims = self.levers, choices.choice.efforts, choices.choice.aims
        if (is_switch := ~levers.is_ordered & (efforts != 0) & np.isnan(aims)).any():
            starts = levers.movers(self.agents.columns.take(choices.agents), are_capped=False).values
            aims = np.where(is_switch, starts + efforts, aims)
        return to_long(choices.keys, levers.names, effort=levers.charged(efforts) + 0.0, aim=aims)

    @cached_property
    def _user_file(self) -> UserFile:
        return describe_file(self[t.DATA_COLUMNS], self[t.FILE_COLUMNS], self[t.SPELLINGS])

    def _people(self, records: pl.DataFrame, key: str, table: Table) -> People:
        names = self[t.DATA_COLUMNS]["feature"].to_list()

        def gather(column: str) -> dict[str, np.ndarray]:
            return dict(zip(names, to_matrix(records.select(key), names, self[table], column).T, strict=True))

        spellings = gather("spelling_number") if self[table]["spelling_number"].count() else {}
        spelt = {name: numbers for name, numbers in spellings.items() if not np.isnan(numbers).all()}
        return People(records, self[t.DATA_COLUMNS], Columns(gather("value"), spelt))
