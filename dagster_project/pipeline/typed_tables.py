"""Turns one setting's tables into the things that the science takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from models.frames import Frames, Matrix, Row, to_long, to_matrix
from models.grain import Grain
from models.moves import Moves
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.policy.scorer_kinds import make_scorer
from models.policy.truth import Truth
from models.policy.user_file import UserFile, describe_file
from models.policy.user_model import UserModel, UserPolicy
from models.population import Population
from models.responders.game import Game
from models.responders.responder import Choice
from models.scores import Responses
from warehouse import tables as t
from warehouse.tables.schema import Table


@dataclass(frozen=True)
class SettingTables:
    frames: Frames

    def __getitem__(self, table: Table) -> pl.DataFrame:
        return self.frames[table.name]

    @cached_property
    def setting(self) -> Row:
        return self[t.SETTINGS].row(0, named=True)

    def with_possible_moves(self) -> "SettingTables":
        """Give the same tables with only possible moves, whatever the setting says."""
        return SettingTables(
            {**self.frames, t.SETTINGS.name: self[t.SETTINGS].with_columns(is_feasible=True)}
        )

    @cached_property
    def features(self) -> pl.DataFrame:
        return self[t.FEATURES].sort("feature")

    @cached_property
    def agents(self) -> Population:
        return self._population(self[t.AGENTS], "agent_id", t.AGENT_VALUES)

    def records(self, chosen: pl.DataFrame) -> Population:
        """Give these rows their values. They need only a `record_number`."""
        return self._population(chosen, "record_number", t.RECORD_VALUES)

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(self.features["feature"].to_list(), self[t.POLICY_SCALING].sort("input_number"))

    @cached_property
    def moves(self) -> Moves:
        return self.moves_with(self._model_inputs)

    def moves_with(self, model_inputs: Sequence[Row]) -> Moves:
        is_raw = self.setting["units"] == "raw"
        units = np.ones(self.features.height) if is_raw else self.scaling.by_feature("deviation", 1)
        grains = {row["feature"]: Grain(row["is_stepped"], row["stops"]) for row in model_inputs}
        features = self.features.join(self.scaling.extents, "feature", "left", maintain_order="left")
        return Moves(features, units, self.setting["is_feasible"], self.setting["effort_limit"], grains)

    @property
    def keeps_gaps(self) -> bool:
        return self.setting.get("gaps") == "keep"

    @cached_property
    def user_file(self) -> UserFile:
        return describe_file(self.features, self[t.FILE_COLUMNS], self[t.SPELLINGS])

    @property
    def has_group(self) -> bool:
        return (self.features["source_column"] != "").all()

    def user_policy(self, model: UserModel) -> UserPolicy:
        records = self.records(self[t.RECORDS].sort("record_number"))
        return UserPolicy(model, self.user_file, records, self[t.FILE_CELLS])

    @cached_property
    def truth(self) -> Truth:
        network = Network.from_frame(self[t.POLICY_PARAMETERS], "h")
        assert network
        return Truth(network, self.scaling)

    def game(self, model: UserModel | None = None) -> Game:
        linear = Network.from_frame(self[t.POLICY_PARAMETERS], "f")
        forms = {row["feature"]: tuple(row["form"]) for row in self._model_inputs if row["form"]}
        file = self.user_file if model else None
        return Game(make_scorer(model, linear, file, forms, self.scaling, self.keeps_gaps), self.moves)

    def responses(self, efforts: pl.DataFrame, key: Sequence[str]) -> Responses:
        """Gather rows of one effort each into a vector for each `key`."""
        features = self.moves.modifiable
        keys = efforts.filter(feature=features[0]).select(key)
        agents = self[t.AGENTS].select("agent_id").with_row_index("row")
        rows = keys.join(agents, on="agent_id", maintain_order="left")["row"].to_numpy()
        chosen = to_matrix(keys, features, efforts, "effort")
        if not efforts["aim"].count():  # there may be millions, and then none is named
            return Responses(keys, rows, Choice.of_efforts(chosen))
        aims = to_matrix(keys, features, efforts, "aim")
        towards = self.towards(self.agents.values[rows], aims)
        return Responses(keys, rows, Choice(np.where(np.isnan(aims), chosen, towards), aims))

    def starts(self, values: Matrix) -> Matrix:
        """Give the values that efforts are measured from."""
        return self.scaling.cap(values if self.keeps_gaps else self.scaling.fill(values))

    def towards(self, values: Matrix, aims: Matrix) -> Matrix:
        """Find the effort that takes people from their values to their aims. With caps, both are capped."""
        caps = self.scaling.by_feature("cap", np.inf)[self.moves.columns]
        return self.moves.towards(self.starts(values), np.minimum(aims, caps))

    def lay_out(self, keys: pl.DataFrame, efforts: Matrix, aims: Matrix) -> pl.DataFrame:
        """Make a row for each response and modifiable feature."""
        rows = to_long(keys, self.moves.modifiable, self.moves.charged(efforts) + 0.0, "effort")
        return rows.with_columns(pl.Series("aim", aims.ravel(), nan_to_null=True))

    @cached_property
    def _model_inputs(self) -> list[Row]:
        return self[t.MODEL_INPUTS].to_dicts()

    def _population(self, people: pl.DataFrame, key: str, table: Table) -> Population:
        gather = partial(to_matrix, people.select(key), self.features["feature"].to_list(), self[table])
        has_spellings = self[table]["spelling_number"].count() > 0
        return Population(
            people, self.features, gather("value"), gather("spelling_number") if has_spellings else None
        )
