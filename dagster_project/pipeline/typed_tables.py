"""Turns one setting's tables into the things that the science takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.frames import Frames, Row, to_matrix
from models.moves import Moves
from models.policy.network import Network
from models.policy.scaling import Scaling
from models.policy.truth import Truth
from models.policy.user_model import UserModel, make_scorer
from models.population import Population
from models.responders.game import Game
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
        is_raw = self.setting["units"] == "raw"
        units = np.ones(self.features.height) if is_raw else self.scaling.by_feature("deviation", 1)
        return Moves(self.features, units, self.setting["is_feasible"], self.setting["effort_limit"])

    @cached_property
    def truth(self) -> Truth:
        network = Network.from_frame(self[t.POLICY_PARAMETERS], "h")
        assert network
        return Truth(network, self.scaling)

    def game(self, model: UserModel | None = None) -> Game:
        linear = Network.from_frame(self[t.POLICY_PARAMETERS], "f")
        return Game(make_scorer(model, linear, self.features, self.scaling), self.moves)

    def responses(self, efforts: pl.DataFrame, key: Sequence[str]) -> Responses:
        """Gather rows of one effort each into a vector for each `key`."""
        features = self.moves.modifiable
        keys = efforts.filter(feature=features[0]).select(key)
        agents = self[t.AGENTS].select("agent_id").with_row_index("row")
        rows = keys.join(agents, on="agent_id", maintain_order="left")["row"].to_numpy()
        return Responses(keys, rows, to_matrix(keys, features, efforts, "effort"))

    def _population(self, people: pl.DataFrame, key: str, values: Table) -> Population:
        names = self.features["feature"].to_list()
        return Population(people, self.features, to_matrix(people.select(key), names, self[values], "value"))
