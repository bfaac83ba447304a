"""A user's own response rule: a function from the agents' values to their new ones."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import numpy as np
import polars as pl

from models.errors import InputError, listing
from models.frames import Matrix
from models.policy.user_code import import_function, module_file
from models.population import Population
from models.responders.game import Game
from models.study.responder import Rule


@dataclass(frozen=True)
class UserRule:
    name: str
    rule: Rule
    content: bytes | None
    """Its module, unless that is installed."""

    @classmethod
    def freeze(cls, name: str, rule: Rule, is_trusted: bool) -> Self:
        if not is_trusted:
            raise InputError(
                f"responders.{name}: a function can run any code. If you trust it, add --trust-code."
            )
        file = module_file(rule.function, Path(rule.folder))
        frozen = cls(name, rule, file.read_bytes() if file.is_file() else None)
        _ = frozen._function  # now, so that no later edit is seen
        return frozen

    @cached_property
    def fingerprint(self) -> str:
        """New in every run, since the function may read or import anything."""
        return uuid4().hex

    def aims(self, game: Game, agents: Population) -> Matrix:
        """Ask for each agent's new value of each modifiable feature. It is NaN where the rule gives none."""
        seen = game.scorer.seen(agents)

        def score(changed: Any) -> Matrix:
            return game.score(
                seen, game.moves.usable(seen, game.moves.towards(seen, self._read(changed, game, agents)))
            )

        wants_scores = len(inspect.signature(self._function).parameters) > 1
        try:
            answer = self._function(_as_frame(agents), *[score] * wants_scores)
        except InputError:
            raise
        except Exception as error:  # it is the user's code
            raise InputError(f"{self.rule.function}: failed with {type(error).__name__}: {error}") from error
        return self._read(answer, game, agents)

    @cached_property
    def _function(self) -> Any:
        try:
            return import_function(self.rule.function, Path(self.rule.folder), self.content)
        except Exception as error:  # it is the user's code
            raise InputError(
                f"{self.rule.function}: cannot be loaded: {type(error).__name__}: {error}"
            ) from error

    def _read(self, answer: Any, game: Game, agents: Population) -> Matrix:
        import pandas as pd

        given, source = _as_frame(agents), self.rule.function
        if not isinstance(answer, pd.DataFrame) or not answer.index.sort_values().equals(
            given.index.sort_values()
        ):
            raise InputError(f"{source}: should give a pandas frame with the index of the one that it gets.")
        answer = answer.loc[given.index]
        if strangers := [name for name in answer if name not in given]:
            raise InputError(
                f"{source}: gave {listing(strangers)}. The features are {listing(game.moves.modifiable)}."
            )
        if fixed := [
            it for it in answer if it not in game.moves.modifiable and not answer[it].equals(given[it])
        ]:
            raise InputError(f"{source}: changed {listing(fixed)}, which nobody can change.")
        aims, levels = (
            np.full((len(given), len(game.moves.modifiable)), np.nan),
            dict(agents.features["feature", "levels"].rows()),
        )
        for number, name in enumerate(game.moves.modifiable):
            if name in answer:
                cells = answer[name].astype(object)
                read = (
                    cells.map({it: place for place, it in enumerate(levels[name])})
                    if levels[name]
                    else pd.to_numeric(cells, errors="coerce")
                )
                if (is_unread := cells.notna() & ~np.isfinite(read.astype(float))).any():
                    raise InputError(
                        f"{source}: gave {cells[is_unread].iloc[0]!r}, which is no value of {name!r}."
                    )
                aims[:, number] = read
        return aims


@dataclass(frozen=True)
class UserRules:
    """One setting's."""

    rules: Sequence[UserRule] = ()

    @property
    def fingerprint(self) -> list[str]:
        return [rule.fingerprint for rule in self.rules]


def _as_frame(agents: Population) -> Any:
    """Give a row for each agent, by id, with text for levels and categories, and NaN for a gap."""
    import pandas as pd

    columns, ids = {}, agents.people.select(pl.col("^(agent|record)_id$")).to_series().to_list()
    for number, (name, levels) in enumerate(agents.features.select("feature", pl.col("levels")).rows()):
        values = pd.Series(agents.values[:, number], index=ids)
        columns[name] = values.map(dict(enumerate(levels))) if levels else values
    return pd.DataFrame(columns).rename_axis("agent_id")
