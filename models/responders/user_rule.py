"""A user's own response rule: a function from the agents' values to their new ones."""

import inspect
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import numpy as np
import polars as pl

from models.errors import InputError, listing
from models.frames import Matrix
from models.people.moves import Levers
from models.people.people import People
from models.policy.user.user_code import import_function
from models.responders.game import Game
from models.responders.responder import Choice, Responder, ResponderKind
from models.responders.response import Response
from models.study.input_tables import STATED, Role
from models.study.policy import module_file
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

    def __getstate__(self) -> dict[str, Any]:
        """Leave behind what has been loaded. A sweep's worker loads the bytes itself."""
        return vars(replace(self))

    @cached_property
    def fingerprint(self) -> str:
        """New in every run, since the function may read or import anything."""
        return uuid4().hex

    @property
    def responder(self) -> Responder:
        return Responder(self.name, ResponderKind.FUNCTION, self._choose)

    def _choose(self, game: Game, people: People) -> Choice:
        def read(answer: Any, source: str = self.rule.function) -> Choice:
            aims = self._read(answer, game.levers, people, source)
            return Choice(game.levers.efforts_to(people.columns, aims), aims)

        def score(changed: Any) -> Matrix:
            choice = read(changed, f"{self.rule.function}, in its call of score()")
            return Response(game, game.movers(people.columns), choice).decision.scores

        second = list(inspect.signature(self._function).parameters.values())[1:2]
        wants_scores = any(it.name == "score" or it.default is it.empty for it in second)
        try:
            answer = self._function(_as_frame(people), *([score] if wants_scores else []))
        except InputError:
            raise
        except Exception as error:  # it is the user's code
            raise InputError(f"{self.rule.function}: failed with {type(error).__name__}: {error}") from error
        return read(answer)

    @cached_property
    def _function(self) -> Any:
        try:
            return import_function(self.rule.function, Path(self.rule.folder), self.content)
        except Exception as error:  # it is the user's code
            raise InputError(
                f"{self.rule.function}: cannot be loaded: {type(error).__name__}: {error}"
            ) from error

    def _read(self, answer: Any, levers: Levers, agents: People, source: str) -> Matrix:
        """Read each person's new value of each lever. It is NaN where the rule gives none."""
        import pandas as pd

        given = _as_frame(agents)
        if not isinstance(answer, pd.DataFrame):
            raise InputError(f"{source}: gave a {type(answer).__name__}, and should give a pandas frame.")
        if not answer.index.sort_values().equals(given.index.sort_values()):
            raise InputError(
                f"{source}: gave {len(answer):,} rows with another index. "
                f"It should give the {len(given):,} that it gets, with their index."
            )
        answer = answer.loc[given.index]
        if strangers := [name for name in answer if name not in {*given, *levers.names}]:
            raise InputError(f"{source}: gave {listing(strangers)}. The levers are {listing(levers.names)}.")
        if fixed := [it for it in answer if it not in levers.names and not answer[it].equals(given[it])]:
            why = "follows from its formula" if fixed[0] in levers.derived else "nobody can change"
            hint = (
                f" To misreport it, give {STATED + fixed[0]!r}." if STATED + fixed[0] in levers.names else ""
            )
            raise InputError(f"{source}: changed {fixed[0]!r}, which {why}.{hint}")
        aims, levels = (
            np.full((len(given), len(levers.names)), np.nan),
            dict(agents.features["feature", "levels"].rows()),
        )
        for number, lever in enumerate(levers):
            if (name := lever.name) in answer:
                cells = answer[name].astype(object)
                read = (
                    cells.map({it: place for place, it in enumerate(levels[lever.column])})
                    if levels[lever.column]
                    else pd.to_numeric(cells, errors="coerce")
                )
                if (is_unread := cells.notna() & ~np.isfinite(read.astype(float))).any():
                    raise InputError(
                        f"{source}: gave {cells[is_unread].iloc[0]!r}, which is no value of {name!r}."
                    )
                aims[:, number] = read
        return aims


def _as_frame(agents: People) -> Any:
    """Give a row for each agent, by id, with text for levels and categories, and NaN for a gap."""
    import pandas as pd

    columns, ids = {}, agents.records.select(pl.col("^(agent|record)_id$")).to_series().to_list()
    for name, levels in agents.features.filter(pl.col("role") != Role.INDICATOR)["feature", "levels"].rows():
        values = pd.Series(agents.columns[name], index=ids)
        columns[name] = values.map(dict(enumerate(levels))) if levels else values
    return pd.DataFrame(columns).rename_axis("agent_id")
